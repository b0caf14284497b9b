#include <span>
#include <utility>

#include "framework/op/op_registry.h"
#include "operators/passes/training/passes.h"
#include "operators/symbols.h"
#include "platform/base/fingerprint.h"
#include "platform/base/text.h"

namespace paddle::operators {
namespace {

using framework::Ints;
using framework::Symbol;

void Average(std::span<Symbol> bucket, int ranks) {
  const auto mean_of = [ranks](Symbol x) {
    return x.Then("c_allreduce_sum") / ranks;
  };
  if (bucket.size() == 1) {
    bucket[0] = mean_of(bucket[0]);
    return;
  }
  framework::SymbolSlots parts;
  for (const Symbol& gradient : bucket) {
    parts.emplace_back(
        "X", gradient.Then("reshape_to",
                           {{"shape", Ints{NumElements(gradient.dims())}}}));
  }
  const Symbol means = mean_of(bucket[0].Emit("concat", parts));
  int64_t start = 0;
  for (Symbol& gradient : bucket) {
    const int64_t end = start + NumElements(gradient.dims());
    gradient = sym::ReshapeLike(sym::Slice(means, 0, start, end), gradient);
    start = end;
  }
}

}  // namespace

void AverageOverRanks(std::vector<Symbol>& gradients, int ranks,
                      int64_t bucket_bytes) {
  const auto bytes_of = [](Symbol x) {
    return framework::ByteSize({x.dtype(), x.dims()});
  };
  for (auto first = gradients.begin(); first != gradients.end();) {
    int64_t bytes = bytes_of(*first);
    auto end = first + 1;
    while (end != gradients.end() && end->dtype() == first->dtype() &&
           (bytes += bytes_of(*end)) <= bucket_bytes)
      ++end;
    Average({std::exchange(first, end), end}, ranks);
  }
}

void VarySeeds(framework::ProgramBuilder& builder, int rank) {
  builder.Rebuild([&](framework::OpDesc op) {
    // Without a Step, the op sets initial weights, which the ranks share.
    if (rank > 0 && op.inputs.contains("Step") &&
        framework::OpRegistry::Global().Get(op.type).is_random()) {
      op.attrs["seed"] = static_cast<int64_t>(platform::Fingerprint(
          StrCat(rank, ":", framework::ToString(op.attrs["seed"]))));
    }
    builder.Append(std::move(op));
  });
}

}  // namespace paddle::operators

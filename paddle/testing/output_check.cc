#include "paddle/testing/output_check.h"

#include <algorithm>
#include <cstddef>
#include <span>

#include "platform/errors.h"
#include "platform/threads/threads.h"

namespace paddle::test {
namespace {

using framework::PreparedProgram;
using framework::Tensor;

// Odd, so that the shares are uneven.
constexpr int kSeveralThreads = 3;

// An output that shows writes outside it, and elements that were not written.
class GuardedOutput {
 public:
  GuardedOutput(const Tensor& expected, Place place)
      : memory_(expected.dtype(), {expected.numel() + 2 * kGuardElements}) {
    const auto inside = [&] {
      return memory_.View(expected.dims(), DenseStrides(expected.dims()),
                          kGuardElements);
    };
    std::ranges::fill(Bytes(memory_), kGuard);
    tensor_ = inside();
    tensor_.CopyFrom(expected);
    for (std::byte& byte : Bytes(tensor_)) byte = ~byte;
    memory_ = memory_.To(place);
    tensor_ = inside();
  }

  const Tensor& tensor() const { return tensor_; }

  bool GuardsAreIntact() const {
    Tensor memory = memory_.To(CPUPlace());
    const auto is_guard = [](std::byte byte) { return byte == kGuard; };
    const size_t size = kGuardElements * SizeOf(memory_.dtype());
    return std::ranges::all_of(Bytes(memory).first(size), is_guard) &&
           std::ranges::all_of(Bytes(memory).last(size), is_guard);
  }

 private:
  // More than the widest vector, and not a multiple of any.
  static constexpr int64_t kGuardElements = 65;
  static constexpr std::byte kGuard{0xa5};

  static std::span<std::byte> Bytes(Tensor& dense) {
    return {dense.raw_data(), static_cast<size_t>(ByteSize(dense.meta()))};
  }

  Tensor memory_;
  Tensor tensor_;
};

struct OutputCheck {
  Mismatch Run(const PreparedProgram& prepared,
               std::vector<Tensor>& outputs) const {
    const bool is_last = !outputs.empty();
    outputs.resize(expected.size());
    prepared.Run(program.feed(), outputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (const Mismatch mismatch = compare(outputs[i], expected[i].tensor))
        return StrCat(expected[i].name, ": ", *mismatch);
    }
    // A GPU is slow to read back, so it is asked only after the last run.
    return program.place().is_cpu() || is_last ? program.FindChangedInput()
                                               : std::nullopt;
  }

  // `earlier` are the results of a run that went well.
  Mismatch RunGuarded(const PreparedProgram& prepared,
                      std::vector<Tensor> earlier) const {
    std::vector<GuardedOutput> guarded;
    for (Tensor& output : earlier)
      output = guarded.emplace_back(output, program.place()).tensor();
    Mismatch mismatch = Run(prepared, earlier);
    for (size_t i = 0; i < guarded.size(); ++i) {
      if (!guarded[i].GuardsAreIntact())
        return StrCat("wrote outside ", expected[i].name);
    }
    return mismatch;
  }

  const PlacedProgram& program;
  const std::vector<NamedTensor>& expected;
  const Comparison& compare;
};

}  // namespace

Mismatch CheckOutputs(const PlacedProgram& program,
                      const std::vector<NamedTensor>& expected,
                      const Comparison& compare) {
  const OutputCheck check = {program, expected, compare};
  std::vector<Tensor> outputs;
  const auto run = [&](const PreparedProgram& prepared, int threads) {
    platform::SetNumThreads(threads);
    outputs.clear();
    return check.Run(prepared, outputs);
  };
  const char* how = "on one thread";
  try {
    const PreparedProgram prepared = program.Prepare(Sizes::kDeclared);
    Mismatch mismatch = run(prepared, 1);
    if (!mismatch) {
      how = "run again, on several threads";
      mismatch = run(prepared, kSeveralThreads);
    }
    if (!mismatch) {
      how = "with sizes declared unknown";
      mismatch = run(program.Prepare(Sizes::kUnknown), 1);
    }
    if (!mismatch) {
      how = "into the caller's outputs";
      mismatch = check.RunGuarded(prepared, outputs);
    }
    return mismatch ? StrCat(how, ": ", *mismatch) : mismatch;
  } catch (const Error& error) {
    return StrCat(how, ": threw ", error.what());
  }
}

}  // namespace paddle::test

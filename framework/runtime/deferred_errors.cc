#include "framework/runtime/deferred_errors.h"

#include <algorithm>
#include <utility>

#include "platform/cuda/runtime.h"

namespace paddle::framework {

int32_t* DeferredErrors::Flag(const Node& node, MakeError make_error) {
  const auto position = [](const Entry& entry) { return entry.node->position; };
  const auto known =
      std::ranges::equal_range(flags_, node.position, {}, position);
  for (const Entry& entry : known) {
    if (entry.node == &node && entry.make_error == make_error)
      return entry.flag();
  }
  const Entry entry = {&node, make_error,
                       device_.GetPlace().is_cpu()
                           ? platform::Allocate(CPUPlace(), sizeof(int32_t))
                           : platform::cuda::AllocatePinned(sizeof(int32_t))};
  *entry.flag() = 0;
  return flags_.insert(known.end(), entry)->flag();
}

std::optional<MemberError> DeferredErrors::Collect() {
  if (empty()) return std::nullopt;
  device_.Wait();
  std::optional<MemberError> first;
  for (const Entry& entry : flags_) {
    if (std::exchange(*entry.flag(), 0) != 0 && !first)
      first = {entry.node, entry.make_error()};
  }
  return first;
}

}  // namespace paddle::framework

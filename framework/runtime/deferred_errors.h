#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "framework/op/member_error.h"
#include "framework/op/op_context.h"
#include "framework/runtime/index_checks.h"
#include "platform/device_context.h"
#include "platform/memory.h"

namespace paddle::framework {

// The flags behind ExecutionContext::ErrorFlag. They lie in host memory that
// the device can write, so a run with no error copies nothing to learn that.
class DeferredErrors {
 public:
  explicit DeferredErrors(const platform::DeviceContext& device)
      : device_(device), indices_(device) {}

  // The same arguments give the same flag, as a replayed run needs.
  int32_t* Flag(const Node& node, MakeError make_error);

  bool empty() const { return flags_.empty(); }

  // Waits for the device, lowers the flags, and returns the error of the
  // earliest op that raised one.
  std::optional<MemberError> Collect();

  // These need no wait at the end of a run.
  IndexChecks& indices() { return indices_; }

 private:
  struct Entry {
    int32_t* flag() const { return static_cast<int32_t*>(memory->data()); }

    const Node* node;
    MakeError make_error;
    std::shared_ptr<platform::Allocation> memory;
  };

  const platform::DeviceContext& device_;
  std::vector<Entry> flags_;  // By the position of the op.
  IndexChecks indices_;
};

}  // namespace paddle::framework

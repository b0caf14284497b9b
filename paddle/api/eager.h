// Runs ops on tensors at once, with no program to build or executor to hold:
//
//   Tensor sums = RunOp("cumsum", {{"X", x}}, {{"axis", 0}});
//
// A call is prepared once for each combination of types and ranks, and its plan
// is cached. It runs on `place`, by default that of the first input on a GPU,
// or else the CPU. Its results are new tensors there.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle/api/types.h"
#include "platform/base/export.h"

namespace paddle {

// Tensors by slot. A slot that takes a list is named once for each.
using TensorSlots = std::vector<std::pair<std::string, Tensor>>;

// Returns the op's first output.
PADDLET_API Tensor RunOp(const std::string& type, const TensorSlots& inputs,
                         const AttributeMap& attrs = {},
                         std::optional<Place> place = std::nullopt);

// Returns the tensors of each of `output_slots`.
PADDLET_API std::vector<std::vector<Tensor>> RunOp(
    const std::string& type, const TensorSlots& inputs,
    const AttributeMap& attrs, const std::vector<std::string>& output_slots,
    std::optional<Place> place = std::nullopt);

// A function of variables, made callable on tensors. Its ops are fused as those
// of any program are. Safe to share among threads.
class PADDLET_API EagerFunction {
 public:
  // It is called whenever a plan is needed, with variables of unknown sizes. It
  // must build the same ops each time, and keep no state, such as a parameter.
  using Body = std::function<std::vector<Var>(const std::vector<Var>&)>;

  explicit EagerFunction(Body body);

  std::vector<Tensor> operator()(
      const std::vector<Tensor>& inputs,
      std::optional<Place> place = std::nullopt) const;

 private:
  class Impl;

  std::shared_ptr<const Impl> impl_;
};

}  // namespace paddle

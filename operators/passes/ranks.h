#pragma once

#include <algorithm>
#include <vector>

#include "framework/ir/graph.h"
#include "operators/nn/conv_ops.h"

namespace paddle::operators {

// After control flow, ranks may differ from the graph's, and so may the way in
// which operands line up.
class UnsureRanks {
 public:
  explicit UnsureRanks(const framework::Graph& graph)
      : is_unsure_(graph.metas().size()) {
    for (const framework::Node& node : graph.nodes()) {
      const bool is_unsure =
          node.def->access() == framework::MemoryAccess::kDynamic ||
          (node.def->trait<ConvTrait>() == nullptr && Affect(node));
      for (const framework::ValueId id : node.outputs.ids)
        is_unsure_[id] = is_unsure;
    }
  }

  bool Affect(const framework::Node& node) const {
    return std::ranges::any_of(node.inputs.ids, [this](framework::ValueId id) {
      return is_unsure_[id];
    });
  }

 private:
  std::vector<bool> is_unsure_;  // By ValueId.
};

}  // namespace paddle::operators

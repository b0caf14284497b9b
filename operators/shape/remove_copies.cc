#include "operators/passes.h"

namespace paddle::operators {

void RemoveCopies(framework::Graph& graph,
                  const platform::DeviceContext& /*device*/) {
  graph.Rewrite([](const framework::Node& node) {
    return node.def->type() == "assign" ? &node.inputs.ids : nullptr;
  });
}

}  // namespace paddle::operators

#include <vector>

#include "framework/passes/pass.h"
#include "operators/engines/elementwise/promotion.h"
#include "operators/passes/passes.h"

namespace paddle::operators {

using framework::ValueId;

void RemoveCopies(framework::Graph& graph,
                  const platform::DeviceContext& device) {
  // By ValueId: the 16-bit floats that it is the exact widening of.
  std::vector<std::vector<ValueId>> narrow(graph.metas().size());
  const auto type_of = [&](ValueId id) { return graph.metas()[id].dtype; };
  bool has_orphans = false;
  graph.Rewrite(
      [&](const framework::Node& node) -> const std::vector<ValueId>* {
        if (node.def->type() == "assign") return &node.inputs.ids;
        if (node.def->type() != "cast") return nullptr;
        const ValueId from = node.inputs.ids[0];
        const ValueId to = node.outputs.ids[0];
        if (IsHalf(type_of(from)) &&
            type_of(to) == framework::DataType::kFloat32)
          narrow[to] = {from};
        if (narrow[from].empty() || type_of(narrow[from][0]) != type_of(to))
          return nullptr;
        has_orphans = true;
        return &narrow[from];
      });
  if (has_orphans) framework::RemoveDeadOps(graph, device);
}

}  // namespace paddle::operators

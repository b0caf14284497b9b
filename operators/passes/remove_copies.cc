#include <vector>

#include "framework/passes/pass.h"
#include "framework/passes/pattern.h"
#include "operators/common/traits.h"
#include "operators/passes/passes.h"

namespace paddle::operators {

using framework::ValueId;
using framework::match::Any;
using framework::match::OfType;
using framework::match::Op;

void RemoveCopies(framework::Graph& graph,
                  const platform::DeviceContext& device) {
  const framework::Dataflow dataflow(graph);
  const auto type_of = [&](ValueId id) { return graph.metas()[id].dtype; };
  std::vector<ValueId> source(1);
  const auto by_way_of_float32 = Op<CastTrait>(
      OfType(framework::DataType::kFloat32, Op<CastTrait>(Any(source.data()))));
  bool has_orphans = false;
  graph.Rewrite(
      [&](const framework::Node& node) -> const std::vector<ValueId>* {
        if (node.def->trait<CopyTrait>() != nullptr) return &node.inputs.ids;
        if (!dataflow.Matches(node, by_way_of_float32) ||
            !IsHalf(type_of(source[0])) ||
            type_of(source[0]) != type_of(node.outputs.ids[0]))
          return nullptr;
        has_orphans = true;
        return &source;
      });
  if (has_orphans) framework::RemoveDeadOps(graph, device);
}

}  // namespace paddle::operators

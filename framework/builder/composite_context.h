// A composite op is defined over other ops:
//
//   OpDef("rsqrt", "1 / sqrt(X).").Input("X").Output("Out")
//       .Composite([](CompositeContext& ctx) {
//         ctx.Set("Out", 1 / Sqrt(ctx.Value("X")));
//       });
//
// A program holds it under its own type. It is expanded before the passes run,
// so it gets the devices, gradients and fusion of its parts.

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "framework/builder/build_context.h"
#include "platform/base/export.h"

namespace paddle::framework {

// The function runs when the op is checked, where sizes may be unknown.
class PADDLET_API CompositeContext : public BuildContext {
 public:
  // Does nothing for an optional output that is not asked for.
  void Set(Key slot, const Var& value, size_t index = 0);

  // Internal: appends the node's ops to `program`, and returns its outputs.
  static std::vector<Var> Decompose(const Node& node, TensorMeta* metas,
                                    const Program& program,
                                    std::vector<ValueId> inputs);

 private:
  using BuildContext::BuildContext;

  std::vector<std::optional<Var>> results_{num_outputs()};
};

// Internal: the node's body. Each result is made by one of its ops.
std::shared_ptr<const Graph> TraceComposite(const Node& node,
                                            TensorMeta* metas);

}  // namespace paddle::framework

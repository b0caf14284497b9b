// What a gradient maker sees of the op that it serves. A maker appends ordinary
// ops:
//
//   void MultiplyGrad(GradContext& ctx) {
//     ctx.Give("X", [&] { return ctx.Upstream() * ctx.Value("Y"); });

#pragma once

#include <optional>
#include <utility>

#include "framework/builder/build_context.h"
#include "framework/op/op_context.h"
#include "platform/base/export.h"
#include "platform/base/function_ref.h"

namespace paddle::framework {

class Backward;

class PADDLET_API GradContext : public BuildContext {
 public:
  GradContext(const Node& node, TensorMeta* metas, Program program,
              Backward& backward)
      : BuildContext(node, metas, std::move(program), node.inputs.ids),
        backward_(backward) {}

  // One of the op's outputs, counted over all slots.
  Symbol Result(size_t position = 0) const;

  // The gradient of that output, with its type and shape.
  Symbol Upstream(size_t position = 0) const;

  // Adds to an input's gradient what `make` returns, which must have the
  // input's shape and may have any float type. `make` is called only if the
  // input is there and its gradient is wanted.
  void Give(Key slot, platform::FunctionRef<Symbol()> make, size_t index = 0);

  // Internal, for an op with a block. Inputs too are counted over all slots.
  std::optional<Symbol> UpstreamIfAny(size_t position) const;
  Symbol ValueAt(size_t position) const;
  bool WantsAt(size_t position) const;
  void GiveAt(size_t position, const Symbol& gradient);
  const Block& block() const;

 private:
  Backward& backward_;
};

}  // namespace paddle::framework

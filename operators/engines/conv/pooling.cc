#include "operators/engines/conv/pooling.h"

#include <optional>
#include <utility>

#include "operators/common/arguments.h"
#include "operators/engines/conv/layout.h"
#include "operators/nn/gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;

constexpr IntsArgument kWindowSize = {"ksize", "KsizeTensor"};

int64_t CountPositions(const WindowAxis& axis, bool rounds_up) {
  if (axis.image == kUnknownSize || axis.kernel_size == kUnknownSize)
    return kUnknownSize;
  const int64_t room =
      axis.pad_before + axis.image + axis.pad_after - axis.kernel_size;
  // This truncates, so a window a little larger than the image still fits once.
  const int64_t positions =
      (room + (rounds_up ? axis.stride - 1 : 0)) / axis.stride + 1;
  if (positions < 1) {
    throw ValueError("the window spans ", axis.kernel_size,
                     " pixels, but the padded image only ",
                     room + axis.kernel_size);
  }
  RequireSpatialSize(positions, "the result");
  return positions;
}

}  // namespace

Pooling PoolingOf(const InferContext& ctx) {
  RequireRank(ctx, "X", 4);
  const Dims dims = Layout(ctx, "data_format", 4).ToKernel(ctx.Input("X").dims);
  const bool is_global = ctx.Attr<bool>("global_pooling");
  const std::optional<Ints> given =
      is_global ? Ints{1, 1} : kWindowSize.Read(ctx);
  const std::array<int64_t, 2> sizes =
      given ? AsPair(*given, "ksize", 1)
            : std::array{kUnknownSize, kUnknownSize};
  Pooling pooling = {ReadWindow(ctx, dims, sizes, {1, 1}),
                     ctx.Attr<std::string>("pooling_type") == "max",
                     is_global || ctx.Attr<bool>("adaptive"),
                     !ctx.Attr<bool>("exclusive")};
  for (WindowAxis& axis : pooling.window) {
    axis.positions = pooling.is_adaptive
                         ? axis.kernel_size
                         : CountPositions(axis, ctx.Attr<bool>("ceil_mode"));
  }
  return pooling;
}

Dims PooledShape(const InferContext& ctx) {
  const auto [down, across] = PoolingOf(ctx).window;
  const Layout layout(ctx, "data_format", 4);
  const Dims dims = layout.ToKernel(ctx.Input("X").dims);
  return layout.FromKernel(
      {dims[0], dims[1], down.positions, across.positions});
}

framework::OpDef PoolOp(std::string type, std::string doc) {
  framework::OpDef op(std::move(type), std::move(doc));
  op.Input("X").Output("Out").ChoiceAttr("pooling_type", "Which of the two.",
                                         {"max", "avg"});
  kWindowSize.AddTo(op, "The window's height and width.");
  AddWindowAttrs(op);
  return op
      .Attr<bool>("global_pooling", "Whether the window is the image.", false)
      .Attr<bool>("adaptive", "Whether ksize is the result's size instead.",
                  false)
      .Attr<bool>("ceil_mode", "Whether a last, partial window counts.", false)
      .Attr<bool>("exclusive", "Whether a mean leaves the padding out.", true)
      .Access(framework::MemoryAccess::kStrided)
      .Grad(gradient::OfPool);
}

}  // namespace paddle::operators

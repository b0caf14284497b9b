// The kinds of pooling that are made of the plain one, and unpooling.

#include <cmath>
#include <string>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/engines/conv/layout.h"
#include "operators/families.h"
#include "operators/index/indexing.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Ints;
using framework::OpDef;
using sym::Extent;

OpDef WithPoolWindow(OpDef op, int rank) {
  return op.Attr<Ints>("ksize", "The window's size along each spatial axis.")
      .Attr<Ints>("strides", "The window's step along each.", Ints(rank, 1))
      .Attr<Ints>("paddings", "The padding at both ends of each.",
                  Ints(rank, 0))
      .Attr<bool>("global_pooling", "Whether the window is the whole image.",
                  false)
      .Attr<bool>("adaptive",
                  "Whether ksize is the result's size, not the window's.",
                  false)
      .Attr<bool>("ceil_mode", "Whether a last, partial window counts.", false);
}

// The gradient op can pool any tensor at the pixels where X has its maxima.
OpDef MaxPoolWithIndexOp(int rank) {
  const auto pool = [rank](CompositeContext& ctx, const Var& x) {
    const std::string type = StrCat("pool", rank, "d");
    RequireRank(ctx, "X", rank + 2);
    const sym::Shape image = sym::ShapeOf(x, 2);
    const Var positions = sym::BroadcastLike(
        sym::ReshapeTo(sym::Range(x, Product(image)), image), x);
    AttributeMap attrs = ctx.AllAttrs();
    if (ctx.Attr<bool>("global_pooling") && ctx.Attr<bool>("adaptive")) {
      ctx.Set("Mask", sym::Cast(positions, DataType::kInt32));
      return x;  // The result's size is then the image's.
    }
    const Var maxima = x.Then(type, attrs);
    attrs["spreads"] = false;
    const Var mask =
        x.Emit(type + "_grad",
               {{"X", sym::Cast(x, DataType::kFloat64)},
                {"Values", sym::Cast(positions, DataType::kFloat64)}},
               attrs);
    ctx.Set("Mask", sym::Cast(mask, DataType::kInt32));
    return maxima;
  };
  const std::string type = StrCat("max_pool", rank, "d_with_index");
  return WithPoolWindow(Composite(type,
                                  "The maximum of each window, and in Mask its "
                                  "place in the flattened image.",
                                  pool),
                        rank)
      .Output("Mask", framework::Arity::kOptional)
      .Pir({.name = type, .renamed = {{"kernel_size", "ksize"}}});
}

constexpr IntsArgument kUnpooledSize = {"output_size", "OutputSizeTensor", "",
                                        /*has_paddle_slot=*/false};

Var Unpool(const CompositeContext& ctx, const Var& x, int rank) {
  RequireRank(ctx, "X", rank + 2);
  RequireShape(ctx, "Indices", x.dims());
  sym::Shape image = ExtentsOf(ctx, kUnpooledSize);
  if (image.empty()) image = sym::Shape(rank, 0);
  if (std::ssize(image) != rank)
    throw ValueError("output_size has ", image.size(), " sizes; expected ",
                     rank);
  for (int i = 0; i < rank; ++i) {
    if (!image[i].is_known() || image[i].hint() > 0) continue;
    image[i] = (Extent(x, i + 2) - 1) * IntsAttr(ctx, "strides", rank, 1)[i] +
               IntsAttr(ctx, "ksize", rank, 1)[i] -
               2 * IntsAttr(ctx, "paddings", rank, 0)[i];
  }
  const sym::Shape planes = sym::ShapeOf(x, 0, 2);
  const Extent area = Product(image);
  const Var places =
      (sym::Positions(x, 0) * planes[1] + sym::Positions(x, 1)) * area +
      sym::InRangeFromZero(sym::ReshapeLike(ctx.Value("Indices"), x), area);
  return sym::ReshapeTo(
      sym::Update(sym::Filled(x, {Product(planes) * area}, 0, x.dtype()),
                  sym::Flatten(places), sym::Flatten(x), "assign"),
      planes + image);
}

OpDef UnpoolOp(const char* type, int rank) {
  OpDef op = Composite(
      type,
      "Zeros, with each of X at the place that max pooling gave in Indices.",
      [rank](const CompositeContext& ctx, const Var& x) {
        return Unpool(ctx, x, rank);
      });
  op.Input("Indices");
  kUnpooledSize.AddTo(
      op,
      "The result's spatial sizes. By default they follow from the window.");
  return op
      .Attr<Ints>("ksize", "The pooling window's size along each spatial axis.")
      .Attr<Ints>("strides", "The window's step along each.", Ints(rank, 1))
      .Attr<Ints>("paddings", "The padding at both ends of each.",
                  Ints(rank, 0))
      .ChoiceAttr("unpooling_type", "The kind of pooling that is undone.",
                  {"max"})
      .ChoiceAttr("data_format", "The channels are on axis 1.",
                  {rank == 2 ? "NCHW" : "NCDHW"});
}

Var LpPool(const CompositeContext& ctx, const Var& x) {
  const double order = ctx.Attr<double>("norm_type");
  if (order == 0) throw ValueError("norm_type is 0; expected another number");
  AttributeMap attrs = ctx.AllAttrs();
  attrs.erase("norm_type");
  if (order == HUGE_VAL) return x.Then("pool2d", attrs);
  attrs["pooling_type"] = "avg";
  attrs["divides_by_ksize"] = true;
  const Ints& sizes = IntsAttr(ctx, "ksize", 2, 1);
  return Pow(Pow(x, order).Then("pool2d", attrs) * (sizes[0] * sizes[1]),
             1 / order);
}

}  // namespace

void RegisterPoolVariants(framework::OpRegistry& ops) {
  ops.Add(MaxPoolWithIndexOp(2));
  ops.Add(MaxPoolWithIndexOp(3));
  ops.Add(UnpoolOp("unpool", 2)
              .Pir({.name = "unpool", .renamed = {{"padding", "paddings"}}}));
  ops.Add(UnpoolOp("unpool3d", 3).Pir("unpool3d", {"X", "Indices"}));
  OpDef lp = FloatComposite(
      "lp_pool2d", "sum(X ^ norm_type) ^ (1 / norm_type), over each window.",
      LpPool);
  Layout::AddTo(lp, "data_format");
  ops.Add(
      lp.Attr<Ints>("ksize", "The window's height and width.")
          .Attr<Ints>("strides", "The window's step along each axis.", {1, 1})
          .Attr<Ints>("paddings", "As for pool2d.", {0, 0})
          .ChoiceAttr("padding_algorithm", "As for pool2d.",
                      {"EXPLICIT", "SAME", "VALID"})
          .Attr<bool>("ceil_mode", "Whether a last, partial window counts.",
                      false)
          .Attr<double>("norm_type", "The exponent.", 2)
          .Ignores({"pooling_type", "exclusive", "global_pooling", "adaptive"})
          .Trait(ExportTrait::kAsParts)
          .Pir({.name = "lp_pool2d",
                .operands = {"X", "@ksize"},
                .renamed = {{"kernel_size", "ksize"}}}));
}

}  // namespace paddle::operators

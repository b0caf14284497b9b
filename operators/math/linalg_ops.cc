// Products that are made of simpler ones.

#include <algorithm>
#include <bit>
#include <string>
#include <utility>
#include <vector>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::OpDef;
using sym::Shape;
using sym::ShapeOf;

Var DotOf(const CompositeContext& ctx, const Var& x) {
  RequireLeastRank(ctx, "X", 1);
  RequireShape(ctx, "Y", x.dims());
  const Var terms = x * sym::ReshapeLike(ctx.Value("Y"), x);
  return sym::Cast(Sum(terms, {-1}), terms.dtype());
}

OpDef AddProductOp(const char* type, std::string doc, int rank) {
  const auto add = [rank](const CompositeContext& ctx, const Var& input) {
    RequireRank(ctx, "X", rank);
    RequireRank(ctx, "Y", rank);
    const Var product = MatMul(FloatInput(ctx, "X"), FloatInput(ctx, "Y"));
    return sym::BroadcastLike(input, product) * ctx.Attr<double>("Beta") +
           product * ctx.Attr<double>("Alpha");
  };
  return FloatComposite(type, std::move(doc), add, {.input = "Input"})
      .Input("X")
      .Input("Y")
      .Attr<double>("Alpha", "The factor of the product.", 1)
      .Attr<double>("Beta", "The factor of Input.", 1)
      .Pir({.name = type, .renamed = {{"alpha", "Alpha"}, {"beta", "Beta"}}});
}

Var FullyConnected(const CompositeContext& ctx, const Var& x) {
  const auto split =
      static_cast<int>(IntAttr(ctx, "in_num_col_dims", 0, x.rank() - 1));
  Var w = ctx.Value("W");
  RequireRank(ctx, "W", 2);
  constexpr int64_t kPadding = 4;
  if (ctx.Attr<bool>("padding_weights"))
    w = sym::Slice(sym::Slice(w, 0, 0, -kPadding), 1, 0, -kPadding);
  Var y = MatMul(
      x.Then("flatten_contiguous_range",
             {{"start_axis", int64_t{split}}, {"stop_axis", int64_t{-1}}}),
      w);
  if (ctx.HasInput("Bias")) y = y + sym::Flatten(ctx.Value("Bias"));
  return ctx.Attr<std::string>("activation_type").empty() ? y : Relu(y);
}

Var Affine(const CompositeContext& ctx, const Var& x) {
  return x.Emit("matmul_v2", {{"X", x}, {"Y", ctx.Value("W")}},
                {{"trans_y", ctx.Attr<bool>("transpose_weight")}}) +
         ctx.Value("Bias");
}

Var BilinearForm(const CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 2);
  RequireRank(ctx, "Y", 2);
  RequireRank(ctx, "Weight", 3);
  const Var by_output =
      Sum(MatMul(x, FloatInput(ctx, "Weight")) * FloatInput(ctx, "Y"), {2});
  const Var y = sym::Transpose(by_output, {1, 0});
  return ctx.HasInput("Bias") ? y + sym::Flatten(FloatInput(ctx, "Bias")) : y;
}

// Each axis of X is followed by one of Y.
Var KroneckerProduct(const CompositeContext& ctx, const Var& x) {
  const Var y = ctx.Value("Y");
  const int rank = std::max(x.rank(), y.rank());
  const Shape outer = Shape(rank - x.rank(), 1) + ShapeOf(x);
  const Shape inner = Shape(rank - y.rank(), 1) + ShapeOf(y);
  Shape left;
  Shape right;
  Shape result;
  for (int axis = 0; axis < rank; ++axis) {
    left = left + Shape{outer[axis], 1};
    right = right + Shape{1, inner[axis]};
    result.push_back(outer[axis] * inner[axis]);
  }
  return sym::ReshapeTo(sym::ReshapeTo(x, left) * sym::ReshapeTo(y, right),
                        result);
}

Var CrossProduct(const CompositeContext& ctx, const Var& x) {
  constexpr int64_t kFirstOfThree = 9;
  const Dims dims = x.dims();
  const auto first =
      static_cast<int>(std::ranges::find(dims, 3) - dims.begin());
  const bool is_given = ctx.Attr<int64_t>("dim") != kFirstOfThree;
  if (!is_given &&
      (first == x.rank() || !Splice(dims, first, x.rank(), {}).is_known()))
    throw ValueError("X has the shape ", dims,
                     "; expected dim, or a known first axis of size 3");
  const int axis = is_given ? AxisAttr(ctx, x, "dim") : first;
  const auto turned = [&](const Var& vectors, int by) {
    const Var checked = sym::ReshapeTo(
        vectors, ShapeOf(x, 0, axis) + Shape{3} + ShapeOf(x, axis + 1));
    return Concat(
        {sym::Slice(checked, axis, by), sym::Slice(checked, axis, 0, by)},
        axis);
  };
  const Var y = ctx.Value("Y");
  return turned(x, 1) * turned(y, 2) - turned(x, 2) * turned(y, 1);
}

Var ChainProduct(CompositeContext& ctx) {
  const std::vector<Var> factors = ValuesIn(ctx, "X");
  RequireFloats(ctx, "X");
  Var product = factors[0];
  for (size_t i = 1; i < factors.size(); ++i)
    product = MatMul(product, factors[i]);
  return product;
}

// By repeated squaring.
Var MatrixPower(const CompositeContext& ctx, const Var& given) {
  RequireLeastRank(ctx, "X", 2);
  const int last = given.rank() - 1;
  const Var x =
      sym::ReshapeTo(given, ShapeOf(given, 0, last) + Shape{{given, last - 1}});
  const int64_t exponent = IntAttr(ctx, "n", -INT32_MAX);
  if (exponent == 0)
    return sym::BroadcastLike(
        sym::Cast(sym::Positions(x, last) == sym::Positions(x, last - 1),
                  x.dtype()),
        x);
  const Var base = exponent < 0 ? x.Emit("inverse", {{"Input", x}}) : x;
  const auto bits = static_cast<uint32_t>(std::abs(exponent));
  Var power = base;
  for (uint32_t bit = std::bit_floor(bits) / 2; bit > 0; bit /= 2) {
    power = MatMul(power, power);
    if ((bits & bit) != 0) power = MatMul(power, base);
  }
  return power;
}

}  // namespace

void RegisterLinalgOps(framework::OpRegistry& ops) {
  ops.Add(Composite("dot", "sum(X * Y), along the last axis.", DotOf)
              .Input("Y")
              .Pir("dot"));
  ops.Add(Composite("mv", "A matrix times a vector.",
                    [](const CompositeContext& ctx, const Var& x) {
                      RequireFloats(ctx, "X");
                      RequireRank(ctx, "X", 2);
                      RequireRank(ctx, "Vec", 1);
                      return MatMul(x, ctx.Value("Vec"));
                    })
              .Input("Vec")
              .Pir("mv"));
  ops.Add(OpDef("multi_dot", "The product of the matrices of X, from the left.")
              .Input("X", Arity::kList)
              .Output("Out")
              .Composite([](CompositeContext& ctx) {
                ctx.Set("Out", ChainProduct(ctx));
              })
              .Trait(ExportTrait::kAsParts)
              .Pir("multi_dot"));
  ops.Add(Composite("matrix_power", "Each square matrix to a whole power.",
                    MatrixPower)
              .Attr<int64_t>("n", "The exponent.")
              .Trait(ExportTrait::kAsParts)
              .Pir("matrix_power"));
  ops.Add(AddProductOp("addmm", "Beta * Input + Alpha * (X @ Y), for matrices.",
                       2));
  ops.Add(AddProductOp("baddbmm", "addmm, for batches of matrices.", 3)
              .Trait(ExportTrait::kAsParts));
  ops.Add(Composite("fc", "Input @ W + Bias, with Input's last axes flattened.",
                    FullyConnected, {.input = "Input"})
              .Input("W")
              .Input("Bias", Arity::kOptional)
              .Attr<int64_t>("in_num_col_dims",
                             "The first axis that is flattened.", 1)
              .ChoiceAttr("activation_type", "An activation for the result.",
                          {"", "relu"})
              .Attr<bool>("padding_weights",
                          "Whether W has four spare rows and columns.", false)
              .Trait(ExportTrait::kAsParts)
              .Pir("fc"));
  ops.Add(Composite("linear_v2", "X @ W + Bias.", Affine)
              .Input("W")
              .Input("Bias")
              .Attr<bool>("transpose_weight", "Whether W is [out, in].", false)
              .Trait(ExportTrait::kAsParts)
              .Pir("linear_v2"));
  ops.Add(FloatComposite("bilinear_tensor_product",
                         "x @ w @ y + Bias, for each matrix w of Weight, and "
                         "each row of X and Y.",
                         BilinearForm)
              .Input("Y")
              .Input("Weight")
              .Input("Bias", Arity::kOptional)
              .Pir("bilinear"));
  ops.Add(
      Composite(
          "kron",
          "The Kronecker product: a copy of Y for each element of X, times it.",
          KroneckerProduct)
          .Input("Y")
          .Pir("kron"));
  ops.Add(
      Composite("cross", "The cross product of vectors of three.", CrossProduct)
          .Input("Y")
          .Attr<int64_t>(
              "dim", "The axis of the vectors; 9 means the first of size 3.", 9)
          .Pir({.name = "cross", .renamed = {{"axis", "dim"}}}));
}

}  // namespace paddle::operators

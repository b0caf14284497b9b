#include <string>
#include <utility>

#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/composite.h"
#include "operators/engines/elementwise/promotion.h"
#include "operators/engines/reduce/engine.h"
#include "operators/engines/reduce/operation.h"
#include "operators/families.h"
#include "operators/index/indices.h"
#include "operators/math/reduce_gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace reduce {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::OpDef;
using enum DataType;
using enum Operation;

DataType SumType(const InferContext& ctx, framework::Key attr) {
  if (const auto* chosen = ctx.OptionalAttr<DataType>(attr)) return *chosen;
  const DataType x = ctx.Input("X").dtype;
  if (IsFloat(x)) return x;
  return x == kBool || IsSignedInteger(x) ? kInt64 : kUInt64;
}

DataType MeanType(const InferContext& ctx) {
  const auto* chosen = ctx.OptionalAttr<DataType>("out_dtype");
  if (chosen == nullptr) return PromoteToFloat(ctx.Input("X").dtype);
  if (!IsFloat(*chosen)) {
    throw TypeError("out_dtype is ", *chosen, "; expected a float type");
  }
  return *chosen;
}

DataType ResultType(const InferContext& ctx) {
  switch (OperationOf(ctx)) {
    case kSum:
    case kProd:
      return SumType(ctx, "out_dtype");
    case kCumsum:
      return SumType(ctx, "dtype");
    case kMean:
      return MeanType(ctx);
    case kMax:
    case kMin:
    case kSumTo:
    case kNorm:
      return ctx.Input("X").dtype;
    case kSquaredDeviations:
      return kFloat64;
    case kAll:
    case kAny:
      return kBool;
    case kArgMax:
    case kArgMin:
      return IndexTypeAttr(ctx, "dtype");
  }
  __builtin_unreachable();
}

void InferReducedShape(InferContext& ctx) {
  const Operation operation = OperationOf(ctx);
  const Dims& x = ctx.Input("X").dims;
  const Axes axes = AxesOf(ctx, x);
  const bool keeps = FindsPosition(operation) ? ctx.Attr<bool>("keepdims")
                                              : ctx.Attr<bool>("keep_dim");
  Dims reduced;
  Dims result;
  for (int axis = 0; axis < x.rank(); ++axis) {
    (axes[axis] ? reduced : result).push_back(x[axis]);
    if (axes[axis] && keeps) result.push_back(1);
  }

  const int64_t count = NumElements(reduced);
  if (count == 0 &&
      (operation == kMax || operation == kMin || FindsPosition(operation))) {
    throw ValueError("X has shape ", x, ", and a reduced axis is empty",
                     "; expected an element to choose");
  }
  if (FindsPosition(operation) && ctx.Attr<DataType>("dtype") == kInt32 &&
      count - 1 > platform::kHighest<int32_t>) {
    throw ValueError("dtype is int32, but there are ", count,
                     " positions; expected int64");
  }
  ctx.Output("Out").dims = result;
}

void InferScannedShape(InferContext& ctx) {
  const Dims& x = ctx.Input("X").dims;
  AxesOf(ctx, x);  // Refuses a bad axis.
  ctx.Output("Out").dims = ctx.Attr<bool>("flatten") ? Dims{NumElements(x)} : x;
}

OpDef Op(std::string type, std::string doc, Operation operation) {
  OpDef op(std::move(type), std::move(doc));
  op.Input("X")
      .Output("Out")
      .Trait(operation)
      .InferType(
          [](InferContext& ctx) { ctx.Output("Out").dtype = ResultType(ctx); })
      .InferShape(operation == kCumsum ? InferScannedShape : InferReducedShape);
  if (operation != kCumsum) op.Access(framework::MemoryAccess::kStrided);
  if (Accumulates(operation)) op.Precision(framework::PrecisionClass::kFloat32);
  if (operation == kAll || operation == kAny || FindsPosition(operation)) {
    op.ZeroGrad();
  } else {
    op.Grad(Differentiate);
  }
  AddCpuKernel(op);
  AddCudaKernel(op);
  return op;
}

void AddAxesAttrs(OpDef& op) {
  op.Attr<framework::Ints>("dim", "The axes to reduce; none means all.", {})
      .Attr<bool>("keep_dim", "Whether the reduced axes stay, with size 1.",
                  false)
      .Attr<bool>("reduce_all", "Whether to ignore dim and reduce all.", false);
}

OpDef ReduceOp(std::string type, std::string doc, Operation operation) {
  OpDef op = Op(std::move(type), std::move(doc), operation);
  AddAxesAttrs(op);
  if (Accumulates(operation)) {
    op.OptionalAttr<DataType>(
        "out_dtype", "The result's type, to which X is converted first.");
  }
  return op;
}

Var OverSameAxes(const CompositeContext& ctx, const Var& x, const char* type,
                 bool keeps) {
  framework::AttributeMap attrs = ctx.AllAttrs();
  attrs["keep_dim"] = keeps;
  return x.Then(type, attrs);
}

// Only float64 needs scaling, to keep its squares in range. At 0 the gradient
// is 0, not infinite.
Var NormOf(const CompositeContext& ctx, const Var& x) {
  const bool keeps = ctx.Attr<bool>("keep_dim");
  const auto root_of_squares = [&](const Var& terms) {
    const Var sum = OverSameAxes(ctx, terms * terms, "reduce_sum", keeps);
    return Where(sum == 0, 0, Sqrt(Where(sum == 0, 1, sum)));
  };
  if (x.dtype() != kFloat64)
    return sym::Cast(root_of_squares(sym::Cast(x, kFloat64)), x.dtype());
  // Unlike the greatest size, their sum is defined for no elements.
  constexpr double kStep = 0x1p600;
  const Var size = OverSameAxes(ctx, Abs(x), "reduce_sum", /*keeps=*/true);
  const Var unit =
      Where(size > 0x1p450, kStep,
            Where(size < 0x1p-400, 1 / kStep, sym::Number(x, 1, kFloat64)));
  const Var norm = root_of_squares(x / unit);
  return norm * sym::ReshapeLike(unit, norm);
}

Var SquaredDeviationsOf(const CompositeContext& ctx, const Var& given) {
  const Var x = sym::Cast(given, kFloat64);
  return OverSameAxes(
      ctx, Square(x - OverSameAxes(ctx, x, "reduce_mean", /*keeps=*/true)),
      "reduce_sum", ctx.Attr<bool>("keep_dim"));
}

// A composite, which the CPU runs with no tensor of squares.
OpDef SquaresOp(std::string type, std::string doc, Operation operation,
                Var (*parts)(const CompositeContext&, const Var&)) {
  OpDef op = Composite(std::move(type), std::move(doc),
                       [parts](const CompositeContext& ctx, const Var& x) {
                         RequireFloats(ctx, "X");
                         return parts(ctx, x);
                       });
  AddAxesAttrs(op);
  AddCpuKernel(op);
  return op.Trait(operation)
      .Trait(ExportTrait::kAsParts)
      .Access(framework::MemoryAccess::kStrided)
      .InferShape(InferReducedShape);
}

framework::Spelling InPir(std::string name) {
  return {
      .name = std::move(name),
      .operands = {"X", "@dim"},
      .renamed = {
          {"axis", "dim"}, {"keepdim", "keep_dim"}, {"dtype", "out_dtype"}}};
}

OpDef ArgOp(std::string type, std::string doc, Operation operation) {
  OpDef op = Op(std::move(type), std::move(doc), operation);
  op.Attr<int64_t>("axis", "The axis to search along.", -1)
      .Attr<bool>("keepdims", "Whether the searched axis stays, with size 1.",
                  false)
      .Attr<bool>("flatten", "Whether to ignore axis and search all of X.",
                  false)
      .Attr<DataType>("dtype", "The result's type: int64 or int32.", kInt64);
  return op;
}

OpDef CumsumOp() {
  OpDef op = Op("cumsum", "Running sums along an axis.", kCumsum);
  op.Attr<int64_t>("axis", "The axis to sum along.", -1)
      .Attr<bool>("flatten", "Whether to ignore axis and take X as a vector.",
                  false)
      .Attr<bool>("exclusive", "Whether a sum leaves out its own element.",
                  false)
      .Attr<bool>("reverse", "Whether to start from the end.", false)
      .OptionalAttr<DataType>(
          "dtype", "The result's type, to which X is converted first.")
      .Pir("cumsum", {"X", "@axis"});
  return op;
}

constexpr IntsArgument kShape = {"shape", "Shape"};

void InferSummedShape(InferContext& ctx) {
  RequireFloats(ctx, "X");
  const Dims& result = ctx.Output("Out").dims = ShapeOrHint(ctx, kShape);
  if (!MayBroadcastTo(result, ctx.Input("X").dims)) {
    throw ValueError("shape is ", result, "; expected one that broadcasts to ",
                     ctx.Input("X").dims);
  }
}

OpDef SumToOp() {
  OpDef op = Op("sum_to",
                "X summed over the axes that a shape would be broadcast along.",
                kSumTo);
  kShape.AddTo(op, "The result's shape.");
  return op.InferShape(InferSummedShape);
}

}  // namespace
}  // namespace reduce

void RegisterReduceOps(framework::OpRegistry& ops) {
  using reduce::ArgOp;
  using reduce::ReduceOp;
  using enum reduce::Operation;
  ops.Add(ReduceOp("reduce_sum", "The sum over some axes.", kSum)
              .Pir(reduce::InPir("sum")));
  ops.Add(ReduceOp("reduce_mean", "The mean over some axes.", kMean)
              .Pir(reduce::InPir("mean"))
              .Pir({.name = "mean_all", .implied = {{"reduce_all", true}}})
              .Alias({.name = "mean", .implied = {{"reduce_all", true}}}));
  ops.Add(ReduceOp("reduce_prod", "The product over some axes.", kProd)
              .Pir(reduce::InPir("prod")));
  ops.Add(ReduceOp("reduce_max", "The greatest element, or NaN.", kMax)
              .Pir(reduce::InPir("max"))
              .Pir(reduce::InPir("amax"))
              .Alias({"reduce_amax"}));
  ops.Add(ReduceOp("reduce_min", "The least element, or NaN.", kMin)
              .Pir(reduce::InPir("min"))
              .Pir(reduce::InPir("amin"))
              .Alias({"reduce_amin"}));
  ops.Add(ReduceOp("reduce_all", "Whether every element is non-zero.", kAll)
              .Pir(reduce::InPir("all")));
  ops.Add(ReduceOp("reduce_any", "Whether any element is non-zero.", kAny)
              .Pir(reduce::InPir("any")));
  ops.Add(ArgOp("arg_max", "Where the first greatest element is.", kArgMax)
              .Pir("argmax", {"X", "@axis"}));
  ops.Add(ArgOp("arg_min", "Where the first least element is.", kArgMin)
              .Pir("argmin", {"X", "@axis"}));
  ops.Add(reduce::SquaresOp("euclidean_norm",
                            "sqrt(sum(X * X)), with no overflow on the way.",
                            kNorm, reduce::NormOf));
  ops.Add(reduce::SquaresOp("squared_deviations",
                            "The sum of (X - mean(X))^2, in float64.",
                            kSquaredDeviations, reduce::SquaredDeviationsOf));
  ops.Add(reduce::CumsumOp());
  ops.Add(reduce::SumToOp());
}

}  // namespace paddle::operators

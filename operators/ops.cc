#include "operators/ops.h"

#include <string>
#include <utility>

#include "operators/call.h"
#include "operators/creation/constants.h"

namespace paddle {
namespace {

using operators::Call;
using operators::CallBinary;

bool IsFloat(const Operand& operand) {
  return operand.var()
             ? framework::IsFloat(operand.var()->dtype())
             : operand.scalar()->kind() == framework::TypeKind::kFloat;
}

framework::Ints ToInts(const Dims& dims) { return {dims.begin(), dims.end()}; }

std::optional<framework::Ints> SomeOrAll(const Dims& axes) {
  return axes.rank() == 0 ? std::nullopt : std::optional(ToInts(axes));
}

Call Along(const Var& x, std::optional<int64_t> axis) {
  Call call;
  call.With("X", x);
  return axis ? call.Attr("axis", *axis) : call.Attr("flatten", true);
}

}  // namespace

// One float operand is enough to make the op divide in floats.
Var Divide(const Operand& x, const Operand& y) {
  constexpr const char* kType = "elementwise_div";
  if (IsFloat(x) || IsFloat(y)) return CallBinary(kType, x, y);
  if (y.scalar()) return CallBinary(kType, x, y.scalar()->To<float>());
  if (x.scalar()) return CallBinary(kType, x.scalar()->To<float>(), y);
  return CallBinary(kType, Cast(*x.var(), DataType::kFloat32), y);
}

Var TruncDivide(const Operand& x, const Operand& y) {
  const Var quotient = CallBinary("elementwise_div", x, y);
  return IsFloat(quotient) ? Trunc(quotient) : quotient;
}

Var Cast(const Var& x, DataType dtype) {
  return Call().With("X", x).Attr("out_dtype", dtype).Append("cast");
}

Var Clip(const Var& x, const std::optional<Operand>& min,
         const std::optional<Operand>& max) {
  return Call()
      .With("X", x)
      .With("Min", "min", min)
      .With("Max", "max", max)
      .Append("clip");
}

Var Where(const Var& condition, const Operand& x, const Operand& y) {
  return Call()
      .With("Condition", condition)
      .With("X", "scalar_x", x)
      .With("Y", "scalar_y", y)
      .Append("where");
}

Var MatMul(const Var& x, const Var& y) {
  return Call().With("X", x).With("Y", y).Append("matmul_v2");
}

Var Reshape(const Var& x, const Dims& shape) {
  return Call().With("X", x).Attr("shape", ToInts(shape)).Append("reshape2");
}

Var BroadcastTo(const Var& x, const Dims& shape) {
  return Call().With("X", x).Attr("shape", ToInts(shape)).Append("expand_v2");
}

Var Tile(const Var& x, const Dims& repeats) {
  return Call()
      .With("X", x)
      .Attr("repeat_times", ToInts(repeats))
      .Append("tile");
}

Var Reduce(const Var& x, const std::string& type,
           const std::optional<framework::Ints>& axes, bool keepdims,
           std::optional<DataType> dtype) {
  if (axes && axes->empty()) {
    // To the op, no axes means all. Reducing a new one leaves each element.
    const framework::Ints last = {-1};
    return Reduce(x.Then("unsqueeze2", {{"axes", last}}), type, last,
                  /*keepdims=*/false, dtype);
  }
  return Call()
      .With("X", x)
      .Attr("dim", axes.value_or(framework::Ints()))
      .Attr("keep_dim", keepdims)
      .OptionalAttr("out_dtype", dtype)
      .Append(type);
}

#define PADDLET_DEFINE(Function, type)                          \
  Var Function(const Var& x, const Dims& axes, bool keepdims) { \
    return Reduce(x, type, SomeOrAll(axes), keepdims);          \
  }
PADDLET_FOR_EACH_REDUCTION(PADDLET_DEFINE)
#undef PADDLET_DEFINE

Var ArgMax(const Var& x, std::optional<int64_t> axis, bool keepdims) {
  return Along(x, axis).Attr("keepdims", keepdims).Append("arg_max");
}

Var ArgMin(const Var& x, std::optional<int64_t> axis, bool keepdims) {
  return Along(x, axis).Attr("keepdims", keepdims).Append("arg_min");
}

Var CumSum(const Var& x, std::optional<int64_t> axis,
           std::optional<DataType> dtype) {
  return Along(x, axis).OptionalAttr("dtype", dtype).Append("cumsum");
}

Var Constant(Program program, const Tensor& value) {
  return program.AppendOp(
      "assign_value", {},
      value.numel() > operators::kMostListedElements
          ? operators::SharedConstant(value.To(CPUPlace()).Clone())
          : operators::ListedConstant(value));
}

Var Eye(Program program, int64_t rows, int64_t columns, int64_t k,
        DataType dtype) {
  return program.AppendOp("eye", {},
                          {{"num_rows", rows},
                           {"num_columns", columns},
                           {"k", k},
                           {"dtype", dtype}});
}

Var Full(Program program, const Dims& shape, const Scalar& value,
         DataType dtype) {
  return program.AppendOp(
      "fill_constant", {},
      {{"shape", ToInts(shape)}, {"value", value}, {"dtype", dtype}});
}

Var Arange(Program program, const Operand& start, const Operand& end,
           const Operand& step, std::optional<DataType> dtype) {
  return Call(std::move(program))
      .With("Start", "start", start)
      .With("End", "end", end)
      .With("Step", "step", step)
      .OptionalAttr("dtype", dtype)
      .Append("range");
}

}  // namespace paddle

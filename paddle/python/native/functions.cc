#include "paddle/python/native/functions.h"

#include <unordered_map>

#include "paddle/api/ops.h"

namespace paddle::python {
namespace {

using Operands = std::span<const Operand>;
using Results = std::vector<Var>;

template <Var (*kBuild)(const Var&)>
constexpr Function Unary() {
  return {1, 1, Function::kAsGiven,
          [](Operands x) -> Results { return {kBuild(*x[0].var())}; }};
}

template <Var (*kBuild)(const Operand&, const Operand&)>
constexpr Function Binary(Function::Numbers numbers = Function::kPromotes) {
  return {2, 1, numbers,
          [](Operands x) -> Results { return {kBuild(x[0], x[1])}; }};
}

// The first operand is never left a number.
template <auto kBuild>
constexpr Function Ternary() {
  return {3, 1, Function::kAsGiven, [](Operands x) -> Results {
            return {kBuild(*x[0].var(), x[1], x[2])};
          }};
}

Var Positive(const Var& x) { return Cast(x, x.dtype()); }

Results DivMod(Operands x) {
  return {FloorDivide(x[0], x[1]), Remainder(x[0], x[1])};
}

}  // namespace

const Function& FindFunction(std::string_view name) {
  static const std::unordered_map<std::string_view, Function> functions = {
      {"add", Binary<Add>()},
      {"subtract", Binary<Subtract>()},
      {"multiply", Binary<Multiply>()},
      {"divide", Binary<Divide>(Function::kDivides)},
      {"floor_divide", Binary<FloorDivide>()},
      {"trunc_divide", Binary<TruncDivide>()},
      {"remainder", Binary<Remainder>()},
      {"fmod", Binary<Fmod>()},
      {"divmod", {2, 2, Function::kPromotes, DivMod}},
      {"power", Binary<Pow>(Function::kAsGiven)},
      {"maximum", Binary<Maximum>()},
      {"minimum", Binary<Minimum>()},
      {"fmax", Binary<Fmax>()},
      {"fmin", Binary<Fmin>()},
      {"equal", Binary<Equal>(Function::kCompares)},
      {"not_equal", Binary<NotEqual>(Function::kCompares)},
      {"less", Binary<Less>(Function::kCompares)},
      {"less_equal", Binary<LessEqual>(Function::kCompares)},
      {"greater", Binary<Greater>(Function::kCompares)},
      {"greater_equal", Binary<GreaterEqual>(Function::kCompares)},
      {"logical_and", Binary<LogicalAnd>(Function::kTests)},
      {"logical_or", Binary<LogicalOr>(Function::kTests)},
      {"logical_xor", Binary<LogicalXor>(Function::kTests)},
      {"bitwise_and", Binary<BitwiseAnd>()},
      {"bitwise_or", Binary<BitwiseOr>()},
      {"bitwise_xor", Binary<BitwiseXor>()},
      {"positive", Unary<Positive>()},
      {"negative", Unary<Negative>()},
      {"absolute", Unary<Abs>()},
      {"sign", Unary<Sign>()},
      {"square", Unary<Square>()},
      {"relu", Unary<Relu>()},
      {"relu6", Unary<Relu6>()},
      {"floor", Unary<Floor>()},
      {"ceil", Unary<Ceil>()},
      {"trunc", Unary<Trunc>()},
      {"rint", Unary<Round>()},
      {"reciprocal", Unary<Reciprocal>()},
      {"sqrt", Unary<Sqrt>()},
      {"exp", Unary<Exp>()},
      {"log", Unary<Log>()},
      {"tanh", Unary<Tanh>()},
      {"erf", Unary<Erf>()},
      {"sigmoid", Unary<Sigmoid>()},
      {"isnan", Unary<IsNan>()},
      {"isinf", Unary<IsInf>()},
      {"isfinite", Unary<IsFinite>()},
      {"logical_not", Unary<LogicalNot>()},
      {"invert", Unary<BitwiseNot>()},
      {"clip", Ternary<Clip>()},
      {"where", Ternary<Where>()},
  };
  const auto found = functions.find(name);
  if (found == functions.end())
    throw NameError("there is no function ", Quote(name));
  return found->second;
}

}  // namespace paddle::python

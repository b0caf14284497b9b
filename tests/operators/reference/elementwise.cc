#include "tests/operators/reference/elementwise.h"

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <set>

#include "platform/errors.h"

namespace paddle::test {
namespace {

enum class Signature : uint8_t {
  kPromoted,  // The result has the operands' promoted type.
  kFloat,     // So too, but integers and bools become float32 first.
  kPredicate,
  kLogical,  // A predicate whose operands need no common type.
};

// Computes one element. A unary op ignores its second operand.
using Rule = std::function<Number(Number a, Number b, DataType dtype)>;

struct Definition {
  Signature signature;
  Rule rule;
};

// For what is exact on Numbers, or, for transcendentals, as good as exact.
template <typename Function>
Rule OnNumbers(Function function) {
  return [=](Number a, Number b, DataType dtype) {
    return Cast(function(a, b), TypeKind::kInteger, dtype);
  };
}

template <typename Function>
Rule OnIntegers(Function function) {
  return [=](Number a, Number b, DataType dtype) {
    return Wrap(function(static_cast<Int>(a), static_cast<Int>(b)), dtype);
  };
}

// Computes in the op's own precision, since a wider one would round twice.
template <typename Function>
Rule OnFloats(Function function) {
  return [=](Number a, Number b, DataType dtype) -> Number {
    if (dtype == kFloat64) {
      return function(static_cast<double>(a), static_cast<double>(b));
    }
    return Round(function(static_cast<float>(a), static_cast<float>(b)), dtype);
  };
}

Definition Arithmetic(const Rule& on_integers, const Rule& on_floats) {
  return {Signature::kPromoted, [=](Number a, Number b, DataType dtype) {
            return (IsFloat(dtype) ? on_floats : on_integers)(a, b, dtype);
          }};
}

template <typename Function>
Definition Exact(Signature signature, Function function) {
  return {signature, OnNumbers(function)};
}

Definition Unary(Signature signature, Number (*function)(Number)) {
  return Exact(signature, [=](Number x, Number) { return function(x); });
}

Int Product(Int a, Int b) {
  return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
}

Int Quotient(Int a, Int b) { return b == 0 ? 0 : a / b; }
Int Remainder(Int a, Int b) { return b == 0 ? 0 : a % b; }
Int Modulus(Int a, Int b) { return Remainder(Remainder(a, b) + b, b); }
Int FloorQuotient(Int a, Int b) { return Quotient(a - Modulus(a, b), b); }

Int Power(Int base, Int exponent) {
  if (exponent < 0) throw ValueError("a negative power of an integer");
  if (exponent == 0) return 1;
  const Int root = Power(base, exponent / 2);
  return Product(Product(root, root), exponent % 2 == 0 ? 1 : base);
}

Number FloatPower(Number base, Number exponent) {
  // On x86-64, glibc's powl(-inf, -2^63) gives infinity rather than 0.
  return std::pow(std::isinf(base) && exponent == -0x1p63 ? kInf : base,
                  exponent);
}

// This and the next are the algorithm of NumPy and Python.
constexpr auto kFloatModulus = []<typename T>(T a, T b) {
  const T remainder = std::fmod(a, b);
  if (remainder == 0) return std::copysign(T{0}, b);
  return (remainder < 0) == (b < 0) ? remainder : remainder + b;
};

constexpr auto kFloatFloorQuotient = []<typename T>(T a, T b) {
  if (b == 0) return a / b;
  const T remainder = std::fmod(a, b);
  T quotient = (a - remainder) / b;
  if (remainder != 0 && (remainder < 0) != (b < 0)) quotient -= 1;
  if (quotient == 0) return std::copysign(T{0}, a / b);
  const T whole = std::floor(quotient);
  return quotient - whole > T{0.5} ? whole + 1 : whole;
};

constexpr auto kFloatRemainder = [](auto a, auto b) { return std::fmod(a, b); };

Number Maximum(Number a, Number b) {
  if (std::isnan(a) || std::isnan(b)) return kNan;
  return a > b || (a == b && std::signbit(b)) ? a : b;
}

Number Minimum(Number a, Number b) { return -Maximum(-a, -b); }

Number MaximumNumber(Number a, Number b) {
  return Maximum(std::isnan(a) ? b : a, std::isnan(b) ? a : b);
}

Number MinimumNumber(Number a, Number b) { return -MaximumNumber(-a, -b); }

bool ExactlyOne(Number a, Number b) { return (a != 0) != (b != 0); }

Number Sign(Number x) { return std::isnan(x) ? x : (x > 0) - (x < 0); }
Number Relu(Number x) { return Maximum(x, 0); }
Number Relu6(Number x) { return Minimum(Relu(x), 6); }
Number Sigmoid(Number x) { return 1 / (1 + std::exp(-x)); }

Number Complement(Number x, Number /*unused*/, DataType dtype) {
  return Lowest(dtype) + Highest(dtype) - x;
}

using Definitions = std::map<std::string, Definition>;

const Definitions& BinaryOps() {
  using enum Signature;
  static const auto* const ops = new Definitions{
      {"elementwise_add",
       Arithmetic(OnIntegers(std::plus()), OnFloats(std::plus()))},
      {"elementwise_sub",
       Arithmetic(OnIntegers(std::minus()), OnFloats(std::minus()))},
      {"elementwise_mul",
       Arithmetic(OnIntegers(Product), OnFloats(std::multiplies()))},
      {"elementwise_div",
       Arithmetic(OnIntegers(Quotient), OnFloats(std::divides()))},
      {"elementwise_floordiv",
       Arithmetic(OnIntegers(FloorQuotient), OnFloats(kFloatFloorQuotient))},
      {"elementwise_mod",
       Arithmetic(OnIntegers(Modulus), OnFloats(kFloatModulus))},
      {"elementwise_fmod",
       Arithmetic(OnIntegers(Remainder), OnFloats(kFloatRemainder))},
      {"elementwise_pow", Arithmetic(OnIntegers(Power), OnNumbers(FloatPower))},
      {"elementwise_max", Exact(kPromoted, Maximum)},
      {"elementwise_min", Exact(kPromoted, Minimum)},
      {"elementwise_fmax", Exact(kPromoted, MaximumNumber)},
      {"elementwise_fmin", Exact(kPromoted, MinimumNumber)},
      {"equal", Exact(kPredicate, std::equal_to())},
      {"not_equal", Exact(kPredicate, std::not_equal_to())},
      {"less_than", Exact(kPredicate, std::less())},
      {"less_equal", Exact(kPredicate, std::less_equal())},
      {"greater_than", Exact(kPredicate, std::greater())},
      {"greater_equal", Exact(kPredicate, std::greater_equal())},
      {"logical_and", Exact(kLogical, std::logical_and())},
      {"logical_or", Exact(kLogical, std::logical_or())},
      {"logical_xor", Exact(kLogical, ExactlyOne)},
      {"bitwise_and", {kPromoted, OnIntegers(std::bit_and())}},
      {"bitwise_or", {kPromoted, OnIntegers(std::bit_or())}},
      {"bitwise_xor", {kPromoted, OnIntegers(std::bit_xor())}},
  };
  return *ops;
}

const Definitions& UnaryOps() {
  using enum Signature;
  static const auto* const ops = new Definitions{
      {"logical_not", Exact(kLogical, [](auto x, auto) { return x == 0; })},
      {"bitwise_not", {kPromoted, Complement}},
      {"abs", Unary(kPromoted, fabsl)},
      {"negative", Unary(kPromoted, [](Number x) { return -x; })},
      {"sign", Unary(kPromoted, Sign)},
      {"floor", Unary(kPromoted, floorl)},
      {"ceil", Unary(kPromoted, ceill)},
      {"trunc", Unary(kPromoted, truncl)},
      {"round", Unary(kPromoted, rintl)},
      {"square",
       Arithmetic(OnIntegers([](Int x, Int) { return Product(x, x); }),
                  OnFloats([](auto x, auto) { return x * x; }))},
      {"relu", Unary(kPromoted, Relu)},
      {"relu6", Unary(kPromoted, Relu6)},
      {"isnan", Exact(kPredicate, [](auto x, auto) { return std::isnan(x); })},
      {"isinf", Exact(kPredicate, [](auto x, auto) { return std::isinf(x); })},
      {"isfinite",
       Exact(kPredicate, [](auto x, auto) { return std::isfinite(x); })},
      {"sqrt", {kFloat, OnFloats([](auto x, auto) { return std::sqrt(x); })}},
      {"reciprocal", {kFloat, OnFloats([](auto x, auto) { return 1 / x; })}},
      {"exp", Unary(kFloat, expl)},
      {"log", Unary(kFloat, logl)},
      {"tanh", Unary(kFloat, tanhl)},
      {"erf", Unary(kFloat, erfl)},
      {"sigmoid", Unary(kFloat, Sigmoid)},
  };
  return *ops;
}

std::vector<std::string> TypesOf(const Definitions& ops) {
  std::vector<std::string> types;
  for (const auto& [type, definition] : ops) types.push_back(type);
  return types;
}

Tensor Evaluate(const std::string& type, const Definition& op, const Operand& x,
                const Operand& y) {
  const Dims dims = BroadcastDims(DimsOf(x), DimsOf(y));
  DataType dtype = op.signature == Signature::kLogical ? kBool : Promote(x, y);
  if (!Accepts(type, dtype)) throw TypeError("the op refuses this type");
  if (op.signature == Signature::kFloat && !IsFloat(dtype)) dtype = kFloat32;

  const bool is_predicate = op.signature == Signature::kPredicate;
  const bool is_exact = op.signature == Signature::kLogical ||
                        (is_predicate && !(Fits(x, dtype) && Fits(y, dtype)));
  const auto values_of = [&](const Operand& operand) {
    return is_exact ? ExactValues(operand, dims)
                    : PromotedValues(operand, dtype, dims);
  };
  Numbers values = values_of(x);
  const Numbers others = values_of(y);
  const DataType result = is_predicate ? kBool : dtype;
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = op.rule(values[i], others[i], result);
  }
  return MakeTensor(result, dims, values);
}

}  // namespace

std::vector<std::string> BinaryOpTypes() { return TypesOf(BinaryOps()); }
std::vector<std::string> UnaryOpTypes() { return TypesOf(UnaryOps()); }

Tensor BinaryReference(const std::string& type, const Operand& x,
                       const Operand& y) {
  return Evaluate(type, BinaryOps().at(type), x, y);
}

Tensor UnaryReference(const std::string& type, const Tensor& x) {
  return Evaluate(type, UnaryOps().at(type), x, Scalar(false));
}

Tensor CastReference(const Tensor& x, DataType dtype) {
  Numbers values = ValuesOf(x);
  for (Number& value : values) value = Cast(value, KindOf(x.dtype()), dtype);
  return MakeTensor(dtype, x.dims(), values);
}

Tensor WhereReference(const Tensor& condition, const Operand& x,
                      const Operand& y) {
  const DataType dtype = Promote(x, y);
  const Dims dims =
      BroadcastDims(condition.dims(), BroadcastDims(DimsOf(x), DimsOf(y)));
  const Numbers if_true = PromotedValues(x, dtype, dims);
  const Numbers if_false = PromotedValues(y, dtype, dims);
  Numbers values = ValuesOf(condition, dims);
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = values[i] != 0 ? if_true[i] : if_false[i];
  }
  return MakeTensor(dtype, dims, values);
}

bool Accepts(const std::string& type, DataType dtype) {
  if (type.starts_with("bitwise_")) return !IsFloat(dtype);
  return dtype != kBool ||
         (type != "elementwise_sub" && type != "negative" && type != "sign");
}

int MaxUlps(const std::string& type, DataType dtype) {
  const std::set<std::string> transcendentals = {
      "elementwise_pow", "exp", "log", "tanh", "erf", "sigmoid"};
  if (!IsFloat(dtype) || !transcendentals.contains(type)) return 0;
  // An error of 4 ULP in float32 can only tip the rounding to 16 bits.
  return SizeOf(dtype) == 2 ? 1 : 4;
}

}  // namespace paddle::test

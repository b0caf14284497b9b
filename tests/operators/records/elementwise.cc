// Arithmetic, comparisons and the other ops that compute an element at a time.

#include <array>
#include <cmath>
#include <functional>

#include "platform/errors.h"
#include "tests/operators/common/elementwise_record.h"
#include "tests/operators/records/families.h"

namespace paddle::test {
namespace {

using enum Signature;

constexpr std::array kTypesOfBits = {kBool,  kInt8,   kInt16,  kInt32, kInt64,
                                     kUInt8, kUInt16, kUInt32, kUInt64};
constexpr Domain kPositive = {0.5, 3};
constexpr Domain kWithinOne = {-0.875, 0.875};

template <typename Function>
ElementFunction OnIntegers(Function function) {
  return [=](Number a, Number b, DataType dtype) {
    return Wrap(function(static_cast<Int>(a), static_cast<Int>(b)), dtype);
  };
}

// Computes in the op's own precision, since a wider one would round twice.
template <typename Function>
ElementFunction OnFloats(Function function) {
  return [=](Number a, Number b, DataType dtype) -> Number {
    if (dtype == kFloat64) {
      return function(static_cast<double>(a), static_cast<double>(b));
    }
    return Round(function(static_cast<float>(a), static_cast<float>(b)), dtype);
  };
}

ElementFunction ByKind(const ElementFunction& on_integers,
                       const ElementFunction& on_floats) {
  return [=](Number a, Number b, DataType dtype) {
    return (IsFloat(dtype) ? on_floats : on_integers)(a, b, dtype);
  };
}

template <typename Function>
ElementFunction Truth(Function /*function*/) {
  return OnNumbers(
      [](Number a, Number b) -> Number { return Function()(a, b); });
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

Number Sign(Number x) { return std::isnan(x) ? x : (x > 0) - (x < 0); }
Number Relu(Number x) { return Maximum(x, 0); }
Number Relu6(Number x) { return Minimum(Relu(x), 6); }

Number Complement(Number x, Number /*unused*/, DataType dtype) {
  return Lowest(dtype) + Highest(dtype) - x;
}

void AddUnary(OpRecords& records) {
  records.Add(UnaryRecord("abs", kPromoted, fabsl));
  records.Add(UnaryRecord("negative", kPromoted, [](Number x) {
                return -x;
              }).Types(kNumberTypes));
  records.Add(UnaryRecord("sign", kPromoted, Sign).Types(kNumberTypes));
  records.Add(UnaryRecord("floor", kPromoted, floorl));
  records.Add(UnaryRecord("ceil", kPromoted, ceill));
  records.Add(UnaryRecord("trunc", kPromoted, truncl));
  records.Add(UnaryRecord("round", kPromoted, rintl));
  records.Add(
      UnaryRecord("square", kPromoted,
                  ByKind(OnIntegers([](Int x, Int) { return Product(x, x); }),
                         OnFloats([](auto x, auto) { return x * x; }))));
  records.Add(UnaryRecord("relu", kPromoted, Relu));
  records.Add(UnaryRecord("relu6", kPromoted, Relu6));

  records.Add(UnaryRecord("sqrt", kFloat,
                          OnFloats([](auto x, auto) { return std::sqrt(x); }))
                  .Over(kPositive));
  records.Add(UnaryRecord("reciprocal", kFloat,
                          OnFloats([](auto x, auto) { return 1 / x; }))
                  .Over(kPositive));
  records.Add(UnaryRecord("exp", kFloat, expl).Over({-3, 3}));
  records.Add(UnaryRecord("log", kFloat, logl).Over(kPositive));
  records.Add(UnaryRecord("log1p", kFloat, log1pl).Over({-0.75, 3}));
  records.Add(UnaryRecord("sin", kFloat, sinl));
  records.Add(UnaryRecord("cos", kFloat, cosl));
  records.Add(
      ActivationRecord("rsqrt",
                       [](Number x, const OpSample&) { return 1 / sqrtl(x); })
          .Over(kPositive)
          .Within({.ulps = 2}));
  records.Add(UnaryRecord("tanh", kFloat, tanhl));
  records.Add(UnaryRecord("erf", kFloat, erfl));
  records.Add(UnaryRecord("sigmoid", kFloat, Logistic));
  records.Add(UnaryRecord("expm1", kFloat, expm1l).Over({-3, 3}));
  records.Add(UnaryRecord("log2", kFloat, log2l).Over(kPositive));
  records.Add(UnaryRecord("log10", kFloat, log10l).Over(kPositive));
  records.Add(UnaryRecord("tan", kFloat, tanl).Over({-1.25, 1.25}));
  records.Add(UnaryRecord("asin", kFloat, asinl).Over(kWithinOne));
  records.Add(UnaryRecord("acos", kFloat, acosl).Over(kWithinOne));
  records.Add(UnaryRecord("atan", kFloat, atanl));
  records.Add(UnaryRecord("sinh", kFloat, sinhl).Over({-3, 3}));
  records.Add(UnaryRecord("cosh", kFloat, coshl).Over({-3, 3}));
  records.Add(UnaryRecord("asinh", kFloat, asinhl));
  records.Add(UnaryRecord("acosh", kFloat, acoshl).Over({1.25, 8}));
  records.Add(UnaryRecord("atanh", kFloat, atanhl).Over(kWithinOne));
  records.Add(UnaryRecord("erfc", kFloat, erfcl).NotInPaddle());

  records.Add(UnaryRecord("isnan", kPredicate,
                          [](Number x) -> Number { return std::isnan(x); }));
  records.Add(UnaryRecord("isinf", kPredicate,
                          [](Number x) -> Number { return std::isinf(x); }));
  records.Add(UnaryRecord("isfinite", kPredicate,
                          [](Number x) -> Number { return std::isfinite(x); }));
  records.Add(UnaryRecord("logical_not", kLogical,
                          [](Number x) -> Number { return x == 0; }));
  records.Add(
      UnaryRecord("bitwise_not", kPromoted, Complement).Types(kTypesOfBits));
}

OpRecord Arithmetic(const char* type, const ElementFunction& on_integers,
                    const ElementFunction& on_floats) {
  return BinaryRecord(type, kPromoted, ByKind(on_integers, on_floats));
}

// Times 2 to the power of `direction` times Y, rounded down.
OpRecord Shift(const char* type, int direction) {
  const auto shifted = [direction](Number x, Number count, DataType dtype) {
    if (!(count >= 0 && count < 64)) count = 64;
    return Wrap(
        static_cast<Int>(std::fmod(
            std::floor(std::ldexp(x, direction * static_cast<int>(count))),
            0x1p64L)),
        dtype);
  };
  return BinaryRecord(type, kPromoted, shifted)
      .Types(kIntegerTypes)
      .Over({-100, 100})
      .NotInPaddle(kOnlyInPir);
}

void AddBinary(OpRecords& records) {
  records.Add(BinaryRecord("atan2", kFloat, OnNumbers(atan2l)));
  records.Add(BinaryRecord("copysign", kFloat, OnNumbers(copysignl)));
  records.Add(Shift("bitwise_left_shift", 1));
  records.Add(Shift("bitwise_right_shift", -1));
  records.Add(Arithmetic("elementwise_add", OnIntegers(std::plus()),
                         OnFloats(std::plus())));
  records.Add(Arithmetic("elementwise_sub", OnIntegers(std::minus()),
                         OnFloats(std::minus()))
                  .Types(kNumberTypes));
  records.Add(Arithmetic("elementwise_mul", OnIntegers(Product),
                         OnFloats(std::multiplies())));
  records.Add(Arithmetic("elementwise_div", OnIntegers(Quotient),
                         OnFloats(std::divides())));
  records.Add(Arithmetic("elementwise_floordiv", OnIntegers(FloorQuotient),
                         OnFloats(kFloatFloorQuotient)));
  records.Add(Arithmetic("elementwise_mod", OnIntegers(Modulus),
                         OnFloats(kFloatModulus)));
  records.Add(Arithmetic("elementwise_fmod", OnIntegers(Remainder),
                         OnFloats(kFloatRemainder)));
  records.Add(
      Arithmetic("elementwise_pow", OnIntegers(Power), OnNumbers(FloatPower))
          .Over(kPositive)
          .Within({.ulps = 4}));
  records.Add(BinaryRecord("elementwise_max", kPromoted, OnNumbers(Maximum)));
  records.Add(BinaryRecord("elementwise_min", kPromoted, OnNumbers(Minimum)));
  records.Add(
      BinaryRecord("elementwise_fmax", kPromoted, OnNumbers(MaximumNumber)));
  records.Add(
      BinaryRecord("elementwise_fmin", kPromoted, OnNumbers(MinimumNumber)));

  records.Add(BinaryRecord("equal", kPredicate, Truth(std::equal_to())));
  records.Add(
      BinaryRecord("not_equal", kPredicate, Truth(std::not_equal_to())));
  records.Add(BinaryRecord("less_than", kPredicate, Truth(std::less())));
  records.Add(BinaryRecord("less_equal", kPredicate, Truth(std::less_equal())));
  records.Add(BinaryRecord("greater_than", kPredicate, Truth(std::greater())));
  records.Add(
      BinaryRecord("greater_equal", kPredicate, Truth(std::greater_equal())));

  records.Add(BinaryRecord("logical_and", kLogical, Truth(std::logical_and())));
  records.Add(BinaryRecord("logical_or", kLogical, Truth(std::logical_or())));
  records.Add(BinaryRecord(
      "logical_xor", kLogical,
      Truth([](Number a, Number b) { return (a != 0) != (b != 0); })));
  records.Add(BinaryRecord("bitwise_and", kPromoted, OnIntegers(std::bit_and()))
                  .Types(kTypesOfBits));
  records.Add(BinaryRecord("bitwise_or", kPromoted, OnIntegers(std::bit_or()))
                  .Types(kTypesOfBits));
  records.Add(BinaryRecord("bitwise_xor", kPromoted, OnIntegers(std::bit_xor()))
                  .Types(kTypesOfBits));
}

OpRecord CastRecord() {
  std::vector<framework::AttributeMap> targets;
  targets.reserve(kAllDataTypes.size());
  for (const DataType to : kAllDataTypes)
    targets.push_back({{"out_dtype", to}});
  return OpRecord("cast")
      .Elementwise(targets)
      .Samples([](Draw& draw) -> Samples {
        return {draw.X({3}).Attr("out_dtype", kFloat64),
                draw.X({2, 5}).Attr("out_dtype", kInt32),
                draw.X({7}).Attr("out_dtype", kBool)};
      })
      .Reference([](const OpSample& s) {
        const DataType to = s.Type("out_dtype", {});
        Numbers values = ValuesOf(s.x());
        for (Number& value : values)
          value = Cast(value, KindOf(s.x().dtype()), to);
        return MakeTensor(to, s.x().dims(), values);
      });
}

// It rounds after each step.
Tensor Scale(const OpSample& s) {
  Operand factor = s.Either("ScaleTensor", "scale").value_or(Scalar(1));
  if (s.Has("ScaleTensor")) factor = Reshaped(s.In("ScaleTensor"), {});
  const auto scaled = [&](const Tensor& x) {
    return BinaryReference("elementwise_mul", x, factor);
  };
  const auto shifted = [bias = s.Either("", "bias")](const Tensor& x) {
    return bias ? BinaryReference("elementwise_add", x, *bias) : x;
  };
  return s.Flag("bias_after_scale", true) ? shifted(scaled(s.x()))
                                          : scaled(shifted(s.x()));
}

Tensor Clip(const OpSample& s) {
  Tensor x = s.x();
  if (const auto low = s.Either("Min", "min"))
    x = BinaryReference("elementwise_max", x, *low);
  if (const auto high = s.Either("Max", "max"))
    x = BinaryReference("elementwise_min", x, *high);
  return x;
}

Tensor Where(const OpSample& s) {
  const Tensor& condition = s.In("Condition");
  const Operand x = s.Either("X", "scalar_x").value();
  const Operand y = s.Either("Y", "scalar_y").value();
  const DataType dtype = Promote(x, y);
  const Dims dims =
      BroadcastDims(condition.dims(), BroadcastDims(DimsOf(x), DimsOf(y)));
  const Numbers if_true = PromotedValues(x, dtype, dims);
  const Numbers if_false = PromotedValues(y, dtype, dims);
  Numbers values = ValuesOf(condition, dims);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = values[i] != 0 ? if_true[i] : if_false[i];
  return MakeTensor(dtype, dims, values);
}

void AddTernary(OpRecords& records) {
  records.Add(OpRecord("scale")
                  .Elementwise({{}, {{"scale", 3}, {"bias", 1}}})
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample shifted = draw.X({2, 3}).Attr("bias", 0.5);
                    return {draw.X({4}).Attr("scale", 2).Attr("bias", 1),
                            shifted.Attr("scale", 3),
                            shifted.Input("ScaleTensor", draw({1})),
                            shifted.Input("ScaleTensor", draw({}))
                                .Attr("bias_after_scale", false)};
                  })
                  .Reference(Scale));
  records.Add(OpRecord("clip")
                  .Elementwise()
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({9}).Attr("min", 0).Attr("max", 1),
                            draw.X({9}).Attr("min", -1.0).Attr("max", 0.5),
                            draw.X({9}).Input("Min", draw({})),
                            draw.X({4, 5})
                                .Input("Min", draw({5}))
                                .Input("Max", draw({4, 1}))};
                  })
                  .Reference(Clip));
  records.Add(OpRecord("where")
                  .Elementwise()
                  .Samples([](Draw& draw) -> Samples {
                    const Tensor condition = Vector(kBool, {1, 0, 1});
                    return {draw.XY({3}, {3}).Input("Condition", condition),
                            draw.XY({2, 1}, {}).Input("Condition", condition),
                            draw.Op()
                                .Input("Condition", condition)
                                .Input("Y", draw({3}))
                                .Attr("scalar_x", 1)};
                  })
                  .Reference(Where));
}

}  // namespace

void AddElementwiseRecords(OpRecords& records) {
  AddUnary(records);
  AddBinary(records);
  records.Add(CastRecord());
  AddTernary(records);
}

}  // namespace paddle::test

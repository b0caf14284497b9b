#include <cmath>

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

OpTest CastTest(const Tensor& x, DataType dtype) {
  return OpTest("cast").Input("X", x).Attr("out_dtype", dtype);
}

void CheckCast(const Tensor& x, DataType dtype) {
  ExpectReference(CastTest(x, dtype));
}

// Appends the values of `dtype` nearest to `middle` and to `-middle`.
void AppendNeighbours(Number middle, DataType dtype, Numbers& values) {
  const Number gap = IsFloat(dtype) ? Ulp(middle, dtype) : 1;
  for (const Number value : {middle - gap, middle, middle + gap}) {
    if (value > Highest(dtype)) continue;
    if (value >= Lowest(dtype)) values.push_back(value);
    if (-value >= Lowest(dtype)) values.push_back(-value);
  }
}

TEST(CastOpTest, EveryPairOfTypes) {
  Sampler sampler;
  for (const DataType from : kAllDataTypes) {
    const Tensor bits =
        SizeOf(from) <= 2 ? AllBitPatterns(from) : sampler.Bits(from, {10'000});
    const Tensor ordinary = sampler.Ordinary(from, {3001});
    for (const DataType to : kAllDataTypes) {
      CheckCast(SpecialValues(from), to);
      CheckCast(bits, to);
      CheckCast(ordinary, to);
    }
  }
}

TEST(CastOpTest, EveryPairAtEveryShortLength) {
  Sampler sampler;
  for (const DataType from : kAllDataTypes) {
    const Tensor x = sampler.Ordinary(from, {66});
    for (const DataType to : kAllDataTypes) {
      for (const int64_t length : AwkwardLengths()) {
        if (length < x.numel()) CheckCast(x.Slice(0, 1, length), to);
      }
    }
  }
}

// Rounding twice goes wrong just beside a tie.
TEST(CastOpTest, RoundsOnceToANarrowerFloat) {
  Sampler sampler;
  for (const DataType to : kFloatTypes) {
    for (const DataType from :
         {kInt32, kUInt32, kInt64, kUInt64, kFloat32, kFloat64}) {
      Numbers x;
      const auto append_tie_above = [&](Number value) {
        const Number tie = value + Ulp(value, to) / 2;
        AppendNeighbours(IsFloat(from) ? tie : std::floor(tie), from, x);
      };
      append_tie_above(0);
      append_tie_above(Highest(to));
      for (Number power = Ulp(0, to); power < Highest(to); power *= 2) {
        for (int i = 0; i < 8; ++i) {
          append_tie_above(
              std::min(Round(power * sampler.Uniform(1, 2), to), Highest(to)));
        }
      }
      CheckCast(Vector(from, x), to);
    }
  }
}

TEST(CastOpTest, SaturatesAtTheEndsOfEachIntegerType) {
  for (const DataType from : {kFloat32, kFloat64}) {
    Numbers x;
    for (const int bits : {0, 7, 8, 15, 16, 31, 32, 63, 64}) {
      for (const Number step : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
        AppendNeighbours(std::exp2l(bits) + step, from, x);
      }
    }
    for (const DataType to : kIntegerTypes) CheckCast(Vector(from, x), to);
  }
}

TEST(CastOpTest, RandomLayouts) {
  Sampler sampler;
  for (int i = 0; i < 200; ++i) {
    const Dims dims = sampler.Shape();
    const Tensor x = sampler.Ordinary(sampler.Pick(kAllDataTypes), dims);
    const DataType to = sampler.Pick(kAllDataTypes);
    CheckCast(sampler.Scatter(x), to);
  }
}

TEST(CastOpTest, KnownAnswers) {
  const Tensor x = Vector(kFloat32, {-1.9, 0.5, 300, kNan, -kInf});
  CastTest(x, kInt8).Expect(Vector(kInt8, {-1, 0, 127, 0, -128}));
  CastTest(x, kUInt8).Expect(Vector(kUInt8, {0, 0, 255, 0, 0}));
  CastTest(x, kBool).Expect(Vector(kBool, {1, 1, 1, 1, 1}));
  CastTest(Vector(kInt32, {300, -1}), kUInt8).Expect(Vector(kUInt8, {44, 255}));
  CastTest(Vector(kFloat64, {65'519.99, 65'520, 1 + 0x1p-11 + 0x1p-40}),
           kFloat16)
      .Expect(Vector(kFloat16, {65'504, kInf, 1 + 0x1p-10}));
}

TEST(CastOpTest, InDtypeMustMatch) {
  const OpTest test = CastTest(Vector(kInt32, {1}), kFloat32);
  test.Attr("in_dtype", kInt32).Expect(Vector(kFloat32, {1}));
  test.Attr("in_dtype", kInt64).ExpectError<TypeError>("in_dtype", "int64");
}

TEST(CastOpTest, NeedsOutDtype) {
  OpTest("cast")
      .Input("X", Vector(kInt32, {1}))
      .ExpectError<ValueError>("out_dtype");
}

}  // namespace
}  // namespace paddle::test


#include <array>
#include <cstring>

#include "tests/operators/common/checks.h"
#include "tests/operators/common/prepared_op.h"

namespace paddle::test {
namespace {

constexpr std::array kOps = {"reduce_sum", "reduce_mean", "reduce_prod",
                             "reduce_max", "reduce_min",  "reduce_all",
                             "reduce_any", "arg_max",     "arg_min"};

bool FindsPosition(const std::string& type) { return type.starts_with("arg"); }

OpTest On(const std::string& type, const Tensor& x) {
  return OpTest(type).Input("X", x);
}

// An arg_* op takes one axis, or none for all.
OpTest Over(const std::string& type, const Tensor& x, const Ints& axes) {
  if (!FindsPosition(type)) return On(type, x).Attr("dim", axes);
  return axes.empty() ? On(type, x).Attr("flatten", true)
                      : On(type, x).Attr("axis", axes[0]);
}

Tensor ReferenceReduce(const std::string& type, const Tensor& x,
                       const Ints& axes) {
  return ReferenceOf(Over(type, x, axes));
}

void Check(const std::string& type, const Tensor& x, const Ints& axes) {
  Over(type, x, axes)
      .WithinUlps(type == "reduce_mean" ? 1 : 0)
      .Expect(ReferenceReduce(type, x, axes));
}

void CheckCumsum(const Tensor& x, int axis, bool exclusive, bool reverse) {
  ExpectReference(On("cumsum", x)
                      .Attr("axis", axis)
                      .Attr("exclusive", exclusive)
                      .Attr("reverse", reverse));
}

Tensor Single(DataType dtype, Number value) {
  return MakeTensor(dtype, {}, {value});
}

// Values whose total is exact in any order, and that make every element count.
// About one in `length` decides an all, an any or the size of a product.
Tensor Sample(Sampler& sampler, const std::string& type, DataType dtype,
              const Dims& dims, int64_t length) {
  const auto draw = [&]() -> Number {
    const bool decides = sampler.OneIn(length + 1);
    if (type == "reduce_all" || (type == "reduce_prod" && dtype == kBool)) {
      return !decides;
    }
    if (type == "reduce_any") return decides;
    if (type == "reduce_prod") {
      if (IsFloat(dtype))
        return (decides ? 2 : 1) * (sampler.OneIn(2) ? 1 : -1);
      return Wrap(sampler.Between(-9, 9) | 1, dtype);
    }
    const bool is_sum = type == "reduce_sum" || type == "cumsum";
    if ((is_sum && IsFloat(dtype)) || type == "reduce_mean") {
      const int64_t whole = sampler.Between(-100, 100);
      return IsFloat(dtype) ? whole / 4.0 : Wrap(whole & 127, dtype);
    }
    return sampler.Ordinary(dtype);
  };
  Numbers values(NumElements(dims));
  for (Number& value : values) value = draw();
  return MakeTensor(dtype, dims, values);
}

// A dense copy that is aligned only for its elements.
Tensor Misaligned(const Tensor& x) {
  Tensor copy = Tensor(x.dtype(), {x.numel() + 1})
                    .View(x.dims(), DenseStrides(x.dims()), 1);
  copy.CopyFrom(x);
  return copy;
}

Tensor BoolBytes(const std::vector<uint8_t>& bytes) {
  Tensor tensor(kBool, {std::ssize(bytes)});
  std::memcpy(tensor.raw_data(), bytes.data(), bytes.size());
  return tensor;
}

// As [outer, length, inner]. On a GPU, these give every size of team, and both
// aligned and misaligned packs.
const std::vector<Dims> kSmallExtents = {
    {300, 4, 1}, {7, 3, 1},  {5, 41, 1},  {3, 264, 1}, {2, 1101, 1},
    {1, 70, 3},  {9, 2, 24}, {2, 37, 16}, {1, 6, 261}};

// These are cut into chunks or tiles, on both devices.
const std::vector<Dims> kLargeExtents = {{1, 140'001, 1},
                                         {2, 8'200, 1},
                                         {1, 33'000, 2},
                                         {1, 520, 136},
                                         {2, 9, 1100}};

class ReduceTest : public PerOpTest {
 protected:
  void CheckExtent(DataType dtype, const Dims& extent) {
    Check(type, Sample(sampler, type, dtype, extent, extent[1]), {1});
  }
};

TEST_P(ReduceTest, TakesEveryTypeInRowsAndColumns) {
  for (const DataType dtype : kAllDataTypes) {
    for (const Dims& extent : kSmallExtents) CheckExtent(dtype, extent);
  }
}

TEST_P(ReduceTest, TakesSeveralPasses) {
  for (const Dims& extent : kLargeExtents) {
    CheckExtent(sampler.Pick(kIntegerTypes), extent);
    CheckExtent(sampler.Pick(kFloatTypes), extent);
  }
}

TEST_P(ReduceTest, TakesAnyAxesAndLayout) {
  for (int round = 0; round < 40; ++round) {
    Dims dims;
    Ints axes;
    int64_t length = 1;
    const int64_t rank = sampler.Between(1, 5);
    for (int axis = 0; axis < rank; ++axis) {
      dims.push_back(sampler.Between(1, 6));
      if (sampler.OneIn(2) || (FindsPosition(type) && !axes.empty())) continue;
      axes.insert(axes.begin(), sampler.OneIn(2) ? axis : axis - rank);
      length *= dims[axis];
    }
    if (axes.empty()) length = NumElements(dims);
    const Tensor x =
        Sample(sampler, type, sampler.Pick(kAllDataTypes), dims, length);
    Check(type, sampler.OneIn(2) ? sampler.Scatter(x) : Misaligned(x), axes);
  }
}

TEST_P(ReduceTest, TakesEveryPairOfSpecialValues) {
  for (const DataType dtype : kAllDataTypes) {
    // A mean of such integers is not exact in float64.
    if (type == "reduce_mean" && SizeOf(dtype) == 8) continue;
    const auto [x, y] = Cross(SpecialValues(dtype), SpecialValues(dtype));
    Tensor pairs(dtype, {2, x.numel()});
    pairs.Slice(0, 0, 1).CopyFrom(x);
    pairs.Slice(0, 1, 1).CopyFrom(y);
    // The reference rounds these twice.
    const bool rounds =
        dtype == kFloat64 && (type == "reduce_sum" || type == "reduce_prod");
    const Tensor expected = ReferenceReduce(type, pairs, {0});
    const int ulps = rounds || type == "reduce_mean" ? 1 : 0;
    Over(type, pairs, {0}).WithinUlps(ulps).Expect(expected);
  }
}

TEST_P(ReduceTest, TakesAnyByteForTrue) {
  Check(type, BoolBytes({0, 2, 255, 0, 128}), {});
  Check(type, BoolBytes({3, 2, 255, 1, 128}), {});
}

TEST_P(ReduceTest, TakesZeroDimensionalTensors) {
  for (const Ints& axes : {Ints{}, Ints{0}, Ints{-1}}) {
    Check(type, Single(kInt16, -3), axes);
  }
}

TEST_P(ReduceTest, TakesEmptyTensors) {
  const Tensor x(kFloat32, {2, 0, 3});
  Check(type, x, {2});
  if (type.ends_with("max") || type.ends_with("min")) {
    Over(type, x, {1}).ExpectError<ValueError>("[2, 0, 3]", "empty");
    Over(type, x, {}).ExpectError<ValueError>("empty");
  } else {
    for (const Ints& axes : {Ints{1}, Ints{}, Ints{0, 1}}) Check(type, x, axes);
    Check(type, Tensor(kUInt8, {0, 2, 0}), {0, 2});
  }
}

TEST_P(ReduceTest, KeepsAxesIfAsked) {
  const Tensor x = Sample(sampler, type, kInt32, {2, 4, 8}, 4);
  const std::string keep = FindsPosition(type) ? "keepdims" : "keep_dim";
  Over(type, x, {-2})
      .Attr(keep, true)
      .Expect(ReferenceReduce(type, x, {1}).Reshape({2, 1, 8}));
  Over(type, x, {})
      .Attr(keep, true)
      .Expect(ReferenceReduce(type, x, {}).Reshape({1, 1, 1}));
}

TEST_P(ReduceTest, RefusesAnAxisOutOfRange) {
  const Tensor x = Iota(kFloat32, {2, 3});
  Over(type, x, {2}).ExpectError<ValueError>("axis 2", "-2 to 1");
  Over(type, x, {-3}).ExpectError<ValueError>("axis -3");
  Over(type, Single(kFloat32, 1), {1}).ExpectError<ValueError>("axis 1");
}

INSTANTIATE_TEST_SUITE_P(
    ReduceOps, ReduceTest,
    ::testing::ValuesIn(std::vector<std::string>(kOps.begin(), kOps.end())),
    OpName);

TEST(ReduceSumOpTest, ReducesAllByDefaultOrIfAsked) {
  const OpTest sum = On("reduce_sum", Iota(kInt8, {2, 3}));
  sum.Expect(Single(kInt64, 15));
  sum.Attr("dim", Ints{1}).Expect(Vector(kInt64, {3, 12}));
  sum.Attr("dim", Ints{1}).Attr("reduce_all", true).Expect(Single(kInt64, 15));
}

TEST(ReduceSumOpTest, RefusesARepeatedAxis) {
  Over("reduce_sum", Iota(kInt8, {2, 3}), {1, -1})
      .ExpectError<ValueError>("axis 1 twice");
}

TEST(ReduceSumOpTest, TakesAlternatingAxesAtTheHighestRank) {
  Sampler sampler;
  const Dims dims = Dims::Filled(framework::kMaxRank, 2);
  Check("reduce_sum", Sample(sampler, "reduce_sum", kFloat64, dims, 1),
        {0, 2, 4, 6, 8, 10, 12, 14});
}

TEST(ReduceSumOpTest, RoundsOnce) {
  On("reduce_sum", Vector(kFloat16, {2048, 1, 1, 60000, -60000}))
      .Expect(Single(kFloat16, 2050));
  On("reduce_sum", Vector(kFloat64, {0x1p60, 1, -0x1p60}))
      .Expect(Single(kFloat64, 1));
}

TEST(ReduceSumOpTest, ConvertsToOutDtypeFirst) {
  Sampler sampler;
  for (const DataType from : kAllDataTypes) {
    const Tensor x = Sample(sampler, "reduce_mean", from, {2, 35}, 1);
    for (const DataType to : kAllDataTypes) {
      ExpectReference(Over("reduce_sum", x, {1}).Attr("out_dtype", to));
    }
  }
  On("reduce_sum", Vector(kFloat32, {2049, -2048}))
      .Attr("out_dtype", kFloat16)
      .Expect(Single(kFloat16, 0));
}

TEST(ReduceMeanOpTest, DoesNotWrapOrOverflow) {
  for (const DataType dtype : {kInt32, kInt64, kUInt64, kFloat16, kFloat32}) {
    const Number top = Highest(dtype);
    On("reduce_mean", Vector(dtype, {top, top, top, top}))
        .Expect(Single(IsFloat(dtype) ? dtype : kFloat32, top));
  }
  On("reduce_mean", Vector(kInt8, {-128, -127}))
      .Expect(Single(kFloat32, -127.5));
}

TEST(ReduceMeanOpTest, TakesOnlyAFloatOutDtype) {
  const OpTest mean = On("reduce_mean", Vector(kInt32, {1 << 30, 1}));
  mean.Attr("out_dtype", kFloat64).Expect(Single(kFloat64, 0x1p29 + 0.5));
  mean.Attr("out_dtype", kInt32).ExpectError<TypeError>("out_dtype", "float");
}

TEST(ReduceProdOpTest, WrapsInOutDtype) {
  const OpTest prod = On("reduce_prod", Vector(kInt16, {16, -16, 3}));
  prod.Expect(Single(kInt64, -768));
  prod.Attr("out_dtype", kUInt8).Expect(Single(kUInt8, 0));
  prod.Attr("out_dtype", kBool).Expect(Single(kBool, 1));
  prod.Attr("out_dtype", kFloat32).Expect(Single(kFloat32, -768));
}

// `usual` everywhere, but for `rare` at some places.
Tensor LongRow(DataType dtype, Number usual, Number rare, const Ints& places) {
  Numbers values(3000, usual);
  for (const int64_t place : places) values[place] = rare;
  return Vector(dtype, values);
}

TEST(ReduceMaxOpTest, PropagatesNanAndPutsPositiveZeroAbove) {
  for (const DataType dtype : kFloatTypes) {
    On("reduce_max", LongRow(dtype, kInf, -kNan, {77}))
        .Expect(Single(dtype, kNan));
    On("reduce_max", LongRow(dtype, -0.0, 0, {77})).Expect(Single(dtype, 0));
  }
}

TEST(ReduceMinOpTest, PropagatesNanAndPutsNegativeZeroBelow) {
  for (const DataType dtype : kFloatTypes) {
    On("reduce_min", LongRow(dtype, -kInf, kNan, {77}))
        .Expect(Single(dtype, kNan));
    On("reduce_min", LongRow(dtype, 0, -0.0, {77})).Expect(Single(dtype, -0.0));
  }
}

TEST(ReduceAllOpTest, TakesNanForTrueAndNegativeZeroForFalse) {
  On("reduce_all", LongRow(kFloat32, 1, kNan, {9})).Expect(Single(kBool, 1));
  On("reduce_all", LongRow(kFloat32, 1, -0.0, {9})).Expect(Single(kBool, 0));
}

TEST(ReduceAnyOpTest, TakesNanForTrueAndNegativeZeroForFalse) {
  On("reduce_any", LongRow(kFloat32, 0, kNan, {9})).Expect(Single(kBool, 1));
  On("reduce_any", LongRow(kFloat32, 0, -0.0, {9})).Expect(Single(kBool, 0));
}

TEST(ArgMaxOpTest, GivesTheFirstOfEqualsAndTheFirstNan) {
  const Ints places = {2999, 1234, 1235, 2100};
  for (const DataType dtype : kFloatTypes) {
    On("arg_max", LongRow(dtype, 1, 2, places)).Expect(Single(kInt64, 1234));
    On("arg_max", LongRow(dtype, kInf, kNan, places))
        .Expect(Single(kInt64, 1234));
    On("arg_max", LongRow(dtype, -0.0, 0, places)).Expect(Single(kInt64, 0));
  }
}

TEST(ReduceMaxOpTest, FindsAnySpecialValueInALongRow) {
  const Numbers special = {kNan, -kNan, kInf, -kInf, 0, -0.0, 1, -1};
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = Tabulate(dtype, {64, 301}, [&](const Ints& at) {
      return special[at[1] == (300 + at[0] * 37) % 301 ? at[0] % 8 : at[0] / 8];
    });
    for (const char* type : {"reduce_max", "reduce_min"})
      ExpectReference(OpTest(type).Input("X", x).Attr("dim", Ints{1}));
    for (const char* type : {"arg_max", "arg_min"})
      ExpectReference(OpTest(type).Input("X", x).Attr("axis", 1));
  }
}

TEST(ArgMaxOpTest, GivesZeroIfAllAreLowest) {
  const Tensor x = LongRow(kInt8, -128, 0, {});
  On("arg_max", x).Expect(Single(kInt64, 0));
  Over("arg_max", x.Reshape({1500, 2}), {0}).Expect(Vector(kInt64, {0, 0}));
}

TEST(ArgMaxOpTest, KeepsPositionsThroughManyChunks) {
  Sampler sampler;
  Check("arg_max", sampler.Bits(kInt16, {3000, 100}), {0});
}

TEST(ArgMinOpTest, GivesInt32IfAsked) {
  const OpTest arg_min =
      On("arg_min", MakeTensor(kUInt8, {2, 2}, {200, 1, 3, 3}));
  arg_min.Attr("dtype", kInt32).Expect(Vector(kInt32, {1, 0}));
  arg_min.Attr("dtype", kInt16).ExpectError<TypeError>("int32 or int64");
}

TEST(CumsumOpTest, GoesEitherWayWithOrWithoutEachElement) {
  const OpTest cumsum = On("cumsum", Vector(kInt32, {1, 2, 3}));
  cumsum.Expect(Vector(kInt64, {1, 3, 6}));
  cumsum.Attr("exclusive", true).Expect(Vector(kInt64, {0, 1, 3}));
  cumsum.Attr("reverse", true).Expect(Vector(kInt64, {6, 5, 3}));
  cumsum.Attr("reverse", true)
      .Attr("exclusive", true)
      .Expect(Vector(kInt64, {5, 3, 0}));
}

TEST(CumsumOpTest, TakesEveryTypeInRowsAndColumns) {
  Sampler sampler;
  for (const DataType dtype : kAllDataTypes) {
    for (const Dims& extent : kSmallExtents) {
      const Tensor x = Sample(sampler, "cumsum", dtype, extent, 1);
      const int64_t way = sampler.Between(0, 3);
      CheckCumsum(sampler.OneIn(3) ? Misaligned(x) : x, 1, way % 2, way / 2);
    }
  }
}

TEST(CumsumOpTest, CarriesFromChunkToChunk) {
  Sampler sampler;
  constexpr std::array kTypes = {kFloat32, kInt8, kFloat64};
  int round = 0;
  for (const Dims& extent : kLargeExtents) {
    for (const bool reverse : {false, true}) {
      const Tensor x =
          Sample(sampler, "cumsum", kTypes[++round % 3], extent, 1);
      CheckCumsum(x, 1, sampler.OneIn(2), reverse);
    }
  }
}

TEST(CumsumOpTest, KeepsNegativeZeroAndInfinity) {
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = Vector(dtype, {-0.0, -0.0, 1, kInf, 1, -kInf, -0.0});
    for (const int way : {0, 1, 2, 3}) CheckCumsum(x, 0, way % 2, way / 2);
  }
}

TEST(CumsumOpTest, NeighboursMayOverflowTogether) {
  Numbers terms(20, 0);
  Numbers sums(20, 0x1p1023);
  terms[0] = sums[0] = sums[1] = -0x1p1023;
  terms[2] = terms[3] = 0x1p1023;
  sums[2] = 0;
  EXPECT_TRUE(
      TensorsMatch(PreparedOp("cumsum", {{"X", Vector(kFloat64, terms)}}).Run(),
                   Vector(kFloat64, sums)));
}

TEST(CumsumOpTest, ConvertsToDtypeFirst) {
  const Tensor x = Vector(kFloat32, {100.5, 100.5, 0, -1});
  for (const DataType dtype : kAllDataTypes) {
    ExpectReference(On("cumsum", x).Attr("dtype", dtype));
  }
  On("cumsum", BoolBytes({2, 0, 255})).Expect(Vector(kInt64, {1, 1, 2}));
}

TEST(CumsumOpTest, FlattensIfAsked) {
  On("cumsum", Iota(kUInt8, {2, 2}))
      .Attr("flatten", true)
      .Expect(Vector(kUInt64, {0, 1, 3, 6}));
  const OpTest single = On("cumsum", Single(kFloat32, 3));
  single.Expect(Single(kFloat32, 3));
  single.Attr("flatten", true).Expect(Vector(kFloat32, {3}));
}

TEST(CumsumOpTest, TakesEmptyTensorsAndRefusesABadAxis) {
  const OpTest cumsum = On("cumsum", Tensor(kInt32, {2, 0}));
  cumsum.Expect(Tensor(kInt64, {2, 0}));
  cumsum.Attr("axis", 2).ExpectError<ValueError>("axis 2", "-2 to 1");
}

TEST(SumToOpTest, UndoesABroadcast) {
  const Tensor x = Iota(kFloat32, {2, 2, 3});
  const OpTest test = OpTest("sum_to").Input("X", x);
  test.Attr("shape", framework::Ints{2, 1})
      .Expect(MakeTensor(kFloat32, {2, 1}, {24, 42}));
  test.Attr("shape", framework::Ints{-1, -1, -1})
      .Input("Shape", Vector(kInt64, {2, 2, 3}))
      .Expect(x);
  test.Attr("shape", framework::Ints{2}).ExpectError<ValueError>("[2, 2, 3]");
}

}  // namespace
}  // namespace paddle::test

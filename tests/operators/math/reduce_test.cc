#include <array>

#include "tests/operators/common/checks.h"
#include "tests/operators/math/reduction_inputs.h"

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

Tensor Single(DataType dtype, Number value) {
  return MakeTensor(dtype, {}, {value});
}

class ReduceTest : public PerOpTest {
 protected:
  void CheckExtent(DataType dtype, const Dims& extent) {
    Check(type, ReductionInput(sampler, type, dtype, extent, extent[1]), {1});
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
    const Tensor x = ReductionInput(sampler, type, sampler.Pick(kAllDataTypes),
                                    dims, length);
    Check(type, sampler.OneIn(2) ? sampler.Scatter(x) : sampler.Misaligned(x),
          axes);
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
  const Tensor x = ReductionInput(sampler, type, kInt32, {2, 4, 8}, 4);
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
  Check("reduce_sum", ReductionInput(sampler, "reduce_sum", kFloat64, dims, 1),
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
    const Tensor x = ReductionInput(sampler, "reduce_mean", from, {2, 35}, 1);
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

TEST(SumOpTest, AddsInOrder) {
  const Tensor large = Vector(kFloat16, {2048, 1});
  const Tensor one = Vector(kFloat16, {1, 1});
  OpTest("sum").Input("X", large).Expect(large);
  OpTest("sum")
      .Input("X", large)
      .Input("X", one)
      .Input("X", one)
      .Expect(Vector(kFloat16, {2048, 3}));
  OpTest("sum")
      .Input("X", Vector(kInt8, {127}))
      .Input("X", Vector(kInt8, {1}))
      .Expect(Vector(kInt8, {-128}));
  OpTest("sum")
      .Input("X", one)
      .Input("X", Vector(kFloat16, {1}))
      .ExpectError<ValueError>("[1]", "[2]");
}

}  // namespace
}  // namespace paddle::test

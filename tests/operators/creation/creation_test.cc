// The ops that make a tensor from attributes.

#include <cmath>

#include "platform/device_context.h"
#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

// Runs on one device, so that a missing GPU shows as a skipped test.
class DeviceTest : public ::testing::TestWithParam<DeviceType> {
 protected:
  void SetUp() override {
    if (GetParam() == DeviceType::kCPU) return;
    const std::string why = platform::WhyCudaIsUnavailable();
    if (!why.empty()) GTEST_SKIP() << why;
  }

  static OpTest Op(const std::string& type) {
    return OpTest(type).On({GetParam()});
  }
};

const auto kDevices = ::testing::Values(DeviceType::kCPU, DeviceType::kCUDA);

Tensor Filled(DataType dtype, const Dims& dims, Number value) {
  return MakeTensor(dtype, {}, {value}).BroadcastTo(dims).Clone();
}

using EyeOpTest = DeviceTest;

TEST_P(EyeOpTest, IsASquareOfFloat32ByDefault) {
  const Tensor identity = MakeTensor(kFloat32, {2, 2}, {1, 0, 0, 1});
  Op("eye").Attr("num_rows", 2).Expect(identity);
  Op("eye").Attr("num_rows", 2).Attr("num_columns", -1).Expect(identity);
}

TEST_P(EyeOpTest, EveryType) {
  for (const DataType dtype : kAllDataTypes) {
    ExpectReference(Op("eye").Attr("num_rows", 5).Attr("dtype", dtype));
  }
}

TEST_P(EyeOpTest, EveryDiagonalOfEverySmallShape) {
  for (int64_t rows = 0; rows <= 4; ++rows) {
    for (int64_t columns = 0; columns <= 4; ++columns) {
      const OpTest eye =
          Op("eye").Attr("num_rows", rows).Attr("num_columns", columns);
      for (const int64_t k :
           Ints{INT64_MIN, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, INT64_MAX}) {
        ExpectReference(eye.Attr("k", k));
      }
    }
  }
}

TEST_P(EyeOpTest, IsRightWhenLargeEnoughToShareOut) {
  ExpectReference(
      Op("eye").Attr("num_rows", 701).Attr("num_columns", 1003).Attr("k", 400));
}

TEST_P(EyeOpTest, RefusesBadSizes) {
  Op("eye").ExpectError<ValueError>("num_rows");
  Op("eye").Attr("num_rows", -1).ExpectError<ValueError>("num_rows", "-1");
  Op("eye")
      .Attr("num_rows", 2)
      .Attr("num_columns", -2)
      .ExpectError<ValueError>("num_columns", "-2");
  // Too many elements to count, too many bytes to count, and too many to hold.
  for (const int bits : {32, 31, 28}) {
    Op("eye")
        .Attr("num_rows", int64_t{1} << bits)
        .ExpectError<OutOfMemoryError>();
  }
}

INSTANTIATE_TEST_SUITE_P(, EyeOpTest, kDevices,
                         ::testing::PrintToStringParamName());

using FillConstantOpTest = DeviceTest;

TEST_P(FillConstantOpTest, IsFloat32ZerosByDefault) {
  Op("fill_constant")
      .Attr("shape", Ints{2, 3})
      .Expect(Filled(kFloat32, {2, 3}, 0));
}

TEST_P(FillConstantOpTest, ConvertsAValueThatIsInRange) {
  for (const DataType dtype : kAllDataTypes) {
    for (const Scalar& value : SpecialScalars()) {
      const OpTest fill = Op("fill_constant")
                              .Attr("shape", Ints{67})
                              .Attr("value", value)
                              .Attr("dtype", dtype);
      const Number whole = std::trunc(ValueOf(value));
      const bool in_range =
          KindOf(dtype) == TypeKind::kInteger
              ? whole >= Lowest(dtype) && whole <= Highest(dtype)
              : dtype == kBool || Fits(value, dtype);
      if (in_range) {
        fill.Expect(
            Filled(dtype, {67}, Cast(ValueOf(value), value.kind(), dtype)));
      } else {
        fill.ExpectError<OverflowError>(StrCat(value), StrCat(dtype));
      }
    }
  }
}

TEST_P(FillConstantOpTest, AnyShape) {
  for (const Ints& shape : {Ints{}, Ints{0}, Ints{3, 0, 2}, Ints{1001, 1003},
                            Ints(framework::kMaxRank, 1)}) {
    Op("fill_constant")
        .Attr("shape", shape)
        .Attr("value", -7)
        .Attr("dtype", kInt16)
        .Expect(Filled(kInt16, shape, -7));
  }
}

TEST_P(FillConstantOpTest, TakesItsShapeAndValueFromTensors) {
  Op("fill_constant")
      .Input("ShapeTensorList", MakeTensor(kInt32, {}, {1}))
      .Input("ShapeTensorList", MakeTensor(kInt32, {1}, {2}))
      .Input("ValueTensor", MakeTensor(kInt32, {1}, {7}))
      .Attr("dtype", kInt32)
      .Expect(MakeTensor(kInt32, {1, 2}, {7, 7}));
}

TEST_P(FillConstantOpTest, RefusesBadShapes) {
  const OpTest fill = Op("fill_constant");
  fill.Attr("shape", Ints{2, -1}).ExpectError<ValueError>("-1");
  fill.Attr("shape", Ints{0, -2}).ExpectError<ValueError>("-2");
  fill.Attr("shape", Ints(17, 1)).ExpectError<ValueError>("17", "16");
  fill.Attr("shape", Ints{INT64_MAX, 2}).ExpectError<OutOfMemoryError>();
  fill.Attr("shape", Ints{int64_t{1} << 58}).ExpectError<OutOfMemoryError>();
}

INSTANTIATE_TEST_SUITE_P(, FillConstantOpTest, kDevices,
                         ::testing::PrintToStringParamName());

TEST(FillAnyLikeOpTest, TakesTheShapeAndType) {
  OpTest("fill_any_like")
      .Input("X", Iota(kInt32, {2}))
      .Attr("value", 3)
      .Expect(Vector(kInt32, {3, 3}));
  OpTest("fill_any_like")
      .Input("X", Iota(kInt32, {99}))
      .Attr("dtype", kFloat16)
      .Expect(Vector(kFloat16, Numbers(99, 0)));
}

TEST(FillConstantBatchSizeLikeOpTest, CopiesOneSize) {
  const OpTest test = OpTest("fill_constant_batch_size_like")
                          .Input("Input", Iota(kInt32, {3, 2}))
                          .Attr("shape", Ints{1, -1});
  test.Attr("output_dim_idx", 1)
      .Attr("value", 0.5)
      .Expect(MakeTensor(kFloat32, {1, 3}, {0.5, 0.5, 0.5}));
  test.ExpectError<ValueError>("shape");
}

OpTest Range(const Operand& start, const Operand& end, const Operand& step) {
  const OpTest test = WithOperand(OpTest("range"), "Start", "start", start);
  return WithOperand(WithOperand(test, "End", "end", end), "Step", "step",
                     step);
}

TEST(RangeOpTest, CountsFromZeroByDefault) {
  OpTest("range").Attr("end", 3).Expect(Vector(kInt64, {0, 1, 2}));
  OpTest("range").Attr("end", 2.5).Expect(Vector(kFloat32, {0, 1, 2}));
}

TEST(RangeOpTest, EverySmallRange) {
  for (int start = -3; start <= 3; ++start) {
    for (int end = -3; end <= 3; ++end) {
      for (const int step : {-7, -3, -2, -1, 1, 2, 3, 7}) {
        Numbers values;
        for (int i = start; step > 0 ? i < end : i > end; i += step) {
          values.push_back(i);
        }
        Range(start, end, step).Expect(Vector(kInt64, values));
        Range(1.0 * start, end, step).Expect(Vector(kFloat32, values));
      }
    }
  }
}

TEST(RangeOpTest, EveryNumberType) {
  for (const DataType dtype : kAllDataTypes) {
    if (dtype == kBool) continue;
    const Tensor expected = Vector(dtype, {2, 5, 8});
    Range(2, 10, 3).Attr("dtype", dtype).Expect(expected);
    Range(Vector(dtype, {2}), MakeTensor(dtype, {}, {10}), 3).Expect(expected);
  }
}

TEST(RangeOpTest, RefusesBool) {
  Range(0, 2, 1).Attr("dtype", kBool).ExpectError<TypeError>("bool");
}

TEST(RangeOpTest, PromotesItsOperands) {
  Range(Vector(kInt8, {-1}), Vector(kUInt8, {2}), 1)
      .Expect(Vector(kInt16, {-1, 0, 1}));
  Range(0, Vector(kInt32, {1}), 0.5).Expect(Vector(kFloat32, {0, 0.5}));
  Range(0, Vector(kInt32, {1}), Vector(kFloat64, {0.5}))
      .Expect(Vector(kFloat64, {0, 0.5}));
}

TEST(RangeOpTest, IsExactForSixtyFourBitIntegers) {
  Range(INT64_MAX - 2, INT64_MAX, 1)
      .Expect(Vector(kInt64, {INT64_MAX - 2, INT64_MAX - 1}));
  Range(INT64_MIN, INT64_MAX, INT64_MAX)
      .Expect(Vector(kInt64, {INT64_MIN, -1, INT64_MAX - 1}));
  Range(INT64_MAX, INT64_MIN, INT64_MIN)
      .Expect(Vector(kInt64, {INT64_MAX, -1}));
  Range(UINT64_MAX, UINT64_MAX - 3, -2)
      .Attr("dtype", kUInt64)
      .Expect(Vector(kUInt64, {UINT64_MAX, UINT64_MAX - 2}));
}

TEST(RangeOpTest, TheEndMayBePastTheTypesRange) {
  Range(0, 256, 1).Attr("dtype", kUInt8).Expect(Iota(kUInt8, {256}));
}

TEST(RangeOpTest, RefusesElementsPastTheTypesRange) {
  Range(0, 257, 1).Attr("dtype", kUInt8).ExpectError<OverflowError>("uint8");
  Range(-1, 3, 1).Attr("dtype", kUInt8).ExpectError<OverflowError>("uint8");
}

TEST(RangeOpTest, FloatsDoNotAccumulateError) {
  constexpr double kStart = -1.3;
  constexpr double kStep = 0.01;
  Numbers values(100'130);
  for (int i = 0; i < std::ssize(values); ++i) values[i] = kStart + i * kStep;
  for (const DataType dtype : kFloatTypes) {
    Range(kStart, 999.995, kStep)
        .Attr("dtype", dtype)
        .Expect(Vector(dtype, values));
  }
}

TEST(RangeOpTest, HoldsItsStartHoweverLongTheStep) {
  Range(0, 1e-300, 1e300).Expect(Vector(kFloat32, {0}));
  Range(0, -1e-300, 1e300).Expect(Vector(kFloat32, {}));
}

TEST(RangeOpTest, RefusesBadBounds) {
  Range(0, 5, 0).ExpectError<ValueError>("step");
  Range(0, 5, -0.0).ExpectError<ValueError>("step");
  Range(0, 5, Vector(kInt32, {0})).ExpectError<ValueError>("step");
  Range(0, HUGE_VAL, 1).ExpectError<ValueError>("inf");
  Range(Vector(kFloat32, {kNan}), 1, 1).ExpectError<ValueError>("nan");
  Range(0, 1, std::nan("")).ExpectError<ValueError>("nan");
  Range(0, Vector(kInt32, {1, 2}), 1).ExpectError<ValueError>("End");
  Range(Vector(kInt32, {}), 1, 1).ExpectError<ValueError>("Start");
  OpTest("range").ExpectError<ValueError>("end");
}

TEST(RangeOpTest, RefusesTooManyElements) {
  Range(INT64_MIN, INT64_MAX, 1).ExpectError<OutOfMemoryError>();
  Range(0, Vector(kInt64, {0x1p58}), 1).ExpectError<OutOfMemoryError>();
  Range(0, 1, 1e-300).ExpectError<OutOfMemoryError>();
}

TEST(AssignValueOpTest, HoldsEveryValueOfEveryType) {
  for (const DataType dtype : kAllDataTypes) {
    const Tensor values = SpecialValues(dtype);
    Ints integers;
    framework::Floats floats;
    for (const Number value : ValuesOf(values)) {
      if (IsFloat(dtype)) floats.push_back(static_cast<double>(value));
      if (!IsFloat(dtype))
        integers.push_back(static_cast<int64_t>(static_cast<Int>(value)));
    }
    OpTest("assign_value")
        .Attr("shape", Ints{values.numel()})
        .Attr("dtype", dtype)
        .Attr("int64_values", integers)
        .Attr("fp64_values", floats)
        .Expect(values);
  }
}

TEST(AssignValueOpTest, RefusesValuesThatDoNotMatch) {
  const OpTest two =
      OpTest("assign_value").Attr("shape", Ints{2}).Attr("dtype", kInt8);
  two.Attr("int64_values", Ints{1}).ExpectError<ValueError>("[2]", "1 values");
  two.Attr("int64_values", Ints{1, 300}).ExpectError<OverflowError>("300");
  two.Attr("fp64_values", framework::Floats{1, 2})
      .ExpectError<TypeError>("int64_values");
  two.Attr("shape", Ints{-1}).ExpectError<ValueError>("[-1]");
}

}  // namespace
}  // namespace paddle::test

// Shapes and strides, which all the binary ops handle with the same code.

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

// Each result tells which two elements made it, and in which order.
void CheckShapes(const Dims& x, const Dims& y, DataType dtype = kInt32) {
  Sampler sampler;
  const Tensor left = sampler.Bits(dtype, x);
  CheckBinary("elementwise_sub", left, sampler.Bits(dtype, y));
}

TEST(BroadcastTest, RandomShapesLayoutsTypesAndOps) {
  Sampler sampler;
  for (int i = 0; i < 1500; ++i) {
    const std::string type = sampler.Pick(BinaryOpTypes());
    const Dims dims = sampler.Shape();
    const DataType usual = sampler.Pick(DataTypesOf(type));
    const auto draw = [&] {
      const DataType dtype =
          sampler.OneIn(3) ? sampler.Pick(kAllDataTypes) : usual;
      const Tensor dense =
          ValidY(type, sampler.Ordinary(dtype, sampler.Shrink(dims)));
      const Tensor view = sampler.OneIn(2) ? dense : sampler.Scatter(dense);
      return sampler.OneIn(8) ? view.BroadcastTo(dims) : view;
    };
    const Tensor x = draw();
    CheckBinaryOutcome(type, x, draw());
  }
}

TEST(BroadcastTest, ShortRows) {
  for (const DataType dtype : {kUInt8, kFloat16, kFloat32, kInt64}) {
    for (const int64_t width : {2, 3, 4, 5, 7, 8, 15, 16, 17, 33, 100}) {
      const int64_t rows = 5000 / width + 1;
      CheckShapes({rows, width}, {width}, dtype);
      CheckShapes({width}, {rows, width}, dtype);
      CheckShapes({rows, width}, {rows, 1}, dtype);
      CheckShapes({rows, 1}, {width}, dtype);
      CheckShapes({3, rows, width}, {3, 1, width}, dtype);
    }
  }
}

TEST(BroadcastTest, LongRows) {
  for (const int64_t width : {255, 256, 1023, 1025, 2048, 4097, 9000}) {
    CheckShapes({5, width}, {width});
    CheckShapes({5, 1}, {5, width});
    CheckShapes({width}, {5, 1});
  }
}

TEST(BroadcastTest, TransposesOfEveryElementSize) {
  Sampler sampler;
  for (const DataType dtype : {kInt8, kInt16, kInt32, kInt64}) {
    for (const Dims& dims : {Dims{16, 16}, Dims{150, 35}, Dims{19, 300}}) {
      const Tensor transposed = sampler.Ordinary(dtype, dims).Transpose({1, 0});
      CheckBinary("elementwise_sub", transposed, Scalar(1));
      OpTest("assign")
          .Input("X", transposed)
          .Expect(MakeTensor(dtype, transposed.dims(), ValuesOf(transposed)));
    }
  }
}

TEST(BroadcastTest, LongRowsBesideATransposedOperand) {
  Sampler sampler;
  for (const DataType dtype : {kInt16, kFloat64}) {
    for (const Dims& dims : {Dims{2500, 2, 37}, Dims{1100, 1, 3}}) {
      const Tensor transposed =
          sampler.Ordinary(dtype, dims).Transpose({2, 1, 0});
      for (const Dims& other : {transposed.dims(), Dims{dims[0]},
                                Dims{dims[2], 1, 1}, Dims{dims[1], 1}}) {
        CheckBinary("elementwise_sub", sampler.Ordinary(kInt32, other),
                    transposed);
      }
    }
  }
}

// Tiles of different shapes can then start at one address.
TEST(BroadcastTest, SlidingWindowsBesideATransposedOperand) {
  Sampler sampler;
  for (const auto& [dtype, row] :
       {std::pair{kInt8, 32}, {kFloat32, 8}, {kFloat64, 4}}) {
    const Tensor windows =
        sampler.Ordinary(dtype, {47, row}).View({24, 24, row}, {row, row, 1});
    CheckBinary("elementwise_add", windows,
                sampler.Ordinary(dtype, {row, 24, 24}).Transpose({2, 1, 0}));
  }
}

TEST(BroadcastTest, TransposedAndReversedOperands) {
  Sampler sampler;
  const Tensor square = sampler.Bits(kInt32, {131, 131});
  CheckBinary("elementwise_sub", square, square.Transpose({1, 0}));
  CheckBinary("elementwise_sub", square.Transpose({1, 0}), Scalar(1));
  CheckBinary("elementwise_sub", square.Slice(1, 130, 131, -1),
              square.Slice(0, 130, 131, -1));
}

TEST(BroadcastTest, ZeroDimensionalAndEmpty) {
  CheckShapes({}, {});
  CheckShapes({}, {1, 1});
  CheckShapes({2, 3}, {});
  CheckShapes({}, {0});
  CheckShapes({0, 3}, {3});
  CheckShapes({4, 1}, {0});
  CheckShapes({2, 0, 3}, {2, 1, 1});
}

TEST(BroadcastTest, TheHighestRankWithNoAxesToMerge) {
  Dims x;
  Dims y;
  for (int axis = 0; axis < framework::kMaxRank; ++axis) {
    x.push_back(1 + axis % 2);
    y.push_back(2 - axis % 2);
  }
  CheckShapes(x, y);
}

TEST(BroadcastTest, RefusesShapesThatClash) {
  const auto add = [](const Dims& x, const Dims& y) {
    return BinaryTest("elementwise_add", Iota(kInt32, x), Iota(kInt32, y));
  };
  add({2, 3}, {2})
      .ExpectError<ValueError>("op 0", "elementwise_add", "[2, 3]", "[2]",
                               "broadcast");
  add({2, 3}, {3, 2}).ExpectError<ValueError>("[2, 3]", "[3, 2]");
  add({0}, {2}).ExpectError<ValueError>("[0]", "[2]");
}

// With `axis`, the operand of shape `small` must act as one of shape `aligned`,
// on either side.
void CheckAxis(const Dims& large, const Dims& small, int axis,
               const Dims& aligned) {
  Sampler sampler;
  const Tensor a = sampler.Ordinary(kInt32, large);
  const Tensor b = sampler.Ordinary(kInt32, small);
  for (const char* type : {"elementwise_sub", "less_than", "bitwise_xor"}) {
    BinaryTest(type, a, sampler.Scatter(b))
        .Attr("axis", axis)
        .Expect(BinaryReference(type, a, b.Reshape(aligned)));
    BinaryTest(type, b, a)
        .Attr("axis", axis)
        .Expect(BinaryReference(type, b.Reshape(aligned), a));
  }
}

TEST(AxisTest, IsWhereTheLowerRankStarts) {
  CheckAxis({2, 3, 4, 5}, {2}, 0, {2, 1, 1, 1});
  CheckAxis({2, 3, 4, 5}, {3, 4}, 1, {3, 4, 1});
  CheckAxis({2, 3, 4, 5}, {4, 5}, 2, {4, 5});
  CheckAxis({3, 3, 3}, {3}, 1, {3, 1});
  CheckAxis({2, 3}, {}, 1, {});
}

TEST(AxisTest, ANegativeOneCountsBackFromNumPysAlignment) {
  CheckAxis({3, 3, 3, 3}, {3, 3}, -1, {3, 3});
  CheckAxis({3, 3, 3, 3}, {3, 3}, -2, {3, 3, 1});
  CheckAxis({3, 3, 3, 3}, {3, 3}, -3, {3, 3, 1, 1});
}

TEST(AxisTest, SizesOfOneStretchOnBothSides) {
  CheckAxis({2, 1, 4, 5}, {3, 1}, 1, {3, 1, 1});
  CheckAxis({2, 1, 4}, {0}, 1, {0, 1});
}

TEST(AxisTest, TrailingOnesAreIgnored) {
  CheckAxis({2, 3, 4, 5}, {2, 1}, 0, {2, 1, 1, 1});
  CheckAxis({2, 3, 4}, {4, 1}, 2, {4});
  CheckAxis({2, 4, 4}, {4, 1}, -1, {4, 1});
}

TEST(AxisTest, EqualRanksLineUpAtZero) { CheckAxis({2, 3}, {2, 1}, 0, {2, 1}); }

TEST(AxisTest, RefusesAnAlignmentThatDoesNotFit) {
  const OpTest add = BinaryTest("elementwise_add", Iota(kInt32, {2, 3, 4}),
                                Iota(kInt32, {3, 4}));
  for (const int64_t axis : Ints{2, 3, -3, -4, INT64_MAX, INT64_MIN}) {
    add.Attr("axis", axis).ExpectError<ValueError>("axis");
  }
  add.Attr("axis", 0).ExpectError<ValueError>("[2, 3, 4]", "[3, 4]");
  BinaryTest("elementwise_add", Iota(kInt32, {3, 3}), Iota(kInt32, {3, 1}))
      .Attr("axis", 1)
      .ExpectError<ValueError>("axis");
}

}  // namespace
}  // namespace paddle::test

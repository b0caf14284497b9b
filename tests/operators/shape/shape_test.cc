// The ops that move elements without changing them.

#include <functional>

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

constexpr int64_t kHuge = int64_t{1} << 40;

// Calls `check` on tensors of random types, shapes and layouts.
void ForRandomTensors(
    const std::function<void(const Tensor&, Sampler&)>& check) {
  Sampler sampler;
  for (int i = 0; i < 150; ++i) {
    const Dims dims = sampler.Shape();
    const Tensor x = sampler.Bits(sampler.Pick(kAllDataTypes), dims);
    check(sampler.OneIn(2) ? x : sampler.Scatter(x), sampler);
  }
}

TEST(AssignOpTest, CopiesAnyTensor) {
  ForRandomTensors([](const Tensor& x, Sampler&) {
    OpTest("assign").Input("X", x).Expect(
        MakeTensor(x.dtype(), x.dims(), ValuesOf(x)));
  });
}

OpTest Reshape(const Dims& from, const Ints& shape) {
  return OpTest("reshape2").Input("X", Iota(kInt32, from)).Attr("shape", shape);
}

TEST(Reshape2OpTest, KeepsRowMajorOrder) {
  ForRandomTensors([](const Tensor& x, Sampler&) {
    OpTest("reshape2")
        .Input("X", x)
        .Attr("shape", Ints{1, -1})
        .Expect(MakeTensor(x.dtype(), {1, x.numel()}, ValuesOf(x)));
  });
}

TEST(Reshape2OpTest, ZeroCopiesASizeAndMinusOneInfersOne) {
  Reshape({2, 3, 4}, {4, 6}).Expect(Iota(kInt32, {4, 6}));
  Reshape({2, 3, 4}, {0, -1}).Expect(Iota(kInt32, {2, 12}));
  Reshape({2, 3, 4}, {-1, 0, 2, 1}).Expect(Iota(kInt32, {4, 3, 2, 1}));
  Reshape({0, 6}, {0, 2, 3}).Expect(Iota(kInt32, {0, 2, 3}));
  Reshape({1, 1}, {}).Expect(Iota(kInt32, {}));
  Reshape({}, {-1, 1}).Expect(Iota(kInt32, {1, 1}));
}

TEST(Reshape2OpTest, RefusesBadShapes) {
  Reshape({2, 3}, {4, 2}).ExpectError<ValueError>("[2, 3]", "[4, 2]");
  Reshape({2, 3}, {4, -1}).ExpectError<ValueError>("[2, 3]", "[4, -1]");
  Reshape({2, 3}, {-1, -1}).ExpectError<ValueError>("-1");
  Reshape({2, 3}, {-2, -3}).ExpectError<ValueError>("-2");
  Reshape({2, 3}, {2, 3, 0}).ExpectError<ValueError>();
  Reshape({2, 3}, {}).ExpectError<ValueError>();
  Reshape({1}, Ints(17, 1)).ExpectError<ValueError>("16");
  Reshape({0, 3}, {0, -1, 2}).ExpectError<ValueError>("-1");
}

// The shapes are those that PaddlePaddle 3.3 gives.
TEST(Reshape2OpTest, InfersASizeOfAnEmptyTensorFromItsOtherSizes) {
  Reshape({0, 2, 3}, {0, -1}).Expect(Iota(kInt32, {0, 6}));
  const auto computed = [](const Dims& from, const Numbers& shape) {
    return Reshape(from, Ints(shape.size(), -1))
        .Input("Shape", Vector(kInt64, shape));
  };
  computed({0, 2, 3}, {0, -1}).Expect(Iota(kInt32, {0, 6}));
  computed({1, 0, 4}, {0, -1}).Expect(Iota(kInt32, {0, 4}));
  computed({2, 0, 3}, {0, 2, -1}).Expect(Iota(kInt32, {0, 2, 3}));
  computed({0, 2}, {2, 0, 2}).Expect(Iota(kInt32, {2, 0, 2}));
  computed({0}, {3, 0}).Expect(Iota(kInt32, {3, 0}));
}

OpTest Expand(const Dims& from, const Ints& shape) {
  return OpTest("expand_v2")
      .Input("X", Iota(kInt32, from))
      .Attr("shape", shape);
}

TEST(ExpandV2OpTest, Broadcasts) {
  Sampler sampler;
  for (int i = 0; i < 150; ++i) {
    const Dims dims = sampler.Shape();
    const DataType dtype = sampler.Pick(kAllDataTypes);
    const Tensor x = sampler.Scatter(sampler.Bits(dtype, sampler.Shrink(dims)));
    ExpectReference(
        OpTest("expand_v2").Input("X", x).Attr("shape", ToInts(dims)));
  }
}

TEST(ExpandV2OpTest, MinusOneKeepsASize) {
  Expand({2, 1}, {1, -1, 2})
      .Expect(MakeTensor(kInt32, {1, 2, 2}, {0, 0, 1, 1}));
  Expand({1, 2}, {-1, -1}).Expect(Iota(kInt32, {1, 2}));
}

TEST(ExpandV2OpTest, RefusesBadShapes) {
  Expand({2, 3}, {2, 6}).ExpectError<ValueError>("[2, 3]", "[2, 6]");
  Expand({2, 3}, {1, 3}).ExpectError<ValueError>("[2, 3]", "[1, 3]");
  Expand({2, 3}, {3}).ExpectError<ValueError>();
  Expand({3}, {-1, 3}).ExpectError<ValueError>();  // There is no size to keep.
  Expand({1}, {-2}).ExpectError<ValueError>("-2");
  Expand({1}, Ints(17, 1)).ExpectError<ValueError>("16");
  Expand({1}, {kHuge, kHuge}).ExpectError<OutOfMemoryError>();
}

OpTest Tile(const Tensor& x, const Ints& repeats) {
  return OpTest("tile").Input("X", x).Attr("repeat_times", repeats);
}

TEST(TileOpTest, RepeatsWholeTensorsNotElements) {
  Tile(Vector(kInt32, {1, 2}), {2, 2})
      .Expect(MakeTensor(kInt32, {2, 4}, {1, 2, 1, 2, 1, 2, 1, 2}));
}

TEST(TileOpTest, RandomRepeats) {
  ForRandomTensors([](const Tensor& x, Sampler& sampler) {
    Ints repeats(sampler.Between(0, 4));
    for (int64_t& count : repeats) {
      count = sampler.OneIn(30) ? 0 : sampler.Between(1, 3);
    }
    ExpectReference(Tile(x, repeats));
  });
}

// Splitting each axis in two would pass the limit on rank.
TEST(TileOpTest, RepeatsEachOfManyAxes) {
  const Tensor x = Iota(kInt16, Dims::Filled(9, 2));
  ExpectReference(Tile(x, Ints(9, 2)));
}

TEST(TileOpTest, RefusesBadRepeats) {
  const Tensor x = Iota(kInt32, {2, 3});
  Tile(x, {2, -1}).ExpectError<ValueError>("repeat_times", "-1");
  Tile(x, Ints(17, 1)).ExpectError<ValueError>("16");
  Tile(x, {kHuge, kHuge}).ExpectError<OutOfMemoryError>();
  Tile(x, {INT64_MAX}).ExpectError<OutOfMemoryError>();
}

TEST(ReshapeToOpTest, TakesZeroForASize) {
  const OpTest test = OpTest("reshape_to").Input("X", Iota(kInt8, {3, 0}));
  test.Attr("shape", Ints{0, 5}).Expect(Iota(kInt8, {0, 5}));
  test.Attr("shape", Ints{-1})
      .Input("Shape", Vector(kInt64, {0}))
      .Expect(Iota(kInt8, {0}));
  test.Attr("shape", Ints{3}).ExpectError<ValueError>("[3, 0]", "[3]");
}

}  // namespace
}  // namespace paddle::test

#include <algorithm>
#include <numeric>

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

OpTest Indexed(const char* type, const Tensor& index) {
  return OpTest(type).Input("X", Iota(kInt16, {2, 3})).Input("Index", index);
}

TEST(GatherOpTest, TakesAnyTypeAndAxis) {
  for (const DataType dtype : kAllDataTypes) {
    const OpTest test = OpTest("gather")
                            .Input("X", Sampler().Ordinary(dtype, {3, 4, 37}))
                            .Input("Index", Indices({4}, {2, 0, 2, 1}));
    for (const int axis : {0, 1, 2}) ExpectReference(test.Attr("axis", axis));
  }
}

TEST(GatherOpTest, TakesIndicesOfThreeRanks) {
  Indexed("gather", MakeTensor(kInt32, {}, {-1}))
      .Expect(Vector(kInt16, {3, 4, 5}));
  Indexed("gather", MakeTensor(kInt32, {1, 1}, {2}))
      .Input("Axis", Vector(kInt64, {1}))
      .Expect(MakeTensor(kInt16, {2, 1}, {2, 5}));
  Indexed("gather", Vector(kInt32, {})).Expect(Iota(kInt16, {0, 3}));
}

TEST(GatherOpTest, ReadsAFewSlicesOfAView) {
  const Tensor x =
      Iota(kInt16, {20, 11, 30}).Transpose({2, 0, 1}).Slice(0, 29, 15, -2);
  for (const int axis : {0, 1, 2}) {
    const OpTest test = OpTest("gather").Input("X", x).Attr("axis", axis);
    ExpectReference(test.Input("Index", Vector(kInt32, {-1, 3})));
    test.Input("Index", Vector(kInt64, {20})).ExpectError<IndexError>("20");
  }
}

TEST(GatherOpTest, RefusesBadIndices) {
  for (const Number index : {2.0L, -3.0L, 0x1p62L})
    Indexed("gather", Vector(kInt64, {0, index}))
        .ExpectError<IndexError>("gather", "out of range");
  Indexed("gather", Vector(kInt32, {7}))
      .On(CPUPlace())
      .ExpectError<IndexError>("got 7", "from -2");
  Indexed("gather", Vector(kFloat32, {0}))
      .ExpectError<TypeError>("Index is float32");
  Indexed("gather", Iota(kInt32, {1, 2}))
      .ExpectError<ValueError>("Index", "[1, 2]");
}

TEST(CheckIndexOpTest, NeedsNoMemoryForTheAxis) {
  OpTest("check_index")
      .Input("Index", Vector(kInt32, {-1, 5}))
      .Attr("size", int64_t{1} << 40)
      .Expect(Vector(kInt64, {0x1p40L - 1, 5}));
}

TEST(CheckIndexOpTest, RefusesBadIndices) {
  const auto check = [](Number index) {
    return OpTest("check_index")
        .Input("Index", Vector(kInt64, {0, index}))
        .Attr("size", 3);
  };
  for (const Number index : {3.0L, -4.0L, -0x1p63L})
    check(index).ExpectError<IndexError>("out of range");
  check(-1).Attr("from_end", false).ExpectError<IndexError>("got -1");
  check(0).Attr("size", INT64_MIN).ExpectError<IndexError>("out of range");
  OpTest("check_index")
      .Input("Index", Vector(kFloat32, {0}))
      .ExpectError<TypeError>("Index is float32");
}

TEST(GatherNdOpTest, TakesCoordinates) {
  Indexed("gather_nd", MakeTensor(kInt32, {2, 1}, {1, 0}))
      .Expect(MakeTensor(kInt16, {2, 3}, {3, 4, 5, 0, 1, 2}));
  Indexed("gather_nd", MakeTensor(kInt32, {1, 2}, {0, 3}))
      .ExpectError<IndexError>("out of range");
  Indexed("gather_nd", Iota(kInt32, {1, 3}))
      .ExpectError<ValueError>("at most 2");
}

TEST(GatherAtOpTest, ReadsAViewInPlace) {
  const Tensor x =
      Iota(kInt16, {4, 5, 6, 7}).Transpose({2, 0, 3, 1}).Slice(0, 5, 3, -2);
  OpTest test = OpTest("gather_at").Input("X", x);
  for (int axis = 0; axis < x.rank(); ++axis) {
    test = test.Input("Indices", axis % 2 == 0
                                     ? Vector(kInt32, {-1, 2, 0})
                                     : MakeTensor(kInt64, {2, 1}, {1, -4}));
    ExpectReference(test);
  }
}

TEST(GatherAtOpTest, TakesNoPoints) {
  OpTest("gather_at")
      .Input("X", Iota(kInt16, {2, 3, 4}))
      .Input("Indices", MakeTensor(kInt64, {2, 1}, {1, 0}))
      .Input("Indices", Vector(kInt64, {}))
      .Expect(Iota(kInt16, {2, 0, 4}));
}

TEST(GatherAtOpTest, RefusesBadIndices) {
  const OpTest rows = OpTest("gather_at")
                          .Input("X", Iota(kInt16, {2, 3}))
                          .Input("Indices", Vector(kInt64, {0, 0}));
  // Together with the row, this would name an element.
  rows.Input("Indices", Vector(kInt64, {0, 3}))
      .ExpectError<IndexError>("got 3");
  rows.Input("Indices", Vector(kInt64, {0, 1, 2}))
      .ExpectError<ValueError>("[2]", "[3]");
  rows.Input("Indices", Vector(kFloat32, {0}))
      .ExpectError<TypeError>("float32");
  rows.Input("Indices", Vector(kInt64, {0}))
      .Input("Indices", Vector(kInt64, {0}))
      .ExpectError<ValueError>("3 indices", "2 axes");
}

TEST(LookupTableV2OpTest, GivesRowsAndZerosForPadding) {
  const OpTest test =
      OpTest("lookup_table_v2").Input("W", Iota(kFloat32, {3, 2}));
  const OpTest fed = test.Input("Ids", MakeTensor(kInt64, {2, 1}, {2, 1}));
  fed.Expect(MakeTensor(kFloat32, {2, 1, 2}, {4, 5, 2, 3}));
  fed.Attr("padding_idx", 2)
      .Expect(MakeTensor(kFloat32, {2, 1, 2}, {0, 0, 2, 3}));
  test.Input("Ids", Vector(kInt32, {-1}))
      .ExpectError<IndexError>("out of range");
}

TEST(OneHotV2OpTest, AddsAnAxis) {
  const OpTest test = OpTest("one_hot_v2").Input("X", Vector(kInt64, {2, 0}));
  test.Attr("depth", 3)
      .Expect(MakeTensor(kFloat32, {2, 3}, {0, 0, 1, 1, 0, 0}));
  test.Input("depth_tensor", Vector(kInt32, {2}))
      .Attr("allow_out_of_range", true)
      .Attr("dtype", kInt8)
      .Expect(MakeTensor(kInt8, {2, 2}, {0, 0, 1, 0}));
  test.Attr("depth", 2).ExpectError<IndexError>("out of range");
  test.ExpectError<ValueError>("depth");
}

TEST(TrilTriuOpTest, KeepsATriangleOfEachMatrix) {
  const OpTest test = OpTest("tril_triu").Input("X", Iota(kFloat16, {2, 2, 3}));
  test.Attr("lower", true)
      .Expect(MakeTensor(kFloat16, {2, 2, 3},
                         {0, 0, 0, 3, 4, 0, 6, 0, 0, 9, 10, 0}));
  test.Attr("lower", false)
      .Attr("diagonal", 1)
      .Expect(MakeTensor(kFloat16, {2, 2, 3},
                         {0, 1, 2, 0, 0, 5, 0, 7, 8, 0, 0, 11}));
}

TEST(TopKV2OpTest, SortsAnyTypeAlongAnyAxis) {
  Sampler sampler;
  for (const DataType dtype : kAllDataTypes) {
    const Tensor x = sampler.Ordinary(dtype, {3, 50, 4});
    const auto axis = static_cast<int>(sampler.Between(0, 2));
    ExpectReference(OpTest("top_k_v2")
                        .Input("X", x)
                        .Attr("axis", axis)
                        .Attr("largest", sampler.OneIn(2))
                        .Attr("k", sampler.Between(1, x.dims()[axis])));
  }
}

TEST(TopKV2OpTest, NanIsGreatestAndTheZerosAreEqual) {
  const OpTest test =
      OpTest("top_k_v2").Input("X", Vector(kFloat32, {-0.0, kInf, 0, -kNan}));
  test.Input("K", Vector(kInt32, {3}))
      .ExpectOutputs({{"Out", Vector(kFloat32, {kNan, kInf, -0.0})},
                      {"Indices", Vector(kInt64, {3, 1, 0})}});
  test.Attr("k", 5).ExpectError<ValueError>("k is 5");
}

TEST(IndexAddOpTest, AddsTermsThatMeetInOrder) {
  const OpTest test =
      OpTest("index_add")
          .Input("X", Iota(kFloat32, {2, 3}))
          .Input("AddValue", MakeTensor(kFloat32, {2, 4},
                                        {1e9, 7, -1e9, 1, 10, 20, 30, 40}))
          .Attr("axis", 1);
  test.Input("Index", Vector(kInt32, {2, 0, 2, -1}))
      .Expect(MakeTensor(kFloat32, {2, 3}, {7, 1, 1, 23, 4, 85}));
  test.Input("Index", Vector(kInt32, {0, 0, 0, 3}))
      .ExpectError<IndexError>("Index");
  test.Input("Index", Vector(kInt32, {0}))
      .ExpectError<ValueError>("has the shape [2, 4]");
}

}  // namespace
}  // namespace paddle::test

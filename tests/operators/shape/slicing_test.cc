// The ops that regroup, cut, join and pad tensors.

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

OpTest OnIota(const char* type, const Dims& dims, const char* slot = "X") {
  return OpTest(type).Input(slot, Iota(kInt32, dims));
}

Tensor Int32(const Dims& dims, const Numbers& values) {
  return MakeTensor(kInt32, dims, values);
}

TEST(Reshape2OpTest, TakesItsShapeFromTensors) {
  const OpTest test =
      OnIota("reshape2", {2, 6}).Attr("shape", Ints{-1, -1, -1});
  test.Input("Shape", Vector(kInt32, {0, -1, 2}))
      .Expect(Iota(kInt32, {2, 3, 2}));
  test.Input("Shape", Vector(kInt32, {12}))
      .Input("ShapeTensor", Int32({}, {4}))
      .Input("ShapeTensor", Vector(kInt64, {1, 3}))
      .Expect(Iota(kInt32, {4, 1, 3}));
  test.Input("Shape", Vector(kFloat32, {1, 1, 12}))
      .ExpectError<TypeError>("Shape is float32");
  test.Input("Shape", Iota(kInt32, {99})).ExpectError<ValueError>("too many");
}

TEST(FlattenContiguousRangeOpTest, JoinsARunOfAxes) {
  const OpTest test = OnIota("flatten_contiguous_range", {2, 3, 4, 5});
  test.Attr("stop_axis", -2).Expect(Iota(kInt32, {2, 12, 5}));
  test.Attr("stop_axis", 0).ExpectError<ValueError>("in order");
  OnIota("flatten_contiguous_range", {})
      .Attr("start_axis", 0)
      .Attr("stop_axis", -1)
      .Expect(Iota(kInt32, {1}));
}

TEST(Flatten2OpTest, GivesAMatrix) {
  OnIota("flatten2", {2, 3, 4}).Attr("axis", 2).Expect(Iota(kInt32, {6, 4}));
  OnIota("flatten2", {2, 3, 4}).Attr("axis", 0).Expect(Iota(kInt32, {1, 24}));
  OnIota("flatten2", {2}).Attr("axis", 2).ExpectError<ValueError>("axis is 2");
}

TEST(Squeeze2OpTest, DropsListedAxes) {
  const OpTest test = OnIota("squeeze2", {1, 2, 1, 1});
  test.Attr("axes", Ints{0, -1}).Expect(Iota(kInt32, {2, 1}));
  test.Input("AxesTensor", Int32({}, {2})).Expect(Iota(kInt32, {1, 2, 1}));
  test.Attr("axes", Ints{4}).ExpectError<ValueError>("axis is 4");
}

TEST(Unsqueeze2OpTest, InsertsEachAxisInTurn) {
  const OpTest test = OnIota("unsqueeze2", {2, 3});
  test.Attr("axes", Ints{2, 0, -2}).Expect(Iota(kInt32, {1, 2, 3, 1, 1}));
  test.Input("AxesTensorList", Int32({}, {1})).Expect(Iota(kInt32, {2, 1, 3}));
  test.Attr("axes", Ints{3}).ExpectError<ValueError>("axis is 3");
}

TEST(Transpose2OpTest, PermutesTheAxes) {
  const OpTest test = OnIota("transpose2", {2, 3, 4});
  test.Attr("axis", Ints{-1, 0, 1})
      .Expect(Tabulate(kInt32, {4, 2, 3}, [](const Ints& at) {
        return at[1] * 12 + at[2] * 4 + at[0];
      }));
  test.Attr("axis", Ints{0, 0, 1}).ExpectError<ValueError>("different axes");
  test.Attr("axis", Ints{1, 0}).ExpectError<ValueError>("3 axes");
}

TEST(FlipOpTest, ReversesAxes) {
  OnIota("flip", {2, 3})
      .Attr("axis", Ints{-1})
      .Expect(Int32({2, 3}, {2, 1, 0, 5, 4, 3}));
  OnIota("flip", {0, 3}).Attr("axis", Ints{0, 1}).Expect(Iota(kInt32, {0, 3}));
}

TEST(ShapeOpTest, GivesTheSizes) {
  OnIota("shape", {2, 0, 3}, "Input").Expect(Vector(kInt32, {2, 0, 3}));
  const OpTest huge =
      OpTest("shape").Input("Input", Tensor(kInt8, {0, int64_t{1} << 31}));
  huge.Attr("dtype", kInt64).Expect(Vector(kInt64, {0, 0x1p31}));
  huge.ExpectError<OverflowError>("int32");
}

OpTest Cut(const char* type, const Ints& axes, const Ints& starts,
           const Ints& ends) {
  return OnIota(type, {2, 4}, "Input")
      .Attr("axes", axes)
      .Attr("starts", starts)
      .Attr("ends", ends);
}

TEST(SliceOpTest, ClampsItsBounds) {
  Cut("slice", {1, 0}, {-3, 1}, {3, INT64_MAX}).Expect(Int32({1, 2}, {5, 6}));
  Cut("slice", {-1}, {INT64_MIN}, {-3}).Expect(Int32({2, 1}, {0, 4}));
  Cut("slice", {1}, {3}, {1}).Expect(Iota(kInt32, {2, 0}));
  Cut("slice", {1}, {0, 0}, {1}).ExpectError<ValueError>("starts");
}

TEST(SliceOpTest, DropsAxesAndTakesTensors) {
  const OpTest test =
      Cut("slice", {1}, {0}, {1}).Attr("decrease_axis", Ints{1});
  const auto at = [&test](Number index) {
    return test.Input("StartsTensorList", Int32({}, {index}))
        .Input("EndsTensor", Int32({1}, {index + 1}));
  };
  at(2).Expect(Vector(kInt32, {2, 6}));
  at(-1).Expect(Vector(kInt32, {3, 7}));
  at(4).ExpectError<ValueError>("index 4", "size 4");
  test.Attr("ends", Ints{2}).ExpectError<ValueError>("2 elements");
}

TEST(StridedSliceOpTest, StepsAsPythonDoes) {
  for (const int64_t step : {-3, -1, 2}) {
    for (const int64_t start : {-9, -2, 0, 3, 9}) {
      for (const int64_t end : {-9, -1, 0, 2, 9}) {
        ExpectReference(OnIota("strided_slice", {4}, "Input")
                            .Attr("axes", Ints{0})
                            .Attr("starts", Ints{start})
                            .Attr("ends", Ints{end})
                            .Attr("strides", Ints{step}));
      }
    }
  }
  Cut("strided_slice", {1}, {3}, {0})
      .Attr("strides", Ints{INT64_MIN})
      .Expect(Int32({2, 1}, {3, 7}));
  Cut("strided_slice", {1}, {0}, {1})
      .Attr("strides", Ints{0})
      .ExpectError<ValueError>("step is 0");
}

TEST(SetValueOpTest, BroadcastsAValueIntoASlice) {
  const OpTest every_other =
      Cut("set_value", {1}, {3}, {0}).Attr("steps", Ints{-2});
  every_other.Input("ValueTensor", Int32({1, 1, 2}, {8, 9}))
      .Expect(Int32({2, 4}, {0, 9, 2, 8, 4, 9, 6, 8}));
  every_other.Input("ValueTensor", Iota(kInt32, {3}))
      .ExpectError<ValueError>("ValueTensor", "[3]");
  every_other.Input("ValueTensor", Iota(kInt64, {}))
      .ExpectError<TypeError>("int64");
  const OpTest column = Cut("set_value", {1}, {}, {2})
                            .Input("StartsTensorList", Int32({}, {1}))
                            .Attr("steps", Ints{1})
                            .Attr("decrease_axes", Ints{1});
  const Tensor changed = Int32({2, 4}, {0, 8, 2, 3, 4, 9, 6, 7});
  column.Input("ValueTensor", Vector(kInt32, {8, 9})).Expect(changed);
  column.Attr("none_axes", Ints{1})
      .Input("ValueTensor", Int32({2, 1}, {8, 9}))
      .Expect(changed);
}

TEST(SplitOpTest, CutsEqualPartsOrSections) {
  const OpTest test = OnIota("split", {2, 4}).Attr("axis", -1);
  test.ExpectOutputs({{"Out", Int32({2, 2}, {0, 1, 4, 5})},
                      {"Out", Int32({2, 2}, {2, 3, 6, 7})}});
  const std::vector<NamedTensor> uneven = {
      {"Out", Int32({2, 3}, {0, 1, 2, 4, 5, 6})},
      {"Out", Int32({2, 1}, {3, 7})}};
  test.Attr("sections", Ints{-1, 1}).ExpectOutputs(uneven);
  test.Attr("axis", 0)
      .Input("AxisTensor", Int32({}, {1}))
      .Input("SectionsTensorList", Vector(kInt64, {3, 1}))
      .ExpectOutputs(uneven);
  test.Attr("sections", Ints{5}).ExpectError<ValueError>("add up to 4");
  test.Attr("num", 2).ExpectError<ValueError>("num is 2");
}

TEST(UnstackOpTest, GivesEachIndex) {
  OnIota("unstack", {3, 2})
      .Attr("axis", 1)
      .ExpectOutputs(
          {{"Y", Vector(kInt32, {0, 2, 4})}, {"Y", Vector(kInt32, {1, 3, 5})}});
  OnIota("unstack", {3, 2}).ExpectError<ValueError>("[3, 2]", "[1, 2]");
}

TEST(ConcatOpTest, JoinsAnyLayouts) {
  const OpTest test = OnIota("concat", {2, 1})
                          .Input("X", Iota(kInt32, {2, 0}))
                          .Input("X", Sampler().Scatter(Iota(kInt32, {2, 2})));
  const Tensor joined = Int32({2, 3}, {0, 0, 1, 1, 2, 3});
  test.Attr("axis", -1).Expect(joined);
  test.Input("AxisTensor", Vector(kInt64, {1})).Expect(joined);
  test.ExpectError<ValueError>("[2, 0]");
  test.Input("X", Iota(kInt8, {2, 1})).ExpectError<TypeError>("int8");
}

TEST(StackOpTest, AddsAnAxis) {
  const OpTest test = OnIota("stack", {2}).Input("X", Vector(kInt32, {7, 8}));
  test.Expect(Int32({2, 2}, {0, 1, 7, 8}));
  test.Attr("axis", -1).Expect(Int32({2, 2}, {0, 7, 1, 8}));
  test.Input("X", Iota(kInt32, {3})).ExpectError<ValueError>("[3]");
}

TEST(PadOpTest, SurroundsEveryAxis) {
  const OpTest test = OnIota("pad", {1, 2}).Attr("pad_value", 9);
  test.Attr("paddings", Ints{0, 1, 1, 0})
      .Expect(Int32({2, 3}, {9, 0, 1, 9, 9, 9}));
  test.Attr("paddings", Ints{0, 1, -1, 0}).Expect(Int32({2, 1}, {1, 9}));
  test.Attr("paddings", Ints{0, 1, -3, 0}).ExpectError<ValueError>("paddings");
}

TEST(Pad3dOpTest, HasFourModes) {
  const Tensor x = Iota(kInt32, {2, 2, 3, 3, 4});
  const Ints paddings = {2, 3, 0, 2, 1, 2};
  for (const char* mode : {"constant", "reflect", "replicate", "circular"}) {
    const OpTest test = OpTest("pad3d").Attr("mode", mode).Attr("value", -5);
    ExpectReference(test.Input("X", x).Attr("paddings", paddings));
    ExpectReference(test.Input("X", x.Transpose({0, 2, 3, 4, 1}))
                        .Input("Paddings", Vector(kInt32, {paddings.begin(),
                                                           paddings.end()}))
                        .Attr("data_format", "NDHWC"));
  }
}

TEST(Pad3dOpTest, OnlyCirclesGoRoundMoreThanOnce) {
  const OpTest test =
      OnIota("pad3d", {1, 1, 1, 1, 2}).Attr("paddings", Ints{3, 3, 0, 0, 0, 0});
  test.Attr("mode", "circular")
      .Expect(Int32({1, 1, 1, 1, 8}, {1, 0, 1, 0, 1, 0, 1, 0}));
  test.Attr("mode", "reflect").ExpectError<ValueError>("margin of 3");
  constexpr int64_t kLong = int64_t{1} << 40;
  OnIota("pad3d", {0, 1, 1, 1, 1})
      .Attr("paddings", Ints{kLong, 0, 0, 0, 0, 0})
      .Attr("mode", "circular")
      .Expect(Tensor(kInt32, {0, 1, 1, 1, kLong + 1}));
}

}  // namespace
}  // namespace paddle::test

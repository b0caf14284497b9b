#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"
#include "tests/scoped_variable.h"

namespace paddle::test {
namespace {

struct Case {
  static Case Random(Sampler& sampler, bool is_depthwise) {
    const auto pair = [&](int64_t low, int64_t high) {
      return Ints{sampler.Between(low, high), sampler.Between(low, high)};
    };
    Case drawn = {sampler.Pick(kFloatTypes), sampler.Between(1, 3), pair(1, 3),
                  pair(1, 2), pair(0, 2)};
    const Ints after = sampler.OneIn(2) ? drawn.paddings : pair(0, 2);
    drawn.paddings = {drawn.paddings[0], after[0], drawn.paddings[1], after[1]};
    const int64_t inputs = is_depthwise ? 1 : sampler.Between(1, 3);
    drawn.image = {sampler.Between(1, 2), drawn.groups * inputs,
                   sampler.Between(5, 9), sampler.Between(5, 9)};
    drawn.filter = {drawn.groups * sampler.Between(1, 2), inputs,
                    sampler.Between(1, 3), sampler.Between(1, 3)};
    return drawn;
  }

  Dims Features() const {
    Dims dims = {image[0], filter[0]};
    for (size_t i = 0; i < 2; ++i) {
      const int axis = 2 + static_cast<int>(i);
      const int64_t room = image[axis] + paddings[2 * i] + paddings[2 * i + 1];
      dims.push_back(
          (room - (filter[axis] - 1) * dilations[i] - 1) / strides[i] + 1);
    }
    return dims;
  }

  void Check(const char* type, bool is_transposed,
             bool has_channels_last = false) const {
    const Tensor from = Steps(dtype, is_transposed ? Features() : image);
    OpTest test =
        WithWindow(type)
            .Input("Input",
                   has_channels_last ? ChannelsLast(from).Clone() : from)
            .Input("Filter", Steps(dtype, filter))
            .Attr("data_format", has_channels_last ? "NHWC" : "NCHW");
    if (is_transposed)
      test = test.Attr("output_size", Ints{image[2], image[3]});
    ExpectReference(test);
  }

  // Each of the three, from the other two.
  void CheckGradients() const {
    const OpTest test = WithWindow("conv2d_grad")
                            .Input("Output", Steps(dtype, Features()))
                            .Input("Input", Steps(dtype, image))
                            .Input("Filter", Steps(dtype, filter));
    for (const char* result : {"Output", "Input", "Filter"})
      ExpectReference(test.Attr("result", result));
  }

  OpTest WithWindow(const char* type) const {
    return OpTest(type)
        .Attr("strides", strides)
        .Attr("dilations", dilations)
        .Attr("paddings", paddings)
        .Attr("groups", groups)
        .Within(1e-30);
  }

  DataType dtype;
  int64_t groups;
  Ints strides;
  Ints dilations;
  Ints paddings;
  Dims image;
  Dims filter;
};

void CheckRandomCases(const char* type, bool is_depthwise, bool is_transposed) {
  Sampler sampler;
  for (int i = 0; i < 40; ++i)
    Case::Random(sampler, is_depthwise)
        .Check(type, is_transposed, sampler.OneIn(3));
}

TEST(Conv2dOpTest, TakesAnyWindow) { CheckRandomCases("conv2d", false, false); }
TEST(DepthwiseConv2dOpTest, TakesAnyWindow) {
  CheckRandomCases("depthwise_conv2d", true, false);
}
TEST(Conv2dTransposeOpTest, TakesAnyWindow) {
  CheckRandomCases("conv2d_transpose", false, true);
}
TEST(DepthwiseConv2dTransposeOpTest, TakesAnyWindow) {
  CheckRandomCases("depthwise_conv2d_transpose", true, true);
}

TEST(Conv2dOpTest, TakesPointwiseFiltersAndImagesOfSeveralBands) {
  Case{kFloat32, 2, {1, 1}, {1, 1}, {0, 0, 0, 0}, {2, 6, 3, 5}, {4, 3, 1, 1}}
      .Check("conv2d", false);
  Case{kFloat32,         1,           {1, 1}, {1, 1}, {1, 1, 1, 1},
       {1, 2, 125, 120}, {1, 2, 3, 3}}
      .Check("conv2d", false);
}

TEST(Conv3dOpTest, FiltersEachChannelAlone) {
  const ScopedVariable own_kernels("PADDLET_CUDNN", "0");
  ExpectReference(OpTest("conv3d")
                      .Input("Input", Steps(kFloat32, {2, 3, 4, 5, 6}))
                      .Input("Filter", Steps(kFloat32, {6, 1, 2, 3, 3}))
                      .Attr("paddings", Ints{0, 1, 1})
                      .Attr("groups", 3));
}

OpTest SumOfPairs(const char* type) {
  return OpTest(type)
      .Input("Input", MakeTensor(kFloat32, {1, 1, 1, 3}, {1, 2, 4}))
      .Input("Filter", MakeTensor(kFloat32, {1, 1, 1, 2}, {1, 10}));
}

TEST(Conv2dOpTest, SamePadsAtTheEndAndValidNotAtAll) {
  const OpTest test = SumOfPairs("conv2d").Attr("paddings", Ints{5, 5});
  test.Attr("padding_algorithm", "SAME")
      .Attr("dilations", Ints{2, 2})
      .Expect(ImageRow({21, 42, 4}));
  test.Attr("padding_algorithm", "VALID").Expect(ImageRow({21, 42}));
}

TEST(Conv2dOpTest, TakesAnEmptyBatch) {
  OpTest("conv2d")
      .Input("Input", Iota(kFloat32, {0, 2, 3, 3}))
      .Input("Filter", Iota(kFloat32, {4, 2, 2, 2}))
      .Expect(Iota(kFloat32, {0, 4, 2, 2}));
}

TEST(Conv2dOpTest, RefusesWhatDoesNotFit) {
  const OpTest test = SumOfPairs("conv2d");
  test.Attr("groups", 2).ExpectError<ValueError>("groups is 2");
  test.Attr("strides", Ints{0, 1}).ExpectError<ValueError>("strides");
  test.Attr("paddings", Ints{1, 1, 1}).ExpectError<ValueError>("paddings");
  test.Attr("dilations", Ints{1, 3})
      .ExpectError<ValueError>("spans 4", "only 3");
  OpTest("conv2d")
      .Input("Input", Iota(kFloat32, {1, 2, 1, 1}))
      .Input("Filter", ImageRow({1}))
      .ExpectError<ValueError>("2 channels", "expected 1");
  OpTest("conv2d")
      .Input("Input", Iota(kInt32, {1, 1, 1, 1}))
      .Input("Filter", ImageRow({1}))
      .ExpectError<TypeError>("floats");
}

TEST(Conv2dTransposeOpTest, TakesItsSizeInThreeWays) {
  const OpTest test =
      SumOfPairs("conv2d_transpose").Attr("strides", Ints{1, 2});
  test.Expect(ImageRow({1, 10, 2, 20, 4, 40}));
  const Tensor longer = ImageRow({1, 10, 2, 20, 4, 40, 0});
  test.Attr("output_padding", Ints{0, 1}).Expect(longer);
  test.Input("OutputSizeTensor", Vector(kInt32, {1, 7})).Expect(longer);
  test.Attr("output_size", Ints{1, 8})
      .ExpectError<ValueError>("side of 8", "from 6 to 7");
}

TEST(Conv2dGradOpTest, TakesAnyWindow) {
  Sampler sampler;
  for (int i = 0; i < 40; ++i) {
    Case drawn = Case::Random(sampler, sampler.OneIn(4));
    if (i % 2 == 0) drawn.dtype = kFloat32;  // It has loops of its own.
    drawn.CheckGradients();
  }
}

TEST(Conv2dGradOpTest, TakesSeveralPanelsAndBands) {
  Case{kFloat32, 1, {1, 1}, {1, 1}, {1, 1, 1, 1}, {1, 2, 3, 3}, {70, 2, 3, 3}}
      .CheckGradients();
  Case{kFloat32, 1, {1, 1}, {1, 1}, {0, 0, 0, 0}, {2, 1, 20, 19}, {8, 1, 2, 2}}
      .CheckGradients();
}

TEST(Conv2dGradOpTest, NeedsNoMemoryForPaddingThatNoTapReads) {
  constexpr int64_t kFar = 1 << 20;
  Case{kFloat32,     1,           {1, 1}, {kFar, kFar}, Ints(4, kFar),
       {1, 2, 4, 4}, {2, 2, 3, 3}}
      .CheckGradients();
}

TEST(Conv2dGradOpTest, RefusesAnOutputOfAnotherShape) {
  SumOfPairs("conv2d_grad")
      .Input("Output", ImageRow({1, 2, 3}))
      .ExpectError<ValueError>("Output", "[1, 1, 1, 2]");
}

}  // namespace
}  // namespace paddle::test

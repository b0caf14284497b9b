// Pooling and resizing.

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

Tensor Row(const Numbers& values) {
  return MakeTensor(kFloat32, {1, 1, 1, std::ssize(values)}, values);
}

TEST(Pool2dOpTest, TakesAnyWindow) {
  Sampler sampler;
  for (int i = 0; i < 60; ++i) {
    const DataType dtype = sampler.Pick(kFloatTypes);
    const Tensor x =
        Steps(dtype, {2, 3, sampler.Between(4, 9), sampler.Between(4, 40)});
    const Ints size = {sampler.Between(2, 4), sampler.Between(2, 4)};
    const Ints strides = {sampler.Between(1, 3), sampler.Between(1, 3)};
    const Ints pads = {sampler.Between(0, 1), sampler.Between(0, 1)};
    const bool is_max = sampler.OneIn(2);
    const bool exclusive = sampler.OneIn(2);
    const OpTest test = OpTest("pool2d")
                            .Attr("ksize", size)
                            .Attr("strides", strides)
                            .Attr("paddings", pads)
                            .Attr("pooling_type", is_max ? "max" : "avg")
                            .Attr("exclusive", exclusive);
    ExpectReference(
        i % 2 == 0
            ? test.Input("X", x)
            : test.Input("X", ChannelsLast(x)).Attr("data_format", "NHWC"));
  }
}

OpTest Mean(int64_t width) {
  return OpTest("pool2d")
      .Input("X", Row({1, 2, 6, 4, 8}))
      .Attr("pooling_type", "avg")
      .Attr("ksize", Ints{1, width});
}

TEST(Pool2dOpTest, ClipsAWindowToTheImage) {
  Mean(2)
      .Attr("strides", Ints{1, 2})
      .Attr("ceil_mode", true)
      .Expect(Row({1.5, 5, 8}));
  Mean(2)
      .Attr("ksize", Ints{2, 2})
      .Attr("strides", Ints{2, 2})
      .Expect(Row({1.5, 5}));
  Mean(7).ExpectError<ValueError>("spans 7", "only 5");
}

TEST(Pool2dOpTest, AdaptsToASize) {
  Mean(2).Attr("adaptive", true).Expect(Row({3, 6}));
  Mean(9)
      .Attr("adaptive", true)
      .Input("KsizeTensor", Vector(kInt64, {1, 2}))
      .Expect(Row({3, 6}));
  Mean(2)
      .Attr("global_pooling", true)
      .Attr("pooling_type", "max")
      .Expect(Row({8}));
  for (const int64_t width : {1, 7, 33, 1000}) {
    OpTest("pool2d")
        .Input("X", Iota(kFloat32, {1, 3, 1, width}))
        .Attr("pooling_type", "avg")
        .Attr("global_pooling", true)
        .Expect(Tabulate(kFloat32, {1, 3, 1, 1}, [&](const Ints& at) {
          return at[1] * width + (width - 1) / 2.0L;
        }));
  }
}

TEST(Pool2dOpTest, TheGreatestIsNanIfAnyIs) {
  OpTest("pool2d")
      .Input("X", Row({1, kNan, -kInf, -kInf}))
      .Attr("ksize", Ints{1, 2})
      .Expect(Row({kNan, kNan, -kInf}));
}

// Few values, so that many tie. The first of those takes all.
TEST(Pool2dGradOpTest, SpreadsOverAnyWindowInEitherLayout) {
  Sampler sampler;
  for (int i = 0; i < 30; ++i) {
    const DataType dtype = i % 3 == 0 ? sampler.Pick(kFloatTypes) : kFloat32;
    const Tensor x = Steps(dtype, {2, sampler.Between(1, 19), 5, 6});
    const int64_t size = sampler.Between(1, 2) * 2;
    const int64_t stride = sampler.Between(1, 3);
    const int64_t pad = sampler.Between(0, 1);
    const bool is_max = sampler.OneIn(2);
    const Tensor values =
        Steps(dtype, {2, x.dims()[1], (5 + 2 * pad - size) / stride + 1,
                      (6 + 2 * pad - size) / stride + 1});
    const OpTest test = OpTest("pool2d_grad")
                            .Attr("ksize", Ints{size, size})
                            .Attr("strides", Ints{stride, stride})
                            .Attr("paddings", Ints{pad, pad})
                            .Attr("pooling_type", is_max ? "max" : "avg")
                            .Attr("exclusive", false)
                            .Within(1e-30);
    ExpectReference(test.Input("X", x).Input("Values", values));
    ExpectReference(test.Input("X", ChannelsLast(x).Clone())
                        .Input("Values", ChannelsLast(values).Clone())
                        .Attr("data_format", "NHWC"));
  }
}

TEST(Pool2dGradOpTest, PoolsOtherValuesAtTheSamePixels) {
  const OpTest test = OpTest("pool2d_grad")
                          .Input("X", Row({1, 5, kNan, 2}))
                          .Input("Values", Row({10, 20, 30, 40}))
                          .Attr("ksize", Ints{1, 2});
  test.Attr("spreads", false).Expect(Row({20, 30, 30}));
  test.ExpectError<ValueError>("Values", "[1, 1, 1, 3]");
}

// Sizes are such that float32 holds the coordinates exactly.
void CheckResizings(const std::string& type) {
  Sampler sampler;
  for (int round = 0; round < 54; ++round) {
    const std::string coordinates =
        std::array{"asymmetric", "half_pixel", "align_corners"}[round / 2 % 3];
    const DataType dtype = sampler.Pick(kFloatTypes);
    const int rank = 1 + round / 6 % 3;
    Dims from = {2, 1};
    Dims to = from;
    for (int i = 0; i < rank; ++i) {
      from.push_back(sampler.Between(1, 12 / rank));
      to.push_back((1 << sampler.Between(1, rank == 3 ? 2 : 3)) +
                   (coordinates == "align_corners"));
    }
    const OpTest test = OpTest(type)
                            .Input("X", Steps(dtype, from))
                            .Attr("size", Ints(to.begin() + 2, to.end()))
                            .Attr("mode", round % 2 == 0 ? "nearest" : "linear")
                            .Attr("coordinates", coordinates)
                            .Within(1e-30);
    ExpectReference(type == "resize" ? test
                                     : test.Input("Values", Steps(dtype, to)));
  }
}

TEST(ResizeOpTest, TakesEachModeAndRank) { CheckResizings("resize"); }

TEST(ResizeOpTest, StepsByAScaleUnlessItIsRecomputed) {
  const OpTest test = OpTest("resize")
                          .Input("X", Row({0, 10, 20, 30}))
                          .Attr("size", Ints{1, 5})
                          .Attr("scale", framework::Floats{1, 2});
  test.Expect(Row({0, 0, 10, 10, 20}));
  test.Attr("recompute_scale", true).Expect(Row({0, 0, 10, 20, 30}));
}

TEST(ResizeOpTest, RefusesWhatDoesNotFit) {
  const OpTest test = OpTest("resize").Input("X", Row({1, 2}));
  test.ExpectError<ValueError>("the size is []");
  test.Attr("size", Ints{4}).ExpectError<ValueError>("expected 2 numbers");
  test.Attr("scale", framework::Floats{1, 2, 3})
      .ExpectError<ValueError>("2 spatial axes");
  OpTest("resize")
      .Input("X", Iota(kFloat32, {2, 2}))
      .ExpectError<ValueError>("one more axis");
  OpTest("resize")
      .Input("X", Iota(kInt32, {1, 1, 2}))
      .Attr("size", Ints{4})
      .ExpectError<TypeError>("floats");
}

TEST(ResizeGradOpTest, IsTheTransposeInEachModeAndRank) {
  CheckResizings("resize_grad");
}

TEST(ResizeGradOpTest, KeepsANanToItsOwnPixel) {
  const OpTest test = OpTest("resize_grad")
                          .Input("X", Row({0, 0}))
                          .Input("Values", Row({1, 2, kNan, 4}));
  test.Attr("size", Ints{1, 4}).Expect(Row({3, kNan}));
  test.Attr("size", Ints{1, 3})
      .ExpectError<ValueError>("Values", "[1, 1, 1, 3]");
}

OpTest Resize(const char* type) {
  return OpTest(type)
      .Input("X", Row({0, 10, 20, 30}))
      .Attr("align_corners", false)
      .Within(1e-5);
}

OpTest ToWidth(const OpTest& test, int64_t width) {
  return test.Attr("out_h", 1).Attr("out_w", width);
}

TEST(NearestInterpV2OpTest, TakesItsSizeInFiveWays) {
  const OpTest test = Resize("nearest_interp_v2");
  const Tensor wider = Row({0, 0, 10, 20, 20, 30});
  ToWidth(test, 6).Expect(wider);
  ToWidth(test, 9).Attr("scale", framework::Floats{1, 1.5}).Expect(wider);
  test.Input("Scale", Vector(kFloat32, {1.5})).Expect(wider);
  test.Input("OutSize", Vector(kInt32, {1, 6})).Expect(wider);
  test.Input("SizeTensor", Vector(kInt64, {1}))
      .Input("SizeTensor", MakeTensor(kInt32, {}, {6}))
      .Expect(wider);
  test.ExpectError<ValueError>("size");
  test.Attr("scale", framework::Floats{0.1})
      .ExpectError<ValueError>("side of 0");
}

TEST(NearestInterpV2OpTest, RoundsWhenCornersAlign) {
  ToWidth(Resize("nearest_interp_v2"), 3)
      .Attr("align_corners", true)
      .Expect(Row({0, 20, 30}));
}

TEST(NearestInterpOpTest, StepsByTheRatioOfTheSizes) {
  const framework::Floats scale = {1, 1.49};
  Resize("nearest_interp").Attr("scale", scale).Expect(Row({0, 0, 10, 20, 30}));
  Resize("nearest_interp_v2")
      .Attr("scale", scale)
      .Expect(Row({0, 0, 10, 20, 20}));
}

TEST(BilinearInterpV2OpTest, AlignsInThreeWays) {
  const OpTest test = ToWidth(Resize("bilinear_interp_v2"), 5);
  test.Attr("align_corners", true).Expect(Row({0, 7.5, 15, 22.5, 30}));
  test.Attr("align_mode", 0).Expect(Row({0, 7, 15, 23, 30}));
  test.Attr("align_mode", 1).Expect(Row({0, 8, 16, 24, 30}));
}

TEST(BilinearInterpV2OpTest, KeepsAPlaneFlat) {
  for (const DataType dtype : kFloatTypes) {
    const auto plane = [dtype](int64_t height, int64_t width, Number step) {
      return Tabulate(dtype, {2, 3, height, width}, [=](const Ints& at) {
        return at[0] - at[1] + (2 * at[2] - at[3]) * step;
      });
    };
    const OpTest test = OpTest("bilinear_interp_v2")
                            .Attr("out_h", 9)
                            .Attr("out_w", 41)
                            .Within(1e-30);
    test.Input("X", plane(3, 11, 1)).Expect(plane(9, 41, 0.25));
    test.Input("X", ChannelsLast(plane(3, 11, 1)))
        .Attr("data_layout", "NHWC")
        .Expect(ChannelsLast(plane(9, 41, 0.25)));
  }
}

TEST(BilinearInterpV2OpTest, RefusesAScaleWhoseStepWouldOverflow) {
  Resize("bilinear_interp_v2")
      .Attr("scale", framework::Floats{1e-20})
      .ExpectError<ValueError>("scale is");
}

TEST(BilinearInterpOpTest, StepsByTheRatioOfTheSizes) {
  Resize("bilinear_interp")
      .Attr("scale", framework::Floats{1.49})
      .Expect(Row({0, 8, 16, 24, 30}));
}

}  // namespace
}  // namespace paddle::test

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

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
                          .Input("X", ImageRow({0, 10, 20, 30}))
                          .Attr("size", Ints{1, 5})
                          .Attr("scale", framework::Floats{1, 2});
  test.Expect(ImageRow({0, 0, 10, 10, 20}));
  test.Attr("recompute_scale", true).Expect(ImageRow({0, 0, 10, 20, 30}));
}

TEST(ResizeOpTest, RefusesWhatDoesNotFit) {
  const OpTest test = OpTest("resize").Input("X", ImageRow({1, 2}));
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
                          .Input("X", ImageRow({0, 0}))
                          .Input("Values", ImageRow({1, 2, kNan, 4}));
  test.Attr("size", Ints{1, 4}).Expect(ImageRow({3, kNan}));
  test.Attr("size", Ints{1, 3})
      .ExpectError<ValueError>("Values", "[1, 1, 1, 3]");
}

OpTest Resize(const char* type) {
  return OpTest(type)
      .Input("X", ImageRow({0, 10, 20, 30}))
      .Attr("align_corners", false)
      .Within(1e-5);
}

OpTest ToWidth(const OpTest& test, int64_t width) {
  return test.Attr("out_h", 1).Attr("out_w", width);
}

TEST(NearestInterpV2OpTest, TakesItsSizeInFiveWays) {
  const OpTest test = Resize("nearest_interp_v2");
  const Tensor wider = ImageRow({0, 0, 10, 20, 20, 30});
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
      .Expect(ImageRow({0, 20, 30}));
}

TEST(NearestInterpOpTest, StepsByTheRatioOfTheSizes) {
  const framework::Floats scale = {1, 1.49};
  Resize("nearest_interp")
      .Attr("scale", scale)
      .Expect(ImageRow({0, 0, 10, 20, 30}));
  Resize("nearest_interp_v2")
      .Attr("scale", scale)
      .Expect(ImageRow({0, 0, 10, 20, 20}));
}

TEST(BilinearInterpV2OpTest, AlignsInThreeWays) {
  const OpTest test = ToWidth(Resize("bilinear_interp_v2"), 5);
  test.Attr("align_corners", true).Expect(ImageRow({0, 7.5, 15, 22.5, 30}));
  test.Attr("align_mode", 0).Expect(ImageRow({0, 7, 15, 23, 30}));
  test.Attr("align_mode", 1).Expect(ImageRow({0, 8, 16, 24, 30}));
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
      .Expect(ImageRow({0, 8, 16, 24, 30}));
}

}  // namespace
}  // namespace paddle::test

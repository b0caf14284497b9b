// Pooling and resizing.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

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
    const auto positions = [&](int k) {
      return (x.dims()[2 + k] + 2 * pads[k] - size[k]) / strides[k] + 1;
    };
    const Grid pixels(x);
    const Tensor out = Tabulate(
        dtype, {2, 3, positions(0), positions(1)}, [&](const Ints& at) {
          Numbers inside;
          ForEachPoint(size, [&](const Ints& tap) {
            const Ints from = {at[0], at[1],
                               at[2] * strides[0] + tap[0] - pads[0],
                               at[3] * strides[1] + tap[1] - pads[1]};
            if (pixels.Contains(from)) inside.push_back(pixels(from));
          });
          Number sum = 0;
          for (const Number pixel : inside) sum += pixel;
          return is_max ? std::ranges::max(inside)
                        : sum / (exclusive ? std::ssize(inside)
                                           : size[0] * size[1]);
        });
    const OpTest test = OpTest("pool2d")
                            .Attr("ksize", size)
                            .Attr("strides", strides)
                            .Attr("paddings", pads)
                            .Attr("pooling_type", is_max ? "max" : "avg")
                            .Attr("exclusive", exclusive);
    if (i % 2 == 0) {
      test.Input("X", x).Expect(out);
    } else {
      test.Input("X", ChannelsLast(x))
          .Attr("data_format", "NHWC")
          .Expect(ChannelsLast(out));
    }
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
    const Grid pixels(x);
    const Grid terms(values);
    std::map<Ints, Number> sums;
    ForEachPoint(values.dims(), [&](const Ints& at) {
      std::vector<Ints> inside;
      ForEachPoint({size, size}, [&](const Ints& tap) {
        inside.push_back({at[0], at[1], at[2] * stride + tap[0] - pad,
                          at[3] * stride + tap[1] - pad});
        if (!pixels.Contains(inside.back())) inside.pop_back();
      });
      if (is_max)
        inside = {*std::ranges::max_element(inside, {}, std::cref(pixels))};
      for (const Ints& pixel : inside)
        sums[pixel] += terms(at) / (is_max ? 1 : size * size);
    });
    const Tensor out =
        Tabulate(dtype, x.dims(), [&](const Ints& at) { return sums[at]; });
    const OpTest test = OpTest("pool2d_grad")
                            .Attr("ksize", Ints{size, size})
                            .Attr("strides", Ints{stride, stride})
                            .Attr("paddings", Ints{pad, pad})
                            .Attr("pooling_type", is_max ? "max" : "avg")
                            .Attr("exclusive", false)
                            .Within(1e-30);
    test.Input("X", x).Input("Values", values).Expect(out);
    test.Input("X", ChannelsLast(x).Clone())
        .Input("Values", ChannelsLast(values).Clone())
        .Attr("data_format", "NHWC")
        .Expect(ChannelsLast(out));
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

// The weight of the image's pixel `j` in the result's `i`. Sizes are such that
// float32 holds the coordinates exactly.
struct ResizeWeights {
  Number operator()(int64_t from, int64_t to, int64_t i, int64_t j) const {
    const Number step = Number(from) / to;
    const Number exact =
        coordinates == "align_corners" ? Number(i * (from - 1)) / (to - 1)
        : coordinates == "half_pixel"  ? (i + 0.5L) * step - 0.5L
                                       : i * step;
    const Number point = std::clamp<Number>(exact, 0, from - 1);
    if (mode == "linear") return std::max<Number>(1 - std::abs(point - j), 0);
    return std::floor(coordinates == "asymmetric" ? point : point + 0.5L) == j;
  }

  std::string mode;
  std::string coordinates;
};

// Calls `check` with an op that lacks its inputs, an image, other values of the
// result's shape, and what resize and its transpose make of those two.
void ForResizings(const char* type, const auto& check) {
  Sampler sampler;
  for (int round = 0; round < 54; ++round) {
    const ResizeWeights weights = {
        round % 2 == 0 ? "nearest" : "linear",
        std::array{"asymmetric", "half_pixel", "align_corners"}[round / 2 % 3]};
    const DataType dtype = sampler.Pick(kFloatTypes);
    const int rank = 1 + round / 6 % 3;
    Dims from = {2, 1};
    Dims to = from;
    for (int i = 0; i < rank; ++i) {
      from.push_back(sampler.Between(1, 12 / rank));
      to.push_back((1 << sampler.Between(1, rank == 3 ? 2 : 3)) +
                   (weights.coordinates == "align_corners"));
    }
    const Tensor x = Steps(dtype, from);
    const Tensor values = Steps(dtype, to);
    const Grid pixels(x);
    const Grid terms(values);
    std::map<Ints, Number> resized;
    std::map<Ints, Number> spread;
    ForEachPoint(to, [&](const Ints& result) {
      ForEachPoint(from, [&](const Ints& pixel) {
        Number weight = result[0] == pixel[0];
        for (int i = 2; i < rank + 2 && weight != 0; ++i)
          weight *= weights(from[i], to[i], result[i], pixel[i]);
        if (weight == 0) return;
        resized[result] += weight * pixels(pixel);
        spread[pixel] += weight * terms(result);
      });
    });
    check(OpTest(type)
              .Attr("size", Ints(to.begin() + 2, to.end()))
              .Attr("mode", weights.mode)
              .Attr("coordinates", weights.coordinates)
              .Within(1e-30),
          x, values,
          Tabulate(dtype, to, [&](const Ints& at) { return resized[at]; }),
          Tabulate(dtype, from, [&](const Ints& at) { return spread[at]; }));
  }
}

TEST(ResizeOpTest, TakesEachModeAndRank) {
  ForResizings("resize", [](const OpTest& test, const Tensor& x, const Tensor&,
                            const Tensor& resized, const Tensor&) {
    test.Input("X", x).Expect(resized);
  });
}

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
  ForResizings("resize_grad",
               [](const OpTest& test, const Tensor& x, const Tensor& values,
                  const Tensor&, const Tensor& spread) {
                 test.Input("X", x).Input("Values", values).Expect(spread);
               });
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

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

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
      .Input("X", ImageRow({1, 2, 6, 4, 8}))
      .Attr("pooling_type", "avg")
      .Attr("ksize", Ints{1, width});
}

TEST(Pool2dOpTest, ClipsAWindowToTheImage) {
  Mean(2)
      .Attr("strides", Ints{1, 2})
      .Attr("ceil_mode", true)
      .Expect(ImageRow({1.5, 5, 8}));
  Mean(2)
      .Attr("ksize", Ints{2, 2})
      .Attr("strides", Ints{2, 2})
      .Expect(ImageRow({1.5, 5}));
  Mean(7).ExpectError<ValueError>("spans 7", "only 5");
}

TEST(Pool2dOpTest, AdaptsToASize) {
  Mean(2).Attr("adaptive", true).Expect(ImageRow({3, 6}));
  Mean(9)
      .Attr("adaptive", true)
      .Input("KsizeTensor", Vector(kInt64, {1, 2}))
      .Expect(ImageRow({3, 6}));
  Mean(2)
      .Attr("global_pooling", true)
      .Attr("pooling_type", "max")
      .Expect(ImageRow({8}));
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
      .Input("X", ImageRow({1, kNan, -kInf, -kInf}))
      .Attr("ksize", Ints{1, 2})
      .Expect(ImageRow({kNan, kNan, -kInf}));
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
                          .Input("X", ImageRow({1, 5, kNan, 2}))
                          .Input("Values", ImageRow({10, 20, 30, 40}))
                          .Attr("ksize", Ints{1, 2});
  test.Attr("spreads", false).Expect(ImageRow({20, 30, 30}));
  test.ExpectError<ValueError>("Values", "[1, 1, 1, 3]");
}

}  // namespace
}  // namespace paddle::test

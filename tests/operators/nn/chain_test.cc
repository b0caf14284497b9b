// Packed layers that run a few lines at a time.

#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

TEST(ChainTest, GivesTheBitsOfItsLayers) {
  Sampler sampler;
  for (int round = 0; round < 40; ++round) {
    SCOPED_TRACE(StrCat("round ", round));
    Network net;
    Var y = net.Input("x", {-1, 3, -1, -1});
    // Every fourth is too large for any cache.
    const bool is_large = round % 4 == 0;
    for (int64_t layers = sampler.Between(2, 7); layers > 0; --layers) {
      const int64_t inputs = y.dims()[1];
      const bool is_depthwise = sampler.OneIn(2);
      const int64_t side =
          is_depthwise || inputs < 9 ? sampler.Pick(Ints{1, 2, 3, 5}) : 1;
      const int64_t dilation = sampler.Between(1, 2);
      const Dims filter = {
          is_depthwise ? inputs : sampler.Pick(Ints{4, 15, 70}),
          is_depthwise ? 1 : inputs, side, side};
      const Ints paddings = {side, (side - 1) * dilation, side - 1, 0};
      y = Relu6(
          net.Conv(y, filter,
                   {{"groups", is_depthwise ? inputs : 1},
                    {"strides", Ints{sampler.Pick(Ints{1, 1, 1, 2, 3}), 1}},
                    {"dilations", Ints{dilation, 1}},
                    {"paddings", paddings}}));
    }
    net.Output(y);
    ASSERT_LT(net.OpsLeft().size(), net.OpsLeft({"chain"}).size());
    const FeedMap feed = {
        {"x", net.Whole({sampler.Pick(Ints{1, 1, 2, 5}), 3,
                         is_large ? 150 : sampler.Between(1, 30),
                         is_large ? 70 : sampler.Between(1, 9)})}};
    const ScopedSettings settings;
    const std::vector<Tensor> expected = net.Prepare({"chain"}).Run(feed);
    for (const int threads : {1, 2, 3}) {
      SetNumThreads(threads);
      ExpectSameBits(net.Prepare().Run(feed), expected);
    }
  }
}

TEST(ChainTest, AnyLayerMayHaveAResidual) {
  Network net;
  const Var x = net.Input("x", {-1, 5, -1, -1});
  const Var wide =
      Relu6(net.Conv(x, {40, 5, 1, 1}) + net.Input("other", {-1, 40, -1, -1}));
  const Var mixed =
      net.Conv(wide, {40, 1, 3, 3}, {{"groups", 40}, {"paddings", Ints{1, 1}}});
  net.Output(net.Conv(mixed, {5, 40, 1, 1}) + x);
  ASSERT_EQ(net.OpsLeft().size(), 1U);
  // A residual that is smaller, one that is larger, and an empty image too.
  for (const auto& [image, other] :
       {std::pair(Dims{2, 5, 90, 60}, Dims{2, 40, 90, 60}),
        {Dims{1, 5, 9, 4}, Dims{1, 40, 1, 4}},
        {Dims{1, 5, 1, 4}, Dims{2, 40, 9, 4}},
        {Dims{0, 5, 3, 4}, Dims{1, 40, 3, 4}}})
    net.ExpectPlainResults(
        {{"x", net.Whole(image)}, {"other", net.Whole(other)}});
}

TEST(ChainTest, AResidualKeepsTheLinesThatTheNextLayerSkips) {
  Network net;
  const Dims dims = {8, 4, 6, 6};
  const Var sums =
      net.Conv(net.Input("x", dims), {4, 4, 1, 1}) + net.Input("other", dims);
  net.Output(net.Conv(sums, {3, 4, 1, 1}, {{"strides", Ints{2, 2}}}));
  ASSERT_EQ(net.OpsLeft().size(), 1U);
  net.ExpectPlainResults({{"x", net.Whole(dims)}, {"other", net.Whole(dims)}});
}

TEST(ChainTest, EndsWhereAValueHasAnotherReader) {
  Network net;
  const Var first = net.Conv(net.Input("x", {1, 2, 3, 3}), {4, 2, 1, 1});
  net.Output(net.Conv(net.Conv(first, {4, 4, 1, 1}), {4, 4, 1, 1}) + first);
  EXPECT_THAT(net.OpsLeft(),
              ElementsAre("conv2d", "conv2d+conv2d+elementwise_add"));
}

}  // namespace
}  // namespace paddle::test

// The loops of layers whose constant weights are packed.

#include <cmath>

#include "platform/cpu/isa.h"
#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

using ::testing::Contains;

TEST(PackingTest, ConvolvesWithAnyWindowAndGroups) {
  Sampler sampler;
  for (int round = 0; round < 80; ++round) {
    const bool is_depthwise = sampler.OneIn(2);
    const int64_t groups = is_depthwise ? sampler.Between(1, 35)
                                        : sampler.Pick(std::array{1, 1, 1, 3});
    const auto side = [&] {
      return sampler.Pick(std::array<int64_t, 6>{1, 2, 3, 3, 5, 5});
    };
    const auto step = [&] {
      return sampler.Pick(std::array<int64_t, 6>{1, 1, 1, 2, 2, 6});
    };
    const Dims filter = {
        is_depthwise ? groups : groups * sampler.Between(1, 70 / groups),
        is_depthwise ? 1 : sampler.Between(1, 7), side(), side()};
    const Ints dilations = {sampler.Between(1, 2), sampler.OneIn(4) ? 3 : 1};
    Ints paddings(4);
    for (int64_t& padding : paddings) padding = sampler.Between(0, 4);
    const bool is_last = sampler.OneIn(4);
    const AttributeMap attrs = {{"groups", groups},
                                {"strides", Ints{step(), step()}},
                                {"dilations", dilations},
                                {"paddings", paddings},
                                {"data_format", is_last ? "NHWC" : "NCHW"}};
    SCOPED_TRACE(StrCat("round ", round, ", filter ", filter));
    Network net;
    net.Output(Relu(net.Conv(net.Input("x", kAnyImage), filter, attrs)));
    ASSERT_THAT(net.OpsLeft(), ElementsAre("conv2d+relu"));
    const Tensor x =
        net.Whole({sampler.Between(1, 2), groups * filter[1],
                   (filter[2] - 1) * dilations[0] + sampler.Between(1, 3),
                   (filter[3] - 1) * dilations[1] +
                       sampler.Between(1, is_depthwise ? 45 : 14)});
    net.ExpectPlainResults({{"x", is_last            ? ChannelsLast(x)
                                  : sampler.OneIn(3) ? sampler.Scatter(x)
                                                     : x}});
  }
}

TEST(PackingTest, CutsLargeImagesIntoBlocks) {
  Network net;
  const Var x = net.Input("x", kAnyImage);
  net.Output(net.Conv(net.Conv(x, {5, 2, 3, 3}, {{"paddings", Ints{1, 1}}}),
                      {9, 5, 1, 1}));
  for (const Dims& dims :
       {Dims{1, 2, 2, 900}, Dims{2, 2, 61, 13}, Dims{0, 2, 3, 3}})
    net.ExpectPlainResults({{"x", net.Whole(dims)}});
}

TEST(PackingTest, WinogradLosesLittleAndSpreadsNoNan) {
  for (const Ints& paddings : {Ints{1, 1}, Ints{0, 2, 3, 0}}) {
    Network net;
    const Var sums = net.Conv(net.Input("x", kAnyImage), {27, 17, 3, 3},
                              {{"paddings", paddings}});
    net.Output(Relu(net.Norm(sums, 27) + net.Input("other", {-1, 27, -1, -1})));
    const int64_t extra = paddings.size() == 4;
    const FeedMap feed = {{"x", net.Whole({2, 17, 13, 18})},
                          {"other", net.Whole({2, 27, 13, 18 + extra})}};
    net.ExpectPlainResults(feed, 2e-6);
    Tensor x = feed.at("x");
    x.data<float>()[100] = NAN;
    x.data<float>()[5000] = INFINITY;
    net.ExpectPlainResults(feed, 2e-6);
  }
}

TEST(PackingTest, SlicesLongSumsAndSkipsThePadding) {
  Network net;
  const Var x = net.Input("x", kAnyImage);
  net.Output(Relu(net.Conv(x, {50, 600, 1, 1})));
  for (const int64_t dilation : {1, 2, 7}) {
    net.Output(Relu(net.Conv(x, {9, 600, 3, 3},
                             {{"dilations", Ints{dilation, dilation}},
                              {"paddings", Ints{dilation, dilation}}})));
  }
  net.Output(
      net.Conv(x, {6, 200, 3, 2}, {{"groups", 3}, {"paddings", Ints{4, 1}}}));
  for (const Dims& dims : {Dims{1, 600, 1, 1}, Dims{1, 600, 3, 9}})
    net.ExpectPlainResults({{"x", net.Whole(dims)}});
}

TEST(PackingTest, AnInfiniteWeightTimesThePaddingIsNan) {
  for (const int64_t groups : {1, 2}) {
    Network net;
    Tensor filter = Vector(kFloat32, Numbers(36 / groups, 1))
                        .Reshape({2, 2 / groups, 3, 3});
    filter.data<float>()[0] = INFINITY;
    net.Output(net.Op(
        "conv2d",
        {{"Input", net.Input("x", kAnyImage)}, {"Filter", net.Weight(filter)}},
        {{"groups", groups}, {"paddings", Ints{1, 1}}}));
    for (const int64_t side : {1, 20}) {
      const FeedMap feed = {{"x", net.Whole({1, 2, side, side})}};
      EXPECT_TRUE(std::isnan(net.Prepare().Run(feed)[0].data<float>()[0]));
      net.ExpectPlainResults(feed);
    }
  }
}

TEST(PackingTest, WinogradTakesWideAndDilatedFilters) {
  for (const auto& [filter, dilations] :
       {std::pair(Dims{125, 140, 3, 3}, Ints{1, 1}),
        {Dims{50, 33, 3, 3}, Ints{2, 3}}}) {
    Network net;
    const Var sums =
        net.Conv(net.Input("x", kAnyImage), filter,
                 {{"paddings", dilations}, {"dilations", dilations}});
    net.Output(Relu(sums + net.Input("other", {-1, filter[0], -1, -1})));
    const Dims dims = {1, filter[1], 15, 23};
    const FeedMap feed = {{"x", net.Whole(dims)},
                          {"other", net.Whole({1, filter[0], 15, 23})}};
    EXPECT_TRUE(net.Changes("winograd", feed));
    Tensor x = feed.at("x");
    x.data<float>()[100] = NAN;
    net.ExpectPlainResults(feed, 2e-6);
  }
}

TEST(PackingTest, TransposesOverlappingWindowsByPhases) {
  Sampler sampler;
  for (int round = 0; round < 30; ++round) {
    const Ints strides = {sampler.Between(1, 3), sampler.Between(1, 3)};
    const Dims filter = {sampler.Between(1, 6), sampler.Between(1, 20),
                         strides[0] + sampler.Between(0, 3),
                         strides[1] + sampler.Between(1, 2)};
    const AttributeMap attrs = {
        {"strides", strides},
        {"paddings", Ints{sampler.Between(0, 1), sampler.Between(0, 1),
                          sampler.Between(0, 2), 0}},
        {"output_padding", Ints{sampler.Between(0, strides[0] - 1), 0}}};
    SCOPED_TRACE(StrCat("round ", round, ", filter ", filter));
    Network net;
    net.Output(Relu(net.Norm(
        net.Conv(net.Input("x", kAnyImage), filter, attrs, "conv2d_transpose"),
        filter[1])));
    ASSERT_THAT(net.OpsLeft(), ElementsAre("conv2d_transpose+batch_norm+relu"));
    net.ExpectPlainResults(
        {{"x", net.Whole({2, filter[0], sampler.Between(3, 5),
                          sampler.Between(2, 9)})}});
  }
}

TEST(PackingTest, PacksTheLayersOfALoop) {
  Network net;
  const Var weights = net.Weight({5, 5});
  const Var start = net.Input("x", {2, 5});
  const std::vector<Var> results = WhileLoop(
      [](const std::vector<Var>& state) { return state[0] < 3; },
      [&](const std::vector<Var>& state) {
        return std::vector{state[0] + 1, Relu(MatMul(state[1], weights))};
      },
      {net.Weight(Vector(kInt32, {0})), start});
  net.Output(results[1]);
  EXPECT_THAT(net.OpsLeftInBlocks(), Contains("matmul_v2+relu"));
  net.ExpectPlainResults({{"x", net.Whole({2, 5})}});
}

TEST(PackingTest, WinogradCanBeTurnedOff) {
  Network net;
  net.Output(net.Conv(net.Input("x", kAnyImage), {16, 16, 3, 3}));
  const FeedMap feed = {{"x", net.Whole({1, 16, 18, 18})}};
  const Tensor exact = net.Prepare({"all"}).Run(feed)[0];
  const ScopedSettings settings;
  SetIsa(platform::ParseIsa("baseline"));
  EXPECT_FALSE(TensorsMatch(net.Prepare().Run(feed)[0], exact, 0, {}, 1e-30));
  EXPECT_TRUE(TensorsMatch(net.Prepare({"winograd"}).Run(feed)[0], exact, 0, {},
                           1e-30));
}

TEST(PackingTest, TransposesWhereWindowsTileTheResult) {
  for (const Dims& filter : {Dims{5, 1, 2, 2}, Dims{3, 11, 3, 2}}) {
    Network net;
    const Var x = net.Input("x", kAnyImage);
    const AttributeMap tiling = {{"strides", Ints{filter[2], filter[3]}}};
    net.Output(Relu6(net.Norm(net.Conv(x, filter, tiling, "conv2d_transpose"),
                              filter[1])) *
               net.Weight({filter[1], 1, 1}));
    net.Output(Relu(
        net.Conv(x, filter, {{"strides", Ints{4, 1}}}, "conv2d_transpose")));
    EXPECT_THAT(net.OpsLeft(),
                ElementsAre("conv2d_transpose+batch_norm+relu6+elementwise_mul",
                            "conv2d_transpose", "relu"));
    net.ExpectPlainResults({{"x", net.Whole({2, filter[0], 3, 53})}});
  }
}

TEST(PackingTest, MultipliesInEachSpelling) {
  Network net;
  const Var x = net.Input("x", {-1, -1, 7});
  net.Output(Relu(net.Op("matmul_v2", {{"X", x}, {"Y", net.Weight({7, 50})}}) +
                  net.Weight({50})));
  net.Output(net.Op("matmul", {{"X", x}, {"Y", net.Weight({7, 7})}},
                    {{"transpose_Y", true}, {"alpha", 0.5}}) +
             x);
  net.Output(net.Op("mul", {{"X", x}, {"Y", net.Weight({21, 4})}}) - 2);
  net.Output(net.Op("matmul_v2", {{"X", x}, {"Y", net.Weight({3, 2})}},
                    {{"trans_x", true}}) *
             2);
  EXPECT_THAT(
      net.OpsLeft(),
      ElementsAre("matmul_v2+elementwise_add+relu", "matmul_v2+elementwise_add",
                  "flatten_contiguous_range", "matmul_v2+elementwise_sub",
                  "matmul_v2", "elementwise_mul"));
  for (const int64_t batch : {0, 1, 70})
    net.ExpectPlainResults(
        {{"x", Sampler().Scatter(net.Whole({batch, 3, 7}))}});
}

TEST(PackingTest, OlderSpellingsArePackedToo) {
  Network net;
  const Var x = net.Input("x", {-1, 2, 3, 7});
  net.Output(Relu(net.Op("mul", {{"X", x}, {"Y", net.Weight({7, 4})}},
                         {{"x_num_col_dims", 3}})));
  net.Output(
      Relu(net.Conv(x, {2, 1, 3, 3}, {{"groups", 2}}, "depthwise_conv2d")));
  EXPECT_THAT(net.OpsLeft(), ElementsAre("matmul_v2+relu", "conv2d+relu"));
  net.ExpectPlainResults({{"x", net.Whole({2, 2, 3, 7})}});
}

TEST(RecurrentLoopsTest, AgreeWithThePlainCells) {
  constexpr int64_t kHidden = 21;
  for (const auto& [mode, gates] :
       {std::pair("LSTM", 4 * kHidden), {"GRU", 3 * kHidden}}) {
    Network net;
    VarSlots inputs = {{"Input", net.Input("x", {-1, -1, 5})},
                       {"PreState", net.Weight({4, 14, kHidden}) / 4}};
    if (gates == 4 * kHidden)
      inputs.emplace_back("PreState", net.Weight({4, 14, kHidden}));
    for (const int64_t features :
         {int64_t{5}, int64_t{5}, 2 * kHidden, 2 * kHidden}) {
      inputs.emplace_back("WeightList", net.Weight({gates, features}) / 16);
      inputs.emplace_back("WeightList", net.Weight({gates, kHidden}) / 16);
    }
    for (int i = 0; i < 8; ++i)
      inputs.emplace_back("WeightList", net.Weight({gates}) / 4);
    net.Output(net.Op("rnn", inputs,
                      {{"mode", mode},
                       {"hidden_size", kHidden},
                       {"num_layers", 2},
                       {"is_bidirec", true}}));
    net.ExpectPlainResults({{"x", net.Whole({6, 14, 5})}}, 2e-6);
  }
}

}  // namespace
}  // namespace paddle::test

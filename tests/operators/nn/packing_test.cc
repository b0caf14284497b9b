// The passes and loops that networks with constant weights take.

#include <cmath>

#include "platform/cpu/isa.h"
#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

using ::testing::Contains;

const Dims kAnyImage = {-1, -1, -1, -1};
const AttributeMap kPadded = {{"paddings", Ints{1, 1}}};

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
  net.Output(net.Conv(net.Conv(x, {5, 2, 3, 3}, kPadded), {9, 5, 1, 1}));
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

TEST(PackingTest, FoldsNothingThatWouldLoseTheSum) {
  Network net;
  const Var x = net.Input("x", {1, 64});
  const auto sum = [&](Number weight, double alpha = 1) {
    const Var weights =
        net.Weight(Vector(kFloat32, Numbers(64, weight)).Reshape({64, 1}));
    return net.Op("matmul", {{"X", x}, {"Y", weights}}, {{"alpha", alpha}});
  };
  net.Output(sum(0x1p98) + 0x1p24);
  net.Output(sum(0x1p90) + 12582912 - 12582912);
  net.Output(sum(0x1p20) * 0x1p30 * 0x1p30 * 0x1p30 * 0x1p30);
  net.Output(sum(0x1p40, 0x1p100));
  net.ExpectPlainResults(
      {{"x", Vector(kFloat32, Numbers(64, 0x1p-100)).Reshape({1, 64})}});
}

TEST(PackingTest, AlignsOperandsByTheRankThatControlFlowGives) {
  Network net;
  const Var x =
      net.Op("select_input", {{"X", net.Input("a", {3, 3})},
                              {"X", net.Input("b", {3})},
                              {"Mask", net.Weight(Vector(kInt32, {1}))}});
  const Var y = net.Op("matmul_v2", {{"X", x}, {"Y", net.Weight({3, 3})}});
  net.Output(net.Op("elementwise_add",
                    {{"X", y}, {"Y", net.Input("c", {3, 3})}}, {{"axis", 0}}));
  net.ExpectPlainResults({{"a", net.Whole({3, 3})},
                          {"b", net.Whole({3})},
                          {"c", net.Whole({3, 3})}});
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

// A filter of ones lets every special value through to the steps.
TEST(PackingTest, StepsGiveTheBitsOfTheirOps) {
  constexpr int64_t kChannels = 19;
  Network net;
  const Var x = net.Input("x", {1, kChannels, 1, -1});
  const auto passed = [&] {
    const Var ones = net.Weight(
        Vector(kFloat32, Numbers(kChannels, 1)).Reshape({kChannels, 1, 1, 1}));
    const Var same = net.Op("conv2d", {{"Input", x}, {"Filter", ones}},
                            {{"groups", kChannels}});
    return net.Op("leaky_relu", same, {{"alpha", -0.3}});
  };
  const auto signed_again = [&] {
    return passed() * net.Weight({kChannels, 1, 1});
  };
  for (const char* type : {"relu", "relu6", "hard_swish", "hard_sigmoid"})
    net.Output(net.Op(type, signed_again()));
  net.Output(net.Op("clip", signed_again(), {{"min", -0.7}, {"max", 1.1}}));
  net.Output(net.Op("prelu",
                    {{"X", signed_again()}, {"Alpha", net.Weight({kChannels})}},
                    {{"mode", "channel"}}));
  net.Output(net.Norm(passed(), kChannels, "NCHW", 0.3) * 0.1 + x);
  ASSERT_EQ(net.OpsLeft().size(), 7U);
  const Tensor special = SpecialValues(kFloat32);
  net.ExpectPlainResults(
      {{"x", special.BroadcastTo({1, kChannels, 1, special.numel()})}});
}

// Each instruction set has its own transcendentals, so it is its own reference.
TEST(PackingTest, CurvesGiveTheBitsOfTheirOps) {
  Network net;
  const Var x = net.Input("x", {-1, 1});
  const auto passed = [&] {
    return MatMul(
        x, net.Weight(Vector(kFloat32, Numbers(19, 1)).Reshape({1, 19})));
  };
  for (const char* type : {"sigmoid", "silu", "gelu", "hard_swish"})
    net.Output(net.Op(type, passed()));
  net.Output(net.Op("gelu", passed(), {{"approximate", true}}));
  net.Output(net.Op("swish", passed(), {{"beta", 1.7}}) + passed());
  net.Output(net.Op("hard_swish", passed(), {{"scale", 0.7}}));
  for (const bool to_even : {false, true})
    net.Output(
        net.Op("round_to_levels", passed(), {{"ties_to_even", to_even}}) * 0.3 /
        127);
  ASSERT_EQ(net.OpsLeft().size(), 10U);
  Numbers values = {INFINITY, -INFINITY, NAN, 1e30, -1e30, 127.5, -128.5};
  for (int i = -3000; i < 3000; ++i)
    values.push_back(i % 2 == 0 ? i / 4.0 : i / 301.0);
  const FeedMap feed = {
      {"x", Vector(kFloat32, values).Reshape({std::ssize(values), 1})}};
  const ScopedSettings settings;
  for (const platform::Isa isa : platform::SupportedIsas()) {
    SCOPED_TRACE(IsaName(isa));
    SetIsa(isa);
    const std::vector<Tensor> actual = net.Prepare().Run(feed);
    const std::vector<Tensor> expected = net.Prepare({"pack"}).Run(feed);
    for (size_t i = 0; i < actual.size(); ++i)  // But for subnormal results.
      EXPECT_TRUE(TensorsMatch(actual[i], expected[i], 0, {}, 1e-35))
          << "output " << i;
  }
}

TEST(PackingTest, DividesOnlyTheWeights) {
  Network net;
  const Var x = net.Input("x", kAnyImage);
  net.Output(Relu(net.Conv(x, {4, 2, 1, 1}) / 4) / 3);
  EXPECT_THAT(net.OpsLeft(),
              ElementsAre("conv2d+elementwise_div+relu", "elementwise_div"));
  net.ExpectPlainResults({{"x", net.Whole({1, 2, 4, 4})}});
}

TEST(PackingTest, LongSumsTakeInADivisionToo) {
  Network net;
  const Var sums = net.Conv(net.Input("x", kAnyImage), {4, 512, 1, 1});
  net.Output(Relu(net.Norm(sums, 4) / 4));
  EXPECT_EQ(net.OpsLeft().size(), 1U);
  net.ExpectPlainResults({{"x", net.Whole({1, 512, 4, 4})}});
}

TEST(PackingTest, LeavesOutWhatIsNoStep) {
  const std::vector<Var (*)(Network&, const Var&)> tails = {
      [](Network&, const Var& y) { return 1 - y; },
      [](Network&, const Var& y) { return y * y; },
      [](Network&, const Var& y) { return 3 / y; },
      [](Network& net, const Var& y) { return y + net.Weight({4}); },
      [](Network& net, const Var& y) {
        return y + net.Weight({2, 1, 1, 1, 1});
      },
      [](Network& net, const Var& y) {
        return net.Op("hard_swish", y, {{"offset", -1.0}});
      },
      [](Network& net, const Var& y) {
        net.Output(y);
        return Relu(y);
      }};
  for (const auto& tail : tails) {
    Network net;
    net.Output(tail(net, net.Conv(net.Input("x", kAnyImage), {4, 2, 1, 1})));
    EXPECT_THAT(net.OpsLeft(), Contains("conv2d"));
    net.ExpectPlainResults({{"x", net.Whole({1, 2, 4, 4})}});
  }
}

TEST(PackingTest, AResidualMayBroadcastEitherWay) {
  Network net;
  const Var x = net.Input("x", kAnyImage);
  net.Output(Relu(Relu6(net.Norm(net.Conv(x, {9, 2, 1, 1}), 9)) +
                  net.Input("other", {-1, 9, -1, -1})));
  ASSERT_EQ(net.OpsLeft().size(), 1U);
  for (const Dims& dims :
       {Dims{2, 9, 1, 5}, Dims{1, 9, 1, 1}, Dims{1, 9, 4, 1}})
    net.ExpectPlainResults(
        {{"x", net.Whole({2, 2, 1, 5})}, {"other", net.Whole(dims)}});
  EXPECT_THAT(
      [&] {
        net.Prepare().Run({{"x", net.Whole({2, 2, 1, 5})},
                           {"other", net.Whole({3, 9, 1, 5})}});
      },
      ThrowsWith<ValueError>("op 3 (elementwise_add"));
}

TEST(PackingTest, ANormAloneKeepsItsBitsAndItsErrors) {
  for (const char* layout : {"NCHW", "NHWC"}) {
    Network net;
    net.Output(Relu(net.Norm(net.Input("x", kAnyImage), 3, layout, 0.7)));
    EXPECT_THAT(net.OpsLeft(), ElementsAre("batch_norm+relu"));
    net.ExpectPlainResults({{"x", Sampler().Ordinary(kFloat32, {2, 3, 5, 3})}});
    EXPECT_THAT([&] { net.Prepare().Run({{"x", net.Whole({1, 1, 1, 1})}}); },
                ThrowsWith<ValueError>("batch_norm", "expected 3 channels"));
  }
}

TEST(ChannelsLastTest, EveryKindOfOpReadsThem) {
  Network net;
  const Var y = net.Conv(net.Input("x", kAnyImage), {11, 2, 1, 1});
  const auto output = [&](const Var& z) {
    net.Output(net.Conv(z, {11, 1, 1, 1}, {{"groups", 11}}));
  };
  for (const char* type : {"max", "avg"}) {
    for (AttributeMap attrs : {AttributeMap{{"ksize", Ints{3, 2}},
                                            {"paddings", Ints{1, 1}},
                                            {"strides", Ints{2, 1}}},
                               {{"ksize", Ints{3, 3}},
                                {"paddings", Ints{1, 2}},
                                {"exclusive", false},
                                {"ceil_mode", true}},
                               {{"ksize", Ints{2, 5}}, {"adaptive", true}},
                               {{"global_pooling", true}}}) {
      attrs["pooling_type"] = type;
      output(net.Op("pool2d", y, attrs));
    }
  }
  for (const char* type : {"nearest_interp_v2", "bilinear_interp_v2"})
    output(net.Op(type, y, {{"scale", framework::Floats{1.5, 0.7}}}));
  output(net.Op(
      "resize_grad",
      {{"X", y},
       {"Values", net.Op("resize", y, {{"scale", framework::Floats{2}}})}},
      {{"scale", framework::Floats{2}}, {"mode", "linear"}}));
  output(net.Op("concat", {{"X", y}, {"X", y * y}}, {{"axis", 2}}));
  output(y * net.Op("pool2d", y, {{"global_pooling", true}}));
  output(net.Op("softmax", y, {{"axis", 1}}));
  net.Output(net.Op("reshape2", y, {{"shape", Ints{-1}}}));
  net.Output(net.Op("reduce_sum", y, {{"dim", Ints{1, 3}}}));
  for (const Dims& dims : {Dims{2, 2, 7, 6}, Dims{1, 2, 19, 29}})
    net.ExpectPlainResults({{"x", net.Whole(dims)}}, 3e-7);
}

TEST(ChannelsLastTest, LargeMeansStayAccurate) {
  Network net;
  const Var y = net.Conv(net.Input("x", kAnyImage), {3, 1, 1, 1});
  for (const int64_t side : {1, 2}) {
    const AttributeMap attrs = {{"pooling_type", "avg"},
                                {"adaptive", true},
                                {"ksize", Ints{side, side}}};
    net.Output(
        net.Conv(net.Op("pool2d", y, attrs), {3, 1, 1, 1}, {{"groups", 3}}));
  }
  net.ExpectPlainResults(
      {{"x", Vector(kFloat32, {0.1}).BroadcastTo({1, 1, 400, 400})}}, 1e-6);
}

TEST(ChannelsLastTest, ResultsAreRowMajor) {
  Network net;
  net.Output(net.Conv(net.Input("x", kAnyImage), {3, 2, 1, 1}));
  const std::vector x = {net.Whole({1, 2, 4, 5})};
  std::vector<Tensor> fresh(1);
  std::vector given = {Tensor(kFloat32, {1, 3, 4, 5})};
  net.Prepare().Run(x, fresh);
  net.Prepare().Run(x, given);
  EXPECT_TRUE(fresh[0].is_contiguous());
  ExpectSameBits(given, fresh);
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

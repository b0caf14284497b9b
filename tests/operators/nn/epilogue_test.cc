// The elementwise steps that a packed layer takes in.

#include <cmath>

#include "platform/cpu/isa.h"
#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

using ::testing::Contains;

TEST(PackingEpilogueTest, FoldsNothingThatWouldLoseTheSum) {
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

TEST(PackingEpilogueTest, AlignsOperandsByTheRankThatControlFlowGives) {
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

// A filter of ones lets every special value through to the steps.
TEST(PackingEpilogueTest, StepsGiveTheBitsOfTheirOps) {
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
TEST(PackingEpilogueTest, CurvesGiveTheBitsOfTheirOps) {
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

TEST(PackingEpilogueTest, DividesOnlyTheWeights) {
  Network net;
  const Var x = net.Input("x", kAnyImage);
  net.Output(Relu(net.Conv(x, {4, 2, 1, 1}) / 4) / 3);
  EXPECT_THAT(net.OpsLeft(),
              ElementsAre("conv2d+elementwise_div+relu", "elementwise_div"));
  net.ExpectPlainResults({{"x", net.Whole({1, 2, 4, 4})}});
}

TEST(PackingEpilogueTest, LongSumsTakeInADivisionToo) {
  Network net;
  const Var sums = net.Conv(net.Input("x", kAnyImage), {4, 512, 1, 1});
  net.Output(Relu(net.Norm(sums, 4) / 4));
  EXPECT_EQ(net.OpsLeft().size(), 1U);
  net.ExpectPlainResults({{"x", net.Whole({1, 512, 4, 4})}});
}

TEST(PackingEpilogueTest, LeavesOutWhatIsNoStep) {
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

TEST(PackingEpilogueTest, AResidualMayBroadcastEitherWay) {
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

TEST(PackingEpilogueTest, ANormAloneKeepsItsBitsAndItsErrors) {
  for (const char* layout : {"NCHW", "NHWC"}) {
    Network net;
    net.Output(Relu(net.Norm(net.Input("x", kAnyImage), 3, layout, 0.7)));
    EXPECT_THAT(net.OpsLeft(), ElementsAre("batch_norm+relu"));
    net.ExpectPlainResults({{"x", Sampler().Ordinary(kFloat32, {2, 3, 5, 3})}});
    EXPECT_THAT([&] { net.Prepare().Run({{"x", net.Whole({1, 1, 1, 1})}}); },
                ThrowsWith<ValueError>("batch_norm", "expected 3 channels"));
  }
}

}  // namespace
}  // namespace paddle::test

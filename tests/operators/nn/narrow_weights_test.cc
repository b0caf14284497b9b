// Models whose weights have 8 or 16 bits.

#include <cmath>

#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

using ::testing::HasSubstr;

// With a scale of 127 times a power of two, every product is exact in floats
// too.
class Int8Test : public ::testing::Test {
 protected:
  Var Linear(const char* type, const Var& x, const Tensor& scales,
             int64_t axis) {
    const Var scale = net_.Weight(scales);
    return net_.Op(type, {{"X", x}, {"Scale", scale}, {"ZeroPoint", scale}},
                   {{"quant_axis", axis}});
  }

  Var Quantised(const Var& x) {
    const Tensor scale = Vector(kFloat32, {127.0 / 64});
    return Linear("dequantize_linear", Linear("quantize_linear", x, scale, -1),
                  scale, -1);
  }

  Var Weights(const Dims& dims, int axis) {
    const Tensor scales = Tabulate(kFloat32, {dims[axis]}, [](const Ints& at) {
      return 127.0 / (2 << at[0] % 3);
    });
    const Tensor whole = Tabulate(kInt8, dims, [this](const Ints&) {
      return sampler_.Between(-128, 127);
    });
    return Linear("dequantize_linear", net_.Weight(whole), scales, axis);
  }

  Var Conv(const Var& x, const Dims& filter, const AttributeMap& attrs = {}) {
    return net_.Op("conv2d", {{"Input", x}, {"Filter", Weights(filter, 0)}},
                   attrs);
  }

  Sampler sampler_;
  Network net_;
};

TEST_F(Int8Test, ConvolvesExactlyAndKeepsNans) {
  const Var x = Quantised(net_.Input("x", {-1, 24, -1, -1}));
  net_.Output(Conv(x, {70, 24, 1, 1}));
  net_.Output(Relu(Conv(x, {19, 24, 3, 2},
                        {{"paddings", Ints{3, 1}}, {"strides", Ints{2, 1}}})));
  net_.Output(Conv(
      x, {10, 12, 3, 3},
      {{"groups", 2}, {"paddings", Ints{2, 2}}, {"dilations", Ints{2, 2}}}));
  net_.Output(Conv(x, {8, 6, 1, 1}, {{"groups", 4}}));
  for (const Dims& dims : {Dims{1, 24, 1, 1}, Dims{2, 24, 9, 13}}) {
    Tensor image = net_.Whole(dims);
    net_.ExpectPlainResults({{"x", image}});
    image.data<float>()[image.numel() - 2] = NAN;
    net_.ExpectPlainResults({{"x", image}});
  }
}

TEST_F(Int8Test, RoundsInTheLayerBefore) {
  const Var hidden = Relu(
      Conv(Quantised(net_.Input("x", {-1, 8, -1, -1})), {36, 8, 1, 1}) / 64);
  net_.Output(Conv(Quantised(hidden), {5, 36, 3, 1}));
  EXPECT_THAT(net_.OpsLeft(),
              ElementsAre(::testing::_, HasSubstr("round_to_levels")));
  net_.ExpectPlainResults({{"x", net_.Whole({1, 8, 120, 50})}});
}

// The bounds lie within the levels, across their ends, and beyond them.
TEST_F(Int8Test, MergesAnActivationsBoundsWithTheLevels) {
  const Var x = Quantised(net_.Input("x", {-1, 8, -1, -1}));
  for (const auto& [least, most] : {std::pair(0.0, 6.0),
                                    {-0.51, 0.3},
                                    {-9.0, 0.0},
                                    {3.0, 4.0},
                                    {-4.0, -3.0}}) {
    const Var hidden =
        Quantised(Clip(Conv(x, {20, 8, 1, 1}) / 128, least, most));
    net_.Output(
        Conv(Quantised(Conv(hidden, {20, 1, 3, 3}, {{"groups", 20}}) / 64),
             {4, 20, 1, 1}));
  }
  Tensor image = net_.Whole({2, 8, 9, 11});
  image.data<float>()[3] = NAN;
  net_.ExpectPlainResults({{"x", image}});
}

TEST_F(Int8Test, ALayerQuantisesItsOwnInput) {
  const Var x = net_.Input("x", {-1, 5});
  net_.Output(MatMul(Quantised(x), Weights({5, 7}, 1)));
  Numbers values = {INFINITY, -INFINITY, 1e30, -1e30, 0, NAN, 0, 0, 0, 0};
  for (int i = -300; i < 300; ++i) values.push_back(i / 128.0);  // Half tie.
  const FeedMap feed = {{"x", Vector(kFloat32, values).Reshape({122, 5})}};
  net_.ExpectPlainResults(feed);
  if (!platform::HasByteDotProducts(platform::ActiveIsa())) return;
  Tensor result;
  EXPECT_EQ(net_.Prepare().Profile({&feed.at("x"), 1}, {&result, 1}).size(),
            1U);
}

// A float32 sum of these would round, and a pair of them would saturate int16.
TEST_F(Int8Test, SumsTheLargestTermsInIntegers) {
  if (!platform::HasByteDotProducts(platform::ActiveIsa()))
    GTEST_SKIP() << "this CPU has no dot products of bytes";
  constexpr int64_t kDepth = 100'000;
  const Var x = net_.Op("round_to_levels", net_.Input("x", {2, kDepth}));
  net_.Output(MatMul(
      x, net_.Weight(
             Vector(kFloat32, {127, -128}).BroadcastTo({kDepth, 2}).Clone())));
  const Tensor given =
      Vector(kFloat32, {127, -128}).Reshape({2, 1}).BroadcastTo({2, kDepth});
  EXPECT_TRUE(
      TensorsMatch(net_.Prepare().Run({{"x", given}})[0],
                   MakeTensor(kFloat32, {2, 2},
                              {127 * 127 * kDepth, -127 * 128 * kDepth,
                               -127 * 128 * kDepth, 128 * 128 * kDepth})));
}

TEST_F(Int8Test, OtherWeightsAndWiderInputsStayFloats) {
  const Var x = net_.Input("x", {-1, 4});
  net_.Output(
      MatMul(Quantised(x),
             net_.Weight(MakeTensor(kFloat32, {4, 1}, {1, 2, 3, 1.0 / 1024}))));
  net_.Output(MatMul(Quantised(x), net_.Weight(MakeTensor(kFloat32, {4, 1},
                                                          {128, 127, 1, 0}))));
  net_.Output(MatMul(net_.Op("round_to_levels", x * 100, {{"greatest", 255}}),
                     Weights({4, 3}, 1)));
  net_.Output(MatMul(Quantised(x) * net_.Weight({4}), Weights({4, 3}, 1)));
  net_.Output(MatMul(Quantised(x) + 0.25, Weights({4, 3}, 1)));
  net_.ExpectPlainResults({{"x", net_.Whole({20, 4})}});
}

TEST_F(Int8Test, AScaleMayAddAxes) {
  const Var levels = net_.Op("round_to_levels", net_.Input("x", {2, 4}));
  net_.Output(
      MatMul(levels * net_.Weight(MakeTensor(kFloat32, {1, 1, 1}, {0.5})),
             Weights({4, 3}, 1)));
  net_.ExpectPlainResults({{"x", net_.Whole({2, 4})}});
}

TEST_F(Int8Test, LevelsMustBeInOrder) {
  EXPECT_THAT(
      [&] {
        net_.Op("round_to_levels", net_.Input("x", {1}), {{"greatest", -200}});
      },
      ThrowsWith<ValueError>("least is -128"));
}

TEST_F(Int8Test, LargeWeightsAreConvertedOnce) {
  net_.Output(MatMul(net_.Input("x", {-1, 200}), Weights({200, 200}, 1)));
  EXPECT_THAT(net_.OpsLeft(), ElementsAre("matmul_v2"));
  net_.ExpectPlainResults({{"x", net_.Whole({3, 200})}});
}

TEST(HalfWeightsTest, AreWidenedAsTheyAreRead) {
  for (const DataType dtype : {kFloat16, kBFloat16}) {
    Network net;
    const Var x = net.Input("x", {-1, 600});
    const Var weights =
        Cast(net.Weight(Network(dtype).Whole({600, 53})), kFloat32);
    const Var hidden = Relu6(MatMul(x, weights) * 0.5);
    net.Output(net.Op("matmul_v2", {{"X", hidden}, {"Y", weights}},
                      {{"trans_y", true}}));
    ASSERT_THAT(net.OpsLeft(),
                ElementsAre("matmul_v2+elementwise_mul+relu6", "matmul_v2"));
    for (const int64_t rows : {1, 6, 30})
      net.ExpectPlainResults({{"x", net.Whole({rows, 600})}});
  }
}

}  // namespace
}  // namespace paddle::test

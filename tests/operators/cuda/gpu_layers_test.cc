// The ways of a GPU's layers that the CPU's tests do not lead to.

#include <cmath>

#include "paddle/testing/op_test.h"
#include "tests/operators/cuda/gpu_test.h"
#include "tests/operators/nn/network.h"
#include "tests/scoped_variable.h"

namespace paddle::test {
namespace {

using GpuLayersTest = GpuTest;

// Each kind of layer, with each kind of step after it.
Network Layers(DataType dtype) {
  Network net(dtype);
  const Var x = net.Input("x", {-1, 8, -1, -1});
  const AttributeMap padded = {{"paddings", Ints{1, 1}}};
  const auto dense = [&] { return net.Conv(x, {8, 8, 3, 3}, padded); };
  const auto bias = [&] { return net.Weight({8, 1, 1}); };
  net.Output(Relu(dense() + bias() + x));
  net.Output(Relu6(net.Norm(dense(), 8)) + x);
  net.Output(HardSwish(dense() * bias()));
  net.Output(Clip(dense(), -2, 5));
  net.Output(LeakyRelu(dense(), 0.5));
  net.Output(Relu(net.Conv(x, {8, 1, 3, 3}, {{"groups", 8}}) + bias()));
  net.Output(Relu6(net.Conv(x, {8, 8, 3, 3}, {}, "conv2d_transpose") + bias()));
  const Var image = dense();
  const Var both =
      net.Op("concat", {{"X", image}, {"X", -image}}, {{"axis", 1}});
  net.Output(net.Conv(MaxPool2d(both, 2), {3, 16, 1, 1}));
  const AttributeMap mean = {{"global_pooling", true}, {"pooling_type", "avg"}};
  net.Output(net.Conv(net.Op("pool2d", image, mean), {3, 8, 1, 1}));
  const Var rows = Reshape(x, {-1, 8});
  net.Output(Relu(MatMul(rows, net.Weight({8, 8})) + net.Weight({8}) + rows));
  net.Output(HardSwish(MatMul(rows, net.Weight({8, 5})) + net.Weight({5})));
  return net;
}

TEST_F(GpuLayersTest, AgreeWithTheCpuWithAndWithoutCudnn) {
  for (const char* cudnn : {"1", "0"}) {
    const ScopedVariable setting("PADDLET_CUDNN", cudnn);
    for (const auto& [dtype, tolerance] :
         {std::pair(kFloat32, 2e-7), {kFloat16, 2e-3}, {kBFloat16, 2e-2}}) {
      SCOPED_TRACE(StrCat(dtype, ", PADDLET_CUDNN=", cudnn));
      Network net = Layers(dtype);
      Tensor x = net.Whole({2, 8, 5, 6});
      net.ExpectPlainResults({{"x", x}}, tolerance);
      x.Reshape({x.numel()}).Slice(0, 77, 1).CopyFrom(Vector(dtype, {NAN}));
      net.ExpectPlainResults({{"x", x}}, tolerance);
    }
  }
}

TEST_F(GpuLayersTest, CudnnRuns) {
  Network net;
  net.Output(net.Conv(net.Input("x", {1, 8, 9, 9}), {8, 8, 3, 3}));
  const FeedMap feed = {{"x", net.Whole({1, 8, 9, 9})}};
  if (ActivityOf([&] { net.ExpectPlainResults(feed); }).cudnn_calls == 0)
    GTEST_SKIP() << "cuDNN was not used; GLOG_v=1 says why";
}

TEST_F(GpuLayersTest, AHeavyLayerTakesAnyEpilogue) {
  Network net;
  net.Output(HardSwish(net.Conv(net.Input("x", {1, 64, 4, 4}), {5, 64, 3, 3})));
  net.ExpectPlainResults({{"x", net.Whole({1, 64, 4, 4})}}, 2e-7);
}

TEST_F(GpuLayersTest, LongAndScatteredSetsAreNormalisedInPieces) {
  for (const DataType dtype : {kFloat16, kFloat32, kFloat64}) {
    const double tolerance = dtype == kFloat16 ? 1e-3 : 1e-6;
    Network net(dtype);
    const Var x = net.Input("x", {1, 2, 90, 100});
    net.Output(net.Op("layer_norm", x));
    net.Output(net.Op("group_norm", {{"X", x}, {"Scale", net.Weight({2})}},
                      {{"groups", 1}}));
    net.ExpectPlainResults({{"x", net.Whole({1, 2, 90, 100})}}, tolerance);
  }
}

TEST_F(GpuLayersTest, SortsRowsOfAnyLengthAsTheCpuDoes) {
  for (const auto& [rows, length, k] : {std::tuple(3, 128, 128),
                                        {2, 129, 16},
                                        {2, 5000, 3},
                                        {1, 5000, 17},
                                        {3, 300, 300}}) {
    Network net;
    for (const Var& result : TopK(net.Input("x", {rows, length}), k))
      net.Output(result);
    net.ExpectPlainResults({{"x", net.Whole({rows, length})}});
  }
}

TEST_F(GpuLayersTest, JoinsMorePartsThanOneLaunchHolds) {
  Network net;
  const Var x = net.Input("x", {3, 2});
  VarSlots parts;
  for (int i = 0; i < 70; ++i) parts.emplace_back("X", i % 3 == 0 ? x : -x);
  net.Output(net.Op("concat", parts, {{"axis", 1}}));
  net.ExpectPlainResults({{"x", net.Whole({3, 2})}});
}

TEST_F(GpuLayersTest, ALargeRecurrentLayerGoesStepByStep) {
  constexpr int64_t kHidden = 260;
  Network net;
  net.Output(net.Op("rnn",
                    {{"Input", net.Input("x", {3, 2, 4})},
                     {"PreState", net.Weight({1, 2, kHidden})},
                     {"WeightList", net.Weight({kHidden, 4})},
                     {"WeightList", net.Weight({kHidden, kHidden}) / 16}},
                    {{"mode", "RNN_RELU"}, {"hidden_size", kHidden}}));
  net.ExpectPlainResults({{"x", net.Whole({3, 2, 4})}}, 1e-6);
}

}  // namespace
}  // namespace paddle::test

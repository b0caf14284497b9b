// Counts that stand in for timings: launches, instructions and blocks.

#include <filesystem>
#include <numeric>

#include "tests/emulated_gpu/tests/emulator_test.h"

namespace paddle::test {
namespace {

class CountsTest : public EmulatorTest {
 protected:
  // Of one run, step by step.
  static Counts CountsOf(const PreparedProgram& prepared,
                         std::vector<Tensor> inputs) {
    for (Tensor& input : inputs) input = input.To(kGpu);
    return Count([&] { Compute(prepared, inputs); });
  }

  // After one that has chosen the libraries' plans.
  static Counts CountsOf(const Network& net,
                         const std::vector<Tensor>& inputs) {
    CountsOf(net.Prepare({}, kGpu), inputs);
    return CountsOf(net.Prepare({}, kGpu), inputs);
  }

  using Layer = std::function<Var(Network&, const Var&)>;

  static Counts CountsOf(const Dims& dims, const Layer& layer,
                         DataType dtype = kFloat32) {
    Network net(dtype);
    net.Output(layer(net, net.Input("x", dims)));
    return CountsOf(net, {net.Whole(dims)});
  }

  static uint64_t Instructions(const Counts& counts,
                               uint64_t least_blocks = 0) {
    uint64_t sum = 0;
    for (const emulator::Executed& kernel : counts.executed)
      sum += kernel.blocks >= least_blocks ? kernel.instructions : 0;
    return sum;
  }

  static double InstructionsPerElement(const char* name, const Dims& dims,
                                       const Layer& layer) {
    Network net;
    net.Output(layer(net, net.Input("x", dims)));
    const Tensor x = net.Whole(dims);
    const double each = static_cast<double>(Instructions(
                            CountsOf(net.Prepare({}, kGpu), {x}))) /
                        static_cast<double>(x.numel());
    std::cout << "count: " << name << " of " << dims << ", " << each
              << " instructions an element\n";
    return each;
  }

  // Nine tenths of the work is in launches with a block for each
  // multiprocessor.
  static void ExpectWholeDevice(const Counts& counts) {
    EXPECT_GT(Instructions(counts, emulator::kMultiprocessors),
              Instructions(counts) * 9 / 10);
  }
};

TEST_F(CountsTest, SoftmaxAndLayerNorm) {
  for (const Dims& dims : {Dims{64, 128}, Dims{16, 768}, Dims{8, 6625}}) {
    EXPECT_LE(
        InstructionsPerElement(
            "softmax", dims, [](Network&, const Var& x) { return Softmax(x); }),
        80);
    const auto layer_norm = [&](Network& net, const Var& x) {
      return net.Op("layer_norm", {{"X", x},
                                   {"Scale", net.Weight({dims[1]})},
                                   {"Bias", net.Weight({dims[1]})}});
    };
    EXPECT_LE(InstructionsPerElement("layer norm", dims, layer_norm), 80);
  }
}

TEST_F(CountsTest, PoolingAndDepthwiseFilters) {
  const Dims image = {1, 8, 64, 64};
  EXPECT_LE(InstructionsPerElement(
                "a 2x2 maximum", image,
                [](Network&, const Var& x) { return MaxPool2d(x, 2); }),
            26);
  const auto depthwise = [](Network& net, const Var& x) {
    return net.Conv(x, {8, 1, 3, 3}, {{"groups", 8}, {"paddings", Ints{1, 1}}});
  };
  EXPECT_LE(InstructionsPerElement("a 3x3 depthwise filter", image, depthwise),
            139);
}

TEST_F(CountsTest, OneLongRowUsesTheWholeDevice) {
  constexpr int64_t kLength = 40'000;
  for (const int64_t k : {int64_t{5}, kLength}) {
    SCOPED_TRACE(StrCat("the top ", k));
    Network net;
    net.Output(TopK(net.Input("x", {kLength}), k)[0]);
    ExpectWholeDevice(CountsOf(net.Prepare({}, kGpu), {net.Whole({kLength})}));
  }

  Network net;
  net.Output(net.Op("index_add",
                    {{"X", net.Input("x", {1000})},
                     {"Index", net.Weight(Tabulate(kInt64, {kLength},
                                                   [&](const Ints&) {
                                                     return sampler.Between(
                                                         0, 999);
                                                   }))},
                     {"AddValue", net.Weight({kLength})}}));
  ExpectWholeDevice(CountsOf(net.Prepare({}, kGpu), {net.Whole({1000})}));
}

TEST_F(CountsTest, SoDoesOneChannelOfABatchNorm) {
  program.Output("y",
                 BatchNorm(program.Input("x", kFloat32, {8, 1, 100, 100})));
  Executor executor(kGpu);
  executor.Run(program.startup());
  ExpectWholeDevice(CountsOf(executor.Prepare(program),
                             {sampler.Ordinary(kFloat32, {8, 1, 100, 100})}));
}

TEST_F(CountsTest, WhatFollowsALayerCostsNoKernel) {
  const auto block = [](Network& net, const Var& x) {
    return Relu(net.Norm(net.Conv(x, {8, 8, 1, 1}), 8) + x);
  };
  const auto mobile = [](Network& net, const Var& x) {
    return HardSwish(net.Norm(net.Conv(x, {8, 1, 3, 3}, {{"groups", 8}}), 8));
  };
  const auto linear = [](Network& net, const Var& x) {
    return Relu(MatMul(x, net.Weight({8, 8})) + net.Weight({8}) + x);
  };
  for (const Layer& layer : {Layer(block), Layer(mobile), Layer(linear)})
    EXPECT_EQ(CountsOf({2, 8, 4, 8}, layer).launches, 1);
}

TEST_F(CountsTest, TensorCoresServe16BitsAndTf32OnRequest) {
  // Only the input and the result need their channels moved.
  const auto network = [](Network& net, Var x) {
    for (int i = 0; i < 3; ++i)
      x = HardSwish(net.Norm(net.Conv(x, {8, 8, 1, 1}), 8));
    return x;
  };
  const auto expect_tensor_cores = [&](DataType dtype) {
    const Counts counts = CountsOf({2, 8, 4, 4}, network, dtype);
    EXPECT_EQ(Executions(counts, "tensor cores"), 3) << dtype;
    EXPECT_EQ(counts.launches, 5) << dtype;
  };
  expect_tensor_cores(kFloat16);
  expect_tensor_cores(kBFloat16);
  EXPECT_EQ(Executions(CountsOf({2, 8, 4, 4}, network), "tensor cores"), 0);
  const ScopedVariable request("PADDLET_CUDA_TF32", "1");
  expect_tensor_cores(kFloat32);
}

TEST_F(CountsTest, AProductLosesBitsOnlyOnRequest) {
  const Var x = program.Input("x", kFloat32, {1, 1});
  program.Output("y", MatMul(x, x));
  const auto square = [&] {
    return Compute(Prepare(), {Tensor::Of<float>({1, 1}, {2049})})
        .At(0)
        .To<int>();
  };
  EXPECT_EQ(square(), 2049 * 2049);
  const ScopedVariable request("PADDLET_CUDA_TF32", "1");
  EXPECT_EQ(square(), 2048 * 2048);
}

struct RealModel {
  const char* name;
  int launches;  // It takes fewer.
};

class RealModelTest : public CountsTest,
                      public ::testing::WithParamInterface<RealModel> {};

TEST_P(RealModelTest, MatchesItsReferenceInFewLaunches) {
  const char* models = std::getenv("PADDLET_MODELS");
  if (models == nullptr) GTEST_SKIP() << "PADDLET_MODELS is not set";
  const auto folder = std::filesystem::path(models) / GetParam().name;
  const Predictor predictor(folder, kGpu);
  const Tensor x = LoadNpy(folder / "input.npy");
  Tensor y;
  const Counts counts = Count([&] { y = Compute(predictor, {x}); });
  std::cout << "count: " << GetParam().name << ", " << counts.launches
            << " launches\n";
  EXPECT_TRUE(TensorsMatch(y, LoadNpy(folder / "ref_0.npy"), 0, {}, 1e-4));
  EXPECT_LT(counts.launches, GetParam().launches);
}

INSTANTIATE_TEST_SUITE_P(, RealModelTest,
                         ::testing::Values(RealModel{"ppocr_v2_cls", 100},
                                           RealModel{"ppocr_v2_rec_en", 200},
                                           RealModel{"ppocr_v3_det_en", 100}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace paddle::test

#include "framework/tensor/kept_weights.h"

#include <cmath>

#include "platform/memory/host_pool.h"
#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

using framework::KeptWeights;

class KeptWeightsTest : public ::testing::Test {
 protected:
  Tensor Fractions(const Dims& dims, DataType dtype = kFloat32) {
    return Tabulate(dtype, dims, [this](const Ints&) {
      return sampler_.Between(-99, 99) / 7.0;
    });
  }

  Var Conv(const Var& x, const Dims& filter, const AttributeMap& attrs = {},
           const char* type = "conv2d") {
    return net_.Op(type,
                   {{"Input", x}, {"Filter", net_.Weight(Fractions(filter))}},
                   attrs);
  }

  // The network holds the first copies.
  Model CopyOfModel() const {
    Model model = net_.model();
    for (auto& [name, weight] : model.weights) weight = weight.Clone();
    return model;
  }

  Sampler sampler_;
  Network net_;
};

TEST_F(KeptWeightsTest, GiveBackEveryBit) {
  const Var x = net_.Input("x", {-1, 60, -1, -1});
  net_.Output(net_.Norm(Conv(x, {53, 60, 3, 3}), 53));
  net_.Output(net_.Norm(Conv(x, {53, 60, 1, 1}), 53));
  net_.Output(Conv(x, {70, 30, 2, 3}, {{"groups", 2}}));
  net_.Output(Conv(x, {60, 1, 3, 3}, {{"groups", 60}}));
  net_.Output(
      Conv(x, {60, 7, 2, 2}, {{"strides", Ints{2, 2}}}, "conv2d_transpose"));
  const Var rows = net_.Input("rows", {-1, 9});
  const Var shared = net_.Weight(Fractions({9, 9}));
  net_.Output(MatMul(MatMul(rows, shared), shared));
  net_.Output(
      MatMul(rows, Cast(net_.Weight(Fractions({9, 50}, kFloat16)), kFloat32)));
  net_.Output(MatMul(rows, Reshape(net_.Weight(Fractions({3, 3, 4})), {9, 4})));
  net_.Output(net_.Op("matmul_v2",
                      {{"X", rows}, {"Y", net_.Weight(Fractions({99, 9}))}},
                      {{"trans_y", true}}));
  for (const Number odd : {-0.0, -128.0, 128.0, 0.5, double{NAN}})
    net_.Output(MatMul(
        rows, net_.Weight(Vector(kFloat32, Numbers(9, odd)).Reshape({9, 1}))));
  net_.Weight(Fractions({3}));  // Which no op reads.
  net_.Weight({0});

  const ScopedSettings settings;
  for (const platform::Isa isa : platform::SupportedIsas()) {
    SetIsa(isa);
    KeptWeights kept;
    {
      const Predictor outlived(CopyOfModel(), CPUPlace(), &kept);
    }
    ASSERT_EQ(kept.names().size(), net_.model().weights.size());
    for (const auto& [name, weight] : net_.model().weights)
      EXPECT_TRUE(TensorsMatch(kept.Get(name), weight))
          << name << " on " << IsaName(isa);
  }
}

TEST_F(KeptWeightsTest, TakeLittleMemoryBesideThePackedOnes) {
  const ScopedSettings settings;
  SetIsa(platform::ParseIsa("baseline"));
  net_.Output(
      net_.Norm(Conv(net_.Input("x", {-1, 512, 1, 1}), {512, 512, 1, 1}), 512));
  net_.Output(MatMul(net_.Input("rows", {-1, 256}),
                     net_.Weight(Fractions({256, 1024}))));
  const auto busy = [] {
    return platform::HostPool::Global().stats().busy_bytes;
  };
  const size_t before = busy();
  KeptWeights kept;
  const Predictor predictor(CopyOfModel(), CPUPlace(), &kept);
  EXPECT_LT(busy() - before, 2'200'000U);  // The weights are 2 MiB.
}

}  // namespace
}  // namespace paddle::test

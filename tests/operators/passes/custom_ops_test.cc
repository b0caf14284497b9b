// The passes on ops from outside the library, which they know only by traits.

#include <algorithm>

#include "framework/op/op_kernel.h"
#include "framework/op/op_registry.h"
#include "operators/common/arguments.h"
#include "paddle/testing/op_test.h"
#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

using framework::ExecutionContext;
using framework::InferContext;
using framework::OpDef;
using CpuKernel = framework::OpKernel<platform::CPUDeviceContext, float>;

// It relies on its tensors being dense, as the default MemoryAccess promises.
class CopyKernel : public CpuKernel {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    std::copy_n(x.data<float>(), x.numel(), ctx.Output("Out").data<float>());
  }
};

class PositivesKernel : public CpuKernel {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    const std::span values(x.data<float>(), x.numel());
    const auto is_positive = [](float value) { return value > 0; };
    Tensor& out =
        ctx.AllocateOutput("Out", {std::ranges::count_if(values, is_positive)});
    std::ranges::copy_if(values, out.data<float>(), is_positive);
  }
};

// Each has a part of the name of an op that takes any layout.
constexpr std::array kCopies = {"my.bicubic_interp", "pool2d.mine"};

[[maybe_unused]] const bool registered = [] {
  const auto unary = [](const char* type) {
    return OpDef(type, "For tests.")
        .Input("X")
        .Output("Out")
        .InferType(operators::KeepType)
        .NoGrad();
  };
  auto& ops = framework::OpRegistry::Global();
  for (const char* type : kCopies) {
    ops.Add(unary(type)
                .InferShape([](InferContext& ctx) {
                  ctx.Output("Out").dims = ctx.Input("X").dims;
                })
                .Kernel<CopyKernel>());
  }
  ops.Add(unary("my.positives")
              .InferShape([](InferContext& ctx) {
                ctx.Output("Out").dims = {framework::kUnknownSize};
              })
              .Access(framework::MemoryAccess::kAllocatesOutputs)
              .Kernel<PositivesKernel>());
  return true;
}();

TEST(CustomOpsTest, ANameDoesNotChangeAnOpsLayout) {
  for (const char* type : kCopies) {
    Network net;
    const Var y = net.Conv(net.Input("x", {1, 2, 4, 5}), {3, 2, 1, 1});
    net.Output(Relu(net.Op(type, y)));
    net.ExpectPlainResults({{"x", net.Whole({1, 2, 4, 5})}});
  }
}

TEST(CustomOpsTest, OpsFuseAndTakeShapesAfterAShapeThatAKernelFinds) {
  Network net;
  const Var y = net.Conv(net.Input("x", {1, 2, 4, 5}), {3, 2, 1, 1});
  const Var found = net.Op("my.positives", y);
  net.Output(Relu(found * 2 - 5));
  net.Output(net.Op("shape", {{"Input", found}}) * 1.0);
  EXPECT_THAT(net.OpsLeft(),
              ::testing::Contains("elementwise_mul+elementwise_sub+relu"));
  const PreparedProgram program = net.Prepare();
  for (int run = 0; run < 3; ++run) {
    const FeedMap feed = {{"x", net.Whole({1, 2, 4, 5})}};
    const std::vector<Tensor> results = program.Run(feed);
    EXPECT_EQ(results[1].At(0).To<int64_t>(), results[0].numel());
    ExpectSameBits(results, net.Prepare({"all"}).Run(feed));
  }
}

TEST(CustomOpsTest, OpTestChecksAShapeThatAKernelFinds) {
  OpTest("my.positives")
      .Input("X", MakeTensor(kFloat32, {2, 2}, {1, -2, 0, 4}))
      .Expect(Vector(kFloat32, {1, 4}));
}

}  // namespace
}  // namespace paddle::test

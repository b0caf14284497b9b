// An op from outside the repository, which sees only what is installed.

#include <framework/op_kernel.h>
#include <framework/op_registry.h>
#include <gtest/gtest.h>
#include <paddle/paddlet.h>
#include <paddle/testing/op_test.h>
#include <platform/for_range.h>

#include <cstdint>
#include <vector>

namespace {

namespace framework = paddle::framework;
using framework::Tensor;

template <typename T>
struct CubeFunctor {
  HOSTDEVICE void operator()(int64_t i) const { out[i] = x[i] * x[i] * x[i]; }

  const T* x;
  T* out;
};

template <typename DeviceContext, typename T>
class CubeKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    const paddle::platform::ForRange<DeviceContext> for_range(
        ctx.device_context<DeviceContext>(), x.numel());
    for_range(CubeFunctor<T>{x.data<T>(), ctx.Output("Out").data<T>()});
  }
};

class OwnOpTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    framework::OpRegistry::Global().Add(
        framework::OpDef("cube", "X to the third power.")
            .Input("X")
            .Output("Out")
            .InferType([](framework::InferContext& ctx) {
              ctx.Output("Out").dtype = ctx.Input("X").dtype;
            })
            .InferShape([](framework::InferContext& ctx) {
              ctx.Output("Out").dims = ctx.Input("X").dims;
            })
            .Kernels<CubeKernel>(framework::TypeList<float, double>()));
  }

  const Tensor x = Tensor::Of<float>({2}, {-2, 3});
};

TEST_F(OwnOpTest, RunsInTheHarness) {
  const paddle::test::OpTest cube("cube");
  cube.Input("X", x).Expect(Tensor::Of<float>({2}, {-8, 27}));
  cube.Input("X", Tensor::Of<bool>({}, {true}))
      .ExpectError<paddle::TypeError>("float32, float64");
}

TEST_F(OwnOpTest, RunsBesideTheBuiltInOps) {
  paddle::Program program;
  const paddle::Var input = program.Input("x", x.dtype(), x.dims());
  program.Output("q", FloorDivide(program.AppendOp("cube", {{"X", input}}), 5));
  const Tensor q = paddle::Executor().Run(program, {{"x", x}})[0];
  EXPECT_EQ(q.ToVector<float>(), std::vector<float>({-2, 5}));
}

}  // namespace

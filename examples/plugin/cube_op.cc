// An op from outside the library. One functor serves the CPU and, where nvcc
// compiles this file, CUDA.

#include <paddle/plugin.h>

#include <cstdint>

namespace {

namespace framework = paddle::framework;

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
    const paddle::Tensor& x = ctx.Input("X");
    const paddle::platform::ForRange<DeviceContext> for_range(
        ctx.device_context<DeviceContext>(), x.numel());
    for_range(CubeFunctor<T>{x.data<T>(), ctx.Output("Out").data<T>()});
  }
};

void InferType(framework::InferContext& ctx) {
  ctx.Output("Out").dtype = ctx.Input("X").dtype;
}

void InferShape(framework::InferContext& ctx) {
  ctx.Output("Out").dims = ctx.Input("X").dims;
}

void Differentiate(framework::GradContext& ctx) {
  const framework::Symbol x = ctx.Value("X");
  ctx.Give("X", [&] { return ctx.Upstream() * 3 * x * x; });
}

}  // namespace

PADDLET_PLUGIN(ops) {
  // No built-in op has a dot in its type, so no release can take this one.
  ops.Add(framework::OpDef("example.cube", "X to the third power.")
              .Input("X")
              .Output("Out")
              .InferType(InferType)
              .InferShape(InferShape)
              .Grad(Differentiate)
              .Kernels<CubeKernel>(framework::TypeList<float, double>()));
}

#include "operators/passes/packing/packed_op.h"

#include <algorithm>
#include <any>
#include <vector>

#include "framework/op/op_kernel.h"
#include "framework/tensor/channels_last.h"
#include "operators/nn/conv_ops.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Tensor;
using Form = PackedLayer::Form;

class PackedKernel : public framework::OpKernel<platform::CPUDeviceContext> {
  struct LayerPlan {
    Window2d window;
    Dims sums;  // Smaller than the output, if a residual broadcasts them.
  };

 public:
  explicit PackedKernel(const InferContext& ctx)
      : layer_(*std::any_cast<const PackedPayload&>(ctx.node().payload)) {}

  void Replan(const InferContext& ctx, std::any& plan) const override {
    const InferContext first = ctx.For(ctx.node().members.front());
    if (layer_.form != Form::kRows) {
      plan = LayerPlan{ConvolutionOf(first).window.As2d(),
                       first.Output("Output").dims};
      return;
    }
    const Dims& sums = first.Output("Out").dims;
    plan = LayerPlan{Pointwise(1, NumElements(sums) / sums[sums.rank() - 1]),
                     sums};
  }

  void Compute(const ExecutionContext& ctx) const override {
    Tensor& out = ctx.Output("Out");
    if (out.numel() == 0) return;
    const auto& [window, sums] = ctx.plan<LayerPlan>();
    const Tensor x = AsImage(ctx.Input("X"), layer_.inputs);
    Tensor result = IsArranged(out) ? out : NewArranged(out.dims());
    Destination to = layer_.epilogue.destination();
    to.pixels = result.data<float>();
    Tensor residual;
    if (ctx.HasInput("Residual")) {
      residual = Arranged(ctx.Input("Residual"), out.dims());
      to.residual = residual.data<float>();
    }
    if (sums == out.dims()) {
      layer_.filter->Convolve(window, x, to);
    } else {
      ConvolveAndBroadcast(window, x, sums, out.dims(), to);
    }
    if (!result.SameView(out)) out.CopyFrom(result);
  }

 private:
  Tensor AsImage(const Tensor& tensor, int64_t channels) const {
    if (layer_.form == Form::kNchw) return tensor;
    return (layer_.form == Form::kNhwc
                ? tensor
                : tensor.Reshape({1, 1, tensor.numel() / channels, channels}))
        .Transpose({0, 3, 1, 2});
  }

  // Whether it is dense, with its channels innermost.
  bool IsArranged(const Tensor& tensor) const {
    return layer_.form == Form::kNchw ? framework::HasChannelsLast(tensor)
                                      : tensor.is_contiguous();
  }

  Tensor NewArranged(const Dims& dims) const {
    constexpr auto kType = framework::DataType::kFloat32;
    return layer_.form == Form::kNchw
               ? framework::NewWithChannelsLast({kType, dims})
               : Tensor(kType, dims);
  }

  Tensor Arranged(const Tensor& tensor, const Dims& dims) const {
    if (tensor.dims() == dims && IsArranged(tensor)) return tensor;
    Tensor copy = NewArranged(dims);
    copy.CopyFrom(tensor);
    return copy;
  }

  // The steps apply to each element alike, so they can follow the broadcast, by
  // way of a filter that changes nothing.
  void ConvolveAndBroadcast(const Window2d& window, const Tensor& x,
                            const Dims& small, const Dims& large,
                            Destination to) const {
    const int64_t channels = to.stride;
    Tensor sums = NewArranged(small);
    layer_.filter->Convolve(
        window, x,
        {.pixels = sums.data<float>(), .stride = channels, .bias = to.bias});
    const Tensor image = AsImage(Arranged(sums, large), channels);
    const Tensor ones =
        Tensor::Of<float>({}, {1}).BroadcastTo({channels, 1, 1, 1});
    to.bias = nullptr;
    PackDepthwise(
        {layer_.loops, ones, channels, std::vector<double>(channels, 1)})
        ->Convolve(Pointwise(image.dims()[2], image.dims()[3]), image, to);
  }

  const PackedLayer& layer_;
};

}  // namespace

framework::OpDef LayerOp() {
  return framework::OpDef("packed_layer",
                          "A convolution or a product, with what follows it.")
      .Input("X")
      .Input("Residual", framework::Arity::kOptional)
      .Output("Out")
      .Access(framework::MemoryAccess::kStrided)
      .Trait(framework::FlushesSubnormals());
}

const framework::OpDef& PackedOp() {
  static const auto* const op =
      new framework::OpDef(LayerOp().Kernel<PackedKernel>());
  return *op;
}

}  // namespace paddle::operators

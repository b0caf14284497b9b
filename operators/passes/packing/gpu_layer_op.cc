#include "operators/passes/packing/gpu_layer_op.h"

#include <algorithm>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/engines/conv/cuda/gpu_layers.h"
#include "operators/engines/conv/cuda/kernels.h"
#include "operators/engines/gemm/tensor_cores.h"
#include "operators/nn/conv_ops.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::Tensor;

// Only float32 weights take in a scale.
Tensor Scaled(const Tensor& filter, int axis,
              const std::vector<double>& scales) {
  if (std::ranges::count(scales, 1.0) == std::ssize(scales)) return filter;
  Tensor scaled = filter.To(CPUPlace());
  float* weights = scaled.data<float>();
  const int64_t run = scaled.strides()[axis];
  for (int64_t i = 0; i < scaled.numel(); ++i)
    weights[i] =
        static_cast<float>(weights[i] * scales[i / run % std::ssize(scales)]);
  return scaled.To(filter.place());
}

class GpuLayerKernel : public framework::OpKernel<platform::CUDADeviceContext> {
  using Form = PackedLayer::Form;

  struct LayerPlan {
    Convolution convolution;
    Dims sums;  // Smaller than the output, if a residual broadcasts them.
  };

 public:
  explicit GpuLayerKernel(const framework::InferContext& ctx)
      : layer_(*std::any_cast<const GpuLayerPayload&>(ctx.node().payload)) {}

  void Replan(const framework::InferContext& ctx,
              std::any& plan) const override {
    const framework::InferContext first = ctx.For(ctx.node().members.front());
    plan = layer_.form == Form::kRows
               ? LayerPlan{{}, first.Output("Out").dims}
               : LayerPlan{ConvolutionOf(first), first.Output("Output").dims};
  }

  void Compute(const framework::ExecutionContext& ctx) const override {
    Tensor& out = ctx.Output("Out");
    if (out.numel() == 0) return;
    const auto& plan = ctx.plan<LayerPlan>();
    Finishing finishing = {layer_.epilogue ? &*layer_.epilogue : nullptr};
    if (ctx.HasInput("Residual"))
      finishing.residual =
          ChannelsFirst(ctx.Input("Residual").BroadcastTo(out.dims()));
    if (plan.sums == out.dims())
      return Sum(plan, ctx.Input("X"), out, std::move(finishing));

    const Tensor sums(out.dtype(), plan.sums, out.place());
    Sum(plan, ctx.Input("X"), sums, {});
    const Tensor all = ChannelsFirst(sums.BroadcastTo(out.dims())).Clone();
    finishing.residual = finishing.residual.Contiguous();
    Finish(all, finishing);
    ChannelsFirst(out).CopyFrom(all);
  }

 private:
  // As [batch, channels, ...]. For an output it is always a view.
  Tensor ChannelsFirst(const Tensor& tensor) const {
    if (layer_.form == Form::kNchw) return tensor;
    if (layer_.form == Form::kNhwc) return tensor.Transpose({0, 3, 1, 2});
    const int64_t width = tensor.dims()[tensor.rank() - 1];
    return tensor.Reshape({tensor.numel() / width, width}).Contiguous();
  }

  void Sum(const LayerPlan& plan, const Tensor& x, const Tensor& out,
           Finishing finishing) const {
    const Tensor& filter = layer_.filter;
    if (layer_.form == Form::kRows) {
      return MultiplyOnGpu(ChannelsFirst(x),
                           filter.Reshape({filter.dims()[0], filter.dims()[1]}),
                           ChannelsFirst(out), finishing);
    }
    ConvolutionTensors tensors = {ChannelsFirst(x), filter, ChannelsFirst(out)};
    if (layer_.is_transposed) std::swap(tensors.image, tensors.features);
    ConvolveOnGpu(plan.convolution, std::move(tensors),
                  layer_.is_transposed ? ConvDirection::kBackwardData
                                       : ConvDirection::kForward,
                  std::move(finishing));
  }

  const GpuLayer& layer_;
};

}  // namespace

GpuLayer::GpuLayer(PackedLayer::Form form, const Tensor& filter,
                   bool is_transposed, const Epilogue& epilogue)
    : form(form),
      is_transposed(is_transposed),
      filter(Arranged(Scaled(filter, is_transposed ? 1 : 0, epilogue.scales()),
                      form == PackedLayer::Form::kNhwc ||
                          (form == PackedLayer::Form::kNchw &&
                           UsesTensorCores(filter.dtype())))) {
  std::vector<GpuEpilogue::Step> steps;
  for (auto& [kind, values] : epilogue.AllSteps())
    steps.push_back({kind, std::move(values)});
  if (!steps.empty())
    this->epilogue.emplace(std::move(steps), filter.dtype(), filter.place());
}

const framework::OpDef& GpuLayerOp() {
  static const auto* const op =
      new framework::OpDef(LayerOp().Kernel<GpuLayerKernel>());
  return *op;
}

}  // namespace paddle::operators

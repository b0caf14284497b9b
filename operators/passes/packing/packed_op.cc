#include "operators/passes/packing/packed_op.h"

#include <algorithm>
#include <any>
#include <utility>
#include <vector>

#include "framework/op/op_kernel.h"
#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/chain.h"
#include "operators/nn/conv_ops.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Tensor;
using Form = PackedLayer::Form;

// A layer, for the shapes at hand.
class SizedLayer {
 public:
  // Its members are from `first` on.
  SizedLayer(const PackedLayer& layer, const InferContext& ctx, size_t first)
      : layer_(&layer) {
    const std::vector<framework::Node>& members = ctx.node().members;
    const InferContext op = ctx.For(members[first]);
    if (layer.form == Form::kRows) {
      sums_ = op.Output("Out").dims;
      window_ = Pointwise(1, NumElements(sums_) / sums_[sums_.rank() - 1]);
    } else {
      sums_ = op.Output("Output").dims;
      window_ = ConvolutionOf(op).window.As2d();
    }
    dims_ = layer.num_members == 1
                ? sums_
                : ctx.For(members[first + layer.num_members - 1])
                      .Output("Out")
                      .dims;
  }

  bool has_residual() const { return !layer_->epilogue.residual().empty(); }
  bool may_chain() const { return sums_ == dims_ && NumElements(dims_) > 0; }

  // Whether it is dense, with its channels innermost.
  bool IsArranged(const Tensor& tensor) const {
    return layer_->form == Form::kNchw ? framework::HasChannelsLast(tensor)
                                       : tensor.is_contiguous();
  }

  Tensor NewResult() const { return NewArranged(dims_); }

  // In the result's shape and order.
  Tensor Arranged(const Tensor& tensor) const {
    if (tensor.dims() == dims_ && IsArranged(tensor)) return tensor;
    Tensor copy = NewResult();
    copy.CopyFrom(tensor);
    return copy;
  }

  // These two take tensors that are arranged, or not defined.

  ChainLink AsLink(const Tensor& residual) const {
    Destination to = layer_->epilogue.destination();
    to.residual = residual.data<float>();
    return {layer_->filter.get(), window_, to, layer_->weight_bytes};
  }

  void Compute(const Tensor& x, const Tensor& residual, Tensor& result) const {
    if (result.numel() == 0) return;
    Destination to = AsLink(residual).to;
    to.pixels = result.data<float>();
    const Tensor image = AsImage(x, layer_->inputs);
    if (sums_ == dims_) return layer_->filter->Convolve(window_, image, to);
    ConvolveAndBroadcast(image, to);
  }

 private:
  Tensor AsImage(const Tensor& tensor, int64_t channels) const {
    if (layer_->form == Form::kNchw) return tensor;
    return (layer_->form == Form::kNhwc
                ? tensor
                : tensor.Reshape({1, 1, tensor.numel() / channels, channels}))
        .Transpose({0, 3, 1, 2});
  }

  Tensor NewArranged(const Dims& dims) const {
    constexpr auto kType = framework::DataType::kFloat32;
    return layer_->form == Form::kNchw
               ? framework::NewWithChannelsLast({kType, dims})
               : Tensor(kType, dims);
  }

  // The steps apply to each element alike, so they can follow the broadcast, by
  // way of a filter that changes nothing.
  void ConvolveAndBroadcast(const Tensor& x, Destination to) const {
    const int64_t channels = to.stride;
    Tensor sums = NewArranged(sums_);
    layer_->filter->Convolve(
        window_, x,
        {.pixels = sums.data<float>(), .stride = channels, .bias = to.bias});
    const Tensor image = AsImage(Arranged(sums), channels);
    const Tensor ones =
        Tensor::Of<float>({}, {1}).BroadcastTo({channels, 1, 1, 1});
    to.bias = nullptr;
    PackDepthwise(
        {layer_->loops, ones, channels, std::vector<double>(channels, 1)})
        ->Convolve(Pointwise(image.dims()[2], image.dims()[3]), image, to);
  }

  const PackedLayer* layer_;
  Window2d window_;
  Dims sums_;  // Smaller than the result, if a residual broadcasts them.
  Dims dims_;
};

class PackedKernel : public framework::OpKernel<platform::CPUDeviceContext> {
  using Layers = std::vector<SizedLayer>;

 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    Layers layers;
    size_t first = 0;
    for (const auto& layer :
         std::any_cast<const PackedPayload&>(ctx.node().payload)) {
      layers.emplace_back(*layer, ctx, first);
      first += layer->num_members;
    }
    plan = std::move(layers);
  }

  void Compute(const ExecutionContext& ctx) const override {
    Tensor& out = ctx.Output("Out");
    if (out.numel() == 0) return;
    const auto& layers = ctx.plan<Layers>();
    Tensor result =
        layers.back().IsArranged(out) ? out : layers.back().NewResult();
    size_t next = 0;
    const auto residual_of = [&](const SizedLayer& layer) {
      return layer.has_residual()
                 ? layer.Arranged(ctx.Input("Residual", next++))
                 : Tensor();
    };
    Tensor x = ctx.Input("X");
    if (layers.size() > 1 && x.numel() > 0 &&
        std::ranges::all_of(layers, &SizedLayer::may_chain)) {
      std::vector<Tensor> residuals;
      std::vector<ChainLink> links;
      links.reserve(layers.size());
      for (const SizedLayer& layer : layers) {
        Tensor residual = residual_of(layer);
        links.push_back(layer.AsLink(residual));
        if (residual.defined()) residuals.push_back(std::move(residual));
      }
      links.back().to.pixels = result.data<float>();
      ConvolveChain(links, x);
    } else {
      for (const SizedLayer& layer : layers) {
        Tensor y = &layer == &layers.back() ? result : layer.NewResult();
        layer.Compute(x, residual_of(layer), y);
        x = std::move(y);
      }
    }
    if (!result.SameView(out)) out.CopyFrom(result);
  }
};

}  // namespace

framework::OpDef LayerOp() {
  return framework::OpDef("packed_layer",
                          "A convolution or a product, with what follows it.")
      .Input("X")
      .Input("Residual", framework::Arity::kOptionalList)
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

#include "operators/nn/conv_ops.h"

#include <any>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "framework/builder/composite_context.h"
#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/engines/conv/cpu/convolve.h"
#include "operators/engines/conv/cuda/gpu_layers.h"
#include "operators/families.h"
#include "operators/symbols.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::GradContext;
using framework::InferContext;
using framework::Ints;
using framework::Key;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

// In the order of the slots, and of the gradient op's choices.
enum class Role : uint8_t { kInput, kFilter, kOutput };

constexpr IntsArgument kOutputSize = {"output_size", "OutputSizeTensor", "",
                                      /*has_paddle_slot=*/false};

bool IsGrad(const framework::OpContext& ctx) {
  return ctx.def().trait<ConvGradTrait>() != nullptr;
}

bool IsTransposed(const framework::OpContext& ctx) {
  return IsGrad(ctx) ? ctx.Attr<bool>("transposed")
                     : ctx.def().trait<ConvTrait>()->is_transposed;
}

Dims SpatialSizes(const Dims& dims) { return Splice(dims, 0, 2, {}); }

// One use of any of these ops. Shapes have their channels first.
struct ConvGeometry {
  explicit ConvGeometry(const InferContext& ctx);

  void InferForwardSizes();
  void InferTransposedSizes(const InferContext& ctx);

  std::optional<Ints> GivenOutputSizes(const InferContext& ctx) const {
    const Dims sizes = SpatialSizes(layout.ToKernel(ctx.Input("Output").dims));
    if (!sizes.is_known()) return std::nullopt;
    return Ints(sizes.begin(), sizes.end());
  }

  ConvDirection direction() const {
    if (result == Role::kFilter) return ConvDirection::kBackwardFilter;
    return (result == Role::kOutput) == is_transposed
               ? ConvDirection::kBackwardData
               : ConvDirection::kForward;
  }

  Layout layout;
  bool is_grad;
  bool is_transposed;
  Role result;
  Convolution convolution;
  Dims output;
};

ConvGeometry::ConvGeometry(const InferContext& ctx)
    : layout(ImageLayoutOf(ctx)),
      is_grad(IsGrad(ctx)),
      is_transposed(IsTransposed(ctx)),
      result(is_grad ? ctx.Choice<Role>("result") : Role::kOutput) {
  const int rank = FamilyOf(ctx).rank;
  RequireRank(ctx, "Input", rank + 2);
  RequireRank(ctx, "Filter", rank + 2);
  if (is_grad) RequireRank(ctx, "Output", rank + 2);
  const Dims input = layout.ToKernel(ctx.Input("Input").dims);
  const Dims& filter = ctx.Input("Filter").dims;
  const int64_t groups = ctx.Attr<int64_t>("groups");
  if (groups < 1 || (filter[0] != kUnknownSize && filter[0] % groups != 0)) {
    throw ValueError("groups is ", groups,
                     "; expected a divisor of Filter's first size");
  }
  const int64_t grouped = framework::NumElements({groups, filter[1]});
  const int64_t channels = is_transposed ? filter[0] : grouped;
  if (!framework::MayBeEqual({input[1]}, {channels})) {
    throw ValueError("Input has ", input[1], " channels; expected ", channels,
                     " for this Filter and groups");
  }
  const Dims dilations =
      OnePerAxis(ctx.Attr<Ints>("dilations"), rank, "dilations", 1);
  convolution = {ReadWindow(ctx, input, SpatialSizes(filter), dilations),
                 groups};
  output = {input[0], is_transposed ? grouped : filter[0]};
  if (is_transposed) {
    InferTransposedSizes(ctx);
  } else {
    InferForwardSizes();
  }
  if (is_grad) RequireShape(ctx, "Output", layout.FromKernel(output));
}

void ConvGeometry::InferForwardSizes() {
  for (WindowAxis& axis : convolution.window) {
    if (axis.image != kUnknownSize && axis.kernel_size != kUnknownSize) {
      const int64_t padded = axis.pad_before + axis.image + axis.pad_after;
      if (padded < axis.extent()) {
        throw ValueError("the window spans ", axis.extent(),
                         " pixels, but the padded image only ", padded);
      }
      axis.positions = (padded - axis.extent()) / axis.stride + 1;
      RequireSpatialSize(axis.positions, "the result");
    }
    output.push_back(axis.positions);
  }
}

// The window slides over the output. With a stride, several output sizes would
// give the input's, so the op may say which.
void ConvGeometry::InferTransposedSizes(const InferContext& ctx) {
  const int rank = convolution.window.rank;
  const std::optional<Ints> asked =
      is_grad ? GivenOutputSizes(ctx) : kOutputSize.Read(ctx);
  const Ints extra = is_grad ? Ints() : ctx.Attr<Ints>("output_padding");
  for (int i = 0; i < rank; ++i) {
    WindowAxis& axis = convolution.window.axes[i];
    axis.positions = std::exchange(axis.image, kUnknownSize);
    if (asked && axis.positions != kUnknownSize &&
        axis.kernel_size != kUnknownSize) {
      const int64_t least = (axis.positions - 1) * axis.stride + axis.extent() -
                            axis.pad_before - axis.pad_after;
      const int64_t added =
          !asked->empty()
              ? OnePerAxis(*asked, rank, "output_size", 1)[i] - least
          : !extra.empty() ? OnePerAxis(extra, rank, "output_padding", 0)[i]
                           : 0;
      const int64_t choices = asked->empty() || is_grad
                                  ? std::max(axis.stride, axis.dilation)
                                  : axis.stride;
      if (added < 0 || added >= choices) {
        throw ValueError("the result is to have a side of ", least + added,
                         "; expected from ", least, " to ",
                         least + choices - 1);
      }
      axis.image = std::max<int64_t>(least + added, 0);
      RequireSpatialSize(axis.image, "the result");
    }
    output.push_back(axis.image);
  }
}

template <typename DeviceContext>
class ConvKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = ConvGeometry(ctx);
  }

  void Compute(const ExecutionContext& ctx) const override {
    const auto& geometry = ctx.plan<ConvGeometry>();
    const Tensor& out =
        geometry.is_grad ? ctx.Output("Out") : ctx.Output("Output");
    if (out.numel() == 0) return;
    const auto tensor = [&](Role role) -> const Tensor& {
      return role == geometry.result ? out
                                     : ctx.InputAt(static_cast<size_t>(role));
    };
    ConvolutionTensors tensors = {geometry.layout.View(tensor(Role::kInput)),
                                  tensor(Role::kFilter),
                                  geometry.layout.View(tensor(Role::kOutput))};
    if (geometry.is_transposed) std::swap(tensors.image, tensors.features);
    if (!out.place().is_cpu())
      return ConvolveOnGpu(geometry.convolution, tensors, geometry.direction());
    if (loops_ == nullptr || out.dtype() != framework::DataType::kFloat32 ||
        !TryConvolveWithLoops(*loops_, geometry.convolution, tensors,
                              geometry.direction()))
      Convolve(geometry.convolution, tensors, geometry.direction());
  }

 private:
  const NetworkLoops* const loops_ = ActiveLoopsFor<DeviceContext, float>();
};

// A convolution ties an Input, a Filter and an Output together, and is linear
// in each. So one op that gives any of them from the other two is all that
// derivatives of any order need.
void ConvGrad(GradContext& ctx) {
  const std::string result =
      IsGrad(ctx) ? ctx.Attr<std::string>("result") : "Output";
  framework::AttributeMap attrs = ctx.AllAttrs();
  attrs.erase("output_size");
  attrs.erase("output_padding");
  attrs["transposed"] = IsTransposed(ctx);
  framework::SymbolSlots inputs;
  for (const std::string slot : {"Input", "Filter", "Output"}) {
    inputs.emplace_back(slot,
                        slot == result ? ctx.Upstream() : ctx.Value(Key(slot)));
  }
  for (const auto& [slot, value] : inputs) {
    if (slot == result) continue;
    attrs["result"] = slot;
    ctx.Give(Key(slot), [&] {
      return ctx.Result().Emit(FamilyOf(ctx).grad_type, inputs, attrs);
    });
  }
}

// The inputs and attributes that all of these ops have.
OpDef CommonSignature(std::string type, std::string doc,
                      const WindowFamily& family) {
  return WindowOp(std::move(type), std::move(doc), family)
      .Input("Input")
      .Input("Filter")
      .Attr<Ints>("dilations",
                  "The spacing of the window's taps along each spatial axis.",
                  Ints(family.rank, 1))
      .Attr<int64_t>("groups",
                     "How many groups the channels are split into. Each is "
                     "convolved on its own.",
                     1)
      .Trait(framework::FlushesSubnormals())
      .Precision(framework::PrecisionClass::kSixteenBits);
}

OpDef Signature(std::string type, std::string doc, const WindowFamily& family,
                ConvTrait conv) {
  OpDef op = CommonSignature(std::move(type), std::move(doc), family);
  if (conv.is_transposed) {
    kOutputSize.AddTo(op, "The result's spatial sizes, if given.");
    op.Attr<Ints>("output_padding",
                  "What is added to the smallest possible sizes, if "
                  "output_size is not given.",
                  {});
  }
  return op.Output("Output");
}

OpDef WithKernel(OpDef op) {
  return op
      .InferType([](InferContext& ctx) {
        const framework::DataType dtype = ctx.Input("Input").dtype;
        RequireFloats(ctx, "Input");
        RequireType(ctx, "Filter", dtype);
        if (IsGrad(ctx)) RequireType(ctx, "Output", dtype);
        KeepType(ctx);
      })
      .Access(framework::MemoryAccess::kStrided)
      .Grad(ConvGrad)
      .Kernels<ConvKernel>();
}

OpDef ForwardOp(std::string type, std::string doc, const WindowFamily& family,
                ConvTrait conv) {
  return WithKernel(Signature(std::move(type), std::move(doc), family, conv))
      .Trait(conv)
      .InferShape([](InferContext& ctx) {
        const ConvGeometry geometry(ctx);
        ctx.Output("Output").dims = geometry.layout.FromKernel(geometry.output);
      });
}

// PaddlePaddle's name for `target` when each channel is a group.
OpDef DepthwiseOp(std::string type, const std::string& target,
                  const WindowFamily& family, ConvTrait conv) {
  return Signature(std::move(type), "Another name for " + target + ".", family,
                   conv)
      .Composite([target](framework::CompositeContext& ctx) {
        ctx.Set("Output", ctx.Value("Input").Emit(target, ctx.AllValues(),
                                                  ctx.AllAttrs()));
      });
}

}  // namespace

OpDef ConvOp(std::string type, const WindowFamily& family) {
  return ForwardOp(std::move(type),
                   "Cross-correlation with a Filter of [out, in / groups, "
                   "kernel sizes...].",
                   family, {.is_transposed = false});
}

OpDef ConvTransposeOp(std::string type, const WindowFamily& family) {
  return ForwardOp(std::move(type),
                   "Transposed convolution, with a Filter of [in, out / "
                   "groups, kernel sizes...].",
                   family, {.is_transposed = true});
}

OpDef ConvGradOp(const WindowFamily& family) {
  return WithKernel(CommonSignature(family.grad_type,
                                    "The gradient of sum(conv(Input, Filter) * "
                                    "Output) by one of the three.",
                                    family))
      .Input("Output")
      .Output("Out")
      .ChoiceAttr(
          "result",
          "The input whose gradient this gives. Only its shape is read.",
          {"Input", "Filter", "Output"})
      .Attr<bool>("transposed", "Whether the convolution is transposed.", false)
      .Trait(ConvGradTrait())
      .InferShape([](InferContext& ctx) {
        ctx.Output("Out").dims =
            ctx.InputAt(static_cast<size_t>(ConvGeometry(ctx).result)).dims;
      });
}

Convolution ConvolutionOf(const InferContext& ctx) {
  return ConvGeometry(ctx).convolution;
}

void RegisterConvOps(framework::OpRegistry& ops) {
  for (const int rank : {2, 3}) {
    const std::string type = StrCat("conv", rank, "d");
    const WindowFamily family = {rank, type + "_grad"};
    for (OpDef op : {ConvOp(type, family).Alias({"fused_" + type}),
                     ConvTransposeOp(type + "_transpose", family)})
      ops.Add(op.Pir(framework::Spelling{op.type()}).Ignores({"is_test"}));
    ops.Add(ConvGradOp(family));
  }
  const WindowFamily family = {2, "conv2d_grad"};
  ops.Add(DepthwiseOp("depthwise_conv2d", "conv2d", family,
                      {.is_transposed = false})
              .Pir("depthwise_conv2d")
              .Ignores({"is_test"}));
  ops.Add(DepthwiseOp("depthwise_conv2d_transpose", "conv2d_transpose", family,
                      {.is_transposed = true})
              .Pir("depthwise_conv2d_transpose")
              .Ignores({"is_test"}));
}

}  // namespace paddle::operators

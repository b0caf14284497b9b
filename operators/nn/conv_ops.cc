#include "operators/nn/conv_ops.h"

#include <any>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/engines/conv/cpu/convolve.h"
#include "operators/engines/conv/cudnn.h"
#include "operators/engines/conv/layout.h"
#include "operators/families.h"
#include "operators/nn/gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

enum class Direction : uint8_t { kForward, kTransposed };

// In the order of the slots, and of conv2d_grad's choices.
enum class Role : uint8_t { kInput, kFilter, kOutput };

constexpr IntsArgument kOutputSize = {"output_size", "OutputSizeTensor"};

// One use of any of these ops. Shapes are NCHW.
struct Geometry {
  explicit Geometry(const InferContext& ctx);

  void SlideOverInput();
  void SlideOverOutput(const InferContext& ctx);

  std::optional<Ints> SidesOfOutput(const InferContext& ctx) const {
    const Dims dims = layout.ToKernel(ctx.Input("Output").dims);
    if (!Dims{dims[2], dims[3]}.is_known()) return std::nullopt;
    return Ints{dims[2], dims[3]};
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
  Dims input;
  Dims filter;
  Dims output;
};

Geometry::Geometry(const InferContext& ctx)
    : layout(ctx, "data_format", 4),
      is_grad(!IsConvolution(ctx.def())),
      is_transposed(is_grad ? ctx.Attr<bool>("transposed")
                            : *ctx.def().trait<Direction>() ==
                                  Direction::kTransposed),
      result(is_grad ? ctx.Choice<Role>("result") : Role::kOutput),
      filter(ctx.Input("Filter").dims) {
  RequireRank(ctx, "Input", 4);
  RequireRank(ctx, "Filter", 4);
  if (is_grad) RequireRank(ctx, "Output", 4);
  input = layout.ToKernel(ctx.Input("Input").dims);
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
  convolution = {
      ReadWindow(ctx, input, {filter[2], filter[3]},
                 AsPair(ctx.Attr<Ints>("dilations"), "dilations", 1)),
      groups};
  output = {input[0], is_transposed ? grouped : filter[0]};
  if (is_transposed) {
    SlideOverOutput(ctx);
  } else {
    SlideOverInput();
  }
  if (is_grad) RequireShape(ctx, "Output", layout.FromKernel(output));
}

void Geometry::SlideOverInput() {
  for (WindowAxis& slide : convolution.window) {
    if (slide.image != kUnknownSize && slide.kernel_size != kUnknownSize) {
      const int64_t padded = slide.pad_before + slide.image + slide.pad_after;
      if (padded < slide.extent()) {
        throw ValueError("the window spans ", slide.extent(),
                         " pixels, but the padded image only ", padded);
      }
      slide.positions = (padded - slide.extent()) / slide.stride + 1;
      RequireSpatialSize(slide.positions, "the result");
    }
    output.push_back(slide.positions);
  }
}

// A stride leaves several sizes that would all give the input's.
void Geometry::SlideOverOutput(const InferContext& ctx) {
  const std::optional<Ints> asked =
      is_grad ? SidesOfOutput(ctx) : kOutputSize.Read(ctx);
  const Ints extra = is_grad ? Ints() : ctx.Attr<Ints>("output_padding");
  for (size_t axis = 0; axis < 2; ++axis) {
    WindowAxis& slide = convolution.window[axis];
    slide.positions = std::exchange(slide.image, kUnknownSize);
    if (asked && slide.positions != kUnknownSize &&
        slide.kernel_size != kUnknownSize) {
      const int64_t least = (slide.positions - 1) * slide.stride +
                            slide.extent() - slide.pad_before - slide.pad_after;
      const int64_t added =
          !asked->empty()  ? AsPair(*asked, "output_size", 1)[axis] - least
          : !extra.empty() ? AsPair(extra, "output_padding", 0)[axis]
                           : 0;
      const int64_t choices = asked->empty() || is_grad
                                  ? std::max(slide.stride, slide.dilation)
                                  : slide.stride;
      if (added < 0 || added >= choices) {
        throw ValueError("the result is to have a side of ", least + added,
                         "; expected from ", least, " to ",
                         least + choices - 1);
      }
      slide.image = std::max<int64_t>(least + added, 0);
      RequireSpatialSize(slide.image, "the result");
    }
    output.push_back(slide.image);
  }
}

template <typename DeviceContext>
class ConvKernel : public framework::OpKernel<DeviceContext> {
  struct ConvPlan {
    Geometry geometry;
    // Chosen by the first run, which knows the place.
    mutable std::optional<CudnnConvolution> cudnn;
  };

 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = ConvPlan{Geometry(ctx)};
  }

  void Compute(const ExecutionContext& ctx) const override {
    const auto& plan = ctx.plan<ConvPlan>();
    const Geometry& geometry = plan.geometry;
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
    if (loops_ == nullptr || out.dtype() != framework::DataType::kFloat32 ||
        !TryConvolveWithLoops(*loops_, geometry.convolution, tensors,
                              geometry.direction()))
      ConvolveDenseCopies(plan, std::move(tensors));
  }

 private:
  static void ConvolveDenseCopies(const ConvPlan& plan,
                                  ConvolutionTensors tensors) {
    const ConvDirection direction = plan.geometry.direction();
    const std::array all = {&tensors.image, &tensors.filter, &tensors.features};
    Tensor& result = *all[static_cast<size_t>(direction)];
    Tensor out = result;
    if (!out.is_contiguous())
      result = Tensor(out.dtype(), out.dims(), out.place());
    for (Tensor* tensor : all) *tensor = tensor->Contiguous();
    if (!out.place().is_cpu() && !plan.cudnn) {
      plan.cudnn =
          PlanWithCudnn(out.place(), plan.geometry.convolution,
                        {out.dtype(), tensors.image.dims(),
                         tensors.filter.dims(), tensors.features.dims()},
                        direction);
    }
    if (!plan.cudnn || !*plan.cudnn || !(*plan.cudnn)(tensors))
      Convolve(plan.geometry.convolution, tensors, direction);
    if (!out.is_contiguous()) out.CopyFrom(result);
  }

  const NetworkLoops* const loops_ = ActiveLoopsFor<DeviceContext, float>();
};

OpDef WindowOp(std::string type, std::string doc) {
  OpDef op(std::move(type), std::move(doc));
  op.Input("Input").Input("Filter");
  AddWindowAttrs(op);
  return op.Attr<Ints>("dilations", "The spacing of the window's taps.", {1, 1})
      .Attr<int64_t>("groups", "How many runs of channels are kept apart.", 1)
      .InferType([](InferContext& ctx) {
        const framework::DataType dtype = ctx.Input("Input").dtype;
        RequireFloats(ctx, "Input");
        RequireType(ctx, "Filter", dtype);
        if (!IsConvolution(ctx.def())) RequireType(ctx, "Output", dtype);
        KeepType(ctx);
      })
      .Access(framework::MemoryAccess::kStrided)
      .Grad(gradient::OfConvolution)
      .Precision(framework::PrecisionClass::kSixteenBits)
      .Kernels<ConvKernel>();
}

OpDef ConvOp(std::string type, std::string doc, Direction direction) {
  OpDef op = WindowOp(std::move(type), std::move(doc));
  if (direction == Direction::kTransposed) {
    kOutputSize.AddTo(op, "The result's height and width, if given.");
    op.Attr<Ints>("output_padding", "Else, what is added to the least.", {});
  }
  return op.Output("Output").Trait(direction).InferShape([](InferContext& ctx) {
    const Geometry geometry(ctx);
    ctx.Output("Output").dims = geometry.layout.FromKernel(geometry.output);
  });
}

OpDef ConvGradOp() {
  return WindowOp("conv2d_grad",
                  "The gradient of sum(conv2d(Input, Filter) * Output) by one "
                  "of the three.")
      .Input("Output")
      .Output("Out")
      .ChoiceAttr("result", "Which one. Only its shape is read.",
                  {"Input", "Filter", "Output"})
      .Attr<bool>("transposed", "Whether it is of conv2d_transpose instead.",
                  false)
      .InferShape([](InferContext& ctx) {
        ctx.Output("Out").dims =
            ctx.InputAt(static_cast<size_t>(Geometry(ctx).result)).dims;
      });
}

}  // namespace

bool IsConvolution(const OpDef& op) { return op.trait<Direction>() != nullptr; }

Convolution ConvolutionOf(const InferContext& ctx) {
  return Geometry(ctx).convolution;
}

void RegisterConvOps(framework::OpRegistry& ops) {
  using enum Direction;
  ops.Add(ConvOp(
      "conv2d",
      "Cross-correlation with a Filter of [out, in / groups, height, width].",
      kForward));
  ops.Add(ConvOp("depthwise_conv2d",
                 "conv2d, named so when each channel is a group.", kForward));
  ops.Add(ConvOp("conv2d_transpose",
                 "The transpose of conv2d, with a Filter of [in, out / groups, "
                 "height, width].",
                 kTransposed));
  ops.Add(ConvOp("depthwise_conv2d_transpose",
                 "conv2d_transpose, named so when each channel is a group.",
                 kTransposed));
  ops.Add(ConvGradOp());
}

}  // namespace paddle::operators

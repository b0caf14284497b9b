#include "operators/nn/conv_ops.h"

#include <any>
#include <optional>
#include <string>
#include <utility>

#include "framework/op_kernel.h"
#include "operators/arguments.h"
#include "operators/families.h"
#include "operators/nn/cudnn.h"
#include "operators/nn/layout.h"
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

constexpr IntsArgument kOutputSize = {"output_size", "OutputSizeTensor"};

// One use of any of the four ops. Shapes are NCHW.
struct Geometry {
  explicit Geometry(const InferContext& ctx);

  void SlideOverInput();
  void SlideOverOutput(const InferContext& ctx);

  Layout layout;
  bool is_transposed;
  Convolution convolution;
  Dims input;
  Dims filter;
  Dims output;
};

Geometry::Geometry(const InferContext& ctx)
    : layout(ctx, "data_format", 4),
      is_transposed(*ctx.def().trait<Direction>() == Direction::kTransposed),
      filter(ctx.Input("Filter").dims) {
  RequireRank(ctx, "Input", 4);
  RequireRank(ctx, "Filter", 4);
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
}

void Geometry::SlideOverInput() {
  for (Slide& slide : convolution.window) {
    if (slide.image != kUnknownSize && slide.taps != kUnknownSize) {
      const int64_t padded = slide.before + slide.image + slide.after;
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
  const std::optional<Ints> asked = kOutputSize.Read(ctx);
  const Ints& extra = ctx.Attr<Ints>("output_padding");
  for (size_t axis = 0; axis < 2; ++axis) {
    Slide& slide = convolution.window[axis];
    slide.positions = std::exchange(slide.image, kUnknownSize);
    if (asked && slide.positions != kUnknownSize &&
        slide.taps != kUnknownSize) {
      const int64_t least = (slide.positions - 1) * slide.stride +
                            slide.extent() - slide.before - slide.after;
      const int64_t added =
          !asked->empty()  ? AsPair(*asked, "output_size", 1)[axis] - least
          : !extra.empty() ? AsPair(extra, "output_padding", 0)[axis]
                           : 0;
      const int64_t choices = asked->empty()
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
    const Tensor filter = ctx.Input("Filter").Contiguous();
    geometry.layout.Run(ctx.Input("Input"), ctx.Output("Output"),
                        [&](const Tensor& from, Tensor& to) {
                          if (TryCudnn(plan, from, filter, to)) return;
                          const auto convolve = geometry.is_transposed
                                                    ? ConvolveTransposed
                                                    : Convolve;
                          convolve(geometry.convolution, from, filter, to);
                        });
  }

 private:
  static bool TryCudnn(const ConvPlan& plan, const Tensor& from,
                       const Tensor& filter, Tensor& to) {
    if (to.place().is_cpu()) return false;
    const auto& [geometry, cudnn] = std::tie(plan.geometry, plan.cudnn);
    if (!cudnn) {
      ConvolutionShapes shapes = {to.dtype(), from.dims(), filter.dims(),
                                  to.dims()};
      if (geometry.is_transposed) std::swap(shapes.image, shapes.features);
      cudnn = PlanWithCudnn(to.place(), geometry.convolution, shapes,
                            geometry.is_transposed);
    }
    return *cudnn && (*cudnn)(from, filter, to);
  }
};

OpDef ConvOp(std::string type, std::string doc, Direction direction) {
  OpDef op(std::move(type), std::move(doc));
  op.Input("Input").Input("Filter").Output("Output");
  AddWindowAttrs(op);
  op.Attr<Ints>("dilations", "The spacing of the window's taps.", {1, 1})
      .Attr<int64_t>("groups", "How many runs of channels are kept apart.", 1);
  if (direction == Direction::kTransposed) {
    kOutputSize.AddTo(op, "The result's height and width, if given.");
    op.Attr<Ints>("output_padding", "Else, what is added to the least.", {});
  }
  return op.Trait(direction)
      .InferType([](InferContext& ctx) {
        RequireFloats(ctx, "Input");
        RequireType(ctx, "Filter", ctx.Input("Input").dtype);
        KeepType(ctx);
      })
      .InferShape([](InferContext& ctx) {
        const Geometry geometry(ctx);
        ctx.Output("Output").dims = geometry.layout.FromKernel(geometry.output);
      })
      .Access(framework::MemoryAccess::kStrided)
      .Kernels<ConvKernel>();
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
}

}  // namespace paddle::operators

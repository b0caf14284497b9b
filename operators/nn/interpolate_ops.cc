// Resizing of images. Coordinates are worked out in float32, as PaddlePaddle
// does, since a nearest pixel can depend on the rounding.

#include <any>
#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "framework/tensor/channels_last.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/conv/layout.h"
#include "operators/engines/conv/window.h"
#include "operators/families.h"
#include "operators/nn/gradients.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::Floats;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

struct Method {
  bool is_bilinear;
  bool is_v2;  // It steps by 1 / scale, not by the ratio of the sizes.
};

// One axis.
struct Stretch {
  // The pixels on both sides of a point, and the second's weight.
  struct Between {
    int64_t first;
    int64_t second;
    float weight;
  };

  HOSTDEVICE int64_t PixelAt(double point) const {
    return point < static_cast<double>(from) ? static_cast<int64_t>(point)
                                             : from - 1;
  }

  HOSTDEVICE int64_t Nearest(int64_t i) const {
    return PixelAt(step * static_cast<float>(i) + (aligns_corners ? 0.5 : 0));
  }

  HOSTDEVICE Between Neighbours(int64_t i) const {
    const auto index = static_cast<float>(i);
    const float point = aligns_centres
                            ? std::max(step * (index + 0.5F) - 0.5F, 0.0F)
                            : step * index;
    const int64_t first = PixelAt(point);
    return {first, std::min(first + 1, from - 1),
            point - static_cast<float>(first)};
  }

  int64_t from;
  int64_t to;
  float step;
  bool aligns_corners;
  bool aligns_centres;
};

using Resizing = std::array<Stretch, 2>;

// Empty if none is given, and nothing until it has been computed.
std::optional<Floats> ScalesOf(const InferContext& ctx) {
  Floats scales = ctx.Attr<Floats>("scale");
  if (ctx.HasInput("Scale")) {
    const Tensor* given = ctx.InputTensor("Scale");
    if (given == nullptr) return std::nullopt;
    scales.resize(std::min<int64_t>(given->numel(), 3));
    for (size_t i = 0; i < scales.size(); ++i)
      scales[i] = given->At(static_cast<int64_t>(i)).To<double>();
  }
  if (scales.size() > 2 || !std::ranges::all_of(scales, [](double scale) {
        return scale > 0x1p-32;
      })) {
    throw ValueError("scale is ", framework::ToString(scales),
                     "; expected one or two numbers above 2^-32");
  }
  if (scales.size() == 1) scales.push_back(scales[0]);
  return scales;
}

Resizing ResizingOf(const InferContext& ctx, const Dims& dims) {
  constexpr IntsArgument kSize = {"out_h", "OutSize", "SizeTensor"};
  const std::optional<Floats> scales =
      ctx.HasInput("SizeTensor") ? Floats() : ScalesOf(ctx);
  const bool is_scaled = scales && !scales->empty();
  const bool is_sized = kSize.Slot(ctx).has_value();
  const std::optional<Ints> sizes =
      is_sized ? kSize.Read(ctx)
               : Ints{ctx.Attr<int64_t>("out_h"), ctx.Attr<int64_t>("out_w")};
  const bool aligns_corners = ctx.Attr<bool>("align_corners");
  Resizing resizing;
  for (size_t axis = 0; axis < 2; ++axis) {
    auto& [from, to, step, corners, centres] = resizing[axis];
    resizing[axis] = {dims[static_cast<int>(axis) + 2], kUnknownSize, 0,
                      aligns_corners,
                      !aligns_corners && ctx.Attr<int64_t>("align_mode") == 0};
    RequireSpatialSize(from, "the image");
    if (!scales || !sizes) continue;
    const double scale = is_scaled ? (*scales)[axis] : 0;
    if (is_sized || !is_scaled) {
      to = AsPair(*sizes, "the size", 1)[axis];
    } else if (from != kUnknownSize) {
      to = platform::Convert<int64_t>(static_cast<float>(from) *
                                      static_cast<float>(scale));
      RequireSpatialSize(to, "the result");
    }
    if (aligns_corners) {
      step = to > 1 ? static_cast<float>(from - 1) / static_cast<float>(to - 1)
                    : 0;
    } else if (to > 1) {
      step = is_scaled && ctx.def().trait<Method>()->is_v2
                 ? static_cast<float>(1.0 / scale)
                 : static_cast<float>(from) / static_cast<float>(to);
    }
  }
  return resizing;
}

// A plane has `depth` elements side by side for each pixel.
template <typename T>
struct ResizeFunctor {
  using Real = ComputeType<T>;

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const Stretch down = resizing[0];
    const Stretch across = resizing[1];
    const auto line = [&](int64_t y) {
      return x + (row / down.to * down.from + y) * across.from * depth;
    };
    T* to = out + row * across.to * depth;
    if (!is_bilinear) {
      const T* from = line(down.Nearest(row % down.to));
      for (int64_t i = team.lane; i < across.to; i += team.size)
        CopyPixel(from + across.Nearest(i) * depth, to + i * depth);
      return;
    }
    const auto mix = [](Real first, Real second, Real weight) {
      return first * (1 - weight) + second * weight;
    };
    const Stretch::Between ys = down.Neighbours(row % down.to);
    const T* upper = line(ys.first);
    const T* lower = line(ys.second);
    for (int64_t i = team.lane; i < across.to; i += team.size) {
      const Stretch::Between xs = across.Neighbours(i);
      const auto along = [&](const T* from) {
        return mix(static_cast<Real>(from[xs.first * depth]),
                   static_cast<Real>(from[xs.second * depth]), xs.weight);
      };
      for (int64_t j = 0; j < depth; ++j)
        to[i * depth + j] =
            T(mix(along(upper + j), along(lower + j), ys.weight));
    }
  }

  HOSTDEVICE void CopyPixel(const T* from, T* to) const {
    if (depth == 1) {
      *to = *from;
    } else {
      memcpy(to, from, depth * sizeof(T));
    }
  }

  const T* x;
  T* out;
  Resizing resizing;
  int64_t depth;
  bool is_bilinear;
};

template <typename DeviceContext, typename T>
class InterpolateKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = ResizingOf(
        ctx, Layout(ctx, "data_layout", 4).ToKernel(ctx.Input("X").dims));
  }

  void Compute(const framework::ExecutionContext& ctx) const override {
    const auto resize = [&ctx](const Tensor& x, Tensor& out) {
      if (x.dims() == out.dims()) return out.CopyFrom(x);
      const auto& resizing = ctx.plan<Resizing>();
      const int64_t depth =
          x.is_contiguous() && out.is_contiguous() ? 1 : x.dims()[1];
      ForRows(ctx.device_context<DeviceContext>(),
              out.numel() / depth / resizing[1].to, resizing[1].to,
              2 + platform::kStoreNs * static_cast<double>(depth),
              ResizeFunctor<T>{x.data<T>(), out.data<T>(), resizing, depth,
                               ctx.def().trait<Method>()->is_bilinear});
    };
    const Layout layout(ctx, "data_layout", 4);
    const Tensor x = layout.View(ctx.Input("X"));
    Tensor out = layout.View(ctx.Output("Out"));
    if (out.place().is_cpu() && out.numel() > 0 && HasChannelsLast(x) &&
        HasChannelsLast(out))
      return resize(x, out);
    layout.Run(ctx.Input("X"), ctx.Output("Out"), resize);
  }
};

void InferShape(InferContext& ctx) {
  RequireRank(ctx, "X", 4);
  const Layout layout(ctx, "data_layout", 4);
  const Dims dims = layout.ToKernel(ctx.Input("X").dims);
  const auto [down, across] = ResizingOf(ctx, dims);
  ctx.Output("Out").dims =
      layout.FromKernel({dims[0], dims[1], down.to, across.to});
}

OpDef InterpolateOp(std::string type, std::string doc, Method method) {
  using framework::Arity;
  OpDef op(std::move(type), std::move(doc));
  Layout::AddTo(op, "data_layout");
  return op.Input("X")
      .Input("OutSize", Arity::kOptional)
      .Input("SizeTensor", Arity::kOptionalList)
      .Input("Scale", Arity::kOptional)
      .Output("Out")
      .Attr<Floats>("scale",
                    "The factors, unless an input gives them or the size.", {})
      .Attr<int64_t>("out_h", "Else, the result's height.", -1)
      .Attr<int64_t>("out_w", "And its width.", -1)
      .Attr<bool>("align_corners",
                  "Whether the corner pixels' centres coincide.", true)
      .Attr<int64_t>(
          "align_mode",
          "Else, for bilinear: with 0 the images' edges coincide, and with 1 "
          "the first pixels' centres.",
          1)
      .Trait(method)
      .Grad(gradient::OfInterpolation)
      .Precision(framework::PrecisionClass::kFloat32)
      .InferType(KeepType)
      .InferShape(InferShape)
      .Access(framework::MemoryAccess::kStrided)
      .Kernels<InterpolateKernel>(framework::FloatTypes());
}

}  // namespace

void RegisterInterpolateOps(framework::OpRegistry& ops) {
  ops.Add(InterpolateOp("nearest_interp_v2", "X resized, by the nearest pixel.",
                        {.is_bilinear = false, .is_v2 = true}));
  ops.Add(InterpolateOp("bilinear_interp_v2", "X resized, between four pixels.",
                        {.is_bilinear = true, .is_v2 = true}));
  ops.Add(InterpolateOp("nearest_interp",
                        "nearest_interp_v2, but scale only sets the size.",
                        {.is_bilinear = false, .is_v2 = false}));
  ops.Add(InterpolateOp("bilinear_interp",
                        "bilinear_interp_v2, but scale only sets the size.",
                        {.is_bilinear = true, .is_v2 = false}));
}

}  // namespace paddle::operators

// The ops that pool a region of an image into a grid of bins. They work with
// the channels last, so that a team finds a bin's pixels once for all of them.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/sequence/segments.h"
#include "platform/errors.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::OpDef;
using framework::Tensor;

enum class RoiMethod : uint8_t { kAlign, kMax, kPositionSensitive };

// One bin along one axis.
template <typename T>
struct BinAxis {
  // A point between two pixels.
  struct Sample {
    int64_t low;
    int64_t high;
    T weight;  // Of the high one.
    bool is_inside;
  };

  struct Range {
    int64_t begin;
    int64_t end;
  };

  HOSTDEVICE int64_t Clamped(T pixel) const {
    return pixel > 0
               ? static_cast<int64_t>(std::min(pixel, static_cast<T>(pixels)))
               : 0;
  }

  // The whole pixels that it touches.
  HOSTDEVICE Range Covered() const {
    return {Clamped(std::floor(index * size + start)),
            Clamped(std::ceil((index + 1) * size + start))};
  }

  // The samples that may be in the image. If their number follows the bin's
  // size, they are half a pixel apart or more, so a huge bin costs no more.
  HOSTDEVICE Range Samples() const {
    if (!(samples > 0)) return {0, 0};
    if (samples <= kMostSamples) return {0, static_cast<int64_t>(samples)};
    const T skipped = (-2 - start - index * size) * samples / size;  // Or NaN.
    const T before = skipped > 0 ? std::min<T>(skipped, 0x1p60) : 0;
    const auto begin = static_cast<int64_t>(before);
    return {begin, begin + static_cast<int64_t>(
                               std::min<T>(samples - before, 2 * pixels + 8))};
  }

  HOSTDEVICE Sample At(int64_t i) const {
    const T point =
        start + size * (index + (static_cast<T>(i) + T(0.5)) / samples);
    const int64_t low = std::min(Clamped(point), pixels - 1);
    const int64_t high = std::min(low + 1, pixels - 1);
    return {low, high,
            low == high || point < 0 ? 0 : point - static_cast<T>(low),
            point >= -1 && point <= static_cast<T>(pixels)};
  }

  static constexpr int64_t kMostSamples = 1024;

  T start;  // Of the region.
  T size;
  T index;
  T samples;
  int64_t pixels;
};

// A row is one bin of one region. X is [images, height, width, channels].
template <typename T>
struct RoiFunctor {
  // `axis` is 0 for x, and 1 for y.
  HOSTDEVICE BinAxis<T> AxisOf(const T* box, int axis, int64_t index) const {
    const auto count = static_cast<T>(bins[axis]);
    T start = box[axis] * scale;
    T end = box[axis + 2] * scale;
    T least = 1;
    if (method == RoiMethod::kMax) {
      start = std::round(start);
      end = std::round(end) + 1;
    } else if (method == RoiMethod::kPositionSensitive) {
      start = std::round(box[axis]) * scale;
      end = (std::round(box[axis + 2]) + 1) * scale;
      least = T(0.1);
    } else if (is_aligned) {
      start -= T(0.5);
      end -= T(0.5);
      least = end - start;
    }
    const T size = std::max(end - start, least) / count;
    return {start, size, static_cast<T>(index),
            ratio > 0 ? static_cast<T>(ratio) : std::ceil(size), pixels[axis]};
  }

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int64_t area = bins[0] * bins[1];
    const T* box = rois + row / area * 4;
    const BinAxis<T> across = AxisOf(box, 0, row % bins[0]);
    const BinAxis<T> down = AxisOf(box, 1, row % area / bins[0]);
    const T* image =
        x + images.Containing(row / area) * pixels[1] * pixels[0] * depth;
    T* to = out + row * channels;
    for (int64_t c = team.lane; c < channels; c += team.size) to[c] = 0;
    if (method == RoiMethod::kAlign)
      return Align(image, across, down, to, team);

    const auto [left, right] = Pixels(across);
    const auto [top, bottom] = Pixels(down);
    const bool takes_max = method == RoiMethod::kMax;
    const auto count = static_cast<T>((right - left) * (bottom - top));
    for (int64_t c = team.lane; c < channels && left < right && top < bottom;
         c += team.size) {
      const T* plane = image + (takes_max ? c : c * area + row % area);
      T total = takes_max ? -HUGE_VAL : 0;
      for (int64_t i = top; i < bottom; ++i) {
        for (int64_t j = left; j < right; ++j) {
          const T pixel = plane[(i * pixels[0] + j) * depth];
          total = !takes_max                           ? total + pixel
                  : pixel > total || std::isnan(pixel) ? pixel
                                                       : total;
        }
      }
      to[c] = takes_max ? total : total / count;
    }
  }

  // roi_pool rounds a bin's edges in float32, before it adds the start.
  HOSTDEVICE typename BinAxis<T>::Range Pixels(const BinAxis<T>& axis) const {
    if (method != RoiMethod::kMax) return axis.Covered();
    const auto edge = [&](T index) {
      return static_cast<float>(index) * static_cast<float>(axis.size);
    };
    return {axis.Clamped(std::floor(edge(axis.index)) + axis.start),
            axis.Clamped(std::ceil(edge(axis.index + 1)) + axis.start)};
  }

  template <typename Team>
  HOSTDEVICE void Align(const T* image, const BinAxis<T>& across,
                        const BinAxis<T>& down, T* to, Team team) const {
    const auto rows = down.Samples();
    const auto columns = across.Samples();
    const T share = 1 / (down.samples * across.samples);
    const int64_t length = channels;
    for (int64_t i = rows.begin; i < rows.end; ++i) {
      const auto v = down.At(i);
      for (int64_t j = columns.begin; j < columns.end && v.is_inside; ++j) {
        const auto u = across.At(j);
        if (!u.is_inside) continue;
        for (int side = 0; side < 2; ++side) {
          const T* line =
              image + (side == 0 ? v.low : v.high) * pixels[0] * length;
          const T weight = (side == 0 ? 1 - v.weight : v.weight) * share;
          const T* first = line + u.low * length;
          const T* second = line + u.high * length;
          for (int64_t c = team.lane; c < length; c += team.size)
            to[c] += first[c] * (weight * (1 - u.weight)) +
                     second[c] * (weight * u.weight);
        }
      }
    }
  }

  RoiMethod method;
  const T* x;
  const T* rois;
  T* out;
  Segments images;
  int64_t pixels[2];
  int64_t bins[2];
  int64_t depth;     // X's channels.
  int64_t channels;  // The result's.
  T scale;
  int64_t ratio = 0;
  bool is_aligned = false;
};

RoiMethod MethodOf(const framework::OpContext& ctx) {
  return *ctx.def().trait<RoiMethod>();
}

Dims PooledRoiShape(const framework::OpContext& ctx, const Dims& x,
                    const Dims& rois) {
  Dims dims = {rois[0], x[1], IntAttr(ctx, "pooled_height", 1),
               IntAttr(ctx, "pooled_width", 1)};
  if (x[2] == 0 || x[3] == 0)
    throw ValueError("X has the shape ", x, "; expected a pixel");
  if (MethodOf(ctx) == RoiMethod::kAlign)
    IntAttr(ctx, "sampling_ratio", INT32_MIN, BinAxis<float>::kMostSamples);
  if (MethodOf(ctx) != RoiMethod::kPositionSensitive) return dims;
  dims[1] = IntAttr(ctx, "output_channels", 1);
  if (!framework::MayBeEqual({x[1]}, {SizeOfAxes(dims, 1, 4)}))
    throw ValueError("X has ", x[1],
                     " channels; expected output_channels for each bin");
  return dims;
}

template <typename DeviceContext, typename T>
class RoiKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Dims& from = ctx.Input("X").dims();
    const Tensor& rois = ctx.Input("ROIs");
    const SegmentTable images(ctx, "RoisNum", rois.dims()[0]);
    if (images.count() != from[0]) {
      throw ValueError("there are regions for ", images.count(),
                       " images, but X has ", from[0],
                       "; RoisNum must say how many each has");
    }
    const Dims dims = PooledRoiShape(ctx, from, rois.dims());
    const Dims channels_last = {0, 2, 3, 1};
    Tensor out = ctx.AllocateOutput("Out", dims).Transpose(channels_last);
    if (out.numel() == 0) return;
    const Tensor x = ctx.Input("X").Transpose(channels_last).Contiguous();
    Tensor pooled(out.dtype(), out.dims(), out.place());
    RoiFunctor<T> functor = {MethodOf(ctx),
                             x.data<T>(),
                             rois.data<T>(),
                             pooled.data<T>(),
                             images.view(),
                             {from[3], from[2]},
                             {dims[3], dims[2]},
                             from[1],
                             dims[1],
                             static_cast<T>(ctx.Attr<double>("spatial_scale"))};
    if (functor.method == RoiMethod::kAlign) {
      functor.ratio = ctx.Attr<int64_t>("sampling_ratio");
      functor.is_aligned = ctx.Attr<bool>("aligned");
    }
    ForRows(ctx.device_context<DeviceContext>(), out.numel() / dims[1], dims[1],
            10, functor);
    out.CopyFrom(pooled);
  }
};

OpDef RoiOp(const char* type, std::string doc, RoiMethod method) {
  return OpDef(type, std::move(doc))
      .Input("X")
      .Input("ROIs")
      .Input("RoisNum", framework::Arity::kOptional)
      .Output("Out")
      .Attr<int64_t>("pooled_height", "The number of bins down a region.", 1)
      .Attr<int64_t>("pooled_width", "The number of bins across.", 1)
      .Attr<double>("spatial_scale",
                    "The factor from the regions' pixels to X's.", 1)
      .Trait(method)
      .Trait(LodTrait{{{"ROIs", "RoisNum"}},
                      {{"Out", "RoisNum"}},
                      /*has_paddle_slots=*/true})
      .InferType([](InferContext& ctx) {
        RequireType(ctx, "ROIs", ctx.Input("X").dtype);
        RequireIntegers(ctx, "RoisNum");
        KeepType(ctx);
      })
      .InferShape([](InferContext& ctx) {
        RequireRank(ctx, "X", 4);
        RequireShape(ctx, "ROIs", {framework::kUnknownSize, 4});
        ctx.Output("Out").dims =
            PooledRoiShape(ctx, ctx.Input("X").dims, ctx.Input("ROIs").dims);
      })
      .Access(framework::MemoryAccess::kAllocatesOutputs)
      .Precision(framework::PrecisionClass::kFloat32)
      .NoGrad()
      .Kernels<RoiKernel>(framework::RealTypes())
      .Pir({.name = type});
}

}  // namespace

void RegisterRoiOps(framework::OpRegistry& ops) {
  ops.Add(
      RoiOp("roi_align",
            "The mean of bilinear samples in each bin of each region. RoisNum "
            "counts each image's regions.",
            RoiMethod::kAlign)
          .Attr<int64_t>(
              "sampling_ratio",
              "A bin's samples along each axis; -1 means one for each pixel.",
              -1)
          .Attr<bool>("aligned",
                      "Whether regions are measured from the edge of the first "
                      "pixel, not its centre.",
                      false));
  ops.Add(RoiOp("roi_pool", "The maximum of each bin of each region.",
                RoiMethod::kMax)
              .SideOutputs({"Argmax"}));
  ops.Add(RoiOp("psroi_pool",
                "The mean of each bin of each region, from channels that only "
                "that bin uses.",
                RoiMethod::kPositionSensitive)
              .Attr<int64_t>("output_channels",
                             "The number of the result's channels."));
}

}  // namespace paddle::operators

// Resizing is separable, so any rank and the transpose go one axis at a time.
// Images, the common case, have a kernel that does both of their axes at once.

#include "operators/engines/resize/resize.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "operators/common/arguments.h"
#include "operators/common/halves.h"
#include "operators/common/on_device.h"
#include "operators/engines/conv/cpu/interpolate.h"
#include "platform/for_range.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Tensor;

HOSTDEVICE int64_t PixelAt(const ResizeAxis& axis, double point) {
  return point < static_cast<double>(axis.from) ? static_cast<int64_t>(point)
                                                : axis.from - 1;
}

HOSTDEVICE int64_t Nearest(const ResizeAxis& axis, int64_t i) {
  const auto index = static_cast<float>(i);
  if (axis.coordinates == Coordinates::kAsymmetric)
    return PixelAt(axis, axis.step * index);
  if (axis.coordinates == Coordinates::kAlignCorners)
    return PixelAt(axis, axis.step * index + 0.5);
  return PixelAt(axis, axis.step * (index + 0.5F));
}

HOSTDEVICE LinearTaps TapsOf(const ResizeAxis& axis, int64_t i) {
  const auto index = static_cast<float>(i);
  const float point = axis.coordinates == Coordinates::kHalfPixel
                          ? std::max(axis.step * (index + 0.5F) - 0.5F, 0.0F)
                          : axis.step * index;
  const int64_t first = PixelAt(axis, point);
  return {first, std::min(first + 1, axis.from - 1),
          point - static_cast<float>(first)};
}

// A row is a line of the result. A plane has `channels` elements side by side
// for each pixel.
template <typename T>
struct ImageFunctor {
  using Real = ComputeType<T>;

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    if (channels == 1)
      return ResizeLine(row, team, std::integral_constant<int64_t, 1>());
    ResizeLine(row, team, channels);
  }

  template <typename Team, typename Depth>
  HOSTDEVICE void ResizeLine(int64_t row, Team team, Depth depth) const {
    const ResizeAxis down = height;
    const ResizeAxis across = width;
    const auto line = [&](int64_t y) {
      return x + (row / down.to * down.from + y) * across.from * depth;
    };
    T* to = out + row * across.to * depth;
    if (mode == ResizeMode::kNearest) {
      const T* from = line(Nearest(down, row % down.to));
      for (int64_t i = team.lane; i < across.to; i += team.size) {
        const T* pixel = from + Nearest(across, i) * depth;
        if (depth == 1) {
          to[i] = *pixel;
        } else {
          memcpy(to + i * depth, pixel, depth * sizeof(T));
        }
      }
      return;
    }
    const auto mix = [](Real first, Real last, Real weight) {
      return first * (1 - weight) + last * weight;
    };
    const LinearTaps ys = TapsOf(down, row % down.to);
    const T* upper = line(ys.first);
    const T* lower = line(ys.last);
    for (int64_t i = team.lane; i < across.to; i += team.size) {
      const LinearTaps xs = TapsOf(across, i);
      const auto along = [&](const T* from) {
        return mix(static_cast<Real>(from[xs.first * depth]),
                   static_cast<Real>(from[xs.last * depth]), xs.weight);
      };
      for (int64_t j = 0; j < depth; ++j)
        to[i * depth + j] =
            T(mix(along(upper + j), along(lower + j), ys.weight));
    }
  }

  const T* x;
  T* out;
  ResizeAxis height;
  ResizeAxis width;
  int64_t channels;
  ResizeMode mode;
};

std::vector<LinearTaps> AllTapsOf(const ResizeAxis& axis) {
  std::vector<LinearTaps> taps(axis.to);
  for (int64_t i = 0; i < axis.to; ++i) taps[i] = TapsOf(axis, i);
  return taps;
}

void ResizeImage(const Resizing& resizing, const Tensor& x, Tensor& out) {
  const ResizeAxis& width = resizing.axes[1];
  const int64_t depth =
      x.is_contiguous() && out.is_contiguous() ? 1 : x.dims()[1];
  const NetworkLoops* loops = FindNetworkLoops(platform::ActiveIsa());
  if (loops != nullptr && out.place().is_cpu() &&
      out.dtype() == DataType::kFloat32 && resizing.mode == ResizeMode::kLinear)
    return Interpolate(*loops, x, depth, AllTapsOf(resizing.axes[0]),
                       AllTapsOf(width), out);
  OnDevice(out.place(), [&](const auto& device) {
    VisitFloatType(out.dtype(), [&]<typename T>() {
      ForRows(device, out.numel() / depth / width.to, width.to,
              2 + platform::kStoreNs * static_cast<double>(depth),
              ImageFunctor<T>{x.data<T>(), out.data<T>(), resizing.axes[0],
                              width, depth, resizing.mode});
    });
  });
}

// Keys' cubic filter, at a distance from its centre.
template <typename T>
HOSTDEVICE T Cubic(T distance, T a) {
  if (distance <= 1)
    return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? ((distance - 5) * distance + 8) * distance * a - 4 * a
                      : 0;
}

// How one axis is resampled. Neither end of a span falls as the result's index
// rises.
struct AxisFilter {
  struct Span {
    int64_t begin;
    int64_t end;
  };

  HOSTDEVICE float stretch() const { return std::max(axis.step, 1.0F); }
  HOSTDEVICE float radius() const {
    return (mode == ResizeMode::kCubic ? 2 : 1) * stretch();
  }

  // The most pixels in a span.
  int64_t width() const {
    if (!antialias) return mode == ResizeMode::kCubic ? 4 : 2;
    return PixelAt(axis, 2 * radius() + 1) + 2;
  }

  HOSTDEVICE float PointOf(int64_t i) const {
    const auto index = static_cast<float>(i);
    if (antialias) return axis.step * (index + 0.5F);
    return axis.coordinates == Coordinates::kHalfPixel
               ? axis.step * (index + 0.5F) - 0.5F
               : axis.step * index;
  }

  HOSTDEVICE int64_t Clamped(double point) const {
    return PixelAt(axis, std::max(point, 0.0));
  }

  HOSTDEVICE Span SpanOf(int64_t i) const {
    if (mode == ResizeMode::kNearest)
      return {Nearest(axis, i), Nearest(axis, i) + 1};
    const double point = PointOf(i);
    if (antialias)
      return {Clamped(point - radius() + 0.5),
              Clamped(point + radius() - 0.5) + 1};
    if (mode == ResizeMode::kCubic)
      return {Clamped(floor(point) - 1), Clamped(floor(point) + 2) + 1};
    return {TapsOf(axis, i).first, TapsOf(axis, i).last + 1};
  }

  // Sets a weight for each pixel of the span.
  template <typename T>
  HOSTDEVICE void Weigh(int64_t i, T* weights) const {
    const auto [begin, end] = SpanOf(i);
    const T point = PointOf(i);
    for (int64_t k = 0; k < end - begin; ++k) weights[k] = 0;
    if (end - begin == 1) {
      weights[0] = 1;
    } else if (antialias) {  // As Pillow does it.
      T total = 0;
      for (int64_t k = begin; k < end; ++k) {
        const T distance =
            std::abs(static_cast<T>(k) + T(0.5) - point) / stretch();
        total += weights[k - begin] = mode == ResizeMode::kCubic
                                          ? Cubic(distance, T(-0.5))
                                          : std::max<T>(1 - distance, 0);
      }
      for (int64_t k = 0; k < end - begin && total != 0; ++k)
        weights[k] /= total;
    } else if (mode == ResizeMode::kCubic) {  // The edge pixels go on outside.
      for (int tap = -1; tap <= 2; ++tap) {
        const double pixel = floor(static_cast<double>(point)) + tap;
        weights[Clamped(pixel) - begin] +=
            Cubic(static_cast<T>(std::abs(pixel - point)), T(-0.75));
      }
    } else {
      weights[1] = TapsOf(axis, i).weight;
      weights[0] = 1 - weights[1];
    }
  }

  ResizeAxis axis;
  ResizeMode mode;
  bool antialias;
};

// Along one axis, resizing is a product with a banded matrix. This is the
// matrix or its transpose, by rows.
template <typename T>
struct BandedMatrix {
  using Span = AxisFilter::Span;

  // Calls body(column, weight) for each of a row's elements in the band.
  template <typename Body>
  HOSTDEVICE void ForEachIn(int64_t i, const Body& body) const {
    const Span row = is_transposed ? readers[i] : spans[i];
    for (int64_t k = row.begin; k < row.end; ++k) {
      body(k, is_transposed ? weights[k * width + i - spans[k].begin]
                            : weights[i * width + k - row.begin]);
    }
  }

  int64_t num_rows;
  int64_t num_columns;
  bool is_transposed;
  int64_t width;
  Span* spans;    // For each of the result's pixels,
  T* weights;     // with `width` of these.
  Span* readers;  // For each of the image's pixels: the result's that it is in.
};

// Fills in the matrix on its device, so that a GPU waits for no copy.
template <typename T>
struct MatrixFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    using Span = AxisFilter::Span;
    if (i < filter.axis.to) {
      matrix.spans[i] = filter.SpanOf(i);
      filter.Weigh(i, matrix.weights + i * matrix.width);
    }
    if (matrix.is_transposed && i < filter.axis.from) {
      matrix.readers[i] = {
          FirstWhere([i](const Span& span) { return span.end > i; }),
          FirstWhere([i](const Span& span) { return span.begin > i; })};
    }
  }

  // A binary search among the result's pixels.
  template <typename Test>
  HOSTDEVICE int64_t FirstWhere(const Test& test) const {
    int64_t low = 0;
    for (int64_t high = filter.axis.to; low < high;) {
      const int64_t middle = (low + high) / 2;
      if (test(filter.SpanOf(middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  AxisFilter filter;
  BandedMatrix<T> matrix;
};

// Multiplies along the middle axis of [outer, columns, inner]. Each element
// gathers its terms, so sums have a fixed order.
template <typename T>
struct ProductFunctor {
  // A row runs along `inner`, or along the middle axis if that is the last.
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    if (inner == 1) {
      const T* from = x + row * matrix.num_columns;
      for (int64_t i = team.lane; i < matrix.num_rows; i += team.size) {
        T sum = 0;
        matrix.ForEachIn(i,
                         [&](int64_t k, T weight) { sum += weight * from[k]; });
        out[row * matrix.num_rows + i] = sum;
      }
      return;
    }
    const int64_t i = row % matrix.num_rows;
    const int64_t length = inner;
    const T* from = x + row / matrix.num_rows * matrix.num_columns * length;
    T* to = out + row * length;
    for (int64_t j = team.lane; j < length; j += team.size) to[j] = 0;
    matrix.ForEachIn(i, [&](int64_t k, T weight) {
      for (int64_t j = team.lane; j < length; j += team.size)
        to[j] += weight * from[k * length + j];
    });
  }

  const T* x;
  T* out;
  int64_t inner;
  BandedMatrix<T> matrix;
};

// Along the axis `index` of the tensors, which are contiguous.
template <typename T, typename DeviceContext>
void ResizeAlong(const DeviceContext& device, const AxisFilter& filter,
                 bool is_transposed, int index, const Tensor& x, Tensor& out) {
  const ResizeAxis& axis = filter.axis;
  const int64_t rows = out.dims()[index];
  Tensor spans(DataType::kInt64, {axis.to + (is_transposed ? rows : 0), 2},
               out.place());
  Tensor weights(out.dtype(), {axis.to, filter.width()}, out.place());
  auto* const first = reinterpret_cast<AxisFilter::Span*>(spans.raw_data());
  const BandedMatrix<T> matrix = {
      rows,  x.dims()[index],   is_transposed,  filter.width(),
      first, weights.data<T>(), first + axis.to};
  constexpr double kSearchNs = 100;
  platform::ForRange<DeviceContext>(device, std::max(rows, axis.to), kSearchNs)(
      MatrixFunctor<T>{filter, matrix});

  const int64_t inner = SizeOfAxes(x.dims(), index + 1, x.rank());
  const int64_t length = inner == 1 ? rows : inner;
  const double terms = 2 + 2 * static_cast<double>(matrix.num_columns) /
                               static_cast<double>(rows);
  ForRows(device, out.numel() / length, length,
          terms * (inner == 1 ? 1 : platform::kStoreNs),
          ProductFunctor<T>{x.data<T>(), out.data<T>(), inner, matrix});
}

// The tensors are contiguous, and their spatial axes start at `first_axis`.
void ResizeAxisByAxis(const Resizing& resizing, bool is_transposed,
                      int first_axis, Tensor x, Tensor out) {
  if (IsHalf(out.dtype())) {
    const Tensor sums(DataType::kFloat32, out.dims(), out.place());
    ResizeAxisByAxis(resizing, is_transposed, first_axis, Widened(x), sums);
    return Narrow(sums, out);
  }
  int index = first_axis;
  for (const ResizeAxis& axis : resizing.axes) {
    Dims dims = x.dims();
    dims[index] = out.dims()[index];
    Tensor next = &axis == &resizing.axes.back()
                      ? out
                      : Tensor(out.dtype(), dims, out.place());
    const AxisFilter filter = {axis, resizing.mode, resizing.antialias};
    OnDevice(out.place(), [&](const auto& device) {
      if (out.dtype() == DataType::kFloat32) {
        ResizeAlong<float>(device, filter, is_transposed, index, x, next);
      } else {
        ResizeAlong<double>(device, filter, is_transposed, index, x, next);
      }
    });
    x = next;
    ++index;
  }
}

void ResizeInMemoryOrder(const Resizing& resizing, bool is_transposed,
                         const Tensor& x, const Tensor& out) {
  if (x.is_contiguous() && out.is_contiguous())
    return ResizeAxisByAxis(resizing, is_transposed, 2, x, out);
  const Dims order = {0, 2, 3, 1};
  ResizeAxisByAxis(resizing, is_transposed, 1, x.Transpose(order),
                   out.Transpose(order));
}

}  // namespace

void Resize(const Resizing& resizing, const Tensor& x, Tensor& out) {
  if (x.dims() == out.dims()) return out.CopyFrom(x);
  if (resizing.axes.size() == 2 && resizing.mode != ResizeMode::kCubic &&
      !resizing.antialias)
    return ResizeImage(resizing, x, out);
  ResizeInMemoryOrder(resizing, /*is_transposed=*/false, x, out);
}

void ResizeTransposed(const Resizing& resizing, const Tensor& values,
                      Tensor& out) {
  if (values.dims() == out.dims()) return out.CopyFrom(values);
  ResizeInMemoryOrder(resizing, /*is_transposed=*/true, values, out);
}

}  // namespace paddle::operators

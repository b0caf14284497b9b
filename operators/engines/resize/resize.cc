// Resizing is separable, so any rank and the transpose go one axis at a time.
// Images, the common case, have a kernel that does both of their axes at once.

#include "operators/engines/resize/resize.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "operators/common/arguments.h"
#include "operators/common/halves.h"
#include "operators/common/on_device.h"
#include "platform/for_range.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Tensor;

// The image's pixels that one of the result's is made of. Neither ever falls as
// the result's index rises.
struct Taps {
  int64_t first;
  int64_t last;
  float weight;  // Of the last. The first has the rest.
};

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

HOSTDEVICE Taps LinearTaps(const ResizeAxis& axis, int64_t i) {
  const auto index = static_cast<float>(i);
  const float point = axis.coordinates == Coordinates::kHalfPixel
                          ? std::max(axis.step * (index + 0.5F) - 0.5F, 0.0F)
                          : axis.step * index;
  const int64_t first = PixelAt(axis, point);
  return {first, std::min(first + 1, axis.from - 1),
          point - static_cast<float>(first)};
}

HOSTDEVICE Taps TapsAt(ResizeMode mode, const ResizeAxis& axis, int64_t i) {
  if (mode == ResizeMode::kLinear) return LinearTaps(axis, i);
  const int64_t pixel = Nearest(axis, i);
  return {pixel, pixel, 0};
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
    const Taps ys = LinearTaps(down, row % down.to);
    const T* upper = line(ys.first);
    const T* lower = line(ys.last);
    for (int64_t i = team.lane; i < across.to; i += team.size) {
      const Taps xs = LinearTaps(across, i);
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

void ResizeImage(const Resizing& resizing, const Tensor& x, Tensor& out) {
  const ResizeAxis& width = resizing.axes[1];
  const int64_t depth =
      x.is_contiguous() && out.is_contiguous() ? 1 : x.dims()[1];
  OnDevice(out.place(), [&](const auto& device) {
    VisitFloatType(out.dtype(), [&]<typename T>() {
      ForRows(device, out.numel() / depth / width.to, width.to,
              2 + platform::kStoreNs * static_cast<double>(depth),
              ImageFunctor<T>{x.data<T>(), out.data<T>(), resizing.axes[0],
                              width, depth, resizing.mode});
    });
  });
}

// Along one axis, resizing is a product with a banded matrix. This is the
// matrix or its transpose, by rows.
template <typename T>
struct BandedMatrix {
  // The columns from `begin` up to `end` are in the band. In the transpose,
  // those before `middle` take their last tap's weight, and the others their
  // first's.
  struct Row {
    int64_t begin;
    int64_t middle;
    int64_t end;
  };

  struct Weights {
    T first;
    T last;
  };

  // Calls body(column, weight) for each of a row's elements in the band.
  template <typename Body>
  HOSTDEVICE void ForEachIn(int64_t i, const Body& body) const {
    const Row row = rows[i];
    if (is_transposed) {
      for (int64_t k = row.begin; k < row.middle; ++k) body(k, weights[k].last);
      for (int64_t k = row.middle; k < row.end; ++k) body(k, weights[k].first);
    } else {
      body(row.begin, weights[i].first);
      if (row.middle < row.end) body(row.middle, weights[i].last);
    }
  }

  int64_t num_rows;
  int64_t num_columns;
  bool is_transposed;
  Row* rows;
  Weights* weights;  // For each of the result's pixels.
};

// Fills in the matrix on its device, so that a GPU waits for no copy.
template <typename T>
struct MatrixFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    if (i < axis.to) {
      const Taps taps = TapsAt(mode, axis, i);
      const T weight = taps.first == taps.last ? 0 : taps.weight;
      matrix.weights[i] = {1 - weight, weight};
      if (!matrix.is_transposed)
        matrix.rows[i] = {taps.first, taps.first + 1, taps.last + 1};
    }
    if (matrix.is_transposed && i < axis.from) {
      matrix.rows[i] = {
          FirstWhere([i](const Taps& taps) { return taps.last >= i; }),
          FirstWhere([i](const Taps& taps) { return taps.first >= i; }),
          FirstWhere([i](const Taps& taps) { return taps.first > i; })};
    }
  }

  // A binary search among the result's pixels.
  template <typename Test>
  HOSTDEVICE int64_t FirstWhere(const Test& test) const {
    int64_t low = 0;
    for (int64_t high = axis.to; low < high;) {
      const int64_t middle = (low + high) / 2;
      if (test(TapsAt(mode, axis, middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  ResizeMode mode;
  ResizeAxis axis;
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
void ResizeAlong(const DeviceContext& device, ResizeMode mode,
                 const ResizeAxis& axis, bool is_transposed, int index,
                 const Tensor& x, Tensor& out) {
  using Row = typename BandedMatrix<T>::Row;
  using Weights = typename BandedMatrix<T>::Weights;
  const int64_t rows = out.dims()[index];
  const auto row_memory = platform::Allocate(out.place(), rows * sizeof(Row));
  const auto weight_memory =
      platform::Allocate(out.place(), axis.to * sizeof(Weights));
  const BandedMatrix<T> matrix = {
      rows, x.dims()[index], is_transposed,
      reinterpret_cast<Row*>(row_memory->data()),
      reinterpret_cast<Weights*>(weight_memory->data())};
  constexpr double kSearchNs = 100;
  platform::ForRange<DeviceContext>(device, std::max(rows, axis.to), kSearchNs)(
      MatrixFunctor<T>{mode, axis, matrix});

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
    OnDevice(out.place(), [&](const auto& device) {
      if (out.dtype() == DataType::kFloat32) {
        ResizeAlong<float>(device, resizing.mode, axis, is_transposed, index, x,
                           next);
      } else {
        ResizeAlong<double>(device, resizing.mode, axis, is_transposed, index,
                            x, next);
      }
    });
    x = next;
    ++index;
  }
}

}  // namespace

void Resize(const Resizing& resizing, const Tensor& x, Tensor& out) {
  if (x.dims() == out.dims()) return out.CopyFrom(x);
  if (resizing.axes.size() == 2) return ResizeImage(resizing, x, out);
  ResizeAxisByAxis(resizing, /*is_transposed=*/false, 2, x, out);
}

void ResizeTransposed(const Resizing& resizing, const Tensor& values,
                      Tensor& out) {
  if (values.dims() == out.dims()) return out.CopyFrom(values);
  if (values.is_contiguous() && out.is_contiguous())
    return ResizeAxisByAxis(resizing, /*is_transposed=*/true, 2, values, out);
  const Dims memory_order = {0, 2, 3, 1};
  ResizeAxisByAxis(resizing, /*is_transposed=*/true, 1,
                   values.Transpose(memory_order), out.Transpose(memory_order));
}

}  // namespace paddle::operators

#include "operators/engines/conv/pooling.h"

#include <cfloat>
#include <cmath>

#include "operators/common/on_device.h"
#include "operators/engines/conv/points.h"
#include "operators/nn/row_sum.h"
#include "platform/for_range.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

// Calls `body` with the index of each pixel in a box of one plane.
template <typename Body>
HOSTDEVICE void ForPixelsIn(const Window& window, int rank, int64_t plane,
                            const Box& box, const Body& body) {
  const int last = rank - 1;
  ForEachPoint(last, box, [&](const Point& point) {
    const int64_t start =
        Ravel<kImage>(window, last, plane, point) * window[last].image;
    for (int64_t i = box[last].begin; i < box[last].end; ++i) body(start + i);
  });
}

// The pixels under the window at a position, along the first `rank` axes.
HOSTDEVICE Box PixelsUnder(const Pooling& pooling, int rank,
                           const Point& position) {
  Box box;
  for (int i = 0; i < rank; ++i)
    box[i] = pooling.Inside(pooling.window[i], position[i]);
  return box;
}

// Sets `position` to a result's, and calls `body` with the index of each pixel
// under its window.
template <typename Body>
HOSTDEVICE void ForPixelsUnder(const Pooling& pooling, int rank, int64_t result,
                               Point& position, const Body& body) {
  const int64_t plane =
      Unravel<kPositions>(pooling.window, rank, result, position);
  ForPixelsIn(pooling.window, rank, plane, PixelsUnder(pooling, rank, position),
              body);
}

// A row is a line of the result.
template <typename T, typename Rank>
struct PoolFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int last = rank - 1;
    const WindowAxis& across = pooling.window[last];
    Point position;
    const int64_t plane =
        Unravel<kPositions>(pooling.window, last, row, position);
    Box box = PixelsUnder(pooling, last, position);
    const double lines = pooling.DivisorAt(last, position);
    for (int64_t i = team.lane; i < across.positions; i += team.size) {
      box[last] = pooling.Inside(across, i);
      out[row * across.positions + i] = T(
          pooling.is_max
              ? Greatest(plane, box)
              : Sum(plane, box) /
                    (lines * static_cast<double>(pooling.Counted(across, i))));
    }
  }

  HOSTDEVICE double Sum(int64_t plane, const Box& box) const {
    double sum = 0;
    ForPixelsIn(pooling.window, rank, plane, box,
                [&](int64_t i) { sum += platform::Convert<double>(x[i]); });
    return sum;
  }

  HOSTDEVICE double Greatest(int64_t plane, const Box& box) const {
    // PaddlePaddle's answer for a window that lies wholly in the padding.
    for (int i = 0; i < rank; ++i) {
      if (box[i].size() <= 0) return -FLT_MAX;
    }
    ComputeType<T> greatest = -INFINITY;
    ForPixelsIn(pooling.window, rank, plane, box, [&](int64_t i) {
      const auto pixel = static_cast<ComputeType<T>>(x[i]);
      greatest = pixel > greatest || std::isnan(pixel) ? pixel : greatest;
    });
    return greatest;
  }

  const T* x;
  T* out;
  Rank rank;
  Pooling pooling;
};

// The commonest pooling has one result for a plane, which a team can share.
template <typename T>
struct PlaneMeanFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t plane, Team team) const {
    RowSum<T> sum;
    for (int64_t i = team.lane; i < pixels; i += team.size)
      sum.Add(platform::Convert<double>(x[plane * pixels + i]));
    const double mean = sum.Over(team) / static_cast<double>(pixels);
    if (team.lane == 0) out[plane] = T(mean);
  }

  const T* x;
  T* out;
  int64_t pixels;
};

// The first of a window's greatest pixels, or its last NaN, or -1 if it is all
// padding.
template <typename T, typename Rank>
struct ArgMaxFunctor {
  HOSTDEVICE void operator()(int64_t result) const {
    int64_t best = -1;
    ComputeType<T> greatest = 0;
    Point position;
    ForPixelsUnder(pooling, rank, result, position, [&](int64_t i) {
      const auto pixel = static_cast<ComputeType<T>>(x[i]);
      if (best >= 0 && !(pixel > greatest || std::isnan(pixel))) return;
      best = i;
      greatest = pixel;
    });
    arg_max[result] = best;
  }

  const T* x;
  int64_t* arg_max;
  Rank rank;
  Pooling pooling;
};

// Each element of `out` gathers its terms, so sums have a fixed order.
template <typename T, typename Rank>
struct PoolAsFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    out[i] = T(spreads ? SumForPixel(i) : SumForResult(i));
  }

  HOSTDEVICE double Term(int64_t result, const Point& position,
                         int64_t pixel) const {
    const auto value =
        platform::Convert<double>(values[spreads ? result : pixel]);
    if (pooling.is_max) return arg_max[result] == pixel ? value : 0;
    return value / pooling.DivisorAt(rank, position);
  }

  HOSTDEVICE double SumForResult(int64_t result) const {
    double sum = 0;
    Point position;
    ForPixelsUnder(pooling, rank, result, position, [&](int64_t pixel) {
      sum += Term(result, position, pixel);
    });
    return sum;
  }

  HOSTDEVICE double SumForPixel(int64_t pixel) const {
    Point point;
    const int64_t plane = Unravel<kImage>(pooling.window, rank, pixel, point);
    Box positions;
    for (int i = 0; i < rank; ++i)
      positions[i] = pooling.PositionsOver(pooling.window[i], point[i]);
    double sum = 0;
    ForEachPoint(rank, positions, [&](const Point& position) {
      sum += Term(Ravel<kPositions>(pooling.window, rank, plane, position),
                  position, pixel);
    });
    return sum;
  }

  const T* values;
  T* out;
  const int64_t* arg_max;
  bool spreads;
  Rank rank;
  Pooling pooling;
};

template <typename T, typename DeviceContext>
void PoolOn(const DeviceContext& device, const Pooling& pooling,
            const Tensor& x, Tensor& out) {
  if (pooling.is_mean_of_all()) {
    const int64_t pixels = pooling.window.Volume(kImage);
    return ForRows(device, out.numel(), pixels, 1,
                   PlaneMeanFunctor<T>{x.data<T>(), out.data<T>(), pixels});
  }
  const int64_t width = pooling.window.back().positions;
  const double element_ns =
      4 + static_cast<double>(x.numel()) / static_cast<double>(out.numel());
  VisitRank(pooling.window, [&](auto rank) {
    ForRows(device, out.numel() / width, width, element_ns,
            PoolFunctor<T, decltype(rank)>{x.data<T>(), out.data<T>(), rank,
                                           pooling});
  });
}

template <typename T, typename DeviceContext>
void PoolAsOn(const DeviceContext& device, const Pooling& pooling,
              const Tensor& x, bool spreads, const Tensor& values,
              Tensor& out) {
  using ForRange = platform::ForRange<DeviceContext>;
  constexpr double kPixelNs = 20;
  const int64_t maxima = pooling.is_max ? (spreads ? values : out).numel() : 0;
  Tensor indices(framework::DataType::kInt64, {maxima}, out.place());
  auto* const arg_max = indices.data<int64_t>();
  VisitRank(pooling.window, [&](auto rank) {
    using Rank = decltype(rank);
    if (maxima > 0) {
      const Tensor dense = x.Contiguous();
      ForRange(device, maxima, kPixelNs)(
          ArgMaxFunctor<T, Rank>{dense.data<T>(), arg_max, rank, pooling});
    }
    ForRange(device, out.numel(), kPixelNs)(PoolAsFunctor<T, Rank>{
        values.data<T>(), out.data<T>(), arg_max, spreads, rank, pooling});
  });
}

}  // namespace

void Pool(const Pooling& pooling, const Tensor& x, Tensor& out) {
  OnDevice(out.place(), [&](const auto& device) {
    VisitFloatType(out.dtype(),
                   [&]<typename T>() { PoolOn<T>(device, pooling, x, out); });
  });
}

void PoolAs(const Pooling& pooling, const Tensor& x, bool spreads,
            const Tensor& values, Tensor& out) {
  OnDevice(out.place(), [&](const auto& device) {
    VisitFloatType(out.dtype(), [&]<typename T>() {
      PoolAsOn<T>(device, pooling, x, spreads, values, out);
    });
  });
}

}  // namespace paddle::operators

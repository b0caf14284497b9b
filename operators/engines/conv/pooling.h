// Pooling and its gradient, on dense tensors of one float type whose axes are
// [batch, channels, spatial axes...].

#pragma once

#include <algorithm>
#include <cstdint>

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/points.h"
#include "operators/engines/conv/window.h"

namespace paddle::operators {

struct Pooling {
  // The pixels under the window, and then the same with those of the padding.
  HOSTDEVICE Interval Inside(const WindowAxis& axis, int64_t position) const {
    const Interval all = Covered(axis, position);
    return {std::max<int64_t>(all.begin, 0), std::min(all.end, axis.image)};
  }
  HOSTDEVICE Interval Covered(const WindowAxis& axis, int64_t position) const {
    if (is_adaptive) {
      return {
          position * axis.image / axis.positions,
          ((position + 1) * axis.image + axis.positions - 1) / axis.positions};
    }
    // As in PaddlePaddle, the padding after counts as if it were that before.
    const int64_t begin = axis.At(position, 0);
    return {begin,
            std::min(begin + axis.kernel_size, axis.image + axis.pad_before)};
  }

  // The positions whose windows have a pixel inside.
  HOSTDEVICE Interval PositionsOver(const WindowAxis& axis,
                                    int64_t pixel) const {
    if (is_adaptive) {
      return {pixel * axis.positions / axis.image,
              ((pixel + 1) * axis.positions + axis.image - 1) / axis.image};
    }
    const int64_t padded = pixel + axis.pad_before;
    return {std::max<int64_t>(padded - axis.kernel_size + axis.stride, 0) /
                axis.stride,
            std::min(padded / axis.stride + 1, axis.positions)};
  }

  // How many pixels a mean counts along one axis.
  HOSTDEVICE int64_t Counted(const WindowAxis& axis, int64_t position) const {
    if (counts_overhang && !is_adaptive) return axis.kernel_size;
    return (counts_padding ? Covered(axis, position) : Inside(axis, position))
        .size();
  }

  // The product of those over the first `rank` axes.
  HOSTDEVICE double DivisorAt(int rank, const Point& position) const {
    double divisor = 1;
    for (int i = 0; i < rank; ++i)
      divisor *= static_cast<double>(Counted(window[i], position[i]));
    return divisor;
  }

  bool is_mean_of_all() const {
    return is_adaptive && !is_max && window.Volume(kPositions) == 1;
  }

  Window window;
  bool is_max;
  bool is_adaptive;
  bool counts_padding;
  bool counts_overhang = false;  // What lies beyond even the padding.
};

// `out` is not empty.
void Pool(const Pooling& pooling, const framework::Tensor& x,
          framework::Tensor& out);

// Once `x` has said where the maxima are, pooling is a linear map. This applies
// the map to `values`, or its transpose if `spreads`. `x` may have any strides.
void PoolAs(const Pooling& pooling, const framework::Tensor& x, bool spreads,
            const framework::Tensor& values, framework::Tensor& out);

}  // namespace paddle::operators

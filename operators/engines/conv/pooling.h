#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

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

  // What the sum of a window is divided by.
  HOSTDEVICE int64_t Divisor(int64_t line, int64_t column) const {
    return counts_padding ? Covered(window[0], line).size() *
                                Covered(window[1], column).size()
                          : Inside(window[0], line).size() *
                                Inside(window[1], column).size();
  }

  bool is_mean_of_all() const {
    return is_adaptive && !is_max &&
           window[0].positions * window[1].positions == 1;
  }

  Window window;
  bool is_max;
  bool is_adaptive;
  bool counts_padding;
};

// What pool2d and pool2d_grad share: an op with X, Out and the attributes.
framework::OpDef PoolOp(std::string type, std::string doc);
Pooling PoolingOf(const framework::InferContext& ctx);
framework::Dims PooledShape(const framework::InferContext& ctx);

}  // namespace paddle::operators

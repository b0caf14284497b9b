// How the GPU's kernels index images: in 32 bits, and without dividing.

#pragma once

#include <algorithm>
#include <cstdint>

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/window.h"
#include "operators/engines/elementwise/division.h"
#include "platform/base/ceil_div.h"

namespace paddle::operators {

// Sizes that leave an int room for the padding and a tile's overhang.
inline constexpr int64_t kLargestImage = 1 << 30;

inline bool IsIndexable(const framework::Tensor& image) {
  return image.rank() == 4 && image.numel() > 0 &&
         image.numel() < kLargestImage;
}

// A strip may go 3 positions past the last.
inline bool IsIndexable(const Window& window) {
  return std::ranges::all_of(window, [](const WindowAxis& axis) {
    return (axis.positions + 3) * axis.stride + axis.extent() +
               axis.pad_before <
           kLargestImage;
  });
}

// Takes the last digit off `index`.
class Radix {
 public:
  explicit Radix(int64_t size) : divisor_(PrepareDivisor<uint32_t>(size)) {}

  __device__ int Pop(uint32_t& index) const {
    const DivMod<uint32_t> parts = FloorDivMod(index, divisor_);
    index = parts.quotient;
    return static_cast<int>(parts.remainder);
  }

 private:
  FixedDivisor<uint32_t> divisor_;
};

// A dense tensor of rank 4.
template <typename T>
struct Image {
  explicit Image(const framework::Tensor& tensor)
      : data(const_cast<T*>(tensor.data<std::remove_const_t<T>>())),
        sample(static_cast<int>(tensor.strides()[0])),
        channel(static_cast<int>(tensor.strides()[1])),
        line(static_cast<int>(tensor.strides()[2])),
        pixel(static_cast<int>(tensor.strides()[3])) {}

  T* data;
  int sample;  // The strides.
  int channel;
  int line;
  int pixel;
};

// A WindowAxis.
struct NarrowAxis {
  explicit NarrowAxis(const WindowAxis& axis)
      : image(static_cast<int>(axis.image)),
        taps(static_cast<int>(axis.kernel_size)),
        positions(static_cast<int>(axis.positions)),
        stride(static_cast<int>(axis.stride)),
        dilation(static_cast<int>(axis.dilation)),
        pad(static_cast<int>(axis.pad_before)) {}

  __device__ int Start(int position) const { return position * stride - pad; }
  __device__ bool IsInside(int index) const {
    return static_cast<unsigned>(index) < static_cast<unsigned>(image);
  }

  int image;
  int taps;
  int positions;
  int stride;
  int dilation;
  int pad;
};

// Gives each thread a strip of an image: some pixels, one above the other.
// Neighbouring threads get neighbours in memory.
class Strips {
 public:
  static constexpr int kHeight = 4;

  struct Strip {
    int sample;
    int channel;
    int top;
    int x;
  };

  explicit Strips(const framework::Tensor& image)
      : count_(image.numel() / image.dims()[2] *
               CeilDiv(image.dims()[2], kHeight)),
        has_channels_last_(!image.is_contiguous()),
        channels_(image.dims()[1]),
        strips_(CeilDiv(image.dims()[2], kHeight)),
        width_(image.dims()[3]) {}

  int64_t count() const { return count_; }

  __device__ Strip operator[](uint32_t index) const {
    Strip strip;
    if (has_channels_last_) strip.channel = channels_.Pop(index);
    strip.x = width_.Pop(index);
    strip.top = strips_.Pop(index) * kHeight;
    if (!has_channels_last_) strip.channel = channels_.Pop(index);
    strip.sample = static_cast<int>(index);
    return strip;
  }

 private:
  int64_t count_;
  bool has_channels_last_;
  Radix channels_;
  Radix strips_;
  Radix width_;
};

}  // namespace paddle::operators

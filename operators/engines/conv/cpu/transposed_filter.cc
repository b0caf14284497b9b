// Where windows tile the result, a transposed convolution is a product that
// gives each pixel's whole window, whose lines then go to their places.

#include <algorithm>
#include <cstring>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/packed_filter.h"
#include "operators/engines/conv/cpu/panels.h"
#include "operators/engines/conv/cpu/scratch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

// [taps and channels, inputs, 1, 1]
Tensor AsPointwise(const Tensor& filter) {
  const int64_t inputs = filter.dims()[0];
  return filter.Transpose({2, 3, 1, 0})
      .Reshape({filter.numel() / inputs, inputs, 1, 1});
}

void CopyPieces(const float* from, int64_t stride, int64_t count,
                int64_t length, float* to) {
  constexpr int64_t kShortPiece = 8;
  if (length >= kShortPiece) {
    for (int64_t i = 0; i < count; ++i)
      std::memcpy(to + i * length, from + i * stride, length * sizeof(float));
    return;
  }
  for (int64_t j = 0; j < length; ++j) {
    for (int64_t i = 0; i < count; ++i)
      to[i * length + j] = from[i * stride + j];
  }
}

class TransposedFilter : public PackedFilter {
 public:
  explicit TransposedFilter(const FilterSource& source)
      : panels_(Panels::Of(source.loops, AsPointwise(source.filter), 1,
                           source.scales)) {}

  void Convolve(const Window2d& window, const Tensor& given,
                const Destination& to) const override {
    const Tensor image = framework::WithChannelsLast(given);
    const int64_t inputs = image.dims()[1];
    const int64_t width = image.dims()[3];
    const int64_t lines = window[0].kernel_size;
    const int64_t piece = window[1].kernel_size * to.stride;
    const auto convolve = [&](int64_t y, int64_t x, int64_t count) {
      Destination windows = to;
      windows.stride = lines * piece;
      windows.pixels = Scratch<TransposedFilter>(count * windows.stride);
      PanelProduct product = EvenlySpaced(count, inputs, inputs);
      product.input = image.data<float>() + (y * width + x) * inputs;
      for (int64_t i = 0; i < panels_.size(); ++i)
        panels_.Multiply(i, product, windows);
      for (int64_t i = 0; i < lines; ++i) {
        CopyPieces(windows.pixels + i * piece, windows.stride, count, piece,
                   to.pixels + ((y * lines + i) * width + x) * piece);
      }
    };
    platform::ParallelFor(
        image.dims()[0] * image.dims()[2],
        kPanelTermNs *
            static_cast<double>(width * (lines * piece + 8) * (inputs + 8)),
        [&](int64_t begin, int64_t end) {
          constexpr int64_t kBlock = 48;
          for (int64_t y = begin; y < end; ++y) {
            for (int64_t x = 0; x < width; x += kBlock)
              convolve(y, x, std::min(kBlock, width - x));
          }
        });
  }

 private:
  const Panels panels_;
};

}  // namespace

std::unique_ptr<PackedFilter> PackTransposed(const FilterSource& source) {
  return std::make_unique<TransposedFilter>(source);
}

}  // namespace paddle::operators

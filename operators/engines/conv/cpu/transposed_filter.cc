// Transposed convolutions. Where windows tile the result, one is a product that
// gives each pixel's whole window, whose lines then go to their places.
// Otherwise the results that lie a stride apart, a phase, are an ordinary
// convolution with every so many taps.

#include <algorithm>
#include <cstring>
#include <vector>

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

// One axis of a phase: of the results whose first tap is `phase`.
struct PhaseAxis {
  // `axis` is of the convolution that is transposed, whose image is the result.
  PhaseAxis(const WindowAxis& axis, int64_t phase)
      : first(((phase - axis.pad_before) % axis.stride + axis.stride) %
              axis.stride) {
    const int64_t taps = CeilDiv(axis.kernel_size - phase, axis.stride);
    window = {.image = axis.positions,
              .kernel_size = taps,
              .positions = first < axis.image
                               ? CeilDiv(axis.image - first, axis.stride)
                               : 0,
              .stride = 1,
              .dilation = 1,
              .pad_before =
                  taps - 1 - (first + axis.pad_before - phase) / axis.stride};
  }

  int64_t first;  // Of the results.
  WindowAxis window{};
};

class PhasedFilter : public PackedFilter {
 public:
  PhasedFilter(const FilterSource& source, std::array<int64_t, 2> strides) {
    const auto reversed = [](const Tensor& taps, int axis, int64_t phase,
                             int64_t stride) {
      const int64_t count = CeilDiv(taps.dims()[axis] - phase, stride);
      return taps.Slice(axis, phase + (count - 1) * stride, count, -stride);
    };
    const Tensor filter = source.filter.Transpose({1, 0, 2, 3});
    for (int64_t y = 0; y < strides[0]; ++y) {
      for (int64_t x = 0; x < strides[1]; ++x) {
        phases_.push_back(PackDirect(
            {source.loops,
             reversed(reversed(filter, 2, y, strides[0]), 3, x, strides[1]), 1,
             source.scales}));
      }
    }
  }

  void Convolve(const Window2d& window, const Tensor& given,
                const Destination& to) const override {
    const Tensor image = framework::WithChannelsLast(given);
    const auto& [down, across] = window;
    const framework::Dims dims = {image.dims()[0], to.stride, down.image,
                                  across.image};
    const Tensor result = Tensor::Wrap(to.pixels, image.dtype(), dims,
                                       framework::ChannelsLastStrides(dims));
    for (int64_t i = 0; i < std::ssize(phases_); ++i) {
      const PhaseAxis y(down, i / across.stride);
      const PhaseAxis x(across, i % across.stride);
      if (y.window.positions == 0 || x.window.positions == 0) continue;
      Tensor places = result.Slice(2, y.first, y.window.positions, down.stride)
                          .Slice(3, x.first, x.window.positions, across.stride);
      Tensor phase = framework::NewWithChannelsLast(places.meta());
      Destination part = to;
      part.pixels = phase.data<float>();
      phases_[i]->Convolve({y.window, x.window}, image, part);
      places.CopyFrom(phase);
    }
  }

 private:
  std::vector<std::unique_ptr<PackedFilter>> phases_;
};

}  // namespace

std::unique_ptr<PackedFilter> PackPhases(const FilterSource& source,
                                         std::array<int64_t, 2> strides) {
  return std::make_unique<PhasedFilter>(source, strides);
}

std::unique_ptr<PackedFilter> PackTransposed(const FilterSource& source) {
  return std::make_unique<TransposedFilter>(source);
}

}  // namespace paddle::operators

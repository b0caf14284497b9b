// A convolution as products with panels. A block of the result has its input
// copied, with the padding, into a band that stays in the cache; so the loop
// knows no borders, and no pixel is copied once for each tap.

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

// One axis of a band, for `count` positions. Windows that lie far apart, or
// whose taps do, are packed side by side.
struct BandAxis {
  BandAxis(const WindowAxis& axis, int64_t first, int64_t count)
      : axis(axis),
        first(first),
        is_packed(count * axis.kernel_size <
                  (count - 1) * axis.stride + axis.extent()),
        position_step(is_packed ? axis.kernel_size : axis.stride),
        tap_step(is_packed ? 1 : axis.dilation),
        size((count - 1) * position_step + (axis.kernel_size - 1) * tap_step +
             1) {}

  // Where in the image the band's `index` lies.
  int64_t Source(int64_t index) const {
    return is_packed ? axis.At(first + index / axis.kernel_size,
                               index % axis.kernel_size)
                     : axis.At(first, 0) + index;
  }

  const WindowAxis& axis;
  int64_t first;
  bool is_packed;
  int64_t position_step;
  int64_t tap_step;
  int64_t size;
};

void CopyPixels(const Tensor& image, const float* from, int64_t count,
                float* to) {
  const int64_t channels = image.dims()[1];
  const int64_t channel_stride = image.strides()[1];
  const int64_t step = image.strides()[3];
  if ((channel_stride == 1 || channels == 1) &&
      (step == channels || count == 1)) {
    std::memcpy(to, from, count * channels * sizeof(float));
    return;
  }
  for (int64_t channel = 0; channel < channels;
       ++channel, from += channel_stride) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i)
      to[i * channels + channel] = from[i * step];
  }
}

void CopyLine(const Tensor& image, const float* line, const BandAxis& across,
              float* to) {
  const int64_t channels = image.dims()[1];
  for (int64_t i = 0; i < across.size;) {
    const int64_t x = across.Source(i);
    const int64_t alike = x < 0                   ? -x
                          : x < across.axis.image ? across.axis.image - x
                                                  : across.size;
    const int64_t count =
        across.is_packed ? 1 : std::min(alike, across.size - i);
    if (across.axis.IsInside(x)) {
      CopyPixels(image, line + x * image.strides()[3], count,
                 to + i * channels);
    } else {
      std::fill_n(to + i * channels, count * channels, 0.0F);
    }
    i += count;
  }
}

// Copies the input of some of a sample's results, and says where it all is.
PanelProduct MakeBand(const Window2d& window, const Tensor& image,
                      int64_t sample, Interval lines, Interval columns,
                      int64_t groups) {
  const BandAxis down(window[0], lines.begin, lines.size());
  const BandAxis across(window[1], columns.begin, columns.size());
  const int64_t channels = image.dims()[1];
  const int64_t line_size = across.size * channels;
  float* band = Scratch<BandAxis>(down.size * line_size);
  for (int64_t i = 0; i < down.size; ++i) {
    if (const int64_t y = down.Source(i); down.axis.IsInside(y)) {
      CopyLine(image,
               image.data<float>() + sample * image.strides()[0] +
                   y * image.strides()[2],
               across, band + i * line_size);
    } else {
      std::fill_n(band + i * line_size, line_size, 0.0F);
    }
  }

  const int64_t joined =
      groups == 1 && across.tap_step == 1 ? across.axis.kernel_size : 1;
  const int64_t pixels = lines.size() * columns.size();
  const int64_t runs = down.axis.kernel_size * across.axis.kernel_size / joined;
  int64_t* const offsets = Scratch<BandAxis, int64_t>(pixels + runs);
  int64_t* next = offsets;
  const auto add_grid = [&](int64_t height, int64_t y_step, int64_t width,
                            int64_t x_step) {
    for (int64_t y = 0; y < height; ++y) {
      for (int64_t x = 0; x < width; ++x)
        *next++ = y * y_step * line_size + x * x_step * channels;
    }
  };
  add_grid(lines.size(), down.position_step, columns.size(),
           across.position_step);
  add_grid(down.axis.kernel_size, down.tap_step,
           across.axis.kernel_size / joined, across.tap_step);
  return {band,   offsets,
          pixels, offsets + pixels,
          runs,   joined * channels / groups};
}

class DirectFilter : public PackedFilter {
 public:
  DirectFilter(const FilterSource& source, Panels panels)
      : panels_(std::move(panels)),
        groups_(source.groups),
        inputs_(source.filter.dims()[1]),
        terms_(source.filter.numel() / source.filter.dims()[0]),
        block_(RoundUp(std::clamp<int64_t>(kBlockInputs / inputs_, kLeastBlock,
                                           kMostBlock),
                       source.loops.pixel_multiple)) {}

  void Convolve(const Window2d& window, const Tensor& image,
                const Destination& to) const override {
    if (std::ranges::all_of(window, &WindowAxis::is_pointwise))
      return ConvolvePointwise(framework::WithChannelsLast(image), to);
    // A band can gather a few planes as quickly as they could be transposed.
    constexpr int64_t kMostPlanes = 4;
    ConvolveInBands(window,
                    image.dims()[1] <= kMostPlanes
                        ? image
                        : framework::WithChannelsLast(image),
                    to);
  }

 private:
  // In pixels. Each block reads all the weights, and each panel all the block.
  static constexpr int64_t kLeastBlock = 72;
  static constexpr int64_t kMostBlock = 192;
  static constexpr int64_t kBlockInputs = 3072;

  struct Block {
    PanelProduct product;
    int64_t first_pixel;
  };

  void ConvolvePointwise(const Tensor& image, const Destination& to) const {
    const int64_t channels = image.dims()[1];
    const int64_t pixels = image.numel() / channels;
    MultiplyBlocks(CeilDiv(pixels, block_), pixels, to, [&](int64_t index) {
      const int64_t first = index * block_;
      PanelProduct product =
          EvenlySpaced(std::min(block_, pixels - first), channels, inputs_);
      product.input = image.data<float>() + first * channels;
      return Block{product, first};
    });
  }

  // A block is some whole lines, or a part of one.
  void ConvolveInBands(const Window2d& window, const Tensor& image,
                       const Destination& to) const {
    const int64_t height = window[0].positions;
    const int64_t width = window[1].positions;
    const int64_t columns = width > 2 * block_ ? block_ : width;
    const int64_t lines = CeilDiv(
        height, CeilDiv(height, std::max<int64_t>(2 * block_ / width, 1)));
    const int64_t across = CeilDiv(width, columns);
    const int64_t down = CeilDiv(height, lines);
    const int64_t batch = image.dims()[0];
    MultiplyBlocks(
        batch * down * across, batch * height * width, to, [&](int64_t index) {
          const int64_t sample = index / across / down;
          const int64_t y = index / across % down * lines;
          const int64_t x = index % across * columns;
          return Block{
              MakeBand(window, image, sample, {y, std::min(y + lines, height)},
                       {x, std::min(x + columns, width)}, groups_),
              (sample * height + y) * width + x};
        });
  }

  // Threads share out the pairs of a block and a panel, so that a small image
  // with many channels keeps them as busy as a large one does.
  template <typename MakeBlock>
  void MultiplyBlocks(int64_t blocks, int64_t pixels, const Destination& to,
                      const MakeBlock& make_block) const {
    const int64_t count = panels_.size();
    const double work = static_cast<double>(pixels) *
                        static_cast<double>(to.stride * (terms_ + 8));
    platform::ParallelFor(
        blocks * count,
        work * kPanelTermNs / static_cast<double>(blocks * count),
        [&](int64_t begin, int64_t end) {
          for (int64_t index = begin / count; index * count < end; ++index) {
            auto [product, first_pixel] = make_block(index);
            const float* input = product.input;
            const Destination part = to.Advanced(first_pixel);
            for (int64_t i = std::max<int64_t>(begin - index * count, 0);
                 i < std::min(end - index * count, count); ++i) {
              product.input = input + panels_[i].group * inputs_;
              panels_.Multiply(i, product, part);
            }
          }
        });
  }

  const Panels panels_;
  const int64_t groups_;
  const int64_t inputs_;  // Of a group.
  const int64_t terms_;
  const int64_t block_;
};

}  // namespace

std::unique_ptr<PackedFilter> PackDirect(const FilterSource& source) {
  return PackDirectWith(source, Panels::Of(source.loops, source.filter,
                                           source.groups, source.scales));
}

std::unique_ptr<PackedFilter> PackDirectWith(const FilterSource& source,
                                             Panels panels) {
  return std::make_unique<DirectFilter>(source, std::move(panels));
}

}  // namespace paddle::operators

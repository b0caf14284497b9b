// A convolution as products with panels. A block of the result has its input
// copied, with the padding, into a band that stays in the cache; so the loop
// knows no borders, and no pixel is copied once for each tap.

#include <algorithm>
#include <bit>
#include <cstring>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/packed_filter.h"
#include "operators/engines/conv/cpu/panels.h"
#include "operators/engines/conv/cpu/scratch.h"
#include "platform/cpu/caches.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

// A band can gather so few planes as quickly as they could be transposed.
constexpr int64_t kMostPlanes = 4;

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

// Leaves out the taps at either end that lie in the padding at all of those
// positions, and returns the first that is left.
int64_t CropTaps(WindowAxis& axis, Interval positions) {
  const int64_t first =
      std::min(axis.TapsInside(positions.end - 1).begin, axis.kernel_size - 1);
  axis.kernel_size =
      std::max<int64_t>(axis.TapsInside(positions.begin).end - first, 1);
  axis.pad_before -= first * axis.dilation;
  return first;
}

// Some pixels of the result, and where their terms are.
struct Block {
  PanelProduct product;
  const int64_t* first_terms;  // See Panels::Multiply.
  int64_t first_pixel;
};

class BandMaker {
 public:
  // `padding` stands for 0. Unless it is 0, no tap can be left out.
  BandMaker(const NetworkLoops& loops, const Window2d& window,
            const Tensor& image, int64_t groups, float padding)
      : loops_(loops),
        window_(window),
        image_(image),
        channels_(image.dims()[1]),
        groups_(groups),
        padding_(padding) {}

  // Copies the input of some of a sample's results.
  Block Make(int64_t sample, Interval lines, Interval columns) const {
    Window2d window = window_;
    const bool may_crop = std::bit_cast<uint32_t>(padding_) == 0;
    const int64_t top = may_crop ? CropTaps(window[0], lines) : 0;
    const int64_t left = may_crop ? CropTaps(window[1], columns) : 0;
    const BandAxis down(window[0], lines.begin, lines.size());
    const BandAxis across(window[1], columns.begin, columns.size());
    const int64_t line_size = across.size * channels_;
    float* band = Scratch<BandAxis>(down.size * line_size);
    for (int64_t i = 0; i < down.size; ++i) {
      if (const int64_t y = down.Source(i); down.axis.IsInside(y)) {
        CopyLine(image_.data<float>() + sample * image_.strides()[0] +
                     y * image_.strides()[2],
                 across, band + i * line_size);
      } else {
        std::fill_n(band + i * line_size, line_size, padding_);
      }
    }

    const int64_t height = down.axis.kernel_size;
    const int64_t width = across.axis.kernel_size;
    const int64_t joined = groups_ == 1 && across.tap_step == 1 ? width : 1;
    const int64_t pixels = lines.size() * columns.size();
    const int64_t runs = height * width / joined;
    int64_t* const offsets = Scratch<BandAxis, int64_t>(pixels + 2 * runs);
    int64_t* next = offsets;
    const auto add_grid = [&](int64_t first, int64_t ys, int64_t y_step,
                              int64_t xs, int64_t x_step) {
      for (int64_t y = 0; y < ys; ++y) {
        for (int64_t x = 0; x < xs; ++x)
          *next++ = first + y * y_step + x * x_step;
      }
    };
    add_grid(0, lines.size(), down.position_step * line_size, columns.size(),
             across.position_step * channels_);
    add_grid(0, height, down.tap_step * line_size, width / joined,
             across.tap_step * channels_);
    const int64_t inputs = channels_ / groups_;
    const int64_t line_terms = window_[1].kernel_size * inputs;
    add_grid(top * line_terms + left * inputs, height, line_terms,
             width / joined, inputs);
    const bool is_cropped =
        height * width < window_[0].kernel_size * window_[1].kernel_size;
    return {
        {band, offsets, pixels, offsets + pixels, runs, joined * inputs},
        is_cropped ? offsets + pixels + runs : nullptr,
        (sample * window_[0].positions + lines.begin) * window_[1].positions +
            columns.begin};
  }

 private:
  void CopyPixels(const float* from, int64_t count, float* to) const {
    const int64_t channel_stride = image_.strides()[1];
    const int64_t step = image_.strides()[3];
    if ((channel_stride == 1 || channels_ == 1) &&
        (step == channels_ || count == 1)) {
      std::memcpy(to, from, count * channels_ * sizeof(float));
    } else if (step == 1 && channels_ <= kMostPlanes) {
      loops_.interleave(from, channel_stride, channels_, count, to);
    } else {
      for (int64_t i = 0; i < count; ++i) {
        for (int64_t channel = 0; channel < channels_; ++channel)
          *to++ = from[i * step + channel * channel_stride];
      }
    }
  }

  void CopyLine(const float* line, const BandAxis& across, float* to) const {
    for (int64_t i = 0; i < across.size;) {
      const int64_t x = across.Source(i);
      const int64_t alike = x < 0                   ? -x
                            : x < across.axis.image ? across.axis.image - x
                                                    : across.size;
      const int64_t count =
          across.is_packed ? 1 : std::min(alike, across.size - i);
      if (across.axis.IsInside(x)) {
        CopyPixels(line + x * image_.strides()[3], count, to + i * channels_);
      } else {
        std::fill_n(to + i * channels_, count * channels_, padding_);
      }
      i += count;
    }
  }

  const NetworkLoops& loops_;
  const Window2d& window_;
  const Tensor& image_;
  const int64_t channels_;
  const int64_t groups_;
  const float padding_;
};

class DirectFilter : public PackedFilter {
 public:
  DirectFilter(const FilterSource& source, Panels panels, const SumUnits* units)
      : loops_(source.loops),
        panels_(std::move(panels)),
        units_(units),
        groups_(source.groups),
        inputs_(source.filter.dims()[1]),
        terms_(source.filter.numel() / source.filter.dims()[0]) {}

  bool may_chain() const override { return true; }
  const Panels* panels() const override { return &panels_; }

  void Convolve(const Window2d& window, const Tensor& image,
                const Destination& to) const override {
    if (std::ranges::all_of(window, &WindowAxis::is_pointwise))
      return ConvolvePointwise(framework::WithChannelsLast(image), to);
    ConvolveInBands(window,
                    image.dims()[1] <= kMostPlanes
                        ? image
                        : framework::WithChannelsLast(image),
                    to);
  }

 private:
  // The most pixels in a block. Each block reads all the weights, and each
  // panel all the block, so one of the two should stay in the cache.
  int64_t BlockPixels(int64_t floats_per_pixel) const {
    const int64_t room = platform::Level2CacheBytes() / 2;
    return panels_.bytes() <= room / 2
               ? std::clamp<int64_t>(3072 / floats_per_pixel, 72, 192)
               : std::clamp<int64_t>(room / 4 / floats_per_pixel, 64, 384);
  }

  void ConvolvePointwise(const Tensor& image, const Destination& to) const {
    const int64_t channels = image.dims()[1];
    const int64_t pixels = image.numel() / channels;
    const int64_t block =
        RoundUp(CeilDiv(pixels, CeilDiv(pixels, BlockPixels(inputs_))),
                loops_.pixel_multiple);
    MultiplyBlocks(CeilDiv(pixels, block), pixels, to, [&](int64_t index) {
      const int64_t first = index * block;
      PanelProduct product =
          EvenlySpaced(std::min(block, pixels - first), channels, inputs_);
      product.input = image.data<float>() + first * channels;
      return Block{product, nullptr, first};
    });
  }

  // A block is some whole lines, or a part of one.
  void ConvolveInBands(const Window2d& window, const Tensor& image,
                       const Destination& to) const {
    const int64_t height = window[0].positions;
    const int64_t width = window[1].positions;
    const int64_t block = 2 * BlockPixels(2 * inputs_);
    const int64_t columns = std::min(
        width,
        RoundUp(CeilDiv(width, CeilDiv(width, block)), loops_.pixel_multiple));
    const int64_t lines =
        CeilDiv(height, CeilDiv(height, std::max<int64_t>(block / width, 1)));
    const int64_t across = CeilDiv(width, columns);
    const int64_t down = CeilDiv(height, lines);
    const int64_t batch = image.dims()[0];
    const uint32_t zero =
        units_ == nullptr ? 0 : loops_.byte_offset * 0x01010101U;
    const BandMaker maker(loops_, window, image, groups_,
                          std::bit_cast<float>(zero));
    MultiplyBlocks(batch * down * across, batch * height * width, to,
                   [&](int64_t index) {
                     const int64_t y = index / across % down * lines;
                     const int64_t x = index % across * columns;
                     return maker.Make(index / across / down,
                                       {y, std::min(y + lines, height)},
                                       {x, std::min(x + columns, width)});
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
            auto [product, first_terms, first_pixel] = make_block(index);
            product.units = units_;
            const float* input = product.input;
            const Destination part = to.Advanced(first_pixel);
            for (int64_t i = std::max<int64_t>(begin - index * count, 0);
                 i < std::min(end - index * count, count); ++i) {
              product.input = input + panels_[i].group * inputs_;
              panels_.Multiply(i, product, part, first_terms);
            }
          }
        });
  }

  const NetworkLoops& loops_;
  const Panels panels_;
  const SumUnits* const units_;
  const int64_t groups_;
  const int64_t inputs_;  // Of a group.
  const int64_t terms_;
};

}  // namespace

std::unique_ptr<PackedFilter> PackDirect(const FilterSource& source) {
  return PackDirectWith(source, Panels::Of(source.loops, source.filter,
                                           source.groups, source.scales));
}

std::unique_ptr<PackedFilter> PackDirectWith(const FilterSource& source,
                                             Panels panels,
                                             const SumUnits* units) {
  return std::make_unique<DirectFilter>(source, std::move(panels), units);
}

}  // namespace paddle::operators

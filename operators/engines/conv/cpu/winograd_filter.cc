// Tiles of the image and the filter are each evaluated at 36 points, where
// their convolution is a product over the channels.
//
// The rounding errors of a tile's largest input spread over all its results. So
// a tile in which some window is much smaller than the rest is computed
// directly, and each result's error is bounded by its own window.

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/packed_filter.h"
#include "operators/engines/conv/cpu/panels.h"
#include "operators/engines/conv/cpu/scratch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

constexpr int kSide = Winograd::kSide;
constexpr int kSpan = Winograd::kSpan;
constexpr int kPoints = Winograd::kPoints;

// Three taps as a polynomial, at each point, over the product of that point's
// distances from the others.
std::array<double, kSpan> Evaluate(double first, double second, double third) {
  constexpr double kNear = Winograd::kNear;
  constexpr double kFar = Winograd::kFar;
  const auto at = [=](double point, double other) {
    return (first + point * (second + point * third)) *
           (0.5 / (point * point * (point * point - other * other)));
  };
  return {first * (1 / (kNear * kNear * kFar * kFar)),
          at(kNear, kFar),
          at(-kNear, kFar),
          at(kFar, kNear),
          at(-kFar, kNear),
          third};
}

void EvaluateTaps(const float* taps, double scale, float* points,
                  int64_t stride) {
  std::array<std::array<double, kSpan>, 3> columns;
  for (int x = 0; x < 3; ++x)
    columns[x] =
        Evaluate(taps[x] * scale, taps[3 + x] * scale, taps[6 + x] * scale);
  for (int y = 0; y < kSpan; ++y) {
    const auto line = Evaluate(columns[0][y], columns[1][y], columns[2][y]);
    for (int x = 0; x < kSpan; ++x)
      points[(y * kSpan + x) * stride] = static_cast<float>(line[x]);
  }
}

// A window may be this many times smaller than its tile. If all the pixels are
// alike, the ratio is 9.
constexpr float kMostImbalance = 48;

bool IsBalanced(const TileSizes& sizes, int64_t height, int64_t width) {
  float least = HUGE_VALF;
  for (int y = 0; y < CeilDiv(height, 2); ++y) {
    for (int x = 0; x < CeilDiv(width, 2); ++x)
      least = std::min(least, sizes.blocks[y][x]);
  }
  return sizes.total == 0 || sizes.total < kMostImbalance * least;
}

// How much each of the image's channels counts, from 0 to 1, for the output in
// which it counts most. In one output, that goes by its taps' absolute values.
std::vector<float> WeightsOfInputs(const Tensor& filter) {
  const int64_t inputs = filter.dims()[1];
  const std::vector<float> taps = filter.ToVector<float>();
  std::vector<float> weights(inputs);
  for (int64_t output = 0; output < filter.dims()[0]; ++output) {
    std::vector<double> sums(inputs);
    for (int64_t i = 0; i < inputs * 9; ++i)
      sums[i / 9] += std::abs(taps[output * inputs * 9 + i]);
    const double most = std::ranges::max(sums);
    for (int64_t i = 0; i < inputs && most > 0; ++i)
      weights[i] = std::max(weights[i], static_cast<float>(sums[i] / most));
  }
  return weights;
}

class WinogradFilter : public PackedFilter {
 public:
  // Each point is a group of the panels.
  explicit WinogradFilter(const FilterSource& source)
      : loops_(source.loops),
        inputs_(source.filter.dims()[1]),
        outputs_(RoundUp(source.filter.dims()[0], loops_.lanes)),
        block_(RoundUp(12, loops_.pixel_multiple)),
        panels_(loops_, kPoints, outputs_, inputs_),
        zeros_(inputs_),
        input_weights_(WeightsOfInputs(source.filter)),
        direct_(Panels::Of(loops_, source.filter, 1, source.scales)),
        small_images_(PackDirectWith(source, direct_)) {
    const Tensor filter = source.filter.Contiguous();
    for (int64_t index = 0; index < panels_.size() / kPoints; ++index) {
      const Panels::Panel& panel = panels_[index];
      float* to = panels_.weights(panel);
      for (int64_t input = 0; input < inputs_; ++input) {
        for (int64_t i = 0; i < panel.width; ++i) {
          const int64_t channel =
              std::min(panel.first_channel + i, filter.dims()[0] - 1);
          EvaluateTaps(filter.data<float>() + (channel * inputs_ + input) * 9,
                       source.scales[channel], to++, inputs_ * outputs_);
        }
      }
    }
  }

  void Convolve(const Window2d& window, const Tensor& given,
                const Destination& to) const override {
    const Tensor image = framework::WithChannelsLast(given);
    const int64_t tiles =
        image.dims()[0] * TilesAlong(window[0]) * TilesAlong(window[1]);
    const int64_t pixels =
        image.dims()[0] * window[0].positions * window[1].positions;
    // A tile costs what 4 pixels would, and its transforms as much again.
    if (8 * RoundUp(tiles, block_ / 2) > pixels)
      return small_images_->Convolve(window, image, to);

    platform::ParallelFor(
        CeilDiv(tiles, block_),
        kPanelTermNs *
            static_cast<double>(block_ * kPoints * inputs_ * outputs_),
        [&](int64_t begin, int64_t end) {
          for (int64_t first = begin * block_; first < end * block_;
               first += block_) {
            ConvolveTiles(window, image,
                          {first, std::min(first + block_, tiles)}, to);
          }
        });
  }

 private:
  struct Corner {
    int64_t sample;
    int64_t y;
    int64_t x;
  };

  static int64_t TilesAlong(const WindowAxis& axis) {
    return CeilDiv(axis.positions, kSide);
  }

  static Corner CornerOf(const Window2d& window, int64_t tile) {
    const int64_t down = TilesAlong(window[0]);
    const int64_t across = TilesAlong(window[1]);
    return {tile / across / down, tile / across % down * kSide,
            tile % across * kSide};
  }

  std::array<const float*, kPoints> PixelsOf(const Window2d& window,
                                             const Tensor& image,
                                             Corner corner) const {
    const auto& [down, across] = window;
    const float* first = image.data<float>() +
                         corner.sample * down.image * across.image * inputs_;
    std::array<const float*, kPoints> pixels;
    for (int i = 0; i < kSpan; ++i) {
      const int64_t y = corner.y - down.pad_before + i;
      for (int j = 0; j < kSpan; ++j) {
        const int64_t x = corner.x - across.pad_before + j;
        pixels[i * kSpan + j] = down.IsInside(y) && across.IsInside(x)
                                    ? first + (y * across.image + x) * inputs_
                                    : zeros_.data();
      }
    }
    return pixels;
  }

  // Both buffers are [tile][point][channel].
  void ConvolveTiles(const Window2d& window, const Tensor& image,
                     Interval tiles, const Destination& to) const {
    // An odd count of cache lines, so that the tiles do not evict one another.
    const auto padded = [](int64_t floats) {
      return (CeilDiv(floats, 16) | 1) * 16;
    };
    const int64_t point_size = RoundUp(inputs_, loops_.lanes);
    const int64_t values_size = padded(kPoints * point_size);
    const int64_t products_size = padded(kPoints * outputs_);
    float* values =
        Scratch<Winograd>(tiles.size() * (values_size + products_size));
    float* products = values + tiles.size() * values_size;
    TileSizes* sizes = Scratch<TileSizes, TileSizes>(tiles.size());
    for (int64_t i = 0; i < tiles.size(); ++i) {
      sizes[i] = loops_.to_points(
          PixelsOf(window, image, CornerOf(window, tiles.begin + i)).data(),
          inputs_, input_weights_.data(), values + i * values_size, point_size);
    }

    PanelProduct product = EvenlySpaced(tiles.size(), values_size, inputs_);
    const Destination sums = {.pixels = products, .stride = products_size};
    for (int64_t i = 0; i < panels_.size(); ++i) {
      product.input = values + panels_[i].group * point_size;
      panels_.Multiply(i, product, sums);
    }

    const int64_t line = window[1].positions;
    for (int64_t i = 0; i < tiles.size(); ++i) {
      const Corner corner = CornerOf(window, tiles.begin + i);
      const int64_t height =
          std::min<int64_t>(kSide, window[0].positions - corner.y);
      const int64_t width = std::min<int64_t>(kSide, line - corner.x);
      const Destination part = to.Advanced(
          (corner.sample * window[0].positions + corner.y) * line + corner.x);
      // The transforms may also overflow where the sums would not.
      if (!IsBalanced(sizes[i], height, width) ||
          !loops_.from_points(products + i * products_size, outputs_, height,
                              width, line, part))
        ConvolveDirectly(PixelsOf(window, image, corner), height, width, line,
                         part);
    }
  }

  // One tile, whose results' lines are `line` pixels apart.
  void ConvolveDirectly(const std::array<const float*, kPoints>& pixels,
                        int64_t height, int64_t width, int64_t line,
                        const Destination& to) const {
    float* band = Scratch<WinogradFilter>(kPoints * inputs_);
    for (int i = 0; i < kPoints; ++i)
      std::copy_n(pixels[i], inputs_, band + i * inputs_);
    const std::array<int64_t, kSide> columns = {0, inputs_, 2 * inputs_,
                                                3 * inputs_};
    const std::array<int64_t, 3> runs = {0, kSpan * inputs_,
                                         2 * inputs_ * kSpan};
    for (int64_t i = 0; i < direct_.size(); ++i) {
      for (int64_t y = 0; y < height; ++y) {
        direct_.Multiply(i,
                         {.input = band + y * kSpan * inputs_,
                          .pixels = columns.data(),
                          .num_pixels = width,
                          .runs = runs.data(),
                          .num_runs = runs.size(),
                          .run_length = 3 * inputs_},
                         to.Advanced(y * line));
      }
    }
  }

  const NetworkLoops& loops_;
  const int64_t inputs_;
  const int64_t outputs_;  // In whole vectors; the last channel fills them.
  const int64_t block_;    // How many tiles are multiplied at once.
  Panels panels_;
  const std::vector<float> zeros_;
  const std::vector<float> input_weights_;
  const Panels direct_;
  const std::unique_ptr<PackedFilter> small_images_;
};

}  // namespace

std::unique_ptr<PackedFilter> PackWinograd(const FilterSource& source) {
  return std::make_unique<WinogradFilter>(source);
}

}  // namespace paddle::operators

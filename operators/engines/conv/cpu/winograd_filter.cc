// Tiles of the image and the filter are each evaluated at 36 points, where
// their convolution is a product over the channels.
//
// The rounding errors of a tile's largest input spread over all its results. So
// a tile in which some window is much smaller than the rest is computed
// directly, and each result's error is bounded by its own window.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/packed_filter.h"
#include "operators/engines/conv/cpu/panels.h"
#include "operators/engines/conv/cpu/scratch.h"
#include "platform/cpu/caches.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

constexpr int kSide = Winograd::kSide;
constexpr int kSpan = Winograd::kSpan;
constexpr int kPoints = Winograd::kPoints;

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
std::vector<float> WeightsOfInputs(const Tensor& given) {
  const Tensor filter = given.Contiguous();
  const int64_t inputs = filter.dims()[1];
  const float* taps = filter.data<float>();
  std::vector<float> weights(inputs);
  std::vector<float> sums(inputs);
  for (int64_t output = 0; output < filter.dims()[0]; ++output) {
    for (float& sum : sums) {
      sum = 0;
      for (int i = 0; i < 9; ++i) sum += std::abs(*taps++) / 16;
    }
    const float most = std::ranges::max(sums);
    for (int64_t i = 0; i < inputs && most > 0; ++i)
      weights[i] = std::max(weights[i], sums[i] / most);
  }
  return weights;
}

// An odd count of cache lines, so that what lies that far apart can be in the
// cache together.
int64_t Staggered(int64_t floats) { return (CeilDiv(floats, 16) | 1) * 16; }

// With dilation, the positions that are so far apart make tiles of their own.
class TileAxis {
 public:
  explicit TileAxis(const WindowAxis& axis)
      : step_(axis.dilation), positions_(axis.positions) {}

  int64_t tiles() const {
    const int64_t period = kSide * step_;
    return positions_ / period * step_ + std::min(positions_ % period, step_);
  }
  int64_t FirstOf(int64_t tile) const {
    return tile / step_ * step_ * kSide + tile % step_;
  }
  int64_t CountFrom(int64_t first) const {
    return std::min<int64_t>(kSide, CeilDiv(positions_ - first, step_));
  }

 private:
  int64_t step_;
  int64_t positions_;
};

class WinogradFilter : public PackedFilter {
 public:
  explicit WinogradFilter(const FilterSource& source)
      : loops_(source.loops),
        inputs_(source.filter.dims()[1]),
        outputs_(source.filter.dims()[0]),
        zeros_(inputs_),
        input_weights_(WeightsOfInputs(source.filter)),
        taps_(Panels::Of(loops_, source.filter, 1, source.scales)),
        small_images_(PackDirectWith(source, taps_)) {
    // The filter's points take four times the memory of its taps. A wide
    // layer's are worked out again for each block, rather than read from
    // memory.
    const int64_t floats = kPoints * inputs_ * RoundUp(outputs_, loops_.lanes);
    if (floats > kMostKept) return;
    points_ = Tensor(framework::DataType::kFloat32, {floats});
    for (int64_t i = 0; i < taps_.size(); ++i) {
      const int64_t size = inputs_ * taps_[i].width;
      float* to = points_.data<float>() + 4 * taps_[i].offset;
      for (int line = 0; line < kSpan; ++line, to += kSpan * size)
        loops_.filter_to_points(taps_.weights(taps_[i]), size, size, line, to,
                                size);
    }
  }

  const Panels* panels() const override { return &taps_; }

  void Convolve(const Window2d& window, const Tensor& given,
                const Destination& to) const override {
    const Tensor image = framework::WithChannelsLast(given);
    const int64_t batch = image.dims()[0];
    const int64_t tiles =
        batch * TileAxis(window[0]).tiles() * TileAxis(window[1]).tiles();
    const int64_t block = RoundUp(CeilDiv(tiles, CeilDiv(tiles, MostTiles())),
                                  loops_.pixel_multiple / 2);
    const int64_t blocks = CeilDiv(tiles, block);
    const int64_t pixels = batch * window[0].positions * window[1].positions;
    const double cost = CostOf(tiles, blocks);
    if (cost > 9.0 * static_cast<double>(pixels * inputs_ * outputs_))
      return small_images_->Convolve(window, image, to);

    // Threads that share a block each transform its pixels.
    const int64_t threads = platform::NumThreads();
    const int64_t parts =
        blocks >= 4 * threads
            ? 1
            : std::min(threads / std::gcd(blocks, threads), taps_.size());
    platform::ParallelFor(
        blocks * parts,
        kPanelTermNs * cost / static_cast<double>(blocks * parts),
        [&](int64_t begin, int64_t end) {
          for (int64_t i = begin; i < end; ++i) {
            const int64_t first = i / parts * block;
            ConvolveTiles(
                window, image, {first, std::min(first + block, tiles)},
                {PanelAt(i % parts, parts), PanelAt(i % parts + 1, parts)}, to);
          }
        });
  }

 private:
  static constexpr int64_t kMostKept = int64_t{kPoints} * 128 * 128;

  // Of those that are not kept, a line of so many inputs is made at once.
  static constexpr int64_t kSliceInputs = 64;

  struct Corner {
    int64_t sample;
    int64_t y;
    int64_t x;
  };

  int64_t MostTiles() const {
    if (points_.defined()) return RoundUp(16, loops_.pixel_multiple);
    const int64_t fitting =
        platform::Level2CacheBytes() / 2 / (4 * kPoints * inputs_);
    return RoundUp(std::clamp<int64_t>(fitting, 32, 64), loops_.pixel_multiple);
  }

  // In multiply-adds, of which a transform costs as much as some hundreds.
  double CostOf(int64_t tiles, int64_t blocks) const {
    const int64_t per_weight =
        kPoints * RoundUp(tiles, 4) + (points_.defined() ? 0 : 420 * blocks);
    return static_cast<double>(per_weight) *
               static_cast<double>(inputs_ * outputs_) +
           static_cast<double>(tiles * (320 * inputs_ + 240 * outputs_));
  }

  // The first panel of a part of the channels.
  int64_t PanelAt(int64_t part, int64_t parts) const {
    int64_t index = 0;
    while (index < taps_.size() &&
           (taps_[index].first_channel + taps_[index].channels / 2) * parts <
               outputs_ * part)
      ++index;
    return index;
  }

  static Corner CornerOf(const Window2d& window, int64_t tile) {
    const TileAxis down(window[0]);
    const TileAxis across(window[1]);
    const int64_t line = tile / across.tiles();
    return {line / down.tiles(), down.FirstOf(line % down.tiles()),
            across.FirstOf(tile % across.tiles())};
  }

  std::array<const float*, kPoints> PixelsOf(const Window2d& window,
                                             const Tensor& image,
                                             Corner corner) const {
    const auto& [down, across] = window;
    const float* first = image.data<float>() +
                         corner.sample * down.image * across.image * inputs_;
    std::array<const float*, kPoints> pixels;
    for (int i = 0; i < kSpan; ++i) {
      const int64_t y = down.At(corner.y, i);
      for (int j = 0; j < kSpan; ++j) {
        const int64_t x = across.At(corner.x, j);
        pixels[i * kSpan + j] = down.IsInside(y) && across.IsInside(x)
                                    ? first + (y * across.image + x) * inputs_
                                    : zeros_.data();
      }
    }
    return pixels;
  }

  // A tile's place in the result.
  struct Place {
    Corner corner;
    int64_t height;
    int64_t width;
    bool is_balanced;
  };

  // Both buffers are [point][tile][channel].
  void ConvolveTiles(const Window2d& window, const Tensor& image,
                     Interval tiles, Interval panels,
                     const Destination& to) const {
    const int64_t count = tiles.size();
    const int64_t tile_size = Staggered(inputs_);
    const int64_t values_stride = Staggered(count * tile_size);
    const int64_t products_stride = Staggered(count * kWidestPanel);
    float* values =
        Scratch<Winograd>(kPoints * (values_stride + products_stride));
    float* products = values + kPoints * values_stride;
    Place* places = Scratch<Place, Place>(count);
    for (int64_t i = 0; i < count; ++i) {
      const Corner corner = CornerOf(window, tiles.begin + i);
      const int64_t height = TileAxis(window[0]).CountFrom(corner.y);
      const int64_t width = TileAxis(window[1]).CountFrom(corner.x);
      const TileSizes sizes = loops_.to_points(
          PixelsOf(window, image, corner).data(), inputs_,
          input_weights_.data(), values + i * tile_size, values_stride);
      places[i] = {corner, height, width, IsBalanced(sizes, height, width)};
    }

    const auto& [down, across] = window;
    for (int64_t index = panels.begin; index < panels.end; ++index) {
      const Panels::Panel& panel = taps_[index];
      PanelProduct product = EvenlySpaced(count, tile_size, inputs_);
      product.input = values;
      MultiplyPoints(panel, product, values_stride, products, products_stride);
      for (int64_t i = 0; i < count; ++i) {
        const auto& [corner, height, width, is_balanced] = places[i];
        Destination part = to.Advanced(
            (corner.sample * down.positions + corner.y) * across.positions +
            corner.x);
        part.stride *= across.dilation;
        const TileResults results = {
            height, width, down.dilation * across.positions * to.stride,
            panel.first_channel, panel.channels};
        // The transforms may also overflow where the sums would not.
        if (!is_balanced || !loops_.from_points(products + i * panel.width,
                                                products_stride, results, part))
          ConvolveDirectly(index, PixelsOf(window, image, corner), results,
                           part);
      }
    }
  }

  void MultiplyPoints(const Panels::Panel& panel, PanelProduct product,
                      int64_t values_stride, float* products,
                      int64_t products_stride) const {
    const float* values = product.input;
    const int64_t size = inputs_ * panel.width;
    const int64_t slice =
        points_.defined() ? inputs_
                          : CeilDiv(inputs_, CeilDiv(inputs_, kSliceInputs));
    const int64_t stride =
        points_.defined() ? size : Staggered(slice * panel.width);
    float* fresh =
        points_.defined() ? nullptr : Scratch<Panels>(kSpan * stride);
    product.channels = panel.width;
    for (int64_t first = 0; first < inputs_; first += slice) {
      product.run_length = std::min(slice, inputs_ - first);
      product.resumes = first > 0;
      for (int line = 0; line < kSpan; ++line) {
        const float* weights = fresh;
        if (fresh == nullptr) {
          weights =
              points_.data<float>() + 4 * panel.offset + line * kSpan * size;
        } else {
          loops_.filter_to_points(taps_.weights(panel) + first * panel.width,
                                  size, product.run_length * panel.width, line,
                                  fresh, stride);
        }
        for (int column = 0; column < kSpan; ++column) {
          const int point = line * kSpan + column;
          product.input = values + point * values_stride + first;
          product.weights = weights + column * stride;
          loops_.multiply(product,
                          {.pixels = products + point * products_stride,
                           .stride = panel.width});
        }
      }
    }
  }

  // One panel of one tile.
  void ConvolveDirectly(int64_t panel,
                        const std::array<const float*, kPoints>& pixels,
                        const TileResults& results, Destination to) const {
    float* band = Scratch<WinogradFilter>(kPoints * inputs_);
    for (int i = 0; i < kPoints; ++i)
      std::copy_n(pixels[i], inputs_, band + i * inputs_);
    const std::array<int64_t, kSide> columns = {0, inputs_, 2 * inputs_,
                                                3 * inputs_};
    const std::array<int64_t, 3> runs = {0, kSpan * inputs_,
                                         2 * inputs_ * kSpan};
    for (int64_t y = 0; y < results.height;
         ++y, to.offset += results.line_stride) {
      taps_.Multiply(panel,
                     {.input = band + y * kSpan * inputs_,
                      .pixels = columns.data(),
                      .num_pixels = results.width,
                      .runs = runs.data(),
                      .num_runs = runs.size(),
                      .run_length = 3 * inputs_},
                     to);
    }
  }

  const NetworkLoops& loops_;
  const int64_t inputs_;
  const int64_t outputs_;
  const std::vector<float> zeros_;
  const std::vector<float> input_weights_;
  const Panels taps_;
  const std::unique_ptr<PackedFilter> small_images_;
  Tensor points_;  // [panel][point][input][channel], if they are kept.
};

}  // namespace

std::unique_ptr<PackedFilter> PackWinograd(const FilterSource& source) {
  return std::make_unique<WinogradFilter>(source);
}

}  // namespace paddle::operators

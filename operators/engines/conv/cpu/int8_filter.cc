// A convolution of whole numbers, summed exactly in int32. Four channels take
// the room of one float, so the direct method serves as it is.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <vector>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/packed_filter.h"
#include "operators/engines/conv/cpu/panels.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Tensor;

// Finds a unit of which each weight is a multiple, within its rounding, that
// int8 holds. Mostly the largest weight has 127 of them.
std::optional<double> FindUnit(std::span<const float> weights) {
  float largest = 0;
  for (const float weight : weights)
    largest = std::max(largest, std::abs(weight));
  if (largest == 0) largest = 1;
  const auto fits = [&](double unit) {
    return std::ranges::all_of(weights, [per = 1 / unit](float weight) {
      const double count = weight * per;
      const double whole = count + 0x1.8p52 - 0x1.8p52;
      return whole < 128 &&
             std::abs(count - whole) <= 0x1p-21 * std::abs(count);
    });
  };
  for (int count = 128; count > 0; --count) {
    if (const double unit = largest / static_cast<double>(count); fits(unit))
      return unit;
  }
  return std::nullopt;
}

// With the channels last, and with zeros to fill up their last four.
Tensor InWholeQuads(const Tensor& image) {
  Dims dims = image.dims();
  if (dims[1] % 4 == 0) return framework::WithChannelsLast(image);
  dims[1] = RoundUp(dims[1], 4);
  Tensor padded = framework::NewWithChannelsLast({image.dtype(), dims});
  std::fill_n(padded.data<float>(), padded.numel(), 0.0F);
  padded.Slice(1, 0, image.dims()[1]).CopyFrom(image);
  return padded;
}

class Int8Filter : public PackedFilter {
 public:
  // `quads` is int32. The vectors are as in SumUnits.
  Int8Filter(const FilterSource& source, const Tensor& quads,
             std::vector<int32_t> excesses, std::vector<float> factors,
             Quantiser quantiser)
      : loops_(source.loops),
        groups_(source.groups),
        quantiser_(quantiser),
        excesses_(std::move(excesses)),
        factors_(std::move(factors)),
        direct_(PackDirectWith({loops_, quads, groups_},
                               Panels::Of(loops_, quads, groups_, {}),
                               &units_)) {}

  bool may_chain() const override { return true; }

  void Convolve(const Window2d& window, const Tensor& given,
                const Destination& to) const override {
    const Tensor image = InWholeQuads(given);
    Dims dims = image.dims();
    dims[1] /= 4;
    // A vector's bytes are stored whole, so there is room for one more.
    Tensor quads(DataType::kFloat32, {image.numel() / 4 + loops_.lanes});
    std::atomic<bool> has_nan = false;
    constexpr int64_t kPiece = 1024;
    platform::ParallelFor(
        CeilDiv(image.numel(), kPiece), 0.05 * kPiece,
        [&](int64_t begin, int64_t end) {
          const int64_t first = begin * kPiece;
          if (!loops_.to_bytes(image.data<float>() + first,
                               std::min(end * kPiece, image.numel()) - first,
                               quantiser_, quads.raw_data() + first))
            has_nan = true;
        });
    direct_->Convolve(
        window, quads.View(dims, framework::ChannelsLastStrides(dims)), to);
    if (has_nan) SpreadNans(window, image, to);
  }

 private:
  // No byte stands for NaN, which every step of an epilogue passes on.
  void SpreadNans(const Window2d& window, const Tensor& image,
                  const Destination& to) const {
    const auto& [down, across] = window;
    const int64_t inputs = image.dims()[1] / groups_;
    const int64_t outputs = to.stride / groups_;
    const auto sees_nan = [&](int64_t pixel, int64_t group) {
      const int64_t line = pixel / across.positions;
      for (int64_t tap = 0; tap < down.kernel_size * across.kernel_size;
           ++tap) {
        const int64_t y =
            down.At(line % down.positions, tap / across.kernel_size);
        const int64_t x =
            across.At(pixel % across.positions, tap % across.kernel_size);
        if (!down.IsInside(y) || !across.IsInside(x)) continue;
        const int64_t place =
            (line / down.positions * down.image + y) * across.image + x;
        const float* first =
            image.data<float>() + (place * groups_ + group) * inputs;
        if (std::any_of(first, first + inputs,
                        [](float v) { return std::isnan(v); }))
          return true;
      }
      return false;
    };
    const int64_t pixels = image.dims()[0] * down.positions * across.positions;
    for (int64_t i = 0; i < pixels * groups_; ++i) {
      if (sees_nan(i / groups_, i % groups_))
        std::fill_n(to.pixels + to.offset + i * outputs, outputs, NAN);
    }
  }

  const NetworkLoops& loops_;
  const int64_t groups_;
  const Quantiser quantiser_;
  const std::vector<int32_t> excesses_;
  const std::vector<float> factors_;
  const SumUnits units_ = {excesses_.data(), factors_.data()};
  const std::unique_ptr<PackedFilter> direct_;
};

}  // namespace

std::unique_ptr<PackedFilter> TryPackInt8(const FilterSource& source,
                                          Quantiser quantiser,
                                          double input_unit) {
  const Dims& dims = source.filter.dims();
  const int64_t terms = RoundUp(dims[1], 4) * dims[2] * dims[3];
  constexpr int64_t kMostTerms = INT32_MAX / (128 * 128);
  if (!platform::HasByteDotProducts(platform::ActiveIsa()) ||
      (dims[1] % 4 != 0 && source.groups > 1) || terms > kMostTerms ||
      source.filter.dtype() != DataType::kFloat32)
    return nullptr;

  const Tensor filter = InWholeQuads(source.filter);
  const Dims quad_dims = {dims[0], CeilDiv(dims[1], 4), dims[2], dims[3]};
  Tensor quads = framework::NewWithChannelsLast({DataType::kInt32, quad_dims});
  std::vector<int32_t> excesses(dims[0] + kWidestPanel);
  std::vector<float> factors(excesses.size());
  std::atomic<bool> is_whole = true;
  platform::ParallelFor(
      dims[0], 4.0 * static_cast<double>(terms),
      [&](int64_t begin, int64_t end) {
        for (int64_t channel = begin; channel < end && is_whole; ++channel) {
          const std::span weights(filter.data<float>() + channel * terms,
                                  terms);
          const std::optional<double> unit = FindUnit(weights);
          const double scale =
              unit.value_or(0) * input_unit * source.scales[channel];
          if (!unit ||
              (scale != 0 && !std::isnormal(static_cast<float>(scale)))) {
            is_whole = false;
            return;
          }
          auto* bytes =
              reinterpret_cast<int8_t*>(quads.raw_data()) + channel * terms;
          int64_t total = 0;
          for (int64_t i = 0; i < terms; ++i)
            total += bytes[i] = static_cast<int8_t>(weights[i] * (1 / *unit) +
                                                    0x1.8p52 - 0x1.8p52);
          excesses[channel] =
              static_cast<int32_t>(total * source.loops.byte_offset);
          factors[channel] = static_cast<float>(scale);
        }
      });
  if (!is_whole) return nullptr;
  return std::make_unique<Int8Filter>(source, quads, std::move(excesses),
                                      std::move(factors), quantiser);
}

}  // namespace paddle::operators

#include <algorithm>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/packed_filter.h"
#include "operators/engines/conv/cpu/panels.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

class DepthwiseFilter : public PackedFilter {
 public:
  explicit DepthwiseFilter(const FilterSource& source)
      : loops_(source.loops),
        taps_(source.filter.dims()[2] * source.filter.dims()[3]),
        weights_(framework::DataType::kFloat32,
                 {RoundUp(source.groups, loops_.lanes) * taps_}) {
    const Tensor filter = source.filter.Contiguous();
    const int64_t lanes = loops_.lanes;
    std::fill_n(weights_.data<float>(), weights_.numel(), 0.0F);
    for (int64_t channel = 0; channel < source.groups; ++channel) {
      const float* from = filter.data<float>() + channel * taps_;
      float* to = weights_.data<float>() + channel / lanes * lanes * taps_ +
                  channel % lanes;
      for (int64_t tap = 0; tap < taps_; ++tap)
        to[tap * lanes] =
            static_cast<float>(from[tap] * source.scales[channel]);
    }
  }

  bool may_chain() const override { return true; }

  void Convolve(const Window2d& window, const Tensor& given,
                const Destination& to) const override {
    const Tensor image = framework::WithChannelsLast(given);
    const int64_t width = window[1].positions;
    const double line_ns = 1.5 * kPanelTermNs *
                           static_cast<double>(width * to.stride * (taps_ + 8));
    platform::ParallelFor(image.dims()[0] * window[0].positions, line_ns,
                          [&](int64_t begin, int64_t end) {
                            for (int64_t i = begin; i < end; ++i)
                              loops_.convolve_line(LineAt(window, image, i),
                                                   to.Advanced(i * width));
                          });
  }

 private:
  DepthwiseLine LineAt(const Window2d& window, const Tensor& image,
                       int64_t index) const {
    const auto& [down, across] = window;
    const int64_t channels = image.dims()[1];
    const int64_t line_size = across.image * channels;
    const int64_t position = index % down.positions;
    const Interval taps = down.TapsInside(position);
    const int64_t y = taps.size() > 0 ? down.At(position, taps.begin) : 0;
    return {.input = image.data<float>() +
                     (index / down.positions * down.image + y) * line_size,
            .lines = taps.size(),
            .line_stride = taps.size() > 1 ? down.dilation * line_size : 0,
            .weights = weights_.data<float>() +
                       taps.begin * across.kernel_size * loops_.lanes,
            .weights_stride = taps_ * loops_.lanes,
            .channels = channels,
            .width = across.image,
            .kernel_size = across.kernel_size,
            .positions = across.positions,
            .stride = across.stride,
            .dilation = across.dilation,
            .pad_before = across.pad_before};
  }

  const NetworkLoops& loops_;
  const int64_t taps_;
  Tensor weights_;
};

}  // namespace

std::unique_ptr<PackedFilter> PackDepthwise(const FilterSource& source) {
  return std::make_unique<DepthwiseFilter>(source);
}

}  // namespace paddle::operators

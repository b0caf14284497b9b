// This is the product of a convolution with its roles exchanged: a weight takes
// a pixel's part, the positions are its terms, and the features the panels.

#include "operators/engines/conv/cpu/filter_sums.h"

#include <algorithm>
#include <vector>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/panels.h"
#include "operators/engines/conv/cpu/scratch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

// Adds lines of positions to sums of [line tap, column tap, input, channel].
class Summer {
 public:
  Summer(const NetworkLoops& loops, const Convolution& convolution,
         const Tensor& image, const Tensor& features)
      : loops_(loops),
        down_(convolution.window[0]),
        across_(convolution.window[1]),
        image_(image),
        features_(features),
        channels_(features.dims()[1]),
        inputs_(image.dims()[1] / convolution.groups),
        depth_(image.dims()[1]),
        width_(across_.At(across_.positions - 1, across_.kernel_size - 1) +
               across_.pad_before + 1),
        lines_(std::clamp<int64_t>(kBlockPositions / across_.positions, 1,
                                   down_.positions)),
        is_depthwise_(inputs_ == 1 && channels_ == depth_),
        panels_(loops, is_depthwise_ ? 0 : convolution.groups,
                channels_ / convolution.groups, 0) {
    for (int64_t y = 0; y < down_.kernel_size; ++y) {
      for (int64_t x = 0; x < across_.kernel_size; ++x) {
        for (int64_t input = 0; input < inputs_; ++input)
          weights_.push_back(Offset(y * down_.dilation, x * across_.dilation) +
                             input);
      }
    }
    for (int64_t y = 0; y < lines_; ++y) {
      for (int64_t x = 0; x < across_.positions; ++x)
        positions_.push_back(Offset(y * down_.stride, x * across_.stride));
    }
  }

  int64_t blocks() const {
    return image_.dims()[0] * CeilDiv(down_.positions, lines_);
  }

  void AddBlock(int64_t block, float* sums) const {
    const int64_t per_sample = CeilDiv(down_.positions, lines_);
    const int64_t sample = block / per_sample;
    const int64_t first = block % per_sample * lines_;
    const int64_t lines = std::min(lines_, down_.positions - first);
    const int64_t count = lines * across_.positions;
    const int64_t height = (lines - 1) * down_.stride + down_.extent();
    const BoundedScratch<Summer> room(Offset(height, 0));
    float* const band = room.data();
    FillBand(sample, first, height, band);
    const float* terms =
        features_.data<float>() +
        (sample * down_.positions + first) * across_.positions * channels_;
    if (is_depthwise_) return AddDepthwise(band, terms, count, sums);

    const EpilogueStep accumulate = {EpilogueStep::Kind::kAddResidual};
    for (int64_t i = 0; i < panels_.size(); ++i) {
      const Panels::Panel& panel = panels_[i];
      loops_.multiply({.input = band + panel.group * inputs_,
                       .pixels = weights_.data(),
                       .num_pixels = std::ssize(weights_),
                       .runs = positions_.data(),
                       .num_runs = count,
                       .run_length = 1,
                       .weights = AsPanel(terms, count, panel),
                       .first_channel = panel.first_channel,
                       .channels = panel.channels},
                      {.pixels = sums,
                       .residual = sums,
                       .stride = channels_,
                       .steps = &accumulate,
                       .num_steps = 1});
    }
  }

 private:
  // A panel of this many stays in the first cache.
  static constexpr int64_t kBlockPositions = 128;

  int64_t Offset(int64_t y, int64_t x) const {
    return (y * width_ + x) * depth_;
  }

  // With `height` lines of pixels and padding, from those under `first` on.
  void FillBand(int64_t sample, int64_t first, int64_t height,
                float* band) const {
    std::fill_n(band, Offset(height, 0), 0.0F);
    const int64_t columns =
        std::min(across_.image, width_ - across_.pad_before);
    for (int64_t i = 0; i < height && columns > 0; ++i) {
      const int64_t y = down_.At(first, 0) + i;
      if (!down_.IsInside(y)) continue;
      std::copy_n(image_.data<float>() +
                      (sample * down_.image + y) * across_.image * depth_,
                  columns * depth_, band + Offset(i, across_.pad_before));
    }
  }

  const float* AsPanel(const float* terms, int64_t count,
                       const Panels::Panel& panel) const {
    if (panel.width == channels_ && panel.channels == channels_) return terms;
    float* packed = Scratch<Panels::Panel>(count * panel.width);
    for (int64_t i = 0; i < count; ++i) {
      float* to = packed + i * panel.width;
      std::fill(std::copy_n(terms + i * channels_ + panel.first_channel,
                            panel.channels, to),
                to + panel.width, 0.0F);
    }
    return packed;
  }

  void AddDepthwise(const float* band, const float* terms, int64_t count,
                    float* sums) const {
    for (const int64_t tap : weights_) {
      for (int64_t i = 0; i < count; ++i) {
        const float* pixel = band + tap + positions_[i];
        for (int64_t channel = 0; channel < channels_; ++channel)
          sums[channel] += pixel[channel] * terms[i * channels_ + channel];
      }
      sums += channels_;
    }
  }

  const NetworkLoops& loops_;
  const WindowAxis down_;
  const WindowAxis across_;
  const Tensor image_;
  const Tensor features_;
  const int64_t channels_;
  const int64_t inputs_;  // Of a group.
  const int64_t depth_;   // Of a pixel of the image.
  const int64_t width_;   // Of a band.
  const int64_t lines_;   // In a block.
  const bool is_depthwise_;
  const Panels panels_;  // Only for their sizes.
  // Where in a band each is.
  std::vector<int64_t> weights_;
  std::vector<int64_t> positions_;
};

}  // namespace

// Each thread sums a fixed run of blocks, and the runs are added in order.
void SumFilter(const NetworkLoops& loops, const Convolution& convolution,
               const Tensor& image, const Tensor& features, Tensor& filter) {
  const Summer summer(loops, convolution, framework::WithChannelsLast(image),
                      framework::WithChannelsLast(features));
  const framework::Dims& dims = filter.dims();
  const int64_t size = filter.numel();
  const int64_t blocks = summer.blocks();
  const int64_t runs = std::min<int64_t>(platform::NumThreads(), blocks);
  Tensor sums(filter.dtype(), {runs, dims[2], dims[3], dims[1], dims[0]});
  float* const total = sums.data<float>();
  const double work = static_cast<double>(features.numel()) *
                      static_cast<double>(dims[1] * dims[2] * dims[3]);
  platform::ParallelFor(runs, kPanelTermNs * work / static_cast<double>(runs),
                        [&](int64_t begin, int64_t end) {
                          for (int64_t run = begin; run < end; ++run) {
                            std::fill_n(total + run * size, size, 0.0F);
                            for (int64_t block = blocks * run / runs;
                                 block < blocks * (run + 1) / runs; ++block)
                              summer.AddBlock(block, total + run * size);
                          }
                        });
  for (int64_t run = 1; run < runs; ++run) {
    for (int64_t i = 0; i < size; ++i) total[i] += total[run * size + i];
  }
  filter.CopyFrom(sums.Slice(0, 0, 1)
                      .Reshape({dims[2], dims[3], dims[1], dims[0]})
                      .Transpose({3, 2, 0, 1}));
}

}  // namespace paddle::operators

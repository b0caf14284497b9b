#include "operators/engines/conv/cpu/chain.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/panels.h"
#include "operators/engines/conv/cpu/scratch.h"
#include "platform/cpu/caches.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::Tensor;

int64_t LineSize(const ChainLink& link) {
  return link.window[1].positions * link.to.stride;
}

// The most lines of its image that `count` positions read.
int64_t LinesUnder(const WindowAxis& axis, int64_t count) {
  return std::min(axis.image, (count - 1) * axis.stride + axis.extent());
}

// The floats between the links, for a band of the last one's lines.
int64_t FloatsBetween(std::span<const ChainLink> links, int64_t lines) {
  int64_t floats = 0;
  for (size_t i = links.size() - 1; i > 0; --i) {
    lines = LinesUnder(links[i].window[0], lines);
    floats += lines * LineSize(links[i - 1]);
  }
  return floats;
}

// Goes down some samples in bands. It keeps the lines that the next band needs
// too, so none is computed twice. Several samples must make a single band.
class BandWalker {
 public:
  BandWalker(std::span<const ChainLink> links, const Tensor& image,
             Interval samples, int64_t band)
      : links_(links),
        image_(image.Slice(0, samples.begin, samples.size())),
        samples_(samples),
        band_(band),
        room_(samples.size() * FloatsBetween(links, band) +
              std::ssize(links) * kLine),
        buffers_(links.size() - 1) {
    float* next = room_.data();
    for (size_t i = links.size() - 1; i > 0; --i) {
      band = LinesUnder(links[i].window[0], band);
      buffers_[i - 1].data = next;
      next += RoundUp(samples.size() * band * LineSize(links[i - 1]), kLine);
    }
  }

  void Walk(Interval lines) {
    const ChainLink& last = links_.back();
    for (int64_t y = lines.begin; y < lines.end; y += band_) {
      Compute(links_.size() - 1, {y, std::min(y + band_, lines.end)},
              last.to.pixels + OffsetOf(last, y));
    }
  }

 private:
  static constexpr int64_t kLine = platform::kAlignment / sizeof(float);

  struct Buffer {
    float* data;
    Interval lines;
  };

  int64_t OffsetOf(const ChainLink& link, int64_t line) const {
    return (samples_.begin * link.window[0].positions + line) * LineSize(link);
  }

  void Compute(size_t index, Interval lines, float* out) {
    const ChainLink& link = links_[index];
    Window2d window = link.window;
    WindowAxis& down = window[0];
    // One line at least, even if the windows lie wholly in the padding.
    const int64_t top = down.At(lines.begin, 0);
    const int64_t first = std::clamp<int64_t>(top, 0, down.image - 1);
    const int64_t end = std::clamp(down.At(lines.end - 1, 0) + down.extent(),
                                   first + 1, down.image);
    const Tensor input = index == 0 ? image_.Slice(2, first, end - first)
                                    : Provide(index - 1, {first, end});
    down.image = end - first;
    down.positions = lines.size();
    down.pad_before = first - top;
    Destination to = link.to;
    to.pixels = out;
    if (to.residual != nullptr) to.residual += OffsetOf(link, lines.begin);
    link.filter->Convolve(window, input, to);
  }

  // Those lines of a link's result.
  Tensor Provide(size_t index, Interval lines) {
    const ChainLink& link = links_[index];
    Buffer& buffer = buffers_[index];
    const int64_t size = LineSize(link);
    const int64_t kept = std::max<int64_t>(buffer.lines.end - lines.begin, 0);
    if (kept > 0 && lines.begin > buffer.lines.begin) {
      std::memmove(buffer.data,
                   buffer.data + (lines.begin - buffer.lines.begin) * size,
                   kept * size * sizeof(float));
    }
    if (kept < lines.size())
      Compute(index, {lines.begin + kept, lines.end},
              buffer.data + kept * size);
    buffer.lines = lines;
    const Dims dims = {samples_.size(), link.to.stride, lines.size(),
                       link.window[1].positions};
    return Tensor::Wrap(buffer.data, framework::DataType::kFloat32, dims,
                        framework::ChannelsLastStrides(dims));
  }

  const std::span<const ChainLink> links_;
  const Tensor image_;
  const Interval samples_;
  const int64_t band_;
  const BoundedScratch<BandWalker> room_;
  std::vector<Buffer> buffers_;  // For each link but the last.
};

// How the work is cut up. A task is a group of samples, or a strip of one.
struct Schedule {
  Schedule(std::span<const ChainLink> links, int64_t batch) {
    const int64_t threads = platform::NumThreads();
    const int64_t height = links.back().window[0].positions;
    const int64_t whole = FloatsBetween(links, height);
    int64_t room = platform::Level2CacheBytes() / 2 / int64_t{sizeof(float)};
    int64_t weights = 0;
    double halo = 0;  // What strips compute twice, in the result's lines.
    for (const ChainLink& link : links) {
      const WindowAxis& down = link.window[0];
      weights += link.weight_bytes / int64_t{sizeof(float)};
      if (&link == links.data()) continue;
      halo = (halo + static_cast<double>(
                         std::max<int64_t>(down.extent() - down.stride, 0))) /
             static_cast<double>(down.stride);
    }
    // Each task reads all the weights, and so does each band.
    room = std::max(room, 2 * weights);
    if (batch < 4 * threads) strips = threads / std::gcd(batch, threads);
    shares_layers = whole * batch < weights * threads ||
                    (strips > 1 &&
                     static_cast<double>(height) <
                         4 * std::max(halo, 1.0) * static_cast<double>(strips));
    if (shares_layers) {
      strips = 1;
      room *= threads;
    }
    const int64_t lines = CeilDiv(height, strips);
    band = lines;
    // The lines that bands share do not shrink with them.
    const int64_t least = FloatsBetween(links, 1);
    while (band > 1 &&
           FloatsBetween(links, band) > std::max(room, 3 * least / 2))
      band = std::min(band - 1, CeilDiv(lines, CeilDiv(lines, band) + 1));
    // A link may leave out lines that the next does not read, and then its
    // samples would lie closer together than its residual's.
    const auto has_residual = [](const ChainLink& link) {
      return link.to.residual != nullptr;
    };
    if (band == height &&
        std::ranges::none_of(links.first(links.size() - 1), has_residual)) {
      group = std::clamp<int64_t>(
          room / whole, 1, shares_layers ? batch : CeilDiv(batch, threads));
    }
  }

  int64_t group = 1;           // The samples of a task.
  int64_t strips = 1;          // Of a sample.
  int64_t band = 1;            // The result's lines that are computed at once.
  bool shares_layers = false;  // Among threads, rather than the tasks.
};

}  // namespace

void ConvolveChain(std::span<const ChainLink> links, const Tensor& image) {
  const int64_t batch = image.dims()[0];
  const int64_t height = links.back().window[0].positions;
  const Schedule schedule(links, batch);
  const int64_t strips = schedule.strips;
  const auto run = [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t first = task / strips * schedule.group;
      const int64_t strip = task % strips;
      BandWalker(links, image, {first, std::min(first + schedule.group, batch)},
                 schedule.band)
          .Walk({height * strip / strips, height * (strip + 1) / strips});
    }
  };
  const int64_t tasks = CeilDiv(batch, schedule.group) * strips;
  if (schedule.shares_layers) return run(0, tasks);
  double terms = 0;
  for (const auto& [filter, window, to, weight_bytes] : links) {
    terms +=
        static_cast<double>(batch * window[0].positions * window[1].positions) *
        static_cast<double>(weight_bytes + 32 * to.stride) / 4;
  }
  platform::ParallelFor(tasks,
                        kPanelTermNs * terms / static_cast<double>(tasks), run);
}

}  // namespace paddle::operators

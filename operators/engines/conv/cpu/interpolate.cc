// Each line of the image is resized once, and kept for the lines of the result
// that mix it.

#include "operators/engines/conv/cpu/interpolate.h"

#include <array>

#include "operators/engines/conv/cpu/scratch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

void Interpolate(const NetworkLoops& loops, const framework::Tensor& x,
                 int64_t depth, std::span<const LinearTaps> down,
                 std::span<const LinearTaps> across, framework::Tensor& out) {
  const int64_t size = std::ssize(across) * depth;
  const auto resize_lines = [&](int64_t begin, int64_t end) {
    // A line and the next have different places.
    const BoundedScratch<LinearTaps> room(2 * size);
    float* const places = room.data();
    std::array<int64_t, 2> held = {-1, -1};
    const auto resized = [&](int64_t line) {
      float* place = places + line % 2 * size;
      if (held[line % 2] != line) {
        loops.mix_pixels(x.data<float>() + line * x.dims()[3] * depth,
                         across.data(), std::ssize(across), depth, place);
      }
      held[line % 2] = line;
      return place;
    };
    for (int64_t i = begin; i < end; ++i) {
      const LinearTaps& taps = down[i % down.size()];
      const int64_t top = i / std::ssize(down) * x.dims()[2];
      // The two lines, as if they were pixels.
      const LinearTaps lines = {(resized(top + taps.first) - places) / size,
                                (resized(top + taps.last) - places) / size,
                                taps.weight};
      loops.mix_pixels(places, &lines, 1, size, out.data<float>() + i * size);
    }
  };
  platform::ParallelFor(out.numel() / size,
                        0.15 * static_cast<double>(size + 4 * across.size()),
                        resize_lines);
}

}  // namespace paddle::operators

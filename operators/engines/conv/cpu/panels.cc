#include "operators/engines/conv/cpu/panels.h"

#include <algorithm>

#include "operators/engines/conv/cpu/scratch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

using framework::Tensor;

Panels::Panels(const NetworkLoops& loops, int64_t groups,
               int64_t group_channels, int64_t terms)
    : loops_(loops) {
  int64_t offset = 0;
  for (int64_t group = 0; group < groups; ++group) {
    for (int64_t done = 0; done < group_channels;) {
      // A panel of one vector is slow, so the one before takes that in if it
      // can.
      const int64_t left = CeilDiv(group_channels - done, loops.lanes);
      const int64_t vectors = left <= 3   ? left
                              : left == 4 ? 2
                                          : loops.panel_vectors;
      const int64_t width = vectors * loops.lanes;
      panels_.push_back({group, group * group_channels + done,
                         std::min(width, group_channels - done), width,
                         offset});
      done += width;
      offset += width * terms;
    }
  }
  weights_ = Tensor(framework::DataType::kFloat32, {offset});
  for (const Panel& panel : panels_) {
    if (panel.channels < panel.width)
      std::fill_n(weights(panel), panel.width * terms, 0.0F);
  }
}

Panels Panels::Of(const NetworkLoops& loops, const Tensor& filter,
                  int64_t groups, std::span<const double> scales) {
  const framework::Dims& dims = filter.dims();
  const framework::Dims& strides = filter.strides();
  const int64_t terms = dims[1] * dims[2] * dims[3];
  Panels panels(loops, groups, dims[0] / groups, terms);
  const auto fill = [&](const Panel& panel) {
    const float* first =
        filter.data<float>() + panel.first_channel * strides[0];
    const int64_t step = strides[0];
    for (int64_t input = 0; input < dims[1]; ++input) {
      float* to = panels.weights(panel) + input * panel.width;
      for (int64_t y = 0; y < dims[2]; ++y) {
        for (int64_t x = 0; x < dims[3]; ++x, to += dims[1] * panel.width) {
          const float* from =
              first + input * strides[1] + y * strides[2] + x * strides[3];
          for (int64_t i = 0; i < panel.channels; ++i) {
            to[i] = scales.empty()
                        ? from[i * step]
                        : static_cast<float>(from[i * step] *
                                             scales[panel.first_channel + i]);
          }
        }
      }
    }
  };
  platform::ParallelFor(panels.size(),
                        static_cast<double>(terms * panels[0].width),
                        [&](int64_t begin, int64_t end) {
                          for (int64_t i = begin; i < end; ++i) fill(panels[i]);
                        });
  return panels;
}

PanelProduct EvenlySpaced(int64_t pixels, int64_t stride, int64_t terms) {
  int64_t* offsets = Scratch<PanelProduct, int64_t>(pixels);
  for (int64_t i = 0; i < pixels; ++i) offsets[i] = i * stride;
  return {.pixels = offsets,
          .num_pixels = pixels,
          .runs = offsets,  // Whose first is 0.
          .num_runs = 1,
          .run_length = terms};
}

}  // namespace paddle::operators

#include "operators/engines/conv/cpu/panels.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "operators/engines/conv/cpu/scratch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

using framework::DataType;
using framework::Tensor;

namespace {

// Longer panels are multiplied in slices, so that one stays in the cache beside
// the pixels and the next.
constexpr int64_t kMostTerms = 512;

}  // namespace

Panels::Panels(const NetworkLoops& loops, int64_t groups,
               int64_t group_channels, int64_t terms, DataType dtype)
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
  weights_ = Tensor(dtype, {offset});
}

template <typename T>
void Panels::Fill(const Panel& panel, const Tensor& filter,
                  std::span<const double> scales) {
  const framework::Dims& dims = filter.dims();
  const framework::Dims& strides = filter.strides();
  const int64_t step = strides[0];
  const int64_t channels = panel.channels;
  const T* first = reinterpret_cast<const T*>(filter.raw_data()) +
                   panel.first_channel * step;
  T* const weights = reinterpret_cast<T*>(weights_.raw_data()) + panel.offset;
  if (!scales.empty()) scales = scales.subspan(panel.first_channel, channels);
  const bool is_scaled =
      std::ranges::any_of(scales, [](double scale) { return scale != 1; });
  for (int64_t input = 0; input < dims[1]; ++input) {
    T* to = weights + input * panel.width;
    for (int64_t y = 0; y < dims[2]; ++y) {
      for (int64_t x = 0; x < dims[3]; ++x, to += dims[1] * panel.width) {
        const T* from =
            first + input * strides[1] + y * strides[2] + x * strides[3];
        if (is_scaled) {
          for (int64_t i = 0; i < channels; ++i)
            to[i] = static_cast<T>(from[i * step] * scales[i]);
        } else if (step == 1) {
          std::memcpy(to, from, channels * sizeof(T));
        } else {
          for (int64_t i = 0; i < channels; ++i) to[i] = from[i * step];
        }
        std::fill(to + channels, to + panel.width, T{});
      }
    }
  }
}

Panels Panels::Of(const NetworkLoops& loops, const Tensor& filter,
                  int64_t groups, std::span<const double> scales) {
  const DataType dtype = filter.dtype();
  const int64_t terms = filter.numel() / filter.dims()[0];
  Panels panels(loops, groups, filter.dims()[0] / groups, terms, dtype);
  const auto fill = IsHalf(dtype)               ? &Panels::Fill<uint16_t>
                    : dtype == DataType::kInt32 ? &Panels::Fill<uint32_t>
                                                : &Panels::Fill<float>;
  platform::ParallelFor(panels.size(),
                        static_cast<double>(terms * panels[0].width),
                        [&](int64_t begin, int64_t end) {
                          for (int64_t i = begin; i < end; ++i)
                            (panels.*fill)(panels[i], filter, scales);
                        });
  return panels;
}

void Panels::CopyTo(const Tensor& filter) const {
  const framework::Dims& dims = filter.dims();
  for (const Panel& panel : panels_) {
    const int64_t tap = dims[1] * panel.width;
    filter.Slice(0, panel.first_channel, panel.channels)
        .CopyFrom(weights_.View({panel.channels, dims[1], dims[2], dims[3]},
                                {1, panel.width, dims[3] * tap, tap},
                                panel.offset));
  }
}

void Panels::MultiplySlice(const Panel& panel, int64_t first_term,
                           PanelProduct& slice, const Destination& to) const {
  const DataType dtype = weights_.dtype();
  slice.weights = weights_.raw_data() +
                  (panel.offset + first_term * panel.width) * SizeOf(dtype);
  if (dtype == DataType::kFloat32) return loops_.multiply(slice, to);
  if (dtype == DataType::kInt32) return loops_.multiply_bytes(slice, to);
  const HalfLoops& halves =
      dtype == DataType::kFloat16 ? loops_.float16 : loops_.bfloat16;
  // For more pixels, it is quicker to widen each weight once.
  constexpr int64_t kFewPixels = 16;
  if (slice.num_pixels <= kFewPixels) return halves.multiply(slice, to);
  const int64_t count = slice.num_runs * slice.run_length * panel.width;
  float* widened = Scratch<HalfLoops>(count);
  halves.widen(slice.weights, count, widened);
  slice.weights = widened;
  loops_.multiply(slice, to);
}

// Sums wait in the destination between slices, so slicing changes no bit.
void Panels::Multiply(int64_t index, PanelProduct product,
                      const Destination& to, const int64_t* first_terms) const {
  const Panel& panel = panels_[index];
  product.first_channel = panel.first_channel;
  product.channels = panel.channels;
  const int64_t length = product.run_length;
  if (first_terms == nullptr && product.num_runs * length <= kMostTerms)
    return MultiplySlice(panel, 0, product, to);

  const Destination unfinished = {
      .pixels = to.pixels, .offset = to.offset, .stride = to.stride};
  const int64_t runs =
      first_terms == nullptr ? std::max<int64_t>(kMostTerms / length, 1) : 1;
  const int64_t piece = CeilDiv(length, CeilDiv(length, kMostTerms));
  PanelProduct slice = product;
  for (int64_t run = 0; run < product.num_runs; run += runs) {
    slice.runs = product.runs + run;
    slice.num_runs = std::min(runs, product.num_runs - run);
    const int64_t first =
        first_terms == nullptr ? run * length : first_terms[run];
    for (int64_t done = 0; done < length; done += piece) {
      const bool is_last =
          run + runs >= product.num_runs && done + piece >= length;
      slice.input = product.input + done;
      slice.run_length = std::min(piece, length - done);
      slice.units = is_last ? product.units : nullptr;
      MultiplySlice(panel, first + done, slice, is_last ? to : unfinished);
      slice.resumes = true;
    }
  }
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

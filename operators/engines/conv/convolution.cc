// A convolution is a product of the filter with the patches that im2col
// makes: a matrix with a row for each channel and tap, and a column for each
// position.

#include "operators/engines/conv/convolution.h"

#include <algorithm>

#include "operators/common/arguments.h"
#include "operators/common/halves.h"
#include "operators/common/on_device.h"
#include "operators/creation/fill.h"
#include "operators/engines/conv/points.h"
#include "operators/engines/gemm/matmul.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

// Keeps patches in a CPU's cache, and a GPU busy.
int64_t MostPatchElements(Place place) {
  return place.is_cpu() ? int64_t{1} << 18 : int64_t{1} << 26;
}

// All the taps of the first `rank` axes.
HOSTDEVICE Box TapsOf(const Window& window, int rank) {
  Box taps;
  for (int i = 0; i < rank; ++i) taps[i] = {0, window[i].kernel_size};
  return taps;
}

// Which of the image's lines is under `tap` at `position`, or -1 for padding.
// A line runs along axis `last`.
HOSTDEVICE int64_t LineUnder(const Window& window, int last, int64_t plane,
                             const Point& position, const Point& tap) {
  for (int i = 0; i < last; ++i) {
    const int64_t index = window[i].At(position[i], tap[i]);
    if (!window[i].IsInside(index)) return -1;
    plane = plane * window[i].image + index;
  }
  return plane;
}

// A row is one line of positions, for one channel and tap.
template <typename Bits, typename Rank>
struct Im2ColFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int last = rank - 1;
    const WindowAxis& across = window[last];
    Point tap;
    Point position;
    const int64_t channel =
        Unravel<kTaps>(window, rank, row / lines.size(), tap);
    Unravel<kPositions>(window, last, lines.begin + row % lines.size(),
                        position);
    const int64_t line = LineUnder(window, last, channel, position, tap);
    const Interval inside =
        line >= 0 ? across.PositionsInside(tap[last]) : Interval{0, 0};
    const int64_t origin = line * across.image + across.At(0, tap[last]);
    const int64_t stride = across.stride;
    const int64_t positions = across.positions;
    Bits* to = patches + row * positions;
    for (int64_t x = team.lane; x < inside.begin; x += team.size) to[x] = 0;
    for (int64_t x = inside.begin + team.lane; x < inside.end; x += team.size)
      to[x] = image[origin + x * stride];
    for (int64_t x = inside.end + team.lane; x < positions; x += team.size)
      to[x] = 0;
  }

  const Bits* image;
  Bits* patches;
  Interval lines;
  Rank rank;
  Window window;
};

// Each pixel gathers what the patches hold for it, so sums have a fixed order.
// A row is a line of the image.
template <typename T, typename Rank>
struct Col2ImFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int last = rank - 1;
    const WindowAxis& across = window[last];
    Point pixel;
    const int64_t channel = Unravel<kImage>(window, last, row, pixel);
    const Box taps = TapsOf(window, last);
    for (int64_t x = team.lane; x < across.image; x += team.size) {
      ComputeType<T> sum = 0;
      ForEachPoint(last, taps, [&](const Point& tap) {
        Point position;
        for (int i = 0; i < last; ++i) {
          position[i] = PositionWith(window[i], tap[i], pixel[i]);
          if (position[i] < 0) return;
        }
        const int64_t first_row =
            Ravel<kTaps>(window, last, channel, tap) * across.kernel_size;
        for (int64_t j = 0; j < across.kernel_size; ++j) {
          const int64_t column = PositionWith(across, j, x);
          if (column < 0) continue;
          const int64_t line =
              Ravel<kPositions>(window, last, first_row + j, position);
          sum += static_cast<ComputeType<T>>(
              patches[line * across.positions + column]);
        }
      });
      image[row * across.image + x] = T(sum);
    }
  }

  // The position at which `tap` lies over the pixel, or -1 if there is none.
  HOSTDEVICE static int64_t PositionWith(const WindowAxis& axis, int64_t tap,
                                         int64_t pixel) {
    const int64_t distance = pixel - axis.At(0, tap);
    if (distance < 0 || distance % axis.stride != 0) return -1;
    const int64_t position = distance / axis.stride;
    return position < axis.positions ? position : -1;
  }

  const T* patches;
  T* image;
  Rank rank;
  Window window;
};

// With one channel in a group, a matrix product would gain nothing. A row is a
// line of the features.
template <typename T, typename Rank>
struct DepthwiseFunctor {
  using Sum = ComputeType<T>;

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int last = rank - 1;
    const WindowAxis across = window[last];
    Point position;
    const int64_t plane = Unravel<kPositions>(window, last, row, position);
    const int64_t source = plane / multiplier;
    const int64_t channel = plane % channels;
    const Box taps = TapsOf(window, last);
    for (int64_t i = team.lane; i < across.positions; i += team.size) {
      Sum sum = 0;
      ForEachPoint(last, taps, [&](const Point& tap) {
        const int64_t line = LineUnder(window, last, source, position, tap);
        const T* weights = filter + Ravel<kTaps>(window, last, channel, tap) *
                                        across.kernel_size;
        for (int64_t j = 0; j < across.kernel_size; ++j) {
          const int64_t x = across.At(i, j);
          const Sum pixel =
              line >= 0 && across.IsInside(x)
                  ? static_cast<Sum>(image[line * across.image + x])
                  : Sum{0};
          sum += pixel * static_cast<Sum>(weights[j]);
        }
      });
      features[row * across.positions + i] = T(sum);
    }
  }

  const T* image;
  const T* filter;
  T* features;
  int64_t channels;    // Of the features.
  int64_t multiplier;  // How many of those each of the image's gives.
  Rank rank;
  Window window;
};

// [batch, groups, channels in a group, pixels]
Tensor ByGroup(const Tensor& tensor, int64_t groups) {
  const framework::Dims& dims = tensor.dims();
  return tensor.Reshape(
      {dims[0], groups, dims[1] / groups, SizeOfAxes(dims, 2, dims.rank())});
}

// [groups, features' channels in a group, rows of a group's patches]
Tensor FilterByGroup(const Tensor& filter, int64_t groups) {
  const framework::Dims& dims = filter.dims();
  return filter.Reshape(
      {groups, dims[0] / groups, SizeOfAxes(dims, 1, dims.rank())});
}

// Runs the functor that `make(rank)` gives on each line of `out`.
template <typename Make>
void ForLinesOf(const Tensor& out, int64_t length, double element_ns,
                const Window& window, const Make& make) {
  OnDevice(out.place(), [&](const auto& device) {
    VisitRank(window, [&](auto rank) {
      ForRows(device, out.numel() / length, length, element_ns, make(rank));
    });
  });
}

void ConvolveDepthwise(const Window& window, const Tensor& image,
                       const Tensor& filter, Tensor& features) {
  const int64_t channels = features.dims()[1];
  VisitFloatType(image.dtype(), [&]<typename T>() {
    ForLinesOf(
        features, window.back().positions,
        static_cast<double>(window.Volume(kTaps)), window, [&](auto rank) {
          return DepthwiseFunctor<T, decltype(rank)>{
              image.data<T>(), filter.data<T>(),           features.data<T>(),
              channels,        channels / image.dims()[1], rank,
              window};
        });
  });
}

void Im2Col(const Window& window, Interval lines, const Tensor& image,
            Tensor& patches) {
  VisitBitsType(image.dtype(), [&]<typename Bits>() {
    ForLinesOf(patches, window.back().positions, 2 * platform::kStoreNs, window,
               [&](auto rank) {
                 return Im2ColFunctor<Bits, decltype(rank)>{
                     reinterpret_cast<const Bits*>(image.raw_data()),
                     reinterpret_cast<Bits*>(patches.raw_data()), lines, rank,
                     window};
               });
  });
}

void Col2Im(const Window& window, const Tensor& patches, Tensor image) {
  VisitFloatType(image.dtype(), [&]<typename T>() {
    ForLinesOf(image, window.back().image,
               static_cast<double>(window.Volume(kTaps)), window,
               [&](auto rank) {
                 return Col2ImFunctor<T, decltype(rank)>{
                     patches.data<T>(), image.data<T>(), rank, window};
               });
  });
}

// Calls body(sample, first position, patches) for each band of lines.
template <typename Body>
void ForPatches(const Convolution& convolution, const Tensor& image,
                int64_t depth, const Body& body) {
  const auto& [window, groups] = convolution;
  const int64_t width = window.back().positions;
  const int64_t all_lines = window.Volume(kPositions) / width;
  const int64_t per_line = framework::NumElements({groups, depth, width});
  const int64_t band = std::clamp<int64_t>(
      MostPatchElements(image.place()) / std::max<int64_t>(per_line, 1), 1,
      all_lines);
  const Tensor memory(image.dtype(), {band * per_line}, image.place());
  for (int64_t i = 0; i < image.dims()[0]; ++i) {
    for (int64_t line = 0; line < all_lines; line += band) {
      const Interval lines = {line, std::min(line + band, all_lines)};
      const int64_t columns = lines.size() * width;
      Tensor patches = memory.Slice(0, 0, lines.size() * per_line)
                           .Reshape({groups, depth, columns});
      Im2Col(window, lines, image.Slice(0, i, 1), patches);
      body(i, line * width, patches);
    }
  }
}

void ConvForward(const Convolution& convolution, const Tensor& image,
                 const Tensor& filter, Tensor& features) {
  const auto& [window, groups] = convolution;
  if (filter.dims()[1] == 1 && groups > 1)
    return ConvolveDepthwise(window, image, filter, features);
  const Tensor weights = FilterByGroup(filter, groups);
  const Tensor products = ByGroup(features, groups);
  if (std::ranges::all_of(window, &WindowAxis::is_pointwise))
    return MatMul(weights, ByGroup(image, groups), products);

  ForPatches(
      convolution, image, weights.dims()[2],
      [&](int64_t sample, int64_t first, const Tensor& patches) {
        MatMul(weights, patches,
               products.Slice(0, sample, 1).Slice(3, first, patches.dims()[2]));
      });
}

void ConvBackwardData(const Convolution& convolution, const Tensor& features,
                      const Tensor& filter, Tensor& image) {
  const auto& [window, groups] = convolution;
  const Tensor weights = Transposed(FilterByGroup(filter, groups));
  const Tensor grouped = ByGroup(features, groups);
  const Tensor patches(image.dtype(),
                       {1, groups, weights.dims()[1], grouped.dims()[3]},
                       image.place());
  for (int64_t i = 0; i < image.dims()[0]; ++i) {
    MatMul(weights, grouped.Slice(0, i, 1), patches);
    Col2Im(window, patches, image.Slice(0, i, 1));
  }
}

void ConvBackwardFilter(const Convolution& convolution, const Tensor& image,
                        const Tensor& features, Tensor& filter) {
  // A sum over many bands needs more than 16 bits.
  if (IsHalf(filter.dtype())) {
    Tensor sums(framework::DataType::kFloat32, filter.dims(), filter.place());
    ConvBackwardFilter(convolution, Widened(image), Widened(features), sums);
    return Narrow(sums, filter);
  }
  Fill(filter, 0);
  const Tensor sums = FilterByGroup(filter, convolution.groups);
  const Tensor grouped = ByGroup(features, convolution.groups);
  ForPatches(convolution, image, sums.dims()[2],
             [&](int64_t sample, int64_t first, const Tensor& patches) {
               const int64_t count = patches.dims()[2];
               MatMul(grouped.Slice(0, sample, 1)
                          .Slice(3, first, count)
                          .Reshape({sums.dims()[0], sums.dims()[1], count}),
                      Transposed(patches), sums, {.accumulates = true});
             });
}

void ConvolveDense(const Convolution& convolution, ConvolutionTensors tensors,
                   ConvDirection direction) {
  auto& [image, filter, features] = tensors;
  switch (direction) {
    case ConvDirection::kBackwardData:
      return ConvBackwardData(convolution, features, filter, image);
    case ConvDirection::kBackwardFilter:
      return ConvBackwardFilter(convolution, image, features, filter);
    case ConvDirection::kForward:
      return ConvForward(convolution, image, filter, features);
  }
}

}  // namespace

void Convolve(const Convolution& convolution, ConvolutionTensors tensors,
              ConvDirection direction) {
  Tensor out = tensors[direction];
  if (!out.is_contiguous())
    tensors[direction] = Tensor(out.dtype(), out.dims(), out.place());
  for (Tensor* tensor : tensors.all()) *tensor = tensor->Contiguous();
  ConvolveDense(convolution, tensors, direction);
  if (!out.is_contiguous()) out.CopyFrom(tensors[direction]);
}

}  // namespace paddle::operators

// A convolution is a product of the filter with "patches": a matrix with a row
// for each channel and tap, and a column for each position.

#include "operators/engines/conv/convolution.h"

#include <algorithm>

#include "operators/common/halves.h"
#include "operators/common/on_device.h"
#include "operators/creation/fill.h"
#include "operators/engines/elementwise/promotion.h"
#include "operators/engines/gemm/matmul.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

// Keeps patches in a CPU's cache, and a GPU busy.
int64_t MostPatchElements(Place place) {
  return place.is_cpu() ? int64_t{1} << 18 : int64_t{1} << 26;
}

// A row is one line of positions, for one channel and tap.
template <typename Bits>
struct Im2ColFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const auto& [down, across] = window;
    const int64_t tap = row / lines.size();
    const int64_t column_tap = tap % across.kernel_size;
    const int64_t channel = tap / across.kernel_size / down.kernel_size;
    const int64_t y = down.At(lines.begin + row % lines.size(),
                              tap / across.kernel_size % down.kernel_size);
    const Interval inside =
        down.IsInside(y) ? across.PositionsInside(column_tap) : Interval{0, 0};
    const int64_t origin =
        (channel * down.image + y) * across.image + across.At(0, column_tap);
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
  Window window;
  Interval lines;
};

// Each pixel gathers what the patches hold for it, so sums have a fixed order.
template <typename T>
struct Col2ImFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const auto& [down, across] = window;
    const int64_t channel = row / down.image;
    for (int64_t x = team.lane; x < across.image; x += team.size) {
      ComputeType<T> sum = 0;
      ForTapsAt(down, row % down.image, [&](int64_t row_tap, int64_t line) {
        ForTapsAt(window[1], x, [&](int64_t column_tap, int64_t position) {
          const int64_t tap = (channel * window[0].kernel_size + row_tap) *
                                  window[1].kernel_size +
                              column_tap;
          sum += static_cast<ComputeType<T>>(
              patches[(tap * window[0].positions + line) * window[1].positions +
                      position]);
        });
      });
      image[row * across.image + x] = T(sum);
    }
  }

  template <typename Body>
  HOSTDEVICE static void ForTapsAt(const WindowAxis& axis, int64_t index,
                                   const Body& body) {
    for (int64_t tap = 0; tap < axis.kernel_size; ++tap) {
      const int64_t distance = index - axis.At(0, tap);
      if (distance < 0) return;
      if (distance % axis.stride == 0 &&
          distance / axis.stride < axis.positions)
        body(tap, distance / axis.stride);
    }
  }

  const T* patches;
  T* image;
  Window window;
};

// Where a group has one channel, there is no product worth the name.
template <typename T>
struct DepthwiseFunctor {
  using Sum = ComputeType<T>;

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const auto [down, across] = window;
    const int64_t plane = row / down.positions;
    const T* pixels = image + plane / multiplier * down.image * across.image;
    const T* weights =
        filter + plane % channels * down.kernel_size * across.kernel_size;
    for (int64_t position = team.lane; position < across.positions;
         position += team.size) {
      Sum sum = 0;
      for (int64_t i = 0; i < down.kernel_size; ++i) {
        const int64_t y = down.At(row % down.positions, i);
        for (int64_t j = 0; j < across.kernel_size && down.IsInside(y); ++j) {
          const int64_t x = across.At(position, j);
          if (!across.IsInside(x)) continue;
          sum += static_cast<Sum>(pixels[y * across.image + x]) *
                 static_cast<Sum>(weights[i * across.kernel_size + j]);
        }
      }
      features[row * across.positions + position] = T(sum);
    }
  }

  const T* image;
  const T* filter;
  T* features;
  Window window;
  int64_t channels;    // Of the features.
  int64_t multiplier;  // How many of those each of the image's gives.
};

double TapsOf(const Window& window) {
  return static_cast<double>(window[0].kernel_size * window[1].kernel_size);
}

// [batch, groups, channels in a group, pixels]
Tensor ByGroup(const Tensor& tensor, int64_t groups) {
  const framework::Dims& dims = tensor.dims();
  return tensor.Reshape({dims[0], groups, dims[1] / groups, dims[2] * dims[3]});
}

// [groups, features' channels in a group, rows of a group's patches]
Tensor FilterByGroup(const Tensor& filter, int64_t groups) {
  const framework::Dims& dims = filter.dims();
  return filter.Reshape(
      {groups, dims[0] / groups, dims[1] * dims[2] * dims[3]});
}

void ConvolveDepthwise(const Window& window, const Tensor& image,
                       const Tensor& filter, Tensor& features) {
  const int64_t channels = features.dims()[1];
  OnDevice(image.place(), [&](const auto& device) {
    VisitFloatType(image.dtype(), [&]<typename T>() {
      ForRows(device, features.numel() / window[1].positions,
              window[1].positions, TapsOf(window),
              DepthwiseFunctor<T>{image.data<T>(), filter.data<T>(),
                                  features.data<T>(), window, channels,
                                  channels / image.dims()[1]});
    });
  });
}

void Im2Col(const Window& window, Interval lines, const Tensor& image,
            Tensor& patches) {
  OnDevice(image.place(), [&](const auto& device) {
    VisitBitsType(image.dtype(), [&]<typename Bits>() {
      ForRows(device, patches.numel() / window[1].positions,
              window[1].positions, 2 * platform::kStoreNs,
              Im2ColFunctor<Bits>{
                  reinterpret_cast<const Bits*>(image.raw_data()),
                  reinterpret_cast<Bits*>(patches.raw_data()), window, lines});
    });
  });
}

void Col2Im(const Window& window, const Tensor& patches, Tensor image) {
  OnDevice(image.place(), [&](const auto& device) {
    VisitFloatType(image.dtype(), [&]<typename T>() {
      ForRows(device, image.numel() / window[1].image, window[1].image,
              TapsOf(window),
              Col2ImFunctor<T>{patches.data<T>(), image.data<T>(), window});
    });
  });
}

// Calls body(sample, first position, patches) for each band of lines.
template <typename Body>
void ForPatches(const Convolution& convolution, const Tensor& image,
                int64_t depth, const Body& body) {
  const auto& [window, groups] = convolution;
  const int64_t width = window[1].positions;
  const int64_t per_line = framework::NumElements({groups, depth, width});
  const int64_t band = std::clamp<int64_t>(
      MostPatchElements(image.place()) / std::max<int64_t>(per_line, 1), 1,
      window[0].positions);
  const Tensor memory(image.dtype(), {band * per_line}, image.place());
  for (int64_t i = 0; i < image.dims()[0]; ++i) {
    for (int64_t line = 0; line < window[0].positions; line += band) {
      const Interval lines = {line, std::min(line + band, window[0].positions)};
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

}  // namespace

void Convolve(const Convolution& convolution, ConvolutionTensors tensors,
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

}  // namespace paddle::operators

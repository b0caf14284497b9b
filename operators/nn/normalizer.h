// The arithmetic that the norms share.

#pragma once

#include <cmath>

#include "framework/op/op_context.h"
#include "operators/common/on_device.h"

namespace paddle::operators {

// A number for each channel. Beside 16-bit floats it may be float32.
template <typename T>
struct PerChannel {
  // The tensor is dense, or undefined.
  explicit PerChannel(const framework::Tensor& tensor, float by_default = 0)
      : data(tensor.defined() ? tensor.raw_data() : nullptr),
        is_wide(tensor.dtype() != framework::kDataTypeOf<T>),
        absent(by_default) {}

  HOSTDEVICE ComputeType<T> operator[](int64_t channel) const {
    if (data == nullptr) return absent;
    if (platform::HalfFloat<T> && is_wide)
      return static_cast<const float*>(data)[channel];
    return static_cast<ComputeType<T>>(static_cast<const T*>(data)[channel]);
  }

  const void* data;
  bool is_wide;
  float absent;
};

// An op's input, as PerChannel needs it.
inline framework::Tensor DenseOrNone(const framework::ExecutionContext& ctx,
                                     framework::Key slot) {
  return ctx.HasInput(slot) ? ctx.Input(slot).Contiguous()
                            : framework::Tensor();
}

// X as rows of [channels, pixels], of which `groups` make up one sample.
struct NormRows {
  HOSTDEVICE int64_t length() const { return channels * pixels; }

  int64_t groups;
  int64_t channels;
  int64_t pixels;
};

template <typename T>
struct Normalizer {
  using Real = ComputeType<T>;

  struct Statistics {
    Real mean;
    Real inverse_deviation;
  };

  HOSTDEVICE Statistics From(double mean, double variance) const {
    return {static_cast<Real>(mean),
            static_cast<Real>(1 / sqrt(variance + epsilon))};
  }

  // Elements `begin`, `begin + step` and so on, up to `end`, of one channel.
  HOSTDEVICE void Apply(Statistics statistics, int64_t channel, int64_t begin,
                        int64_t end, int64_t step) const {
    const Real factor = statistics.inverse_deviation * scale[channel];
    const Real shift = bias[channel];
    for (int64_t i = begin; i < end; i += step)
      y[i] = T((static_cast<Real>(x[i]) - statistics.mean) * factor + shift);
  }

  template <typename Team, typename StatisticsOf>
  HOSTDEVICE void ApplyToRow(int64_t row, Team team,
                             StatisticsOf statistics_of) const {
    const int64_t first =
        rows.groups == 1 ? 0 : row % rows.groups * rows.channels;
    const int64_t origin = row * rows.length();
    if (rows.pixels == 1) {
      for (int64_t i = team.lane; i < rows.channels; i += team.size)
        Apply(statistics_of(first + i), first + i, origin + i, origin + i + 1,
              1);
      return;
    }
    for (int64_t i = 0; i < rows.channels; ++i) {
      const int64_t plane = origin + i * rows.pixels;
      Apply(statistics_of(first + i), first + i, plane + team.lane,
            plane + rows.pixels, team.size);
    }
  }

  const T* x;
  T* y;
  NormRows rows;
  PerChannel<T> scale;
  PerChannel<T> bias;
  double epsilon;
};

}  // namespace paddle::operators

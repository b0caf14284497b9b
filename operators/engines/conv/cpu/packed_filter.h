// The ways to convolve with weights that are known beforehand.

#pragma once

#include <array>
#include <memory>
#include <span>

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/convolution.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators {

class Panels;

// Safe to share among threads.
class PackedFilter {
 public:
  virtual ~PackedFilter() = default;

  // `image` is float32 NCHW with any strides, and not empty. `to` is the whole
  // result, with its channels last.
  virtual void Convolve(const Window2d& window, const framework::Tensor& image,
                        const Destination& to) const = 0;

  // Whether any lines of the result can be computed by themselves, as quickly
  // and to the same bits.
  virtual bool may_chain() const { return false; }

  // Those that Panels::Of made of the source, if it has them.
  virtual const Panels* panels() const { return nullptr; }
};

struct FilterSource {
  const NetworkLoops& loops;
  framework::Tensor filter;  // As conv2d takes it, with any strides.
  int64_t groups;
  std::span<const double> scales;  // For each channel of the result.
};

// For any filter.
std::unique_ptr<PackedFilter> PackDirect(const FilterSource& source);

// The same, sharing the weights of panels that were made from the source. Those
// of bytes need `units`, which must outlive the result.
std::unique_ptr<PackedFilter> PackDirectWith(const FilterSource& source,
                                             Panels panels,
                                             const SumUnits* units = nullptr);

// For images that stand for `input_unit` times what the quantiser makes of
// them. Null unless each channel's weights are a unit times int8s too, and the
// CPU can sum bytes.
std::unique_ptr<PackedFilter> TryPackInt8(const FilterSource& source,
                                          Quantiser quantiser,
                                          double input_unit);

// For one whose groups each have one channel, in and out.
std::unique_ptr<PackedFilter> PackDepthwise(const FilterSource& source);

// For one of 3x3 taps and one group, with no stride. It needs a quarter of
// the multiplications.
std::unique_ptr<PackedFilter> PackWinograd(const FilterSource& source);

// For a transposed convolution of one group with no dilation, whose window is
// at least its `strides`. Here `filter` is as conv2d_transpose takes it.
std::unique_ptr<PackedFilter> PackPhases(const FilterSource& source,
                                         std::array<int64_t, 2> strides);

// For a transposed convolution of one group, whose windows tile its result.
// The scales, the bias and the steps' values must go through the channels once
// for each tap.
std::unique_ptr<PackedFilter> PackTransposed(const FilterSource& source);

}  // namespace paddle::operators

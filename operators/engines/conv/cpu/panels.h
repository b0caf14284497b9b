#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/cpu/loops.h"
#include "platform/base/ceil_div.h"

namespace paddle::operators {

// About what one multiply-add of a product takes.
inline constexpr double kPanelTermNs = 0.02;

constexpr int64_t RoundUp(int64_t a, int64_t b) { return CeilDiv(a, b) * b; }

// Matrices of weights, cut into the panels that NetworkLoops::multiply takes.
class Panels {
 public:
  struct Panel {
    int64_t group;
    int64_t first_channel;
    int64_t channels;
    int64_t width;   // The channels, in whole vectors.
    int64_t offset;  // Of its weights.
  };

  // No panel has channels of two groups. The weights are yet to be filled in.
  Panels(const NetworkLoops& loops, int64_t groups, int64_t group_channels,
         int64_t terms,
         framework::DataType dtype = framework::DataType::kFloat32);

  // From a filter of [channels, inputs, height, width], with any strides. The
  // terms go by line, then column, then input. One of float32 is multiplied by
  // a scale for each channel, if there are any. Those of 16 bits stay so, and
  // int32 stands for quads of int8.
  static Panels Of(const NetworkLoops& loops, const framework::Tensor& filter,
                   int64_t groups, std::span<const double> scales);

  // The inverse of that, but for the scales.
  void CopyTo(const framework::Tensor& filter) const;

  int64_t size() const { return std::ssize(panels_); }
  int64_t bytes() const { return ByteSize(weights_.meta()); }
  const Panel& operator[](int64_t index) const { return panels_[index]; }
  const float* weights(const Panel& panel) const {
    return weights_.data<float>() + panel.offset;
  }

  // `product` says where the pixels are. If it leaves some terms out,
  // `first_terms` has the first of each of its runs.
  void Multiply(int64_t index, PanelProduct product, const Destination& to,
                const int64_t* first_terms = nullptr) const;

 private:
  template <typename T>
  void Fill(const Panel& panel, const framework::Tensor& filter,
            std::span<const double> scales);
  void MultiplySlice(const Panel& panel, int64_t first_term,
                     PanelProduct& slice, const Destination& to) const;

  const NetworkLoops& loops_;
  std::vector<Panel> panels_;
  framework::Tensor weights_;
};

// Pixels that are `stride` apart, each with `terms` in one run. The table that
// it points to lasts until this thread's next call.
PanelProduct EvenlySpaced(int64_t pixels, int64_t stride, int64_t terms);

}  // namespace paddle::operators

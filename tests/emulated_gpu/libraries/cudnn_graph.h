// The graphs that the stand-in for cuDNN takes: a convolution, and then a chain
// of pointwise operations.

#pragma once

#include <map>
#include <vector>

#include "tests/emulated_gpu/libraries/arrays.h"
#include "tests/emulated_gpu/libraries/cudnn_descriptor.h"

namespace paddle::emulator {

// What cuDNN says of an engine.
using Notes = std::vector<cudnnBackendNumericalNote_t>;

class ConvolutionGraph {
 public:
  explicit ConvolutionGraph(const Descriptor& graph);

  bool HasConsistentShapes() const;
  // As cuDNN's manual gives their support. The inexact ones come first, so a
  // caller that ignores the notes gets wrong results.
  std::vector<Notes> Engines() const;
  // `addresses` is by the tensors' ids.
  void Run(const Notes& engine, int device,
           const std::map<int64_t, void*>& addresses) const;

 private:
  struct Tensor {
    explicit Tensor(const Descriptor& descriptor);

    int64_t id;
    int64_t alignment;
    bool is_virtual;
    Array array;
  };
  struct Pointwise {
    cudnnPointwiseMode_t mode;
    std::vector<Tensor> inputs;
    Tensor result;
  };
  // In the order of `tensors_`.
  enum Role : uint8_t { kImage, kFilter, kFeatures };

  bool IsBiasAndRelu() const;
  void Convolve(std::array<Numbers, 3>& values) const;

  std::vector<Tensor> tensors_;
  Role result_;
  Sizes pads_before_;
  Sizes pads_after_;
  Sizes strides_;
  Sizes dilations_;
  std::vector<Pointwise> chain_;
};

}  // namespace paddle::emulator

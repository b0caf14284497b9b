#pragma once

#include <optional>
#include <vector>

#include "operators/engines/conv/convolution.h"
#include "operators/engines/conv/cuda/cudnn_descriptor.h"
#include "operators/engines/conv/cuda/gpu_epilogue.h"

namespace paddle::operators::cudnn {

// A convolution and its epilogue in cuDNN's terms. Making one calls no library.
class Graph {
 public:
  // Nothing if cuDNN cannot express it.
  static std::optional<Graph> Of(const Convolution& convolution,
                                 ConvolutionTensors& tensors,
                                 ConvDirection direction,
                                 const Finishing& finishing);

  // All that the descriptors depend on.
  std::vector<int64_t> Key() const;
  Descriptor Describe(cudnnHandle_t handle) const;
  // The addresses, for an execution.
  Descriptor Bind(void* workspace) const;

  // Whether it has a maximum or minimum, which could lose a NaN.
  bool clamps() const;

 private:
  // A tensor's id is its place in `operands_`.
  struct Operand {
    framework::DataType dtype;
    framework::Dims dims;
    framework::Dims strides;
    void* data;  // Null for a virtual one, which is never in memory.
  };
  struct Pointwise {
    cudnnPointwiseMode_t mode;
    int x;
    int y;  // -1 if it takes one operand.
    int result;
  };

  Graph(const Window& window, ConvDirection direction)
      : window_(window), direction_(direction) {}

  int Add(const framework::Tensor& tensor);
  int AddVector(const framework::Tensor& vector);
  int Apply(cudnnPointwiseMode_t mode, int x, int y = -1);
  bool AddEpilogue(const Finishing& finishing);
  Descriptor DescribeConvolution(std::span<const Descriptor> tensors) const;

  Window window_;
  ConvDirection direction_;
  bool has_channels_last_ = false;
  std::vector<Operand> operands_;  // The convolution's three come first.
  std::vector<Pointwise> chain_;
};

}  // namespace paddle::operators::cudnn

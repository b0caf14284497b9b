// Runs generated kernels with no GPU. Their text is compiled for the host, with
// checks on every address and its alignment, and called for each thread of each
// block in turn. They share nothing, so no order is more right than another.

#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "framework/tensor/tensor.h"
#include "platform/cuda/compiler.h"

namespace paddle::test {

class SimulatedGpu {
 public:
  // Throws if the host's compiler refuses a source.
  explicit SimulatedGpu(std::span<const platform::cuda::Source> sources);

  void Launch(size_t kernel, uint32_t blocks,
              std::span<const uint64_t> argument) const;

 private:
  std::shared_ptr<void> library_;
};

// A copy with the same strides, in memory that ends where its elements do and
// starts `skipped` elements before them.
framework::Tensor Fenced(const framework::Tensor& tensor, int64_t skipped = 0);

}  // namespace paddle::test

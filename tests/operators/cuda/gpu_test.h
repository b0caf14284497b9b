#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "paddle/paddlet.h"
#include "paddle/testing/tensor_match.h"
#include "platform/cuda/runtime.h"
#include "tests/operators/common/samples.h"
#include "tests/throws.h"

namespace paddle::test {

inline constexpr Place kGpu = CUDAPlace();

// A test that needs a GPU.
class GpuTest : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string why = platform::WhyCudaIsUnavailable();
    if (!why.empty()) GTEST_SKIP() << why;
  }

  PreparedProgram Prepare() const { return Executor(kGpu).Prepare(program); }

  // The first output, which stays on the GPU.
  static Tensor Compute(const PreparedProgram& prepared,
                        const std::vector<Tensor>& inputs) {
    std::vector<Tensor> outputs(prepared.output_names().size());
    prepared.Run(inputs, outputs);
    return outputs[0];
  }

  // What `work` asks of the GPU.
  static platform::cuda::Activity ActivityOf(const auto& work) {
    platform::cuda::ThreadActivity() = {};
    work();
    return platform::cuda::ThreadActivity();
  }

  Program program;
  Sampler sampler;
};

}  // namespace paddle::test

// Calls that fail.

#include <cublas_api.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>

#include <cmath>

#include "tests/emulated_gpu/tests/emulator_test.h"

namespace paddle::test {
namespace {

class RecoveryTest : public EmulatorTest {
 protected:
  // Holds a convolution to the CPU's. Each width is a problem new to cuDNN.
  static Counts Convolve(int64_t width) {
    Network net;
    net.Output(net.Conv(net.Input("x", {1, 2, 3, width}), {3, 2, 2, 2}));
    return RunAndCheck(net, net.Whole({1, 2, 3, width}));
  }

  static Counts RunLinearLayer(int64_t rows, Number first = 1) {
    Network net;
    net.Output(Relu(MatMul(net.Input("x", {rows, 4}), net.Weight({4, 3})) +
                    net.Weight({3})));
    Tensor x = net.Whole({rows, 4});
    x.data<float>()[0] = static_cast<float>(first);
    return RunAndCheck(net, x);
  }

  static Counts RunAndCheck(const Network& net, const Tensor& x) {
    const PreparedProgram prepared = net.Prepare({}, kGpu);
    return Count([&] {
      EXPECT_TRUE(TensorsMatch(prepared.Run({{"x", x}})[0],
                               net.Prepare({"all"}).Run({{"x", x}})[0], 0, {},
                               1e-30));
    });
  }
};

TEST_F(RecoveryTest, ARefusedEngineGivesWayToTheNextAndThenToOurs) {
  FailCalls("cudnnBackendExecute", CUDNN_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(Executions(Convolve(101), "cuDNN"), 1);
  FailCalls("cudnnBackendExecute", CUDNN_STATUS_NOT_SUPPORTED, 100);
  EXPECT_EQ(Executions(Convolve(102), "cuDNN"), 0);
  FailCalls("cudnnBackendExecute", 0, 0);
}

TEST_F(RecoveryTest, ABrokenCudnnIsDoneWithout) {
  FailCalls("cudnnBackendFinalize", CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED);
  EXPECT_EQ(Executions(Convolve(103), "cuDNN"), 0);
}

TEST_F(RecoveryTest, CudnnCanBeTurnedOff) {
  EXPECT_EQ(Executions(Convolve(104), "cuDNN"), 1);
  const ScopedVariable off("PADDLET_CUDNN", "0");
  EXPECT_EQ(Executions(Convolve(104), "cuDNN"), 0);
}

TEST_F(RecoveryTest, CublasTakesOverFromCublasLt) {
  RunLinearLayer(101);
  EXPECT_EQ(Executions(RunLinearLayer(101), "cublasLt"), 1);
  FailCalls("cublasLtMatmul", CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(Executions(RunLinearLayer(101), "cublasGemm"), 1);
}

TEST_F(RecoveryTest, AReluThatLosesANanIsNotUsed) {
  GetOptions().relu_epilogue_keeps_nan = false;
  EXPECT_EQ(Executions(RunLinearLayer(102, NAN), "cublasGemm"), 1);
}

TEST_F(RecoveryTest, AFailedCallIsNamedAndLeavesTheProgramUsable) {
  const Var x = program.Input("x", kFloat32, {2, 2});
  program.Output("y", Sum(MatMul(x + 1, x)));
  const auto run = [&] {
    return Prepare().Run({{"x", Iota(kFloat32, {2, 2})}})[0].At(0).To<int>();
  };
  for (const auto& [function, name] :
       {std::pair("cudaLaunchKernel", "aunch"),
        {"cudaMemcpyAsync", "cudaMemcpyAsync"},
        {"cudaEventSynchronize", "cudaEventSynchronize"},
        {"cublasGemmStridedBatchedEx_64", "cublasGemm"}}) {
    FailCalls(function, 1);
    EXPECT_THAT(run, ThrowsWith<DeviceError>(name));
    EXPECT_EQ(run(), 34);
  }
  FailCalls("cublasGemmStridedBatchedEx_64", CUBLAS_STATUS_ALLOC_FAILED);
  EXPECT_THROW(run(), OutOfMemoryError);
}

TEST_F(RecoveryTest, AProgramThatCannotBeRecordedRunsStepByStep) {
  const Var x = program.Input("x", kInt32, {3});
  program.Output("y", Sum(CumSum(x * 2) + 1));
  for (const char* function :
       {"cudaStreamBeginCapture", "cudaGraphInstantiate"}) {
    const PreparedProgram prepared = Prepare();
    FailCalls(function, cudaErrorNotSupported);
    const Counts counts = Count([&] {
      for (int i = 0; i < 4; ++i)
        EXPECT_EQ(Compute(prepared, {Iota(kInt32, {3})}).At(0).To<int>(), 11);
    });
    EXPECT_EQ(counts.graph_launches, 0);
  }
}

}  // namespace
}  // namespace paddle::test

// Paddle Inference's interface on a GPU, beside the caller's own CUDA work.

#include <cuda_runtime_api.h>

#include "paddle/inference/paddle_inference_api.h"
#include "paddle/io/program_json.h"
#include "tests/emulated_gpu/tests/emulator_test.h"
#include "tests/throws.h"

namespace paddle::test {
namespace {

using paddle_infer::PlaceType;

// The model is y = 10 * x[index], on the second GPU.
class GpuInferenceTest : public EmulatorTest {
 protected:
  using Floats = std::vector<float>;

  GpuInferenceTest() {
    const Var values = program.Input("x", kFloat32, {kUnknownSize});
    const Var indices = program.Input("index", kInt64, {kUnknownSize});
    program.Output(
        "y",
        program.AppendOp("gather", {{"X", values}, {"Index", indices}}) * 10);
    const std::string json = ToJson(program);
    config.SetModelBuffer(json.data(), json.size(), nullptr, 0);
    config.EnableUseGpu(100, 1);
  }

  void Start(const std::vector<int32_t>& indices) {
    predictor = paddle_infer::CreatePredictor(config);
    x = predictor->GetInputHandle("x");
    y = predictor->GetOutputHandle("y");
    x->Reshape({3});
    const auto index = predictor->GetInputHandle("index");
    index->Reshape({2});
    index->CopyFromCpu(indices.data());
  }

  paddle_infer::Config config;
  std::shared_ptr<paddle_infer::Predictor> predictor;
  std::unique_ptr<paddle_infer::Tensor> x;
  std::unique_ptr<paddle_infer::Tensor> y;
};

TEST_F(GpuInferenceTest, HandlesCopyToAndFromTheGpu) {
  Start({2, 0});
  for (float run = 0; run < 5; ++run) {  // The later ones replay a graph.
    x->CopyFromCpu(Floats{run, 2, 3}.data());
    EXPECT_FALSE(Count([&] { predictor->Run(); }).executed.empty());
    Floats result(2);
    y->CopyToCpu(result.data());
    EXPECT_EQ(result, (Floats{30, 10 * run}));
  }
  EXPECT_EQ(y->place(), PlaceType::kGPU);
}

TEST_F(GpuInferenceTest, ABadIndexFailsItsOwnRun) {
  Start({3, 0});
  x->CopyFromCpu(Floats{1, 2, 3}.data());
  EXPECT_THAT([&] { predictor->Run(); }, ThrowsWith<IndexError>());
}

TEST_F(GpuInferenceTest, ARunFollowsTheCallersStreamAndIsDoneOnReturn) {
  InNewProcess([&] {  // Sharing a GPU turns its graphs off for good.
    cudaStream_t stream = nullptr;
    void* ours = nullptr;
    ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&ours, 2 * sizeof(float));
    config.SetExecStream(stream);
    Start({2, 0});
    y->ShareExternalData(static_cast<float*>(ours), {2}, PlaceType::kGPU);
    float* const memory = x->mutable_data<float>(PlaceType::kGPU);
    for (float run = 0; run < 5; ++run) {
      const Floats values = {run, 2, 3};
      Floats result(2);
      cudaMemcpyAsync(memory, values.data(), 3 * sizeof(float),
                      cudaMemcpyHostToDevice, stream);
      predictor->Run();
      cudaMemcpyAsync(result.data(), ours, 2 * sizeof(float),
                      cudaMemcpyDeviceToHost, stream);
      cudaStreamSynchronize(stream);
      EXPECT_EQ(result, (Floats{30, 10 * run}));
    }
  });
}

}  // namespace
}  // namespace paddle::test

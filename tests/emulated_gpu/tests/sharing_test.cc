// A GPU that threads or libraries share, and tensors that go between two.

#include <cuda_runtime_api.h>

#include <thread>
#include <utility>

#include "tests/emulated_gpu/tests/emulator_test.h"

namespace paddle::test {
namespace {

class SharingTest : public EmulatorTest {
 protected:
  SharingTest() {
    const Var x = program.Input("x", kFloat32, {4, 4});
    program.Output("y", CumSum(MatMul(MatMul(x, x), x), 0));
  }

  void ExpectRight(const Tensor& y) const {
    EXPECT_TRUE(TensorsMatch(y, Executor().Run(program, {{"x", x_}})[0]));
  }

  // Loops while another thread waits for the whole device during each product.
  // Returns how many of those waits failed.
  int LoopBesideWaits() const {
    int failures = 0;
    GetOptions().during_product = [&] {
      std::jthread([&] { failures += cudaDeviceSynchronize() != cudaSuccess; });
    };
    const PreparedProgram prepared = Prepare();
    for (int i = 0; i < 5; ++i) ExpectRight(Compute(prepared, {x_}));
    return failures;
  }

  const Tensor x_ = Iota(kFloat32, {4, 4});
};

TEST_F(SharingTest, AReplayMayComeBetweenTheLaunchesOfAProduct) {
  const PreparedProgram replayed = Prepare();
  for (int i = 0; i < 4; ++i) Compute(replayed, {x_});
  Tensor theirs;
  GetOptions().during_product = [&] {
    std::jthread([&] { theirs = Compute(replayed, {x_}); });
  };
  Tensor ours;
  EXPECT_EQ(Count([&] { ours = Compute(Prepare(), {x_}); }).graph_launches, 2);
  ExpectRight(ours);
  ExpectRight(theirs);
}

TEST_F(SharingTest, NothingIsRecordedIfTheHostUsedTheDeviceFirst) {
  InNewProcess([this] {
    cudaSetDevice(0);
    EXPECT_EQ(LoopBesideWaits(), 0);
  });
}

TEST_F(SharingTest, NorAfterATensorHasBeenExchangedUnlessThatIsAskedFor) {
  InNewProcess([this] {
    platform::cuda::NoteSharing(kGpu);
    EXPECT_EQ(LoopBesideWaits(), 0);
    const ScopedVariable asked("PADDLET_CUDA_RECORD_WHEN_SHARED", "1");
    EXPECT_GT(LoopBesideWaits(), 0);
  });
}

TEST_F(SharingTest, TheHostsDeviceStaysCurrent) {
  Compute(Executor(CUDAPlace(1)).Prepare(program), {x_});
  cudaSetDevice(1);
  ExpectRight(Compute(Prepare(), {x_}));
  int device = 0;
  cudaGetDevice(&device);
  EXPECT_EQ(device, 1);
}

TEST_F(SharingTest, ACopyBetweenGpusFollowsItsSourceAndHoldsIt) {
  Tensor y = Compute(Prepare(), {x_});
  const Tensor copy = y.To(CUDAPlace(1));
  y.CopyFrom(x_);
  y.At(0);
  ExpectRight(copy);
  const PreparedProgram prepared = Prepare();
  for (int i = 0; i < 4; ++i)
    ExpectRight(Compute(prepared, {x_.To(CUDAPlace(1))}));
}

TEST_F(SharingTest, AnotherStreamCanFollowOurs) {
  const Tensor y = Compute(Prepare(), {x_});
  const auto& device = static_cast<const platform::CUDADeviceContext&>(
      platform::DeviceContext::Get(kGpu));
  device.MakeCurrent();
  cudaStream_t theirs = nullptr;
  cudaStreamCreateWithFlags(&theirs, cudaStreamNonBlocking);
  platform::cuda::OrderStreams(kGpu, device.stream(), theirs);
  Tensor copy(kFloat32, y.dims());
  cudaMemcpyAsync(copy.raw_data(), y.raw_data(), ByteSize(y.meta()),
                  cudaMemcpyDeviceToHost, theirs);
  ExpectRight(copy);
  platform::cuda::WaitForAllStreams(kGpu);
  cudaStreamDestroy(theirs);
}

}  // namespace
}  // namespace paddle::test

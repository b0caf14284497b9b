// The emulator itself: what it computes, and the planted faults that it
// catches.

#include <cuda_runtime.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "platform/device_context.h"
#include "tests/emulated_gpu/emulator.h"

namespace paddle::test {
namespace {

using emulator::ptx::Order;
using ::testing::Each;
using ::testing::ElementsAre;

constexpr int kThreads = 64;

__global__ void WriteIndex(int* out) { out[threadIdx.x] = threadIdx.x; }

__global__ void Reverse(int* out, bool has_barrier) {
  __shared__ int values[kThreads];
  values[threadIdx.x] = threadIdx.x;
  if (has_barrier) __syncthreads();
  out[threadIdx.x] = values[kThreads - 1 - threadIdx.x];
}

__global__ void UseTheWarp(int* out) {
  int sum = threadIdx.x;
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(~0U, sum, distance);
  const int odd = __popc(__ballot_sync(~0U, threadIdx.x % 2 == 1));
  const int low = __syncthreads_count(threadIdx.x < 40);
  if (threadIdx.x != 32) return;
  out[0] = sum, out[1] = odd, out[2] = low;
}

// out[0] counts the threads, and out[1] is the last to come.
__global__ void Race(int* out) {
  atomicAdd(&out[0], 1);
  atomicExch(&out[1], blockIdx.x * blockDim.x + threadIdx.x);
}

class EmulatedDeviceTest : public ::testing::Test {
 protected:
  EmulatedDeviceTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    // Or Paddlet would take these tests for another user of the devices.
    for (const Place place : platform::AvailablePlaces())
      platform::DeviceContext::Get(place);
    cudaSetDevice(0);
    cudaMalloc(&memory_, kThreads * sizeof(int));
    cudaStreamCreateWithFlags(&first_, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second_, cudaStreamNonBlocking);
  }

  ~EmulatedDeviceTest() override {
    emulator::GetOptions() = {};
    cudaFree(memory_);
    cudaStreamDestroy(first_);
    cudaStreamDestroy(second_);
    cudaGetLastError();
  }

  std::vector<int> Read(size_t count, cudaStream_t stream = nullptr) const {
    std::vector<int> values(count);
    cudaMemcpyAsync(values.data(), memory_, count * sizeof(int),
                    cudaMemcpyDeviceToHost, stream);
    return values;
  }

  static void WriteIndexAt(int* address, int threads = kThreads) {
    WriteIndex<<<1, threads>>>(address);
    cudaDeviceSynchronize();
  }

  int* memory_ = nullptr;
  cudaStream_t first_ = nullptr;
  cudaStream_t second_ = nullptr;
};

TEST_F(EmulatedDeviceTest, AMissingWaitFindsPoison) {
  WriteIndex<<<1, kThreads, 0, first_>>>(memory_);
  EXPECT_THAT(Read(3, second_), Each(-1));
  cudaEvent_t written = nullptr;
  cudaEventCreateWithFlags(&written, cudaEventDisableTiming);
  cudaEventRecord(written, first_);
  cudaStreamWaitEvent(second_, written);
  cudaEventDestroy(written);
  EXPECT_THAT(Read(3, second_), ElementsAre(0, 1, 2));
}

TEST_F(EmulatedDeviceTest, CatchesAMissingBarrier) {
  Reverse<<<1, kThreads>>>(memory_, true);
  EXPECT_THAT(Read(2), ElementsAre(63, 62));
  const auto race = [this] {
    Reverse<<<1, kThreads>>>(memory_, false);
    cudaDeviceSynchronize();
  };
  EXPECT_DEATH(race(), "warps race for shared memory.*Reverse");
}

TEST_F(EmulatedDeviceTest, CatchesABadAddress) {
  int on_host[kThreads];
  EXPECT_DEATH(WriteIndexAt(memory_ + 1), "out of bounds.*WriteIndex");
  EXPECT_DEATH(WriteIndexAt(on_host), "a host pointer");
  auto* odd = reinterpret_cast<int*>(reinterpret_cast<char*>(memory_) + 2);
  EXPECT_DEATH(WriteIndexAt(odd, 1), "misaligned");
  EXPECT_DEATH((cudaFree(memory_), WriteIndexAt(memory_)), "or freed");
  EXPECT_DEATH((cudaSetDevice(1), WriteIndexAt(memory_)),
               "device 1 uses the memory of device 0");
}

TEST_F(EmulatedDeviceTest, TheHostCannotTouchItsMemory) {
  EXPECT_EXIT(*static_cast<volatile int*>(memory_) = 1,
              ::testing::KilledBySignal(SIGSEGV), "");
}

TEST_F(EmulatedDeviceTest, WarpsShuffleAndVote) {
  UseTheWarp<<<1, kThreads>>>(memory_);
  EXPECT_THAT(Read(3), ElementsAre((32 + 63) * 16, 16, 40));
}

TEST_F(EmulatedDeviceTest, ThreadsComeInSeveralOrders) {
  std::set<int> lasts;
  for (const Order order :
       {Order::kForward, Order::kBackward, Order::kShuffled}) {
    emulator::GetOptions().order = order;
    cudaMemsetAsync(memory_, 0, sizeof(int));
    Race<<<5, kThreads>>>(memory_);
    EXPECT_EQ(Read(1)[0], 5 * kThreads);
    lasts.insert(Read(2)[1]);
  }
  EXPECT_THAT(lasts, ElementsAre(0, ::testing::_, 5 * kThreads - 1));
}

TEST_F(EmulatedDeviceTest, ACaptureRunsNothingUntilItIsLaunched) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  cudaStreamBeginCapture(first_, cudaStreamCaptureModeRelaxed);
  WriteIndex<<<1, kThreads, 0, first_>>>(memory_);
  ASSERT_EQ(cudaStreamEndCapture(first_, &graph), cudaSuccess);
  cudaGraphInstantiate(&instance, graph, 0);
  EXPECT_THAT(Read(2, first_), Each(-1));
  cudaGraphLaunch(instance, first_);
  EXPECT_THAT(Read(2, first_), ElementsAre(0, 1));
  cudaGraphExecDestroy(instance);
  cudaGraphDestroy(graph);
}

TEST_F(EmulatedDeviceTest, AWaitSpoilsACapture) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(first_, cudaStreamCaptureModeRelaxed);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(cudaStreamEndCapture(first_, &graph),
            cudaErrorStreamCaptureInvalidated);
}

TEST_F(EmulatedDeviceTest, RefusesALaunchBeyondItsLimits) {
  WriteIndex<<<1, 1025>>>(memory_);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidConfiguration);
}

}  // namespace
}  // namespace paddle::test

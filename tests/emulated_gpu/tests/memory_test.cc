// What Paddlet takes from the driver, and gives back.

#include "tests/emulated_gpu/tests/emulator_test.h"

namespace paddle::test {
namespace {

using DriverMemoryTest = EmulatorTest;
using emulator::kDeviceBytes;
using emulator::ReservedBytes;

constexpr int64_t kMiB = 1 << 20;

void FillAndFree() {
  std::vector<Tensor> hoard;
  const auto fill = [&] {
    while (true) hoard.emplace_back(kUInt8, Dims{256 * kMiB}, kGpu);
  };
  EXPECT_THAT(fill, ThrowsWith<OutOfMemoryError>("256.0 MiB", "cuda:0"));
  EXPECT_GT(ReservedBytes(0), kDeviceBytes * 9 / 10);
}

TEST_F(DriverMemoryTest, ADeviceNeedsNoMemoryPools) {
  InNewProcess([this] {
    GetOptions().has_memory_pools = false;
    FillAndFree();
    program.Output("y", Sum(program.Input("x", kInt32, {-1}) * 2));
    const PreparedProgram prepared = Prepare();
    for (int i = 0; i < 4; ++i)
      EXPECT_EQ(Compute(prepared, {Iota(kInt32, {4})}).At(0).To<int>(), 12);
    framework::ReleaseIdleMemory();
    EXPECT_LT(ReservedBytes(0), kMiB);
  });
}

TEST_F(DriverMemoryTest, ThePeakIsNotKept) {
  InNewProcess([] {
    FillAndFree();
    platform::DeviceContext::Get(kGpu).Wait();
    EXPECT_LE(ReservedBytes(0), kDeviceBytes / 4);
    framework::ReleaseIdleMemory();
    EXPECT_EQ(ReservedBytes(0), 0U);
  });
}

TEST_F(DriverMemoryTest, FreedBlocksServeALargerOne) {
  InNewProcess([] {
    FillAndFree();
    EXPECT_NO_THROW(Tensor(kUInt8, {3000 * kMiB}, kGpu));
  });
}

}  // namespace
}  // namespace paddle::test

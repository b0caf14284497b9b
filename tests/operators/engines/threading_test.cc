// Work goes to threads according to its cost.

#include <thread>

#include "paddle/testing/scoped_settings.h"
#include "platform/threads/thread_pool.h"
#include "tests/operators/common/checks.h"
#include "tests/operators/common/prepared_op.h"

namespace paddle::test {
namespace {

constexpr int64_t kLargest = 1 << 21;

bool WakesAThread(const PreparedOp& op) {
  const int64_t before = platform::ThreadPool::Global().offers();
  op.Run();
  return platform::ThreadPool::Global().offers() > before;
}

Tensor Ones(DataType dtype, int64_t size) {
  return Vector(dtype, {1}).BroadcastTo({size}).Clone();
}

// To within an eighth, or kLargest if it never does.
int64_t SizeThatSplits(const std::string& type, DataType dtype) {
  int64_t size = 8;
  for (; size < kLargest; size += size / 8) {
    const Tensor x = Ones(dtype, size);
    if (WakesAThread(PreparedOp(type, {{"X", x}, {"Y", x}}))) return size;
  }
  return kLargest;
}

class ThreadingTest : public ::testing::Test {
 protected:
  ThreadingTest() { platform::SetNumThreads(4); }

 private:
  ScopedSettings settings_;
};

TEST_F(ThreadingTest, ATinyOpNeverWakesAThread) {
  ForEachIsa([] {
    for (const std::string& type : BinaryOpTypes()) {
      for (const DataType dtype : DataTypesOf(type)) {
        const Tensor x = Ones(dtype, 32);
        EXPECT_FALSE(WakesAThread(PreparedOp(type, {{"X", x}, {"Y", x}})))
            << type << " on " << dtype;
      }
    }
    for (const std::string& type : UnaryOpTypes()) {
      for (const DataType dtype : DataTypesOf(type)) {
        EXPECT_FALSE(WakesAThread(PreparedOp(type, {{"X", Ones(dtype, 32)}})))
            << type << " on " << dtype;
      }
    }
    EXPECT_FALSE(WakesAThread(PreparedOp("eye", {}, {{"num_rows", 8}})));
  });
}

TEST_F(ThreadingTest, FloorDivisionSplitsSoonerThanAddition) {
  ForEachIsa([] {
    for (const DataType dtype : {kInt32, kInt64, kFloat32, kFloat64}) {
      const int64_t addition = SizeThatSplits("elementwise_add", dtype);
      EXPECT_LT(addition, kLargest) << dtype;
      EXPECT_LT(SizeThatSplits("elementwise_floordiv", dtype), addition)
          << dtype;
    }
  });
}

TEST_F(ThreadingTest, OneThreadMeansOne) {
  const PreparedOp op("exp", {{"X", Ones(kFloat32, kLargest)}});
  EXPECT_TRUE(WakesAThread(op));
  platform::SetNumThreads(1);
  EXPECT_FALSE(WakesAThread(op));
}

TEST_F(ThreadingTest, LargeResultsAreRightOnAnyNumberOfThreads) {
  Sampler sampler;
  const Tensor x = sampler.Bits(kInt16, {7, 3001, 13});
  for (const Dims& dims : {x.dims(), Dims{13}, Dims{3001, 1}, Dims{7, 1, 1}}) {
    const Tensor y = sampler.Ordinary(kInt32, dims);
    const Tensor expected = BinaryReference("elementwise_floordiv", x, y);
    const PreparedOp op("elementwise_floordiv", {{"X", x}, {"Y", y}});
    for (const int threads : {1, 2, 5, 16}) {
      platform::SetNumThreads(threads);
      EXPECT_TRUE(TensorsMatch(
          op.Run(Ones(kInt32, x.numel()).Reshape(x.dims())), expected))
          << dims << " on " << threads << " threads";
    }
  }
}

TEST_F(ThreadingTest, CallersMayShareAPreparedOp) {
  Sampler sampler;
  const Tensor x = sampler.Bits(kInt16, {3000, 3});
  const Tensor y = Vector(kFloat32, {7, -0.3, 100});
  const Tensor expected = BinaryReference("elementwise_mod", x, y);
  const PreparedOp op("elementwise_mod", {{"X", x}, {"Y", y}});
  std::array<std::jthread, 4> callers;
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int i = 0; i < 200; ++i)
        ASSERT_TRUE(TensorsMatch(op.Run(), expected));
    });
  }
}

}  // namespace
}  // namespace paddle::test

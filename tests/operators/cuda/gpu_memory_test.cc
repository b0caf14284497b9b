// A GPU's memory: transfers, reuse, exhaustion, and very large tensors.

#include <algorithm>
#include <array>
#include <cstdlib>

#include "tests/operators/cuda/gpu_test.h"

namespace paddle::test {
namespace {

using GpuMemoryTest = GpuTest;

TEST_F(GpuMemoryTest, AnySizeGoesThereAndBack) {
  constexpr int64_t kStagingBuffer = 4 << 20;
  const Tensor bits = sampler.Bits(kUInt64, {kStagingBuffer * 10 / 8});
  for (const int64_t count : {int64_t{0}, int64_t{1}, kStagingBuffer / 8,
                              kStagingBuffer / 8 + 1, bits.numel() - 1}) {
    const Tensor x = bits.Slice(0, 1, count);
    EXPECT_TRUE(TensorsMatch(x.To(kGpu).To(CPUPlace()), x));
  }
}

TEST_F(GpuMemoryTest, AnUploadHasReadItsSourceWhenItReturns) {
  Tensor host(kInt32, {1 << 20});
  std::vector<Tensor> uploads;
  for (int i = 0; i < 12; ++i) {
    std::fill_n(host.data<int32_t>(), host.numel(), i);
    uploads.push_back(host.To(kGpu));
  }
  for (int i = 0; i < 12; ++i)
    EXPECT_EQ(std::ranges::count(uploads[i].ToVector<int32_t>(), i), 1 << 20);
}

TEST_F(GpuMemoryTest, FreedMemoryIsReusedWithoutWaiting) {
  const auto address = [] { return Tensor(kFloat32, {999}, kGpu).raw_data(); };
  EXPECT_EQ(ActivityOf([&] { EXPECT_EQ(address(), address()); }).waits, 0);
}

TEST_F(GpuMemoryTest, RunningOutIsAnErrorThatLeavesTheProgramUsable) {
  const Var x = program.Input("x", kFloat64, {-1, 1});
  program.Output("y", Sum(x + Reshape(x, {1, -1})));
  const PreparedProgram prepared = Prepare();
  EXPECT_THAT([&] { Compute(prepared, {Iota(kFloat64, {1 << 19, 1})}); },
              ThrowsWith<OutOfMemoryError>("2.0 TiB", "cuda:0"));
  EXPECT_EQ(Compute(prepared, {Iota(kFloat64, {3, 1})}).At(0).To<int>(), 18);
}

// These take much or all of a GPU, so they run only if asked for, and alone.
class GpuLargeTest : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (!IsSkipped() && std::getenv("PADDLET_TEST_LARGE") == nullptr)
      GTEST_SKIP() << "it needs a GPU to itself; set PADDLET_TEST_LARGE=1";
  }
};

TEST_F(GpuLargeTest, AFullGpuRecoversWhenTensorsAreFreed) {
  constexpr int64_t kGiB = int64_t{1} << 30;
  std::vector<Tensor> hoard;
  const auto fill = [&] {
    while (true) hoard.emplace_back(kUInt8, Dims{kGiB}, kGpu);
  };
  EXPECT_THAT(fill, ThrowsWith<OutOfMemoryError>("1.0 GiB", "cuda:0"));
  const int64_t half = std::ssize(hoard) / 2 * kGiB;
  hoard.clear();
  program.Output("y", Min(Full(program, {half}, 7, kUInt8)));
  EXPECT_EQ(Compute(Prepare(), {}).At(0).To<int>(), 7);
}

TEST_F(GpuLargeTest, PreparedProgramsHoldNoTemporaries) {
  program.Output("y", Max(Full(program, {int64_t{2} << 30}, 7, kUInt8)));
  std::vector<PreparedProgram> programs;
  for (int i = 0; i < 150; ++i) {
    programs.push_back(Prepare());
    ASSERT_EQ(Compute(programs.back(), {}).At(0).To<int>(), 7);
  }
}

TEST_F(GpuLargeTest, IndicesReachPast2To32) {
  constexpr int64_t kRows = (1 << 16) + 3;
  constexpr int64_t kColumns = (1 << 16) + 1;
  const Tensor column = sampler.Bits(kUInt8, {kRows, 1});
  const Tensor row = sampler.Bits(kUInt8, {kColumns});
  const auto column_values = column.ToVector<uint8_t>();
  const auto row_values = row.ToVector<uint8_t>();
  const auto run = [](const std::vector<Tensor>& inputs, const auto& formula) {
    Program one;
    std::vector<Var> vars;
    vars.reserve(inputs.size());
    for (const Tensor& x : inputs)
      vars.push_back(one.Input(StrCat(vars.size()), x.dtype(), x.dims()));
    one.Output("y", formula(vars.front(), vars.back()));
    return Compute(Executor(kGpu).Prepare(one), inputs);
  };
  const auto expect = [&](const Tensor& result, const auto& formula) {
    for (const int64_t i : {int64_t{0}, kRows / 2, kRows - 3, kRows - 1}) {
      std::vector<uint8_t> expected(kColumns);
      for (int64_t j = 0; j < kColumns; ++j)
        expected[j] = formula(column_values[i] ^ row_values[j]);
      EXPECT_EQ(result.Slice(0, i, 1).ToVector<uint8_t>(), expected) << i;
    }
  };

  const Tensor table =
      run({column, row}, [](auto& a, auto& b) { return a ^ b; });
  expect(table, [](int x) { return x; });
  expect(run({table}, [](auto& x, auto&) { return FloorDivide(x, 7) + 1; }),
         [](int x) { return x / 7 + 1; });
  expect(table.Transpose({1, 0}).Clone().Transpose({1, 0}),
         [](int x) { return x; });

  std::array<uint64_t, 256> counts{};
  for (const uint8_t value : row_values) ++counts[value];
  uint64_t total = 0;
  for (const uint8_t value : column_values) {
    for (int other = 0; other < 256; ++other)
      total += counts[other] * (value ^ other);
  }
  EXPECT_EQ(
      run({table}, [](auto& x, auto&) { return Sum(x); }).At(0).To<uint64_t>(),
      total);

  Program identity;
  identity.Output("y",
                  ArgMax(Eye(identity, kRows, kColumns, 1 - kRows, kInt8)));
  EXPECT_EQ(Compute(Executor(kGpu).Prepare(identity), {}).At(0).To<int64_t>(),
            (kRows - 1) * kColumns);
}

}  // namespace
}  // namespace paddle::test

// Rows that are long enough for each part of the CPU's sort.

#include "paddle/testing/scoped_settings.h"
#include "tests/operators/common/checks.h"
#include "tests/operators/common/prepared_op.h"
#include "tests/operators/reference/rows.h"

namespace paddle::test {
namespace {

// Checks the whole sort of a vector, and its first `k` with their places.
void CheckOrder(const Tensor& x, bool descending, int64_t k) {
  SCOPED_TRACE(StrCat(x.meta(), ", the first ", k));
  const Ints order = OrderOf(ValuesOf(x), descending);
  const Tensor sorted = Slices(x, order);
  const Tensor places = FromInts(order);
  framework::ProgramDesc program;
  program.AddInput("x", x.meta());
  program.AppendOp({"top_k_v2",
                    {{"X", {"x"}}},
                    {{"Out", {"best"}}, {"Indices", {"places"}}},
                    {{"k", k}, {"largest", descending}}});
  program.AppendOp({"sort",
                    {{"X", {"x"}}},
                    {{"Out", {"sorted"}}},
                    {{"descending", descending}}});
  for (const char* name : {"best", "places", "sorted"}) program.AddOutput(name);
  ForEachIsa([&] {
    std::vector<Tensor> outputs(3);
    framework::Executor(CPUPlace()).Prepare(program).Run({&x, 1}, outputs);
    EXPECT_TRUE(TensorsMatch(outputs[0], sorted.Slice(0, 0, k)));
    EXPECT_TRUE(TensorsMatch(outputs[1], places.Slice(0, 0, k)));
    EXPECT_TRUE(TensorsMatch(outputs[2], sorted));
  });
}

TEST(SortOpTest, TakesEveryLengthOfANetworkAndAPartition) {
  Sampler sampler;
  for (int64_t length = 1; length < 700; length += 1 + length / 24) {
    for (const DataType dtype : {kFloat32, kInt64})
      CheckOrder(sampler.Ordinary(dtype, {length}), sampler.OneIn(2), length);
  }
}

TEST(SortOpTest, TakesAnyBitsOfAnyType) {
  Sampler sampler;
  for (const DataType dtype : kAllDataTypes) {
    for (const int64_t k : {1, 9, 100, 1500})
      CheckOrder(sampler.Bits(dtype, {1500}), sampler.OneIn(2), k);
  }
}

TEST(SortOpTest, EqualsKeepTheirOrder) {
  Sampler sampler;
  for (const DataType dtype : {kFloat32, kFloat64, kInt32, kUInt64}) {
    const Numbers special = ValuesOf(SpecialValues(dtype));
    const Tensor mixed = Tabulate(
        dtype, {2000}, [&](const Ints&) { return sampler.Pick(special); });
    for (const bool descending : {false, true}) {
      CheckOrder(mixed, descending, descending ? 7 : 2000);
      for (const Number value :
           {std::ranges::min(special), std::ranges::max(special)})
        CheckOrder(MakeTensor(dtype, {600}, Numbers(600, value)), descending,
                   20);
    }
  }
}

TEST(SortOpTest, ThreadsShareOneLongRow) {
  const ScopedSettings settings;
  platform::SetNumThreads(3);
  Sampler sampler;
  CheckOrder(sampler.Ordinary(kFloat32, {40'000}), false, 40'000);
  CheckOrder(Iota(kInt64, {40'000}), true, 20'000);
}

}  // namespace
}  // namespace paddle::test

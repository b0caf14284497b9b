#include "paddle/api/eager.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "framework/runtime/plan_cache.h"
#include "paddle/paddlet.h"
#include "tests/throws.h"

namespace paddle {
namespace {

using ::testing::ElementsAre;

Tensor Ints(const Dims& shape, const std::vector<int32_t>& values) {
  return Tensor::Of<int32_t>(shape, values);
}

TEST(RunOp, ReturnsTheFirstOutput) {
  const Tensor x = Ints({2}, {1, 2});
  EXPECT_THAT(RunOp("concat", {{"X", x}, {"X", x}}).ToVector<int32_t>(),
              ElementsAre(1, 2, 1, 2));
  EXPECT_THAT(RunOp("eye", {}, {{"num_rows", 2}}).ToVector<float>(),
              ElementsAre(1, 0, 0, 1));
}

TEST(RunOp, ReturnsTheSlotsThatAreAskedFor) {
  const auto results = RunOp("top_k_v2", {{"X", Ints({3}, {5, 9, 7})}},
                             {{"k", 2}}, {"Indices", "Out"});
  ASSERT_EQ(results.size(), 2);
  EXPECT_THAT(results[0].at(0).ToVector<int64_t>(), ElementsAre(1, 2));
  EXPECT_THAT(results[1].at(0).ToVector<int32_t>(), ElementsAre(9, 7));
}

TEST(RunOp, FindsTheLengthOfAListFromTheSizes) {
  for (const int64_t rows : {3, 1, 2}) {
    const Tensor x = Ints({3, 1}, {4, 5, 6}).Slice(0, 0, rows);
    const auto parts = RunOp("unstack", {{"X", x}}, {}, {"Y"})[0];
    ASSERT_EQ(parts.size(), rows);
    EXPECT_THAT(parts.back().ToVector<int32_t>(), ElementsAre(3 + rows));
  }
}

TEST(RunOp, NamesWhatIsWrong) {
  const TensorSlots inputs = {{"X", Ints({1}, {1})}};
  EXPECT_THAT([&] { RunOp("top_k_v2", inputs, {}, {"Index"}); },
              ThrowsWith<NameError>("top_k_v2 has no output slot \"Index\""));
  EXPECT_THAT([&] { RunOp("rleu", inputs); }, ThrowsWith<NameError>("rleu"));
  EXPECT_THAT([] { RunOp("relu", {{"X", Tensor()}}); },
              ThrowsWith<ValueError>("\"x\" is an undefined tensor"));
}

TEST(EagerFunction, IsBuiltOnceForEachTypeAndRank) {
  int builds = 0;
  const EagerFunction divmod([&builds](const std::vector<Var>& x) {
    ++builds;
    return std::vector{FloorDivide(x[0], x[1]), x[0] % x[1]};
  });
  const Tensor four = Ints({}, {4});
  divmod({Ints({1}, {1}), four});
  const std::vector<Tensor> results = divmod({Ints({2}, {7, -7}), four});
  EXPECT_THAT(results.at(0).ToVector<int32_t>(), ElementsAre(1, -2));
  EXPECT_THAT(results.at(1).ToVector<int32_t>(), ElementsAre(3, 1));
  EXPECT_EQ(builds, 1);
  divmod({four, four});
  divmod({Tensor::Of<float>({}, {1}), four});
  EXPECT_EQ(builds, 3);
}

TEST(EagerFunction, TakesItsPlansWithIt) {
  const framework::PlanCache& cache = framework::PlanCache::Global();
  const size_t before = cache.stats().plans;
  {
    const EagerFunction identity([](const std::vector<Var>& x) { return x; });
    const Tensor x = Ints({1}, {1});
    EXPECT_FALSE(identity({x}).at(0).MayOverlap(x));
    EXPECT_EQ(cache.stats().plans, before + 1);
  }
  EXPECT_EQ(cache.stats().plans, before);
}

TEST(EagerFunction, RefusesState) {
  const EagerFunction layer(
      [](const std::vector<Var>& x) { return std::vector{Dropout(x[0])}; });
  EXPECT_THAT([&] { layer({Tensor::Of<float>({1}, {1})}); },
              ThrowsWith<ValueError>("an eager call keeps no state"));
}

}  // namespace
}  // namespace paddle

#include "framework/runtime/plan_cache.h"

#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "platform/memory/host_pool.h"
#include "tests/framework/test_ops.h"
#include "tests/platform/child_process.h"

namespace paddle::framework {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;

PlanKey Key(const auto&... parts) {
  PlanKey key(nullptr);
  (key.Add(parts), ...);
  return key;
}

// It keeps one temporary, as large as its input.
ProgramDesc TimesFour() {
  return Program({"x"},
                 {Op("test_scale", {"x"}, "a"), Op("test_scale", {"a"}, "out")},
                 {"out"});
}

PreparedProgram WithConstant(size_t bytes) {
  ProgramDesc program = Program({"x"}, {Add("x", "w", "out")}, {"out"});
  program.DeclareVar({"w", {DataType::kInt32, {-1}}, /*persistable=*/true});
  return Executor().Prepare(program, {"out"},
                            {{"w", Vector(Values(bytes / 4, 1))}});
}

FeedMap FeedOf(size_t bytes) { return {{"x", Vector(Values(bytes / 4, 1))}}; }

TEST(PlanKey, TellsApartWhatComparesEqualOrJoinsAlike) {
  EXPECT_NE(Key(Scalar(0.0)).bytes(), Key(Scalar(-0.0)).bytes());
  EXPECT_NE(Key(Scalar(1)).bytes(), Key(Scalar(true)).bytes());
  EXPECT_NE(Key(Strings{"a", "bc"}).bytes(), Key(Strings{"ab", "c"}).bytes());
  Ints values(1000);
  const PlanKey zeros = Key(AttributeMap{{"values", values}});
  EXPECT_EQ(zeros.bytes(), Key(AttributeMap{{"values", values}}).bytes());
  values[500] = 1;
  EXPECT_NE(zeros.bytes(), Key(AttributeMap{{"values", values}}).bytes());
}

TEST(PlanCache, EvictsTheLeastRecentlyUsedPlanForItsConstants) {
  PlanCache cache(5 * kMebibyte / 2);
  cache.Insert(Key(1), WithConstant(kMebibyte));
  const PreparedProgram second = cache.Insert(Key(2), WithConstant(kMebibyte));
  cache.Find(Key(1));
  cache.Insert(Key(3), WithConstant(kMebibyte));
  EXPECT_TRUE(cache.Find(Key(1)));
  EXPECT_FALSE(cache.Find(Key(2)));
  EXPECT_TRUE(cache.Find(Key(3)));
  EXPECT_EQ(cache.stats().bytes / kMebibyte, 2);
  EXPECT_EQ(ValuesOf(second.Run({{"x", Vector({1})}})[0]).back(), 2);
}

TEST(PlanCache, SparesTheNewestPlan) {
  PlanCache cache(0);
  cache.Insert(Key(1), WithConstant(4));
  cache.Insert(Key(2), WithConstant(4));
  EXPECT_EQ(cache.stats().plans, 1);
  EXPECT_TRUE(cache.Find(Key(2)));
}

TEST(PlanCache, BoundsTheNumberOfSmallPlans) {
  PlanCache cache(SIZE_MAX);
  const PreparedProgram program = WithConstant(4);
  for (size_t i = 0; i <= PlanCache::kMostPlans; ++i)
    cache.Insert(Key(i), program);
  EXPECT_EQ(cache.stats().plans, PlanCache::kMostPlans);
  EXPECT_FALSE(cache.Find(Key(size_t{0})));
}

TEST(PlanCache, LosesAnExecutorsPlansWithIt) {
  const PlanCache::Stats before = PlanCache::Global().stats();
  {
    Executor executor;
    executor.Run(TimesFour(), FeedOf(kMebibyte));
    EXPECT_EQ(PlanCache::Global().stats().plans, before.plans + 1);
    EXPECT_GT(PlanCache::Global().stats().bytes, before.bytes);
  }
  EXPECT_EQ(PlanCache::Global().stats().plans, before.plans);
  EXPECT_EQ(PlanCache::Global().stats().bytes, before.bytes);
}

TEST(PlanCache, KeepsItsAccountsWhileThreadsEvictEachOthersPlans) {
  PlanCache cache(40'000);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&cache, thread] {
      for (int i = 0; i < 100; ++i) {
        const PlanKey key = Key((i + thread) % 7);
        std::optional<PreparedProgram> plan = cache.Find(key);
        if (!plan) plan = cache.Insert(key, Executor().Prepare(TimesFour()));
        EXPECT_EQ(ValuesOf(plan->Run(FeedOf(4096))[0]).back(), 4);
      }
    });
  }
  threads.clear();
  cache.Forget(nullptr);
  EXPECT_EQ(cache.stats().bytes, 0);
}

TEST(PlanCache, ServesAChildThatWasForkedWhileItWasBusy) {
  PlanCache& cache = PlanCache::Global();
  const std::jthread busy([&cache](const std::stop_token& stop) {
    while (!stop.stop_requested()) cache.Find(Key(0));
  });
  for (int i = 0; i < 20; ++i) {
    ASSERT_TRUE(
        platform::HoldsInForkedChild([&cache] { return !cache.Find(Key(0)); }));
  }
}

}  // namespace
}  // namespace paddle::framework

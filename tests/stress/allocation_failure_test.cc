// Fails each allocation of a step of training in turn. The step must change
// nothing, and the same executor must then train as if nothing had happened.

#include <gmock/gmock.h>

#include <cstdlib>
#include <new>
#include <utility>

#include "paddle/testing/tensor_match.h"
#include "platform/memory/host_pool.h"
#include "tests/paddle/api/classifier.h"

namespace {

// How many more of this thread's allocations succeed, before one fails.
thread_local int64_t allocations_left = -1;

}  // namespace

[[gnu::noinline]] void* operator new(size_t size) {
  if (allocations_left >= 0 && allocations_left-- == 0) throw std::bad_alloc();
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(size_t size,
                                     const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}

namespace paddle::test {
namespace {

using platform::HostPool;

void ExpectSameState(const std::vector<Tensor>& actual,
                     const std::vector<Tensor>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i)
    ASSERT_TRUE(TensorsMatch(actual[i], expected[i]));
}

// Steps with ever more room until one succeeds, and counts those that fail.
int StepUntilItFits(Classifier& model,
                    const std::function<void(int attempt)>& restrict) {
  const std::vector<Tensor> before = model.State();
  for (int attempt = 0; !::testing::Test::HasFailure(); ++attempt) {
    bool fits = false;
    restrict(attempt);
    try {
      model.executor.Run(model.program, model.batch);
      fits = true;
    } catch (const std::bad_alloc&) {
      fits = false;
    } catch (const OutOfMemoryError&) {
      fits = false;
    }
    allocations_left = -1;
    HostPool::SetLimit(SIZE_MAX);
    if (fits) return attempt;
    ExpectSameState(model.State(), before);
  }
  return 0;
}

// Allocations stand for time, which a test cannot measure reliably.
TEST(BuildingTest, TakesWorkInProportionToTheLayers) {
  const auto count_allocations = [](int layers) {
    allocations_left = INT64_MAX;
    Program program;
    Var y = program.Input("x", DataType::kFloat32, {-1, 4});
    for (int i = 0; i < layers; ++i) y = Relu(Linear(y, 4));
    Minimize(Sum(y), {.optimizer = AdamW()});
    return INT64_MAX - std::exchange(allocations_left, -1);
  };
  count_allocations(1);  // The first use fills the registry.
  EXPECT_LE(count_allocations(80), 9 * count_allocations(10));
}

void ExpectTrainedFor(int steps, const Classifier& model) {
  Classifier undisturbed({.optimizer = AdamW()});
  undisturbed.batch = model.batch;
  undisturbed.Steps(steps);
  ExpectSameState(model.State(), undisturbed.State());
}

TEST(AllocationFailureTest, OfATensor) {
  Classifier model({.optimizer = AdamW()});
  const int failures = StepUntilItFits(model, [](int attempt) {
    // A failure makes the pool give up its idle blocks.
    HostPool::SetLimit(0);
    EXPECT_THROW(Tensor(kInt8, {1 << 26}), OutOfMemoryError);
    HostPool::SetLimit(HostPool::Global().stats().busy_bytes +
                       size_t{256} * attempt);
  });
  EXPECT_GT(failures, 10);
  model.Steps(2);
  ExpectTrainedFor(3, model);
}

TEST(AllocationFailureTest, OfAnythingElse) {
  Classifier model({.optimizer = AdamW()});
  // The first step also prepares, which allocates too often to fail each one.
  EXPECT_GT(StepUntilItFits(model, [](int n) { allocations_left = 23L * n; }),
            10);
  EXPECT_GT(StepUntilItFits(model, [](int n) { allocations_left = n; }), 0);
  model.Steps(1);
  ExpectTrainedFor(3, model);
}

TEST(AllocationFailureTest, WhileAPreparedProgramPlansForItsFirstShapes) {
  int failures = 0;
  for (int64_t first = 0;; first += 7) {
    Classifier model({.optimizer = AdamW()});
    const PreparedProgram step = model.executor.Prepare(model.program);
    allocations_left = first;
    try {
      step.Run(model.batch);
      allocations_left = -1;
      break;
    } catch (const std::exception&) {
      ++failures;
    }
    step.Run(model.batch);
    ASSERT_NO_FATAL_FAILURE(ExpectTrainedFor(1, model)) << first;
  }
  EXPECT_GT(failures, 10);
}

}  // namespace
}  // namespace paddle::test

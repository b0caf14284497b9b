#include "framework/runtime/state_update.h"

#include <gtest/gtest.h>

#include <barrier>
#include <thread>
#include <vector>

#include "framework/runtime/executor.h"
#include "platform/errors.h"
#include "tests/framework/test_ops.h"
#include "tests/platform/child_process.h"

namespace paddle::framework {
namespace {

// Each run adds "one" to "a" and to "b".
class StateUpdateTest : public ::testing::Test {
 protected:
  StateUpdateTest() {
    ProgramDesc program;
    for (const char* name : {"a", "b", "one"}) {
      program.DeclareVar({name, {DataType::kInt32, {1}}, /*persistable=*/true});
      executor_.scope().Set(name, Vector({1}));
    }
    program.AppendOp(Add("a", "one", "a"));
    program.AppendOp(Add("b", "one", "b"));
    step_.emplace(executor_.Prepare(program));
  }

  std::jthread StepUntilStopped() {
    return std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) Step();
    });
  }

  void Step() { step_.value().Run({}); }

  Executor executor_;
  std::optional<PreparedProgram> step_;
};

TEST_F(StateUpdateTest, OverlappingStepsLoseNoUpdate) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([this] {
      for (int i = 0; i < 2000; ++i) Step();
    });
  }
  threads.clear();
  EXPECT_EQ(ValuesOf(executor_.scope().Get("a")), Values({8001}));
}

TEST_F(StateUpdateTest, AReaderSeesWholeSteps) {
  const Scope& scope = executor_.scope();
  const Variables both = {scope.FindVar("a"), scope.FindVar("b")};
  const std::jthread training = StepUntilStopped();
  for (int i = 0; i < 20'000; ++i) {
    std::vector<Tensor> values(2);
    StateUpdate::Read(both, values);
    ASSERT_EQ(ValuesOf(values[0]), ValuesOf(values[1]));
  }
}

TEST_F(StateUpdateTest, AStepDoesNotOverwriteWhatIsSetMeanwhile) {
  const std::jthread training = StepUntilStopped();
  for (int32_t i = 1; i <= 200; ++i) {
    const int32_t value = -i * 10'000'000;
    executor_.scope().Set("a", Vector({value}));
    std::this_thread::yield();
    ASSERT_LT(ValuesOf(executor_.scope().Get("a"))[0], value + 5'000'000);
  }
}

TEST_F(StateUpdateTest, AChildDoesNotWaitForItsParentsUpdate) {
  const Variables one = {executor_.scope().FindVar("a")};
  std::barrier together(2);
  const std::jthread holder([&] {
    const StateUpdate update(one);
    together.arrive_and_wait();
    together.arrive_and_wait();
  });
  together.arrive_and_wait();
  EXPECT_TRUE(platform::HoldsInForkedChild([this] {
    Step();
    return ValuesOf(executor_.scope().Get("a")) == Values({2});
  }));
  together.arrive_and_wait();
}

TEST_F(StateUpdateTest, AChildThatIsForkedDuringAStepCanStep) {
  if (!platform::kMallocIsForkSafe)
    GTEST_SKIP() << "this malloc is not fork-safe";
  const std::jthread training = StepUntilStopped();
  for (int i = 0; i < 20; ++i) {
    ASSERT_TRUE(platform::HoldsInForkedChild([this] {
      Step();
      const Scope& scope = executor_.scope();
      return ValuesOf(scope.Get("a")) == ValuesOf(scope.Get("b"));
    }));
  }
}

TEST_F(StateUpdateTest, AThreadNeverWaitsForItself) {
  const Variables one = {executor_.scope().FindVar("a")};
  const StateUpdate update(one);
  EXPECT_THROW(Step(), ValueError);
}

}  // namespace
}  // namespace paddle::framework

#pragma once

#include <gtest/gtest-spi.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <string_view>

#include "tests/emulated_gpu/emulator.h"
#include "tests/operators/cuda/gpu_test.h"
#include "tests/operators/nn/network.h"
#include "tests/scoped_variable.h"

namespace paddle::test {

using emulator::Count;
using emulator::Counts;
using emulator::FailCalls;
using emulator::GetOptions;

class EmulatorTest : public GpuTest {
 protected:
  void SetUp() override {
    ASSERT_EQ(platform::WhyCudaIsUnavailable(), "");
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }
  void TearDown() override { GetOptions() = {}; }

  // For what Paddlet finds out only once. No GPU may be used before it.
  static void InNewProcess(const std::function<void()>& test) {
    EXPECT_EXIT(
        {
          ::testing::TestPartResultArray failures;
          {
            const ::testing::ScopedFakeTestPartResultReporter catcher(
                &failures);
            test();
          }
          for (int i = 0; i < failures.size(); ++i)
            std::cerr << failures.GetTestPartResult(i);
          std::exit(failures.size());
        },
        ::testing::ExitedWithCode(0), "");
  }
};

// How many of the kernels that ran have `part` in their names.
inline int64_t Executions(const Counts& counts, std::string_view part = "") {
  return std::ranges::count_if(counts.executed, [part](const auto& kernel) {
    return kernel.name.find(part) != std::string::npos;
  });
}

}  // namespace paddle::test

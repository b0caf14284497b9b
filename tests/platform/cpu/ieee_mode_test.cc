#include "platform/cpu/ieee_mode.h"

#include <gtest/gtest.h>

#include <atomic>
#include <barrier>
#include <cfenv>

#include "platform/threads/threads.h"
#include "tests/fast_math_mode.h"
#include "tests/platform/child_process.h"

namespace paddle::platform {
namespace {

TEST(ScopedIeeeMode, OverridesTheHostsModeAndRestoresIt) {
  const ScopedFastMathMode host;
  ASSERT_FALSE(KeepsSubnormals());
  ASSERT_FALSE(RoundsToNearest());
  {
    const ScopedIeeeMode ieee;
    EXPECT_TRUE(KeepsSubnormals());
    EXPECT_TRUE(RoundsToNearest());
  }
  EXPECT_FALSE(KeepsSubnormals());
  EXPECT_FALSE(RoundsToNearest());
}

TEST(ScopedIeeeMode, MasksTheHostsTraps) {
  if (feenableexcept(FE_DIVBYZERO) == -1) {
    GTEST_SKIP() << "this CPU cannot trap on floating-point exceptions";
  }
  EXPECT_TRUE(HoldsInForkedChild([] {
    const ScopedIeeeMode ieee;
    const volatile float zero = 0;
    const volatile float quotient = 1 / zero;
    return quotient > 1e38F;
  }));
  fedisableexcept(FE_DIVBYZERO);
}

// In a child, so that the workers are started from the altered thread.
TEST(ScopedIeeeMode, HoldsInWorkersWhoeverStartedThem) {
  EXPECT_TRUE(HoldsInForkedChild([] {
    const ScopedFastMathMode host;
    SetNumThreads(3);
    std::barrier together(3);
    std::atomic<int> in_ieee_mode = 0;
    ParallelFor(3, 1e6, [&](int64_t /*begin*/, int64_t /*end*/) {
      together.arrive_and_wait();
      in_ieee_mode += KeepsSubnormals() && RoundsToNearest();
    });
    return in_ieee_mode == 2;
  }));
}

}  // namespace
}  // namespace paddle::platform

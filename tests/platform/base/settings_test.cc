// The instruction set, the flags and the environment variables.

#include <gflags/gflags.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "platform/base/flags.h"
#include "platform/cpu/isa.h"
#include "platform/threads/threads.h"
#include "tests/throws.h"

namespace paddle::platform {
namespace {

// The library reads each setting once, so these checks need a new process. What
// `read` returns or throws there must contain `expected`.
void ExpectInNewProcess(const char* variable, const char* value,
                        const std::function<std::string()>& read,
                        const std::string& expected) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto report = [&] {
    setenv(variable, value, /*replace=*/1);
    try {
      std::cerr << '<' << read() << '>';
    } catch (const Error& error) {
      std::cerr << error.what();
    }
    std::_Exit(0);
  };
  EXPECT_EXIT(report(), testing::ExitedWithCode(0),
              testing::HasSubstr(expected));
}

std::string ReadThreads() { return StrCat(NumThreads()); }
std::string ReadIsa() { return StrCat(IsaName(ActiveIsa())); }
std::string ReadPoolBytes() { return StrCat(ConfiguredHostPoolBytes()); }

// This file is initialised before the library that it is linked with.
const size_t pool_bytes_before_main = ConfiguredHostPoolBytes();

TEST(Settings, CanBeReadByAStaticInitialiser) {
  EXPECT_EQ(pool_bytes_before_main, ConfiguredHostPoolBytes());
}

TEST(Settings, ComeFromTheEnvironment) {
  ExpectInNewProcess("PADDLET_NUM_THREADS", "37", ReadThreads, "<37>");
  ExpectInNewProcess("PADDLET_ISA", "scalar", ReadIsa, "<scalar>");
  ExpectInNewProcess("PADDLET_HOST_POOL_MB", "2", ReadPoolBytes, "<2097152>");
  ExpectInNewProcess(
      "PADDLET_CUDA_POOL_MB", "1",
      [] { return StrCat(ConfiguredCudaPoolBytes()); }, "<1048576>");
  ExpectInNewProcess(
      "PADDLET_PLAN_CACHE_MB", "3",
      [] { return StrCat(ConfiguredPlanCacheBytes()); }, "<3145728>");
}

TEST(Settings, TheKernelCacheIsAmongTheUsersCachesUnlessMovedOrTurnedOff) {
  const auto read_with = [](const char* caches) {
    return [caches] {
      setenv("XDG_CACHE_HOME", caches, /*replace=*/1);
      setenv("HOME", "/home/u", /*replace=*/1);
      return ConfiguredKernelCache();
    };
  };
  constexpr const char* kVariable = "PADDLET_KERNEL_CACHE";
  ExpectInNewProcess(kVariable, "", read_with("/c"), "</c/paddlet/kernels>");
  ExpectInNewProcess(kVariable, "", read_with("relative"),
                     "</home/u/.cache/paddlet/kernels>");
  ExpectInNewProcess(kVariable, "/mine", read_with("/c"), "</mine>");
  ExpectInNewProcess(kVariable, "none", read_with("/c"), "<>");
}

TEST(Settings, AFlagBeatsTheEnvironmentAndACallBeatsBoth) {
  const auto read = [] {
    gflags::SetCommandLineOption("paddlet_num_threads", "5");
    const int from_flag = NumThreads();
    SetNumThreads(6);
    return StrCat(from_flag, " then ", NumThreads());
  };
  ExpectInNewProcess("PADDLET_NUM_THREADS", "4", read, "<5 then 6>");
}

TEST(Settings, ABadValueIsAnErrorThatNamesItsSource) {
  for (const char* value : {"0", "1025", "two", "2.5"}) {
    ExpectInNewProcess("PADDLET_NUM_THREADS", value, ReadThreads,
                       StrCat("PADDLET_NUM_THREADS is \"", value,
                              "\"; expected a whole number from 1 to 1024"));
  }
  ExpectInNewProcess("PADDLET_ISA", "avx3", ReadIsa,
                     "PADDLET_ISA: unknown instruction set \"avx3\"; did you "
                     "mean \"avx2\"?");
  const gflags::FlagSaver saver;
  gflags::SetCommandLineOption("paddlet_host_pool_mb", "-1");
  EXPECT_THAT(ReadPoolBytes,
              ThrowsWith<ValueError>("--paddlet_host_pool_mb is \"-1\""));
}

TEST(Settings, ThreadsDefaultToTheCpusThatTheProcessMayUse) {
  const auto read_pinned = [] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof(one), &one);
    return ReadThreads();
  };
  ExpectInNewProcess("PADDLET_NUM_THREADS", "", read_pinned, "<1>");
}

TEST(Isa, DefaultsToTheBestSupported) {
  ExpectInNewProcess("PADDLET_ISA", "", ReadIsa,
                     StrCat("<", IsaName(SupportedIsas().back()), ">"));
}

TEST(Isa, DetectionAgreesWithTheKernel) {
  std::ifstream cpuinfo("/proc/cpuinfo");
  const std::set<std::string> words(std::istream_iterator<std::string>{cpuinfo},
                                    {});
  const auto has = [&](const std::set<std::string>& features) {
    return std::ranges::includes(words, features);
  };
  std::string expected = has({"sse2"}) ? "scalar sse2" : "scalar neon";
  if (has({"avx2", "fma", "f16c", "bmi2"})) expected += " avx2";
  if (has({"avx512f", "avx512cd", "avx512bw", "avx512dq", "avx512vl"})) {
    expected += " avx512";
  }
  std::vector<std::string_view> detected;
  for (const Isa isa : SupportedIsas()) detected.push_back(IsaName(isa));
  EXPECT_EQ(Join(detected, " "), expected);
}

TEST(Isa, EachSupportedSetCanBeChosenByName) {
  const Isa before = ActiveIsa();
  for (const Isa isa : SupportedIsas()) {
    SetIsa(ParseIsa(IsaName(isa)));
    EXPECT_EQ(ActiveIsa(), isa);
  }
  SetIsa(before);
}

TEST(Isa, AnotherArchitecturesSetIsRefused) {
  const Isa before = ActiveIsa();
  const Isa foreign =
      ParseIsa("baseline") == Isa::kSse2 ? Isa::kNeon : Isa::kSse2;
  EXPECT_THAT([&] { SetIsa(foreign); },
              ThrowsWith<DeviceError>("cannot run", "it has scalar"));
  EXPECT_EQ(ActiveIsa(), before);
}

}  // namespace
}  // namespace paddle::platform

#include "platform/cuda/cubin_cache.h"

#include <array>
#include <atomic>
#include <thread>

#include "platform/cuda/runtime.h"
#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle::platform::cuda {
namespace {

constexpr std::array<Header, 1> kOne = {{{"n.h", "constexpr int kN = 1;"}}};
constexpr std::array<Header, 1> kTwo = {{{"n.h", "constexpr int kN = 2;"}}};

class CubinCacheTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!IsBuilt()) GTEST_SKIP() << WhyCompilerIsUnavailable();
    ThreadActivity() = {};
  }

  static int64_t Compilations() { return ThreadActivity().compilations; }

  const Source source = {
      "#include \"n.h\"\n__global__ void Set(int* x) { *x = kN; }", kOne};

 private:
  ScratchFolder folder_;
};

TEST_F(CubinCacheTest, CompilesOnceInAProcessEvenWithNoFolder) {
  CubinCache cache("");
  EXPECT_EQ(&cache.Get(source, 90), &cache.Get(source, 90));
  EXPECT_EQ(Compilations(), 1);
}

TEST_F(CubinCacheTest, TheNextProcessDoesNotCompile) {
  const std::string cubin = CubinCache("cache").Get(source, 90);
  EXPECT_EQ(CubinCache("cache").Get(source, 90), cubin);
  EXPECT_EQ(Compilations(), 1);
}

TEST_F(CubinCacheTest, ACorruptEntryIsCompiledAgainAndReplaced) {
  const std::string cubin = CubinCache("cache").Get(source, 90);
  const std::string path = "cache/" + ListFolder("cache").at(0);
  std::string entry = ReadFile(path);
  entry[entry.size() - cubin.size() / 2] ^= 1;
  WriteFile(path, entry);
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(CubinCache("cache").Get(source, 90), cubin);
  EXPECT_EQ(Compilations(), 2);
}

TEST_F(CubinCacheTest, TheKeyHasAllThatTheCubinDependsOn) {
  CubinCache cache("cache");
  const std::string& cubin = cache.Get(source, 90);
  EXPECT_NE(cache.Get(source, 80), cubin);
  EXPECT_NE(cache.Get({source.text, kTwo}, 90), cubin);
  EXPECT_NE(cache.Get({source.text + "__global__ void F() {}", kOne}, 90),
            cubin);
  EXPECT_THAT(CompilationKey(source, 90),
              ::testing::ContainsRegex("NVRTC [0-9]+\\.[0-9]+ .*--fmad=false"));
}

TEST_F(CubinCacheTest, ThreadsThatAskAtOnceShareOneCompilation) {
  CubinCache cache("cache");
  std::atomic<int64_t> total = 0;
  {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        EXPECT_THAT(cache.Get(source, 90), ::testing::StartsWith("\177ELF"));
        total += Compilations();
      });
    }
  }
  EXPECT_EQ(total, 1);
}

TEST_F(CubinCacheTest, AFailureCarriesTheLogAndIsNotKept) {
  CubinCache cache("cache");
  for (int i = 0; i < 2; ++i) {
    EXPECT_THAT([&] { cache.Get({"int x = missing;"}, 90); },
                ThrowsWith<DeviceError>("sm_90", "\"missing\" is undefined"));
  }
  EXPECT_THAT(ListFolder("cache"), ::testing::IsEmpty());
}

}  // namespace
}  // namespace paddle::platform::cuda

// The functors must stay within what NVRTC takes: device code with no standard
// library. Compiling needs no GPU.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#ifdef PADDLET_WITH_NVRTC
#include <nvrtc.h>

#include <array>
#include <string>

#include "operators/elementwise/cpu/loop.h"
#include "platform/text.h"
#endif

namespace paddle::operators {
namespace {

#ifdef PADDLET_WITH_NVRTC

using framework::DataType;

// Returns the compiler's complaints.
std::string Compile(const std::string& source) {
  nvrtcProgram program = nullptr;
  EXPECT_EQ(nvrtcCreateProgram(&program, source.c_str(), "test.cu", 0, nullptr,
                               nullptr),
            NVRTC_SUCCESS);
  const std::array options = {"--std=c++20", "--gpu-architecture=sm_90",
                              "--fmad=false",
                              "--include-path=" PADDLET_SOURCE_DIR};
  const nvrtcResult result =
      nvrtcCompileProgram(program, options.size(), options.data());
  size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, log.data());
  log.pop_back();
  nvrtcDestroyProgram(&program);
  return result == NVRTC_SUCCESS ? log : nvrtcGetErrorString(result) + log;
}

std::string TypeName(DataType dtype) {
#define PADDLET_NAME(enumerator, Type, name) \
  if (dtype == DataType::enumerator) return #Type;
  PADDLET_FOR_EACH_DATA_TYPE(PADDLET_NAME)
#undef PADDLET_NAME
  return "";
}

constexpr const char* kPrelude = R"(
#include "operators/elementwise/functors.h"
using namespace paddle::operators;
using namespace paddle::platform;
template <typename T> __device__ T At(char* data, int i) { return ((T*)data)[i]; }
template <typename T> __device__ void Store(char*& out, T x) { *(T*)out = x; out += 8; }
)";

std::string KernelOf(const std::string& body) {
  return StrCat(kPrelude, "__global__ void Test(char* in, char* out) {\n", body,
                "}\n");
}

TEST(NvrtcTest, CompilesEveryFunctorOnEveryTypeThatItHasOnTheCpu) {
  std::string body;
  for (size_t i = 0; i < kPrimitives.size(); ++i) {
    const Signature signature = kPrimitives[i].signature;
    for (const DataType dtype : framework::kAllDataTypes) {
      if (!FindLoop(platform::Isa::kScalar, static_cast<Primitive>(i), dtype)
               .function)
        continue;
      std::string arguments = StrCat("At<", TypeName(dtype), ">(in, 1)");
      if (signature != Signature::kUnary && signature != Signature::kTest) {
        arguments += StrCat(", At<", TypeName(dtype), ">(in, 2)");
      }
      if (signature == Signature::kChoice)
        arguments.insert(0, "At<bool>(in, 0), ");
      body += StrCat("Store(out, ", kPrimitives[i].name, "Functor()(",
                     arguments, "));\n");
    }
  }
  ASSERT_THAT(body, testing::HasSubstr("FloorDivFunctor()(At<int64_t>"));
  EXPECT_EQ(Compile(KernelOf(body)), "");
}

TEST(NvrtcTest, CompilesEveryCast) {
  std::string body;
  for (const DataType from : framework::kAllDataTypes) {
    for (const DataType to : framework::kAllDataTypes) {
      body += StrCat("Store(out, Convert<", TypeName(to), ">(At<",
                     TypeName(from), ">(in, 0)));\n");
    }
  }
  EXPECT_EQ(Compile(KernelOf(body)), "");
}

TEST(NvrtcTest, HasNoStandardLibrary) {
  EXPECT_THAT(Compile("#include <cmath>\n"), testing::HasSubstr("cmath"));
}

#else

TEST(NvrtcTest, CompilesEveryFunctorOnEveryTypeThatItHasOnTheCpu) {
  GTEST_SKIP() << "NVRTC is not linked: the build has WITH_GPU=OFF";
}

#endif

}  // namespace
}  // namespace paddle::operators

#include <algorithm>
#include <cctype>
#include <set>

#include "framework/op/op_registry.h"
#include "platform/cuda/runtime.h"
#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

// For example, "ExpandV2OpTest" for "expand_v2".
std::string SuiteNameFor(const std::string& type) {
  std::string name;
  bool starts_word = true;
  for (const char letter : type) {
    if (letter != '_') {
      name += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
    }
    starts_word = letter == '_';
  }
  return name + "OpTest";
}

TEST(CoverageTest, EveryRegisteredOpHasTests) {
  std::set<std::string> suites;
  const auto& tests = *::testing::UnitTest::GetInstance();
  for (int i = 0; i < tests.total_test_suite_count(); ++i) {
    suites.insert(tests.GetTestSuite(i)->name());
  }
  for (const framework::OpDef* op : framework::OpRegistry::Global().All()) {
    const std::string& type = op->type();
    EXPECT_TRUE(std::ranges::count(BinaryOpTypes(), type) > 0 ||
                std::ranges::count(UnaryOpTypes(), type) > 0 ||
                suites.contains(SuiteNameFor(type)))
        << type
        << " needs a line in reference/elementwise.cc, or a suite named "
        << SuiteNameFor(type);
  }
}

TEST(CoverageTest, EveryRegisteredOpHasACudaKernelForEachTypeOfTheCpus) {
  if (!platform::cuda::IsBuilt()) GTEST_SKIP() << "the build has WITH_GPU=OFF";
  const auto has_kernel = [](const framework::OpDef& op, DeviceType device,
                             DataType dtype) {
    try {
      op.FindKernel(device, dtype);
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  for (const framework::OpDef* op : framework::OpRegistry::Global().All()) {
    EXPECT_EQ(std::ranges::count(op->devices(), DeviceType::kCUDA), 1)
        << op->type();
    for (const DataType dtype : kAllDataTypes) {
      EXPECT_EQ(has_kernel(*op, DeviceType::kCUDA, dtype),
                has_kernel(*op, DeviceType::kCPU, dtype))
          << op->type() << " on " << dtype;
    }
  }
}

}  // namespace
}  // namespace paddle::test

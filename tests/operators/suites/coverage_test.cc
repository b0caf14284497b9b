#include <algorithm>

#include "framework/op/op_registry.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "platform/cuda/runtime.h"
#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

TEST(CoverageTest, EveryRegisteredOpHasARecord) {
  for (const framework::OpDef* op : framework::OpRegistry::Global().All())
    EXPECT_NO_THROW(RecordOf(op->type()));
}

TEST(CoverageTest, EveryElementwiseOpsRecordSaysSo) {
  for (const framework::OpDef* op : framework::OpRegistry::Global().All()) {
    if (op->trait<operators::ElementwiseRule>() == nullptr) continue;
    EXPECT_FALSE(RecordOf(op->type()).elementwise_attrs.empty())
        << "the record of " << op->type() << " needs Elementwise";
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
    if (op->is_composite()) continue;  // A GPU runs its parts.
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

// Each op's first and second derivatives match central differences.

#include <algorithm>

#include "tests/operators/suites/suite.h"

namespace paddle::test {
namespace {

using framework::Gradient;

class OpGradientTest : public RecordTest {
 protected:
  // Returns how many samples had float64 inputs and results to check.
  int CheckSamples() const {
    const auto is_double = [](const auto& named) {
      return named.tensor.dtype() == kFloat64;
    };
    int count = 0;
    for (const OpSample& sample : record.GradientSamples()) {
      if (sample.skips_gradient ||
          std::ranges::none_of(sample.inputs, is_double) ||
          std::ranges::none_of(ExpectedOutputs(sample), is_double))
        continue;
      const OpTest test = TestOf(sample);
      (record.has_second_derivatives ? test : test.OnlyFirstDerivatives())
          .CheckGrad(sample.output_slots);
      ++count;
    }
    return count;
  }
};

TEST_P(OpGradientTest, MatchesCentralDifferences) {
  const Gradient gradient = def.gradient();
  if (!def.is_composite()) {
    ASSERT_NE(gradient, Gradient::kUndeclared)
        << "the op needs Grad, ZeroGrad or NoGrad";
    ASSERT_EQ(gradient == Gradient::kNone, record.why_no_gradient != nullptr)
        << "an op says NoGrad if and only if its record says NoGradient";
  }
  if (record.why_no_gradient) return;
  // An OpTest has no block to give. control_flow_test.cc has these.
  if (std::ranges::count(def.attrs(), "sub_block", &framework::AttrDef::name) >
      0)
    return;
  const int count = CheckSamples();
  if (gradient == Gradient::kMade || gradient == Gradient::kUndeclared) {
    EXPECT_GT(count, 0) << "the record needs a sample that has a gradient";
  }
}

// A composite declares no gradient of its own, so if its record says NoGradient
// there is nothing to check.
bool HasSomethingToCheck(const OpRecord& record) {
  return record.why_no_gradient == nullptr ||
         !framework::OpRegistry::Global().Get(record.type).is_composite();
}

INSTANTIATE_TEST_SUITE_P(, OpGradientTest, EachRecord(HasSomethingToCheck),
                         OpName);

}  // namespace
}  // namespace paddle::test

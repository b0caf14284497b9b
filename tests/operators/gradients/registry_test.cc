#include <gmock/gmock.h>

#include "framework/op/op_registry.h"
#include "tests/operators/gradients/cases.h"

namespace paddle::test {
namespace {

using framework::Gradient;

std::vector<std::string> TypesWhoseGradientIs(Gradient gradient) {
  std::vector<std::string> types;
  for (const framework::OpDef* op : framework::OpRegistry::Global().All()) {
    if (op->gradient() == gradient) types.push_back(op->type());
  }
  return types;
}

int CheckCasesOf(const std::string& type) {
  int count = 0;
  for (const auto& [op, output_slots] : AllCases()) {
    if (op.type() != type) continue;
    op.CheckGrad(output_slots);
    ++count;
  }
  return count;
}

TEST(GradientRegistryTest, EveryOpSaysWhatItsGradientIs) {
  EXPECT_THAT(TypesWhoseGradientIs(Gradient::kUndeclared), ::testing::IsEmpty())
      << "each needs Grad, ZeroGrad or NoGrad";
}

TEST(GradientRegistryTest, OnlyTheseOpsHaveNone) {
  EXPECT_THAT(
      TypesWhoseGradientIs(Gradient::kNone),
      ::testing::UnorderedElementsAre("c_broadcast", "conditional_block", "rnn",
                                      "select_input", "while"));
}

TEST(GradientRegistryTest, TheZerosOfOpsOnFloatsAreTrue) {
  int count = 0;
  for (const std::string& type : TypesWhoseGradientIs(Gradient::kZero))
    count += CheckCasesOf(type);
  EXPECT_GE(count, 6);
}

using GradientMakerTest = ::testing::TestWithParam<std::string>;

TEST_P(GradientMakerTest, MatchesCentralDifferences) {
  EXPECT_GT(CheckCasesOf(GetParam()), 0)
      << GetParam() << " needs a case in this folder";
}

INSTANTIATE_TEST_SUITE_P(
    Registry, GradientMakerTest,
    ::testing::ValuesIn(TypesWhoseGradientIs(Gradient::kMade)),
    [](const auto& info) { return info.param; });

}  // namespace
}  // namespace paddle::test

// Between elementwise neighbours, each op gives the same bits with the passes
// as without.

#include "tests/operators/passes/plans.h"
#include "tests/operators/suites/suite.h"

namespace paddle::test {
namespace {

using OpFusionTest = RecordTest;

ProgramDesc BetweenNeighbours(const OpSample& sample) {
  ProgramDesc program = InputsOf(sample);
  const auto scale = [&program](const std::string& name,
                                const AttributeMap& attrs) {
    program.AppendOp({"scale", {{"X", {name}}}, {{"Out", {name}}}, attrs});
  };
  // These leave the inputs in the op's domain.
  for (const auto& [name, tensor] : FeedOf(sample)) {
    if (!IsFloat(tensor.dtype())) continue;
    scale(name, {{"scale", 2}});
    scale(name, {{"scale", 0.5}});
  }
  AppendSample(sample, program);
  const Tensors results = RecordOf(sample.type).Expected(sample);
  for (size_t i = 0; i < results.size(); ++i) {
    const std::string name = program.outputs()[i];
    if (results[i].dtype() == kBool) {
      program.AppendOp({"logical_not", {{"X", {name}}}, {{"Out", {name}}}});
    } else {
      scale(name, {{"scale", 3}, {"bias", 1}});
    }
  }
  return program;
}

TEST_P(OpFusionTest, PassesChangeNoBit) {
  for (const OpSample& sample : SamplesOf({kFloat32, kFloat16, kInt32})) {
    SCOPED_TRACE(Describe(sample));
    const ProgramDesc program = BetweenNeighbours(sample);
    ExpectPassesChangeNothing(program, {FeedOf(sample)});
    if (!record.elementwise_attrs.empty()) {
      EXPECT_EQ(OpsLeft(program).size(), 1) << "the op did not fuse";
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, OpFusionTest, EachRecord(), OpName);

}  // namespace
}  // namespace paddle::test

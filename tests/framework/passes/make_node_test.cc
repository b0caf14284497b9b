#include "framework/passes/make_node.h"

#include "tests/throws.h"

namespace paddle::framework {
namespace {

using ::testing::ElementsAre;

OpDef Layer() {
  return OpDef("layer", "For tests.")
      .Input("X")
      .Input("Bias", Arity::kOptional)
      .Input("Weights", Arity::kList)
      .Output("Out")
      .Attr<double>("scale", "Required.")
      .Attr<int64_t>("axis", "Has a default.", 7);
}

TEST(MakeNode, PutsSlotsInOrderAndFillsInDefaults) {
  const OpDef def = Layer();
  const Node node = MakeNode(def, 3, {{"Weights", {5, 6}}, {"X", {4}}},
                             {{"Out", {9}}}, {{"scale", 2}});
  EXPECT_EQ(node.position, 3);
  EXPECT_THAT(node.inputs.ids, ElementsAre(4, 5, 6));
  EXPECT_THAT(node.outputs.ids, ElementsAre(9));
  const InferContext op(node, nullptr);
  EXPECT_FALSE(op.HasInput("Bias"));
  EXPECT_EQ(op.InputCount("Weights"), 2U);
  EXPECT_EQ(op.Attr<double>("scale"), 2);
  EXPECT_EQ(op.Attr<int64_t>("axis"), 7);
}

TEST(MakeNode, RefusesWhatDoesNotFitTheOp) {
  const OpDef def = Layer();
  const auto making = [&def](const NamedValues& input,
                             const AttributeMap& attrs) {
    return [&def, input, attrs] {
      MakeNode(def, 0, {{"Weights", {1}}, input}, {{"Out", {2}}}, attrs);
    };
  };
  const AttributeMap scale = {{"scale", 1}};
  EXPECT_THAT(making({"Y", {0}}, scale), ThrowsWith<NameError>("\"Y\""));
  EXPECT_THAT(making({"X", {}}, scale), ThrowsWith<ValueError>("X", "0 val"));
  EXPECT_THAT(making({"X", {0, 0}}, scale), ThrowsWith<ValueError>("2 val"));
  EXPECT_THAT(making({"X", {0}}, {}), ThrowsWith<ValueError>("scale"));
  EXPECT_THAT(making({"X", {0}}, {{"scal", 1}}),
              ThrowsWith<NameError>("\"scal\""));
}

}  // namespace
}  // namespace paddle::framework

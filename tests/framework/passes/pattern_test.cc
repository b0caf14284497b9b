#include "framework/passes/pattern.h"

#include <gtest/gtest.h>

#include "framework/passes/make_node.h"

namespace paddle::framework {
namespace {

using match::Any;
using match::Constant;
using match::OfType;
using match::Op;

struct Adds {};
struct Negates {};

OpDef WithList() {
  return OpDef("op", "For tests.").Input("X", Arity::kList).Output("Out");
}

// sum = -x + w, and twice = sum + sum, which is a result and is read again.
class PatternTest : public ::testing::Test {
 protected:
  PatternTest() {
    graph_.SetConstant(w_, Tensor::Of<float>({1}, {3}));
    graph_.AddResult(twice_);
    Append(negate_, {twice_});
  }

  ValueId Append(const OpDef& def, const std::vector<ValueId>& inputs) {
    const ValueId out = graph_.NewValue("out", {});
    graph_.mutable_nodes().push_back(
        MakeNode(def, 0, {{"X", inputs}}, {{"Out", {out}}}));
    return out;
  }

  bool SumMatches(const Pattern auto& pattern) const {
    return Dataflow(graph_).Matches(graph_.nodes()[1], pattern);
  }

  const OpDef add_ = WithList().Trait(Adds());
  const OpDef negate_ = WithList().Trait(Negates());
  Graph graph_;
  const ValueId x_ = graph_.NewValue("x", {DataType::kInt32, {1}});
  const ValueId w_ = graph_.NewValue("w", {});
  const ValueId negated_ = Append(negate_, {x_});
  const ValueId sum_ = Append(add_, {negated_, w_});
  const ValueId twice_ = Append(add_, {sum_, sum_});
};

TEST_F(PatternTest, CapturesThroughNestedOps) {
  ValueId operand = -1;
  const Tensor* weight = nullptr;
  ASSERT_TRUE(
      SumMatches(Op<Adds>(Op<Negates>(Any(&operand)), Constant(&weight))));
  EXPECT_EQ(operand, x_);
  EXPECT_EQ(weight, graph_.FindConstant(w_));
}

TEST_F(PatternTest, NeedsTheTraitAndEachInputInOrder) {
  EXPECT_FALSE(SumMatches(Op<Negates>(Any(), Any())));
  EXPECT_FALSE(SumMatches(Op<Adds>(Any())));
  EXPECT_FALSE(SumMatches(Op<Adds>(Constant(), Any())));
  EXPECT_FALSE(SumMatches(Op<Adds>(Any(), Op<Negates>(Any()))));
}

TEST_F(PatternTest, ChecksTypes) {
  const auto negating = [](DataType dtype) {
    return Op<Adds>(Op<Negates>(OfType(dtype, Any())), Any());
  };
  EXPECT_TRUE(SumMatches(negating(DataType::kInt32)));
  EXPECT_FALSE(SumMatches(negating(DataType::kFloat32)));
}

TEST_F(PatternTest, AnOnlyReaderHasTheOnlyUse) {
  const Dataflow dataflow(graph_);
  EXPECT_EQ(dataflow.OnlyReaderOf(negated_), dataflow.ProducerOf(sum_));
  EXPECT_NE(dataflow.OnlyReaderOf(negated_), nullptr);
  EXPECT_EQ(dataflow.OnlyReaderOf(sum_), nullptr);
  EXPECT_EQ(dataflow.OnlyReaderOf(twice_), nullptr);
}

TEST_F(PatternTest, EmptiedNodesAndNewValuesMatchNoOp) {
  const Dataflow dataflow(graph_);
  graph_.mutable_nodes()[1] = {};
  EXPECT_EQ(dataflow.ProducerOf(sum_), nullptr);
  EXPECT_EQ(dataflow.OnlyReaderOf(negated_), nullptr);
  EXPECT_FALSE(dataflow.Matches(graph_.nodes()[1], Any()));
  EXPECT_EQ(dataflow.ProducerOf(graph_.NewValue("new", {})), nullptr);
}

}  // namespace
}  // namespace paddle::framework

#include <cmath>

#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

// Queries, keys and values, whose sizes are all unknown.
class AttentionTest : public ::testing::Test {
 protected:
  Var Scores() {
    return net_.Op("matmul_v2", {{"X", q_}, {"Y", k_}},
                   {{"trans_y", true}, {"alpha", 0.125}});
  }
  Var Attend(const Var& scores) {
    return MatMul(net_.Op("softmax", scores), v_);
  }

  // Blocks follow the threads, and a block's size decides the order of its
  // sums.
  void ExpectPlainResults(FeedMap feed, const Dims& q, const Dims& k,
                          const Dims& v) {
    feed["q"] = Sampler().Scatter(net_.Whole(q));
    feed["k"] = net_.Whole(k);
    feed["v"] = net_.Whole(v);
    const ScopedSettings settings;
    SetIsa(platform::Isa::kScalar);
    const Tensor expected = net_.Prepare({"all"}).Run(feed)[0];
    for (const platform::Isa isa : platform::SupportedIsas()) {
      SetIsa(isa);
      for (const int threads : {1, 3}) {
        SetNumThreads(threads);
        EXPECT_TRUE(
            TensorsMatch(net_.Prepare().Run(feed)[0], expected, 0, {}, 3e-6))
            << IsaName(isa) << ", " << q << ", " << k;
      }
    }
  }

  Network net_;
  const Var q_ = net_.Input("q", {-1, -1, -1, -1});
  const Var k_ = net_.Input("k", {-1, -1, -1, -1});
  const Var v_ = net_.Input("v", {-1, -1, -1});
};

TEST_F(AttentionTest, CutsAnyAxisIntoBlocks) {
  net_.Output(Attend(Scores()));
  ASSERT_THAT(net_.OpsLeft(), ElementsAre("matmul_v2+softmax+matmul_v2"));
  ExpectPlainResults({}, {7, 2, 5, 8}, {7, 2, 9, 8}, {2, 9, 3});
  ExpectPlainResults({}, {1, 5, 1, 70}, {1, 5, 33, 70}, {5, 33, 70});
  ExpectPlainResults({}, {1, 1, 301, 4}, {1, 1, 1100, 4}, {1, 1100, 2});
  ExpectPlainResults({}, {2, 1, 5, 8}, {1, 1, 9, 8}, {4, 9, 3});
}

TEST_F(AttentionTest, TakesEmptyAxes) {
  net_.Output(Attend(Scores()));
  ExpectPlainResults({}, {2, 2, 5, 8}, {2, 2, 0, 8}, {2, 0, 3});
  ExpectPlainResults({}, {2, 2, 5, 0}, {2, 2, 9, 0}, {2, 9, 3});
  ExpectPlainResults({}, {2, 2, 0, 8}, {2, 2, 9, 8}, {2, 9, 3});
}

TEST_F(AttentionTest, TakesInMasksScalesAndDropout) {
  const Var biased = net_.Input("bias", {-1, -1}) + Scores() / 3;
  const Var masked =
      Where(net_.Input("mask", {-1, 1, -1, -1}) > -2, biased, -HUGE_VAL);
  net_.Output(MatMul(
      net_.Op("dropout", net_.Op("softmax", masked), {{"is_test", true}}), v_));
  ASSERT_THAT(net_.OpsLeft(),
              ElementsAre("greater_than",
                          "matmul_v2+elementwise_div+elementwise_add+where+"
                          "softmax+dropout+matmul_v2"));
  // With two keys, some rows are masked wholly, and give NaN.
  for (const int64_t keys : {2, 37}) {
    ExpectPlainResults({{"bias", net_.Whole({1, keys})},
                        {"mask", net_.Whole({3, 1, 20, keys})}},
                       {3, 2, 20, 8}, {3, 2, keys, 8}, {2, keys, 5});
  }
  // The scores themselves are broadcast.
  ExpectPlainResults(
      {{"bias", net_.Whole({6, 9})}, {"mask", net_.Whole({3, 1, 1, 1})}},
      {1, 2, 1, 8}, {1, 2, 1, 8}, {2, 9, 5});
}

TEST_F(AttentionTest, LeavesOtherGraphsAlone) {
  const Var weights = net_.Op("softmax", Scores());
  net_.Output(weights);
  net_.Output(MatMul(weights, v_));
  net_.Output(MatMul(net_.Op("softmax", MatMul(q_, k_), {{"axis", 2}}), v_));
  net_.Output(MatMul(v_, net_.Op("softmax", MatMul(k_, q_))));
  EXPECT_EQ(net_.OpsLeft(), net_.OpsLeft({"attention"}));
}

}  // namespace
}  // namespace paddle::test

// In a world of one. The Python tests start several ranks.

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

TEST(CAllreduceSumOpTest, GivesALoneRankItsOwn) {
  const Tensor x = Iota(kFloat16, {2, 3});
  OpTest("c_allreduce_sum").Input("X", x).Expect(x);
  OpTest("c_allreduce_sum")
      .Input("X", Iota(kInt8, {2}))
      .ExpectError<TypeError>("int8");
}

TEST(CBroadcastOpTest, GivesALoneRankItsOwn) {
  const Tensor x = Iota(kUInt8, {2, 3});
  const OpTest test = OpTest("c_broadcast").Input("X", x);
  test.Expect(x);
  test.Attr("root", 1).ExpectError<ValueError>("root is 1", "from 0 to 0");
}

}  // namespace
}  // namespace paddle::test

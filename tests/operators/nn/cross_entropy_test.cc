#include <cmath>

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

OpTest Loss(const Tensor& logits, const Tensor& labels) {
  return OpTest("softmax_with_cross_entropy")
      .Input("Logits", logits)
      .Input("Label", labels)
      .Attr("soft_label", IsFloat(labels.dtype()))
      .WithinUlps(2);
}

TEST(SoftmaxWithCrossEntropyOpTest, TakesClassesOrWeightsAlongAnyAxis) {
  for (const DataType dtype : kFloatTypes) {
    const Tensor logits = Steps(dtype, {2, 37, 3}, 0.25);
    const auto label = [](const Ints& at) { return at[0] * 30 + at[2]; };
    ExpectReference(
        Loss(logits, Tabulate(kInt32, {2, 1, 3}, label)).Attr("axis", 1));
    ExpectReference(Loss(logits, Tabulate(dtype, logits.dims(),
                                          [](const Ints& at) {
                                            return at[1] < 2 ? 0.5 : 0;
                                          }))
                        .Attr("axis", -2));
  }
}

TEST(SoftmaxWithCrossEntropyOpTest, NeitherOverflowsNorLosesATinyLoss) {
  Loss(MakeTensor(kFloat32, {4, 2}, {1e4, 0, 50, 0, -kInf, 3, 1, 2}),
       MakeTensor(kInt64, {4, 1}, {1, 0, 1, -100}))
      .Expect(MakeTensor(kFloat32, {4, 1}, {1e4, std::exp(-50.0L), 0, 0}));
}

TEST(SoftmaxWithCrossEntropyOpTest, RefusesLabelsThatDoNotFit) {
  const Tensor logits = Iota(kFloat32, {1, 2});
  Loss(logits, MakeTensor(kInt64, {1, 1}, {2}))
      .ExpectError<IndexError>("Label");
  Loss(logits, Iota(kInt64, {1})).ExpectError<ValueError>("Label", "1, 1]");
}

}  // namespace
}  // namespace paddle::test

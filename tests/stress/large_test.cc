// Tensors past 2^31 elements, where a 32-bit index would wrap.

#include <gmock/gmock.h>

#include <cstdlib>
#include <cstring>
#include <functional>

#include "paddle/paddlet.h"
#include "tests/scratch.h"

namespace paddle::test {
namespace {

using ::testing::ElementsAre;
using enum DataType;

constexpr int64_t kColumns = (1 << 16) + 1;
constexpr int64_t kRows = (1 << 15) + 1;
constexpr int64_t kCount = kRows * kColumns;
static_assert(kCount > int64_t{1} << 31);

// x is all 9, but for a last element of 100.
class LargeTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::getenv("PADDLET_TEST_LARGE"))
      GTEST_SKIP() << "needs 11 GB of memory; set PADDLET_TEST_LARGE=1";
    x_ = Tensor(kInt8, {kRows, kColumns});
    std::memset(x_.data<int8_t>(), 9, kCount);
    x_.data<int8_t>()[kCount - 1] = 100;
  }

  Tensor Compute(const std::function<Var(const Var&)>& function) const {
    Program program;
    program.Output("y", function(program.Input("x", kInt8, x_.dims())));
    return Executor().Run(program, {{"x", x_}})[0];
  }

  template <typename T>
  static void ExpectElements(const Tensor& y, int64_t count, T most, T last) {
    ASSERT_EQ(y.numel(), count);
    EXPECT_EQ(std::count(y.data<T>(), y.data<T>() + count, most), count - 1);
    EXPECT_EQ(y.data<T>()[count - 1], last);
  }

  Tensor x_;
};

TEST_F(LargeTest, Elementwise) {
  ExpectElements<int8_t>(
      Compute([](const Var& x) { return FloorDivide(x, -7); }), kCount, -2,
      -15);
  ExpectElements<int8_t>(
      Compute([](const Var& x) { return Where(x > 9, -x, x + 1); }), kCount, 10,
      -100);
}

TEST_F(LargeTest, Broadcast) {
  const Tensor y = Compute([](const Var& x) { return x - Min(x, {0}); });
  ExpectElements<int8_t>(y, kCount, 0, 91);
}

TEST_F(LargeTest, Reductions) {
  EXPECT_THAT(Compute([](const Var& x) { return Sum(x); }).ToVector<int64_t>(),
              ElementsAre(9 * kCount + 91));
  EXPECT_THAT(
      Compute([](const Var& x) { return ArgMax(x); }).ToVector<int64_t>(),
      ElementsAre(kCount - 1));
  ExpectElements<int64_t>(Compute([](const Var& x) { return Sum(x, {0}); }),
                          kColumns, 9 * kRows, 9 * kRows + 91);
  ExpectElements<int8_t>(Compute([](const Var& x) { return Max(x, {1}); }),
                         kRows, 9, 100);
}

TEST_F(LargeTest, Transpose) {
  const Tensor y = Compute([](const Var& x) {
    return x.program().AppendOp("transpose2", {{"X", x}},
                                {{"axis", framework::Ints{1, 0}}});
  });
  EXPECT_EQ(y.dims(), (Dims{kColumns, kRows}));
  ExpectElements<int8_t>(y, kCount, 9, 100);
}

TEST_F(LargeTest, Gather) {
  const Tensor y = Compute([](const Var& x) {
    const Var at =
        Constant(x.program(), Tensor::Of<int64_t>({2}, {kCount - 1, 5}));
    return x.program().AppendOp("gather",
                                {{"X", Reshape(x, {-1})}, {"Index", at}});
  });
  EXPECT_THAT(y.ToVector<int8_t>(), ElementsAre(100, 9));
}

TEST_F(LargeTest, AFunctorThroughForRange) {
  const Tensor y = Compute([](const Var& x) {
    return Eye(x.program(), kRows, kColumns, kRows - 1, kInt8);
  });
  EXPECT_EQ(std::count(y.data<int8_t>(), y.data<int8_t>() + kCount, 1), kRows);
  EXPECT_EQ(y.data<int8_t>()[kCount - 1], 1);
}

TEST_F(LargeTest, Npy) {
  const ScratchFolder scratch;
  SaveNpy("x.npy", x_);
  ExpectElements<int8_t>(LoadNpy("x.npy"), kCount, 9, 100);
}

}  // namespace
}  // namespace paddle::test

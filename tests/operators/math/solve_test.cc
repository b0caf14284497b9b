// Matrices that are large enough for the CPU to eliminate in blocks.

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

// The large elements keep it regular, and call for pivoting.
Tensor RegularMatrix(int64_t n) {
  const Grid small(Steps(kFloat64, {n, n}));
  return Tabulate(kFloat64, {n, n}, [&](const Ints& at) {
    return small(at) + (at[1] == (at[0] + n / 2) % n ? 4 * n : 0);
  });
}

Tensor ProductOf(const Tensor& a, const Tensor& b) {
  const Grid left(a);
  const Grid right(b);
  return Tabulate(kFloat64, b.dims(), [&](const Ints& at) {
    Number sum = 0;
    for (int64_t i = 0; i < b.dims()[0]; ++i)
      sum += left({at[0], i}) * right({i, at[1]});
    return sum;
  });
}

OpTest Solve(const Tensor& a, const Tensor& b) {
  return OpTest("linear_solve").Input("X", a).Input("Y", b);
}

TEST(LinearSolveOpTest, TakesWholeAndPartialBlocks) {
  for (const auto& [n, m] : {std::pair{16, 1}, {33, 37}, {64, 3}, {71, 1}}) {
    const Tensor a = RegularMatrix(n);
    const Tensor solution = Steps(kFloat64, {n, m});
    Solve(a, ProductOf(a, solution)).Within(1e-13).Expect(solution);
  }
}

TEST(LinearSolveOpTest, RefusesWhatHasNoOneSolution) {
  for (const int64_t n : {3, 40}) {
    const Tensor a = RegularMatrix(n);
    a.Slice(1, n - 2, 1).CopyFrom(MakeTensor(kFloat64, {}, {0}));
    Solve(a, Iota(kFloat64, {n, 1})).ExpectError<ValueError>("singular");
    OpTest("inverse").Input("Input", a).ExpectError<ValueError>("singular");
  }
  Solve(Iota(kFloat32, {2, 2}), Iota(kFloat32, {3, 1}))
      .ExpectError<ValueError>();
}

TEST(LinearSolveOpTest, TakesEmptySystems) {
  Solve(Iota(kFloat32, {0, 0}), Iota(kFloat32, {0, 2}))
      .Expect(Iota(kFloat32, {0, 2}));
}

// Row i has its one element in column i + 1, so the permutation is odd.
TEST(InverseOpTest, TakesLargeMatrices) {
  constexpr int64_t kSize = 36;
  const auto cycle = [](Number factor, bool is_back) {
    return Tabulate(kFloat32, {kSize, kSize}, [=](const Ints& at) {
      return at[is_back ? 0 : 1] == (at[is_back ? 1 : 0] + 1) % kSize ? factor
                                                                      : 0;
    });
  };
  OpTest("inverse")
      .Input("Input", cycle(2, false))
      .Within(1e-30)
      .Expect(cycle(0.5, true));
  OpTest("determinant")
      .Input("Input", cycle(2, false))
      .Expect(MakeTensor(kFloat32, {}, {-0x1p36}));
}

}  // namespace
}  // namespace paddle::test

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

Tensor Swapped(const Tensor& x) { return x.Transpose({0, 1, 3, 2}); }

// The sign of a sum that is 0 depends on the order.
OpTest MatMul(const char* type, const Tensor& x, const Tensor& y) {
  return OpTest(type).Input("X", x).Input("Y", y).Within(1e-30);
}

TEST(MatmulV2OpTest, TakesAnyBatchesTranspositionsAndLayouts) {
  Sampler sampler;
  for (int i = 0; i < 150; ++i) {
    const DataType dtype = sampler.Pick(
        std::array{kFloat16, kBFloat16, kFloat32, kFloat64, kInt32, kInt64});
    const auto size = [&] {
      return sampler.OneIn(20) ? 0 : sampler.Pick(Ints{1, 1, 2, 5, 19});
    };
    const int64_t depth = size();
    const auto batch = [&](int64_t full) {
      return sampler.OneIn(2) ? 1 : full;
    };
    const Tensor x = Steps(dtype, {batch(2), batch(3), size(), depth});
    const Tensor y = Steps(dtype, {batch(2), batch(3), depth, size()});
    const bool trans_x = sampler.OneIn(2);
    const bool trans_y = sampler.OneIn(2);
    const auto given = [&](const Tensor& operand, bool is_transposed) {
      const Tensor view = is_transposed ? Swapped(operand) : operand;
      return sampler.OneIn(3)   ? sampler.Scatter(view)
             : sampler.OneIn(2) ? view.Clone()
                                : view;
    };
    ExpectReference(MatMul("matmul_v2", given(x, trans_x), given(y, trans_y))
                        .Attr("trans_x", trans_x)
                        .Attr("trans_y", trans_y));
  }
}

// Sizes on either side of each tile, panel, block and choice of method.
TEST(MatmulV2OpTest, CutsAnyShapeIntoBlocks) {
  Sampler sampler;
  for (int i = 0; i < 90; ++i) {
    const DataType dtype = std::array{kFloat16, kBFloat16, kFloat32,
                                      kFloat64, kInt32,    kUInt64}[i % 6];
    Ints sizes = {sampler.Pick(Ints{1, 1, 2, 3, 7, 13}),
                  sampler.Pick(Ints{1, 4, 16, 49, 65, 131}),
                  sampler.Pick(Ints{33, 64, 145, 401})};
    if (sampler.OneIn(6))
      sizes = {sampler.Between(1, 3), sampler.Between(1, 9), 4200};
    for (int j = 2; j > 0; --j)
      std::swap(sizes[j], sizes[sampler.Between(0, j)]);
    const auto operand = [&](int64_t rows, int64_t columns) {
      const auto draw = [&](const Ints&) {
        return sampler.Between(dtype == kUInt64 ? 0 : -2, 2);
      };
      return sampler.OneIn(2)
                 ? Tabulate(dtype, {1, 1, rows, columns}, draw)
                 : Swapped(Tabulate(dtype, {1, 1, columns, rows}, draw));
    };
    SCOPED_TRACE(StrCat("round ", i, ", ", dtype, " ", Join(sizes)));
    ExpectReference(MatMul("matmul_v2", operand(sizes[0], sizes[1]),
                           operand(sizes[1], sizes[2])));
  }
}

TEST(MatmulV2OpTest, SharesALargeProductAmongThreads) {
  for (const auto& [rows, columns] : {std::pair(131, 70), std::pair(67, 150)}) {
    const Tensor x = Steps(kFloat32, {1, 1, rows, 90});
    const Tensor y = Steps(kFloat32, {1, 1, 90, columns});
    ExpectReference(MatMul("matmul_v2", x, y));
  }
}

TEST(MatmulV2OpTest, AVectorLosesItsAxis) {
  const Tensor v = Vector(kFloat32, {1, 2});
  const Tensor m = Iota(kFloat32, {2, 2});
  MatMul("matmul_v2", v, v).Expect(MakeTensor(kFloat32, {}, {5}));
  MatMul("matmul_v2", v, m)
      .Attr("trans_x", true)
      .Expect(Vector(kFloat32, {4, 7}));
  MatMul("matmul_v2", m, v).Expect(Vector(kFloat32, {2, 8}));
  MatMul("matmul_v2", v, Iota(kFloat32, {2, 2, 1}))
      .Expect(MakeTensor(kFloat32, {2, 1}, {2, 8}));
  MatMul("matmul_v2", v.BroadcastTo({2, 2}), m)
      .Expect(MakeTensor(kFloat32, {2, 2}, {4, 7, 4, 7}));
}

TEST(MatmulV2OpTest, IntegersWrap) {
  MatMul("matmul_v2", Vector(kInt8, {100, -1}), Vector(kInt8, {3, 4}))
      .Expect(MakeTensor(kInt8, {}, {40}));
}

TEST(MatmulV2OpTest, RefusesWhatDoesNotFit) {
  const Tensor m = Iota(kFloat32, {2, 3});
  MatMul("matmul_v2", m, m).ExpectError<ValueError>("3 elements", "columns 2");
  MatMul("matmul_v2", m, Iota(kFloat32, {})).ExpectError<ValueError>("no axes");
  MatMul("matmul_v2", m, Iota(kFloat64, {3})).ExpectError<TypeError>("float64");
  MatMul("matmul_v2", Iota(kFloat32, {2, 1, 1}), Iota(kFloat32, {3, 1, 1}))
      .ExpectError<ValueError>("broadcast");
}

TEST(MatmulOpTest, HasAFactor) {
  const Tensor x = Steps(kFloat32, {1, 2, 3, 4});
  ExpectReference(
      MatMul("matmul", x, x).Attr("transpose_Y", true).Attr("alpha", 0.5));
  MatMul("matmul", Iota(kInt32, {2}), Iota(kInt32, {2}))
      .Attr("alpha", 0.5)
      .ExpectError<TypeError>("alpha");
}

TEST(MulOpTest, FlattensBothSides) {
  const Tensor x = Steps(kFloat32, {2, 3, 4, 2});
  const Tensor y = Steps(kFloat32, {2, 4, 5, 3});
  const OpTest test = MatMul("mul", x, y).Attr("y_num_col_dims", 2);
  ExpectReference(test.Attr("x_num_col_dims", 2));
  test.ExpectError<ValueError>("24 elements");
  test.Attr("x_num_col_dims", 4).ExpectError<ValueError>("x_num_col_dims");
}

}  // namespace
}  // namespace paddle::test

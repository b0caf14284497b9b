#include <array>

#include "tests/operators/common/checks.h"
#include "tests/operators/common/prepared_op.h"
#include "tests/operators/math/reduction_inputs.h"

namespace paddle::test {
namespace {

OpTest Cumsum(const Tensor& x) { return OpTest("cumsum").Input("X", x); }

void CheckCumsum(const Tensor& x, int axis, bool exclusive, bool reverse) {
  ExpectReference(Cumsum(x)
                      .Attr("axis", axis)
                      .Attr("exclusive", exclusive)
                      .Attr("reverse", reverse));
}

TEST(CumsumOpTest, GoesEitherWayWithOrWithoutEachElement) {
  const OpTest cumsum = Cumsum(Vector(kInt32, {1, 2, 3}));
  cumsum.Expect(Vector(kInt64, {1, 3, 6}));
  cumsum.Attr("exclusive", true).Expect(Vector(kInt64, {0, 1, 3}));
  cumsum.Attr("reverse", true).Expect(Vector(kInt64, {6, 5, 3}));
  cumsum.Attr("reverse", true)
      .Attr("exclusive", true)
      .Expect(Vector(kInt64, {5, 3, 0}));
}

TEST(CumsumOpTest, TakesEveryTypeInRowsAndColumns) {
  Sampler sampler;
  for (const DataType dtype : kAllDataTypes) {
    for (const Dims& extent : kSmallExtents) {
      const Tensor x = ReductionInput(sampler, "cumsum", dtype, extent, 1);
      const int64_t way = sampler.Between(0, 3);
      CheckCumsum(sampler.OneIn(3) ? sampler.Misaligned(x) : x, 1, way % 2,
                  way / 2);
    }
  }
}

TEST(CumsumOpTest, CarriesFromChunkToChunk) {
  Sampler sampler;
  constexpr std::array kTypes = {kFloat32, kInt8, kFloat64};
  int round = 0;
  for (const Dims& extent : kLargeExtents) {
    for (const bool reverse : {false, true}) {
      const Tensor x =
          ReductionInput(sampler, "cumsum", kTypes[++round % 3], extent, 1);
      CheckCumsum(x, 1, sampler.OneIn(2), reverse);
    }
  }
}

TEST(CumsumOpTest, KeepsNegativeZeroAndInfinity) {
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = Vector(dtype, {-0.0, -0.0, 1, kInf, 1, -kInf, -0.0});
    for (const int way : {0, 1, 2, 3}) CheckCumsum(x, 0, way % 2, way / 2);
  }
}

TEST(CumsumOpTest, NeighboursMayOverflowTogether) {
  Numbers terms(20, 0);
  Numbers sums(20, 0x1p1023);
  terms[0] = sums[0] = sums[1] = -0x1p1023;
  terms[2] = terms[3] = 0x1p1023;
  sums[2] = 0;
  EXPECT_TRUE(
      TensorsMatch(PreparedOp("cumsum", {{"X", Vector(kFloat64, terms)}}).Run(),
                   Vector(kFloat64, sums)));
}

TEST(CumsumOpTest, ConvertsToDtypeFirst) {
  const Tensor x = Vector(kFloat32, {100.5, 100.5, 0, -1});
  for (const DataType dtype : kAllDataTypes) {
    ExpectReference(Cumsum(x).Attr("dtype", dtype));
  }
  Cumsum(BoolBytes({2, 0, 255})).Expect(Vector(kInt64, {1, 1, 2}));
}

TEST(CumsumOpTest, FlattensIfAsked) {
  Cumsum(Iota(kUInt8, {2, 2}))
      .Attr("flatten", true)
      .Expect(Vector(kUInt64, {0, 1, 3, 6}));
  const OpTest single = Cumsum(MakeTensor(kFloat32, {}, {3}));
  single.Expect(MakeTensor(kFloat32, {}, {3}));
  single.Attr("flatten", true).Expect(Vector(kFloat32, {3}));
}

TEST(CumsumOpTest, TakesEmptyTensorsAndRefusesABadAxis) {
  const OpTest cumsum = Cumsum(Tensor(kInt32, {2, 0}));
  cumsum.Expect(Tensor(kInt64, {2, 0}));
  cumsum.Attr("axis", 2).ExpectError<ValueError>("axis 2", "-2 to 1");
}

}  // namespace
}  // namespace paddle::test

#include "operators/engines/elementwise/cuda/geometry.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/operators/cuda/exprs.h"

namespace paddle::test {
namespace {

using operators::Geometry;
using operators::kBlockThreads;
using operators::KernelLayout;
using ::testing::ElementsAre;
using enum operators::Access;

constexpr int64_t kMost32 = INT32_MAX;

// A view of memory that is not there, since a geometry touches none.
Tensor View(DataType dtype, const Dims& dims, const Dims& strides,
            int64_t skipped = 0) {
  alignas(platform::kAlignment) static std::array<std::byte, 64> memory;
  return Tensor::Wrap(&memory.at(skipped * SizeOf(dtype)), dtype, dims,
                      strides);
}

Tensor Dense(const Dims& dims, DataType dtype = kFloat32) {
  return View(dtype, dims, DenseStrides(dims));
}

// The last operand is the output.
KernelLayout LayoutOf(const std::vector<Tensor>& operands) {
  return Geometry(AsOperands(operands), operands.size() - 1, {}).layout();
}

TEST(GeometryTest, DenseOperandsAreOneAxisOfWholePacks) {
  for (const DataType dtype : kAllDataTypes) {
    const Tensor x = Dense({3, 5, 7}, dtype);
    const KernelLayout layout = LayoutOf({x, Dense({}, dtype), x});
    EXPECT_EQ(layout.rank, 1);
    EXPECT_EQ(layout.width * SizeOf(dtype), 16);
    EXPECT_THAT(layout.accesses, ElementsAre(kDense, kSingle, kDense));
  }
}

TEST(GeometryTest, TheWidestTypeSetsTheWidth) {
  EXPECT_EQ(LayoutOf({Dense({99}, kFloat64), Dense({99}, kBool)}).width, 2);
  EXPECT_EQ(LayoutOf({Dense({99}, kInt8), Dense({99}, kInt32)}).width, 4);
}

TEST(GeometryTest, AMisalignedInputCostsOnlyItsOwnPacks) {
  const Tensor x = Dense({99});
  const Tensor shifted = View(kFloat32, {99}, {1}, 1);
  EXPECT_THAT(LayoutOf({x, shifted, x}).accesses,
              ElementsAre(kDense, kStepped, kDense));
  EXPECT_EQ(LayoutOf({x, shifted}).width, 1);
}

TEST(GeometryTest, BroadcastsKeepPacksWhereRowsHoldWholeOnes) {
  EXPECT_THAT(LayoutOf({Dense({9, 1}), Dense({8}), Dense({9, 8})}).accesses,
              ElementsAre(kRepeated, kPacked, kDense));
  EXPECT_THAT(LayoutOf({Dense({9, 3}), Dense({3}), Dense({9, 3})}).accesses,
              ElementsAre(kDense, kScattered, kDense));
}

TEST(GeometryTest, ALargeTransposedOperandIsReadInTiles) {
  const auto layout_at = [](int64_t side) {
    const Tensor x = Dense({side, side});
    return LayoutOf({x, View(kFloat32, {side, side}, {1, side}), x});
  };
  EXPECT_TRUE(layout_at(64).is_tiled);
  EXPECT_THAT(layout_at(64).accesses, ElementsAre(kPacked, kAcross, kPacked));
  EXPECT_FALSE(layout_at(8).is_tiled);
}

TEST(GeometryTest, SizesDoNotChangeTheKernel) {
  const auto layout_at = [](int64_t rows, int64_t columns) {
    return LayoutOf({Dense({columns}), Dense({rows, columns})});
  };
  EXPECT_EQ(layout_at(2, 8), layout_at(100'003, 4096));
}

TEST(GeometryTest, IndicesHave64BitsOnlyPast2To31) {
  const auto is_wide = [](const Tensor& x) {
    return LayoutOf({x, Dense(x.dims())}).has_wide_index;
  };
  EXPECT_FALSE(is_wide(Dense({kMost32})));
  EXPECT_TRUE(is_wide(Dense({kMost32 + 1})));
  EXPECT_FALSE(is_wide(View(kInt8, {2}, {-kMost32})));
  EXPECT_TRUE(is_wide(View(kInt8, {2}, {-kMost32 - 1})));
}

TEST(GeometryTest, BlocksCoverTheTensorUpToCudasLimit) {
  const auto blocks_for = [](int64_t count) -> int64_t {
    const std::vector<Tensor> operands(2, Dense({count}));
    return Geometry(AsOperands(operands), 1, {}).launched_blocks();
  };
  const KernelLayout layout = LayoutOf({Dense({99}), Dense({99})});
  const int64_t share = int64_t{kBlockThreads} * layout.width * layout.rows;
  EXPECT_EQ(blocks_for(1), 1);
  EXPECT_EQ(blocks_for(share), 1);
  EXPECT_EQ(blocks_for(share + 1), 2);
  EXPECT_EQ(blocks_for(share << 25), 1 << 25);
  EXPECT_EQ(blocks_for(share << 33), kMost32);
}

}  // namespace
}  // namespace paddle::test

#include "framework/tensor/tensor.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "platform/device_context.h"
#include "tests/framework/test_ops.h"
#include "tests/throws.h"

namespace paddle::framework {
namespace {

using enum DataType;

TEST(Tensor, IsDenseAndAlignedWhenNew) {
  const Tensor tensor(kFloat64, {2, 3, 4});
  EXPECT_EQ(tensor.numel(), 24);
  EXPECT_EQ(tensor.strides(), Dims({12, 4, 1}));
  EXPECT_TRUE(tensor.is_contiguous());
  EXPECT_EQ(reinterpret_cast<uintptr_t>(tensor.raw_data()) % 64, 0U);
}

TEST(Tensor, MayHaveNoAxesOrNoElements) {
  const Tensor scalar = Tensor::Of<int32_t>({}, {7});
  EXPECT_EQ(ValuesOf(scalar.Clone()), Values({7}));
  const Tensor empty(kInt32, {3, 0});
  EXPECT_TRUE(empty.defined());
  EXPECT_EQ(empty.Transpose({1, 0}).Clone().dims(), Dims({0, 3}));
  EXPECT_FALSE(empty.MayOverlap(empty));
}

TEST(Tensor, HoldsBools) {
  const std::vector<bool> values = {false, true, false};
  EXPECT_EQ(Tensor::Of({3}, values).ToVector<bool>(), values);
  uint8_t foreign = 2;
  EXPECT_EQ(Tensor::Wrap(&foreign, kBool, {}, {}).At(0), Scalar(true));
}

TEST(Tensor, RefusesShapesThatCannotExist) {
  EXPECT_THROW(Tensor(kInt8, {-1}), ValueError);
  EXPECT_THAT([] { Tensor(kInt32, {int64_t{1} << 62}); },
              ThrowsWith<OutOfMemoryError>("more bytes than 64 bits"));
  EXPECT_THAT([] { Tensor(kInt32, {int64_t{1} << 50}); },
              ThrowsWith<OutOfMemoryError>("4.0 PiB"));
  EXPECT_THAT([] { Tensor::Of({3}, Values(2)); },
              ThrowsWith<ValueError>("2 values", "expected 3"));
}

TEST(Tensor, RefusesTheWrongTypeOrIndex) {
  const Tensor tensor = Counting({3});
  EXPECT_THAT([&] { tensor.data<float>(); },
              ThrowsWith<TypeError>("int32[3]", "float32"));
  EXPECT_THROW(tensor.At(3), ValueError);
  EXPECT_THROW(tensor.At(-1), ValueError);
  EXPECT_THAT([] { Tensor().Clone(); }, ThrowsWith<ValueError>("undefined"));
}

TEST(TensorView, SlicesTransposesAndBroadcasts) {
  const Tensor x = Counting({2, 3});
  EXPECT_EQ(ValuesOf(x.Slice(1, 2, 2, -2)), Values({2, 0, 5, 3}));
  EXPECT_EQ(ValuesOf(x.Transpose({1, 0})), Values({0, 3, 1, 4, 2, 5}));
  const Tensor stretched = x.Slice(1, 1, 1).BroadcastTo({1, 2, 2});
  EXPECT_EQ(ValuesOf(stretched), Values({1, 1, 4, 4}));
  EXPECT_TRUE(stretched.RepeatsElements());
  EXPECT_EQ(x.Slice(0, 2, 0).dims(), Dims({0, 3}));
}

TEST(TensorView, SharesMemoryAndKeepsItAlive) {
  Tensor x = Counting({2, 3});
  Tensor row = x.Slice(0, 1, 1);
  EXPECT_TRUE(row.is_contiguous());
  row.data<int32_t>()[0] = 9;
  EXPECT_EQ(x.At(3), Scalar(9));
  x = {};
  x = Vector({0, 0, 0, 0, 0, 0});  // Would take the memory, were it free.
  EXPECT_EQ(ValuesOf(row), Values({9, 4, 5}));
}

TEST(TensorView, ReshapeCopiesOnlyIfItMust) {
  const Tensor x = Counting({2, 3});
  EXPECT_EQ(x.Reshape({3, 1, 2}).raw_data(), x.raw_data());
  const Tensor flat = x.Transpose({1, 0}).Reshape({6});
  EXPECT_FALSE(flat.MayOverlap(x));
  EXPECT_EQ(ValuesOf(flat), Values({0, 3, 1, 4, 2, 5}));
  EXPECT_THAT([&] { x.Reshape({5}); }, ThrowsWith<ValueError>("[2, 3] to [5]"));
}

TEST(TensorView, NeverReachesOutsideItsMemory) {
  Values memory(6);
  const Tensor x = Tensor::Wrap(memory.data(), kInt32, {2, 3}, {3, 1});
  EXPECT_EQ(x.View({6}, {-1}, 5).numel(), 6);
  struct Layout {
    Dims dims, strides;
    int64_t offset;
  };
  const Layout outside[] = {
      {{7}, {1}, 0},         {{6}, {1}, 1},         {{6}, {-1}, 4},
      {{1}, {1}, -1},        {{1}, {1}, INT64_MAX}, {{3}, {INT64_MAX}, 0},
      {{2}, {INT64_MIN}, 0}, {{2}, {1, 1}, 0},      {{-1}, {1}, 0},
  };
  for (const Layout& view : outside) {
    EXPECT_THROW(x.View(view.dims, view.strides, view.offset), ValueError)
        << view.dims << view.strides << view.offset;
  }
  EXPECT_THROW(x.Slice(2, 0, 1), ValueError);
  EXPECT_THROW(x.Slice(1, 1, 3), ValueError);
  EXPECT_THROW(x.Slice(1, 0, 3, INT64_MAX), ValueError);
  EXPECT_THROW(x.Transpose({0, 0}), ValueError);
  EXPECT_THROW(x.Transpose({1, 0, 2}), ValueError);
  EXPECT_THROW(x.BroadcastTo({2, 4}), ValueError);
}

TEST(TensorView, IndexesIn64Bits) {
  constexpr int64_t kRows = int64_t{1} << 40;
  EXPECT_EQ(Counting({3}).BroadcastTo({kRows, 3}).At(3 * kRows - 1), Scalar(2));
}

TEST(TensorWrap, HoldsItsOwnerUntilTheLastViewDies) {
  auto memory = std::make_shared<Values>(Values{1, 2, 3});
  Tensor view =
      Tensor::Wrap(&memory->back(), kInt32, {3}, {-1}, memory).Slice(0, 1, 2);
  EXPECT_EQ(ValuesOf(view), Values({2, 1}));
  EXPECT_EQ(memory.use_count(), 2);
  view = {};
  EXPECT_EQ(memory.use_count(), 1);
}

TEST(TensorWrap, RefusesNullAndMisalignedMemory) {
  alignas(4) char bytes[8] = {};
  EXPECT_THROW(Tensor::Wrap(bytes + 1, kInt32, {1}, {1}), ValueError);
  EXPECT_THROW(Tensor::Wrap(nullptr, kInt32, {1}, {1}), ValueError);
  EXPECT_TRUE(Tensor::Wrap(nullptr, kInt32, {0}, {1}).defined());
}

TEST(TensorUnowned, IsTheSameViewButHoldsNothing) {
  const auto memory = std::make_shared<Values>(Values{1, 2, 3});
  Tensor owner = Tensor::Wrap(&memory->back(), kInt32, {3}, {-1}, memory);
  const Tensor view = owner.Unowned();
  EXPECT_TRUE(view.SameView(owner));
  EXPECT_EQ(ValuesOf(view.Slice(0, 1, 2)), Values({2, 1}));
  owner = {};
  EXPECT_EQ(memory.use_count(), 1);
}

TEST(TensorUnowned, LiesDenselyInItsMemory) {
  const auto memory = platform::Allocate(CPUPlace(), 24);
  Tensor view = Tensor::Unowned(*memory, kInt32, Dims{2, 3});
  view.CopyFrom(Counting({2, 3}));
  EXPECT_EQ(view.raw_data(), memory->data());
  EXPECT_EQ(ValuesOf(view.Reshape({6})), ValuesOf(Counting({6})));
  EXPECT_EQ(memory.use_count(), 1);
}

TEST(TensorCopy, KnowsWhichViewsOverlap) {
  const Tensor x = Counting({8});
  EXPECT_FALSE(x.Slice(0, 0, 4).MayOverlap(x.Slice(0, 4, 4)));
  EXPECT_TRUE(x.Slice(0, 0, 5).MayOverlap(x.Slice(0, 4, 4)));
  EXPECT_TRUE(x.Slice(0, 7, 5, -1).MayOverlap(x.Slice(0, 0, 4)));
  EXPECT_FALSE(x.Slice(0, 7, 4, -1).MayOverlap(x.Slice(0, 0, 4)));
}

TEST(TensorCopy, ReadsAnOverlappingSourceFirst) {
  Tensor x = Counting({5});
  x.Slice(0, 1, 4).CopyFrom(x.Slice(0, 0, 4));
  EXPECT_EQ(ValuesOf(x), Values({0, 0, 1, 2, 3}));
  x.CopyFrom(Reversed(x));
  EXPECT_EQ(ValuesOf(x), Values({3, 2, 1, 0, 0}));
}

TEST(TensorCopy, RefusesMismatchesAndWritesNothing) {
  Tensor x = Counting({3});
  EXPECT_THROW(x.CopyFrom(Tensor(kFloat32, {3})), TypeError);
  EXPECT_THROW(x.CopyFrom(Vector({7, 7})), ValueError);
  EXPECT_THROW(x.BroadcastTo({2, 3}).CopyFrom(Vector({7})), ValueError);
  EXPECT_EQ(ValuesOf(x), Values({0, 1, 2}));
}

// A view that is plain data, so that the test can work out its addresses.
struct RandomLayout {
  RandomLayout(const Dims& shape, bool may_repeat, std::mt19937& random)
      : dims(shape), strides(shape) {
    std::vector<int> inner_first(dims.rank());
    std::iota(inner_first.rbegin(), inner_first.rend(), 0);
    if (random() % 2 == 0) std::ranges::shuffle(inner_first, random);
    for (const int axis : inner_first) {
      const int64_t steps[] = {1, 1, 1, 2, -1, may_repeat ? 0 : 1};
      const int64_t step = steps[random() % std::size(steps)];
      strides[axis] = step * extent;
      if (step < 0) first += (dims[axis] - 1) * extent;
      if (step != 0) extent *= dims[axis] * std::abs(step);
    }
  }

  int64_t Position(int64_t index) const {
    int64_t position = first;
    for (int axis = dims.rank(); axis-- > 0; index /= dims[axis]) {
      position += index % dims[axis] * strides[axis];
    }
    return position;
  }

  template <typename T>
  Tensor Over(std::vector<T>& memory) const {
    return Tensor::Wrap(&memory[first], kDataTypeOf<T>, dims, strides);
  }

  Dims dims;
  Dims strides;
  int64_t first = 0;
  int64_t extent = 1;
};

template <typename T>
void ExpectCopiesBetweenRandomLayouts() {
  std::mt19937 random(sizeof(T));
  // Around each of the copy's thresholds; the last two are worth threads.
  const Dims shapes[] = {{},       {1},         {15},       {16},
                         {7, 8},   {300, 3},    {2, 1, 17}, {3, 2, 4, 2, 3},
                         {70'001}, {5, 300, 40}};
  for (const Dims& dims : shapes) {
    const int64_t count = NumElements(dims);
    for (int round = 0; round < (count < 1000 ? 60 : 6); ++round) {
      const RandomLayout from(dims, /*may_repeat=*/true, random);
      const RandomLayout to(dims, /*may_repeat=*/false, random);
      std::vector<T> source(from.extent);
      for (T& value : source) value = static_cast<T>(random() * random());
      std::vector<T> actual(to.extent);
      std::vector<T> expected(to.extent);
      for (int64_t i = 0; i < count; ++i) {
        expected[to.Position(i)] = source[from.Position(i)];
      }
      to.Over(actual).CopyFrom(from.Over(source));
      ASSERT_TRUE(actual == expected)
          << dims << " from " << from.strides << " to " << to.strides;
    }
  }
}

TEST(TensorCopy, GoesBetweenAnyTwoLayouts) {
  ExpectCopiesBetweenRandomLayouts<uint8_t>();
  ExpectCopiesBetweenRandomLayouts<uint16_t>();
  ExpectCopiesBetweenRandomLayouts<uint32_t>();
  ExpectCopiesBetweenRandomLayouts<uint64_t>();
}

TEST(TensorCopy, GoesToAGpuAndBack) {
  const std::string why_not = platform::WhyCudaIsUnavailable();
  if (!why_not.empty()) GTEST_SKIP() << why_not;
  const Tensor on_gpu = Reversed(Counting({3})).To(CUDAPlace());
  EXPECT_EQ(on_gpu.place(), CUDAPlace());
  EXPECT_EQ(on_gpu.At(0), Scalar(2));
  EXPECT_EQ(ValuesOf(on_gpu.Clone()), Values({2, 1, 0}));
}

}  // namespace
}  // namespace paddle::framework

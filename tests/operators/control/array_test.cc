// Tensor arrays.

#include <gmock/gmock.h>
#include <malloc.h>

#include "framework/tensor/tensor_array.h"
#include "paddle/paddlet.h"
#include "tests/throws.h"

namespace paddle::test {
namespace {

using framework::TensorArray;

Tensor Element(int64_t number) { return Tensor::Of<int64_t>({}, {number}); }

std::vector<int64_t> NumbersIn(const Tensor& handle) {
  const TensorArray array(handle);
  std::vector<int64_t> numbers(array.size());
  for (int64_t i = 0; i < array.size(); ++i)
    numbers[i] = array.At(i).At(0).To<int64_t>();
  return numbers;
}

Tensor Written(const Tensor& array, int64_t index, int64_t number) {
  return RunOp(
      "write_to_array",
      {{"Array", array}, {"I", Element(index)}, {"X", Element(number)}});
}

Tensor Pair() {
  return TensorArray().With(0, Element(5)).With(1, Element(6)).Handle();
}

TEST(ArrayTest, AWriteLeavesTheOldArrayAlone) {
  using ::testing::ElementsAre;
  const Tensor pair = Pair();
  const Tensor longer = Written(pair, 2, 7);
  EXPECT_THAT(NumbersIn(Written(pair, 2, 8)), ElementsAre(5, 6, 8));
  EXPECT_THAT(NumbersIn(Written(longer, -3, 9)), ElementsAre(9, 6, 7));
  EXPECT_THAT(NumbersIn(longer), ElementsAre(5, 6, 7));
  EXPECT_THAT(NumbersIn(pair), ElementsAre(5, 6));
}

TEST(ArrayTest, ASliceFollowsItsFront) {
  const Tensor joined = RunOp("slice_array", {{"X", Pair()},
                                              {"Start", Element(-1)},
                                              {"End", Element(9)},
                                              {"Front", Pair()}});
  EXPECT_THAT(NumbersIn(joined), ::testing::ElementsAre(5, 6, 6));
}

// With every version kept, a copy of the list for each would take 32 MB.
TEST(ArrayTest, AppendingDoesNotCopyTheList) {
  std::vector<Tensor> versions = {Written(Pair(), 2, 2)};
  const size_t before = mallinfo2().uordblks;
  for (int64_t i = 3; i < 2000; ++i)
    versions.push_back(Written(versions.back(), i, i));
  EXPECT_LT(mallinfo2().uordblks, before + (4 << 20));
  EXPECT_EQ(NumbersIn(versions.back()).back(), 1999);
}

TEST(ArrayTest, AReadNeedsAnElementOfItsType) {
  const auto reading = [](const Tensor& array, int64_t index, DataType dtype) {
    return [=] {
      RunOp("read_from_array", {{"X", array}, {"I", Element(index)}},
            {{"dtype", dtype}, {"rank", 0}});
    };
  };
  EXPECT_THAT(reading(Pair(), 2, DataType::kInt64),
              ThrowsWith<ValueError>("the array has 2 elements"));
  EXPECT_THAT(reading(Written(Pair(), 3, 0), 2, DataType::kInt64),
              ThrowsWith<ValueError>("has not been written"));
  EXPECT_THAT(reading(Pair(), 0, DataType::kInt32),
              ThrowsWith<TypeError>("expected int32"));
  EXPECT_THAT(reading(Element(1), 0, DataType::kInt64),
              ThrowsWith<TypeError>("expected a tensor array"));
}

}  // namespace
}  // namespace paddle::test

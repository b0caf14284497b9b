// Holds every place to the bound in docs/semantics.md, on inputs too large for
// OpTest's many runs.

#include <algorithm>
#include <cmath>

#include "paddle/testing/gpu_share.h"
#include "paddle/testing/scoped_settings.h"
#include "tests/operators/common/checks.h"
#include "tests/operators/common/prepared_op.h"

namespace paddle::test {
namespace {

Tensor RunOn(Place place, const std::string& type, const Tensor& x,
             const framework::AttributeMap& attrs) {
  return PreparedOp(type, {{"X", x}}, attrs, place).Run().To(CPUPlace());
}

// `sizes` is the sum of the terms' absolute values.
void ExpectWithinBound(const Tensor& sums, int64_t index, Number exact,
                       Number sizes) {
  const DataType dtype = sums.dtype();
  const Number bound =
      Ulp(exact, dtype) + sizes * (dtype == kFloat64 ? 0x1p-60L : 0x1p-30L);
  EXPECT_LE(std::abs(ValueOf(sums.At(index)) - exact), bound)
      << sums.meta() << " at " << index;
}

// Left to right, a sum of these would stall or drift.
template <typename T>
void CheckManyTenths(int64_t count) {
  const ScopedSettings settings;
  platform::SetNumThreads(1);  // It makes the longest chunks.
  Tensor flat(framework::kDataTypeOf<T>, {count});
  std::fill_n(flat.data<T>(), count, T(0.1));
  const Number tenth = ValueOf(flat.At(0));

  for (const Place place : PlacesForNextCase()) {
    for (const int64_t columns : {1, 2, 512}) {
      SCOPED_TRACE(StrCat("on ", place, " with ", columns, " columns"));
      const int64_t rows = count / columns;
      const Tensor x = flat.Reshape({rows, columns});
      ExpectWithinBound(RunOn(place, "reduce_sum", x, {{"dim", Ints{0}}}),
                        columns - 1, rows * tenth, rows * tenth);
      const Tensor sums = RunOn(place, "cumsum", x, {{"axis", 0}});
      for (int64_t row = rows; row > 0; row = row * 7 / 8) {
        ExpectWithinBound(sums, row * columns - 1, row * tenth, row * tenth);
      }
    }
    ExpectWithinBound(RunOn(place, "reduce_mean", flat, {}), 0, tenth, tenth);
  }
}

TEST(ReduceAccuracyTest, ErrorDoesNotGrowWithTheCount) {
  CheckManyTenths<float>(1 << 25);
  CheckManyTenths<double>(1 << 21);
  CheckManyTenths<bfloat16>(1 << 16);
  CheckManyTenths<float16>(1 << 16);
}

TEST(ReduceAccuracyTest, SumsThatCancelAreWithinTheBoundAndRepeat) {
  constexpr int64_t kCount = 3 << 15;
  constexpr int64_t kLargest = int64_t{1} << 62;
  Sampler sampler;
  for (const DataType dtype : {kFloat32, kFloat64}) {
    // Whole numbers of many sizes, so that an Int holds their sums.
    Numbers values(kCount);
    for (Number& value : values) {
      const int64_t size =
          sampler.Between(0, kLargest) >> sampler.Between(0, 40);
      value = Round(sampler.OneIn(2) ? size : -size, dtype);
    }
    for (const int64_t columns : {1, 3}) {
      Int exact = 0;
      Number sizes = 0;
      for (int64_t i = 0; i < kCount; i += columns) {
        exact += static_cast<Int>(values[i]);
        sizes += std::abs(values[i]);
      }
      const Tensor x = MakeTensor(dtype, {kCount / columns, columns}, values);
      for (const Place place : PlacesForNextCase()) {
        const auto sum = [&] {
          return RunOn(place, "reduce_sum", x, {{"dim", Ints{0}}});
        };
        const auto cumsum = [&] {
          return RunOn(place, "cumsum", x, {{"axis", 0}, {"reverse", true}});
        };
        ExpectWithinBound(sum(), 0, exact, sizes);
        ExpectWithinBound(cumsum(), 0, exact, sizes);
        EXPECT_TRUE(TensorsMatch(sum(), sum()));
        EXPECT_TRUE(TensorsMatch(cumsum(), cumsum()));
      }
    }
  }
}

TEST(ReduceAccuracyTest, EveryInstructionSetGivesTheSameBits) {
  Sampler sampler;
  for (const DataType dtype : {kFloat32, kFloat64}) {
    const Tensor x = sampler.Ordinary(dtype, {13, 1085});
    for (const std::string type :
         {"reduce_sum", "reduce_prod", "squared_deviations", "euclidean_norm",
          "cumsum"}) {
      for (const int64_t axis : {0, 1}) {
        using framework::AttributeMap;
        const AttributeMap attrs = type == "cumsum"
                                       ? AttributeMap{{"axis", axis}}
                                       : AttributeMap{{"dim", Ints{axis}}};
        const Tensor first = RunOn(CPUPlace(), type, x, attrs);
        ForEachIsa([&] {
          EXPECT_TRUE(TensorsMatch(RunOn(CPUPlace(), type, x, attrs), first))
              << type;
        });
      }
    }
  }
}

}  // namespace
}  // namespace paddle::test

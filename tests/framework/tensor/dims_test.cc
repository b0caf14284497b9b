#include "framework/tensor/dims.h"

#include "tests/throws.h"

namespace paddle::framework {
namespace {

constexpr int64_t kHuge = int64_t{1} << 32;

TEST(Dims, HoldsUpToSixteenAxes) {
  Dims dims = Dims::Filled(kMaxRank, 1);
  EXPECT_THAT([&] { dims.push_back(1); },
              ThrowsWith<ValueError>("rank is 17", "at most 16"));
  EXPECT_EQ(dims.rank(), kMaxRank);
  EXPECT_THROW(Dims(std::vector<int64_t>(17)), ValueError);
}

TEST(Dims, ComparesAndPrintsOnlyItsOwnAxes) {
  EXPECT_EQ(Dims::Filled(2, 7), Dims({7, 7}));
  EXPECT_NE(Dims({7}), Dims({7, 0}));
  EXPECT_EQ(StrCat(Dims({-1, 3}), Dims()), "[-1, 3][]");
}

TEST(Dims, CountsElements) {
  EXPECT_EQ(NumElements({}), 1);
  EXPECT_EQ(NumElements({kHuge, 3}), 3 * kHuge);
  EXPECT_EQ(NumElements({-1, 3}), kUnknownSize);
  EXPECT_EQ(NumElements({-1, 0}), 0);
  EXPECT_THROW(NumElements({2, -2}), ValueError);
  EXPECT_THROW(NumElements({kHuge, kHuge}), OutOfMemoryError);
  // Empty, but its strides would overflow.
  EXPECT_THROW(NumElements({0, kHuge, kHuge}), OutOfMemoryError);
}

TEST(Dims, BroadcastsAsNumPyDoes) {
  struct Case {
    Dims a, b, result;
  };
  const Case cases[] = {
      {{}, {2, 3}, {2, 3}},  {{8, 1, 6, 1}, {7, 1, 5}, {8, 7, 6, 5}},
      {{0}, {3, 1}, {3, 0}}, {{-1}, {1}, {-1}},
      {{-1}, {5}, {5}},      {{-1}, {0}, {0}},
      {{-1}, {-1}, {-1}},    {{-1, 1}, {3}, {-1, 3}},
  };
  for (const auto& [a, b, result] : cases) {
    EXPECT_EQ(Broadcast(a, b), result);
    EXPECT_EQ(Broadcast(b, a), result);
  }
  EXPECT_THAT([] { Broadcast(Dims({2, 3}), {2}); },
              ThrowsWith<ValueError>("[2, 3] and [2]"));
  EXPECT_THROW(Broadcast({0}, {2}), ValueError);
}

TEST(Dims, GivesUnknownSizesTheBenefitOfTheDoubt) {
  EXPECT_TRUE(MayBeEqual({-1, 3}, {2, -1}));
  EXPECT_FALSE(MayBeEqual({-1, 3}, {2, 4}));
  EXPECT_FALSE(MayBeEqual({-1}, {1, 1}));
  EXPECT_TRUE(MayBroadcastTo({1, -1}, {4, 2, 3}));
  EXPECT_FALSE(MayBroadcastTo({3}, {1}));
  EXPECT_FALSE(MayBroadcastTo({1, 3}, {3}));
}

}  // namespace
}  // namespace paddle::framework

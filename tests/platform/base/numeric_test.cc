#include "platform/base/numeric.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace paddle::platform {
namespace {

// Holds every double and every 64-bit integer exactly.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// A 16-bit format, as a table of its values that is searched to round.
class Format {
 public:
  explicit Format(int fraction_bits) {
    const int scale = 1 << fraction_bits;
    const int exponents = 0x8000 / scale;
    const int bias = exponents / 2 - 1;
    for (int code = 0; code <= (exponents - 1) * scale; ++code) {
      const int exponent = code / scale;
      const Exact significand = code % scale + (exponent > 0 ? scale : 0);
      values_.push_back(std::ldexp(
          significand, std::max(exponent, 1) - bias - fraction_bits));
    }
  }

  int infinity() const { return static_cast<int>(values_.size()) - 1; }

  // For infinity's code, the power of two that rounding takes it for.
  Exact value(int code) const { return values_[code]; }

  Exact TieAbove(int code) const { return (value(code) + value(code + 1)) / 2; }

  int Round(Exact x) const {
    if (std::signbit(x)) return 0x8000 | Round(-x);
    const auto above = std::upper_bound(values_.begin(), values_.end(), x);
    const int below = static_cast<int>(above - values_.begin()) - 1;
    if (below == infinity()) return below;
    if (x == TieAbove(below)) return below + below % 2;
    return x < TieAbove(below) ? below : below + 1;
  }

 private:
  std::vector<Exact> values_;
};

template <typename T>
class HalfFloatTest : public testing::Test {
 protected:
  template <typename From>
  void ExpectRounds(From x) {
    // One report is enough; a broken rounding would give thousands.
    if (HasFailure()) return;
    EXPECT_EQ(Convert<T>(x).bits, format.Round(x)) << std::hexfloat << x;
  }

  template <typename From>
  void ExpectRoundsAroundTies() {
    for (int code = 0; code < format.infinity(); ++code) {
      const auto tie = static_cast<From>(format.TieAbove(code));
      for (const From x : {tie, std::nextafter(tie, From{0}),
                           std::nextafter(tie, static_cast<From>(kInf))}) {
        ExpectRounds(x);
        ExpectRounds(-x);
      }
    }
  }

  const Format format{kIsSame<T, float16> ? 10 : 7};
};

using HalfFloats = testing::Types<float16, bfloat16>;
TYPED_TEST_SUITE(HalfFloatTest, HalfFloats);

TYPED_TEST(HalfFloatTest, EveryValueWidensExactlyAndNarrowsBack) {
  const Format& format = this->format;
  for (int bits = 0; bits <= 0xffff; ++bits) {
    const auto wide =
        static_cast<float>(BitCast<TypeParam>(static_cast<uint16_t>(bits)));
    const int code = bits & 0x7fff;
    if (code > format.infinity()) {
      ASSERT_TRUE(std::isnan(wide)) << bits;
      continue;
    }
    ASSERT_EQ(std::abs(wide),
              code == format.infinity() ? kInf : format.value(code));
    ASSERT_EQ(std::signbit(wide), bits != code) << bits;
    ASSERT_EQ(TypeParam(wide).bits, bits);
  }
}

TYPED_TEST(HalfFloatTest, FloatsRoundToNearestEven) {
  this->template ExpectRoundsAroundTies<float>();
  for (uint32_t word = 0; word <= 0x7f800000; word += 9973) {
    this->ExpectRounds(BitCast<float>(word));
  }
}

// Through float, a double just off a tie would land on it.
TYPED_TEST(HalfFloatTest, DoublesRoundOnce) {
  this->template ExpectRoundsAroundTies<double>();
  for (const double x : {1e300, -1e300, 1e-300, -5e-324, -0.0, kInf}) {
    this->ExpectRounds(x);
  }
}

TYPED_TEST(HalfFloatTest, IntegersRoundOnce) {
  for (int code = 0; this->format.value(code) < 0x1p64L; ++code) {
    if (code == this->format.infinity()) break;
    const auto tie = static_cast<uint64_t>(this->format.TieAbove(code));
    for (const uint64_t x : {tie - 1, tie, tie + 1}) {
      this->ExpectRounds(x);
      this->ExpectRounds(static_cast<int64_t>(0 - x));
      this->ExpectRounds(static_cast<uint32_t>(x));
      this->ExpectRounds(static_cast<int32_t>(0 - x));
      this->ExpectRounds(static_cast<int16_t>(x));
    }
  }
  this->ExpectRounds(INT64_MIN);
  this->ExpectRounds(true);
}

TYPED_TEST(HalfFloatTest, NanStaysNanWhateverItsPayload) {
  for (const uint32_t word : {0x7f800001U, 0x7fffffffU, 0xffffffffU}) {
    EXPECT_TRUE(std::isnan(Convert<float>(TypeParam(BitCast<float>(word)))));
  }
  EXPECT_TRUE(std::isnan(Convert<float>(TypeParam(kNan))));
}

template <typename To, typename From>
void ExpectSaturates() {
  using Limits = std::numeric_limits<To>;
  std::vector<From> inputs = {0, 0.5, 0.99, 1.5, static_cast<From>(kInf)};
  std::mt19937 random(1);
  for (int exponent = 0; exponent <= 66; ++exponent) {
    const From power = std::ldexp(From{1}, exponent);
    inputs.insert(inputs.end(),
                  {power, std::nextafter(power, From{0}),
                   std::nextafter(power, 2 * power), power + 1, power - 1,
                   std::uniform_real_distribution<From>(0, power)(random)});
  }
  for (const From size : inputs) {
    for (const From x : {size, -size}) {
      const Exact expected =
          std::clamp<Exact>(std::trunc(x), Limits::lowest(), Limits::max());
      ASSERT_EQ(static_cast<Exact>(Convert<To>(x)), expected) << x;
    }
  }
  EXPECT_EQ(static_cast<Exact>(Convert<To>(static_cast<From>(kNan))), 0.0L);
}

template <typename... Integers>
void ExpectAllSaturate() {
  (ExpectSaturates<Integers, float>(), ...);
  (ExpectSaturates<Integers, double>(), ...);
}

TEST(Convert, FloatToIntegerTruncatesAndSaturates) {
  ExpectAllSaturate<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t,
                    uint32_t, uint64_t>();
  EXPECT_EQ(Convert<int8_t>(float16(-300.0F)), -128);
  EXPECT_EQ(Convert<uint8_t>(bfloat16(2.75F)), 2);
}

TEST(Convert, IntegerToIntegerWraps) {
  EXPECT_EQ(Convert<int8_t>(200), -56);
  EXPECT_EQ(Convert<uint64_t>(int8_t{-1}), UINT64_MAX);
}

TEST(Convert, AnythingButZeroIsTrue) {
  EXPECT_TRUE(Convert<bool>(256));
  EXPECT_TRUE(Convert<bool>(0.25));
  EXPECT_TRUE(Convert<bool>(float16(kNan)));
  EXPECT_FALSE(Convert<bool>(bfloat16(-0.0F)));
}

TEST(Convert, GoesBetweenTheHalfFloats) {
  EXPECT_EQ(Convert<float>(Convert<float16>(bfloat16(1e10F))), kInf);
  EXPECT_EQ(Convert<float>(Convert<bfloat16>(float16(257.0F))), 256.0F);
}

}  // namespace
}  // namespace paddle::platform

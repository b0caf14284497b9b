#include "platform/base/text.h"

#include <iomanip>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <vector>

#include "platform/base/parse_number.h"
#include "platform/base/text_internal.h"
#include "platform/errors.h"
#include "tests/throws.h"

namespace paddle::platform {
namespace {

TEST(Text, JoinsAnythingThatStreams) {
  EXPECT_EQ(StrCat("op ", 3, ' ', 1.5), "op 3 1.5");
  EXPECT_EQ(Join(std::vector{1, 2, 3}), "1, 2, 3");
  EXPECT_EQ(Join(std::vector<std::string>{"", "a"}, "|"), "|a");
  EXPECT_EQ(Join(std::vector<int>{}), "");
}

struct Point {
  int x, y;
};

std::ostream& operator<<(std::ostream& out, const Point& point) {
  return out << '(' << point.x << ' ' << point.y << ')';
}

template <typename... Parts>
void ExpectAsAStream(const Parts&... parts) {
  std::ostringstream expected;
  (expected << ... << parts);
  EXPECT_EQ(StrCat(parts...), expected.str());
}

TEST(Text, WritesWhatAStreamWould) {
  using Limits = std::numeric_limits<double>;
  for (const double real :
       {0.0, -0.0, 1.0, 0.1, 1e-4, 1e-5, 100000.0, 999999.5, 1234567.0, 1e100,
        Limits::denorm_min(), -Limits::infinity(), Limits::quiet_NaN()}) {
    ExpectAsAStream(real, " ", static_cast<float>(real));
  }
  ExpectAsAStream(INT64_MIN, ' ', UINT64_MAX, ' ', -1, ' ', 7U);
  ExpectAsAStream(true, uint8_t{65}, int16_t{-3});
  ExpectAsAStream(std::string("a\0b", 3), std::string_view("cd").substr(1));
  ExpectAsAStream("at ", Point{1, 2}, " and ", 0.5);
  ExpectAsAStream(255, std::hex, ' ', 255, std::setw(4), "x");
}

TEST(Text, FormatsNumbersToAWidth) {
  EXPECT_EQ(FormatFixed(2.345, 1), "2.3");
  EXPECT_EQ(FormatFixed(1e6, 0), "1000000");
  EXPECT_EQ(FormatHex(0xab, 4), "00ab");
  EXPECT_EQ(FormatHex(0xabc, 1), "abc");
}

TEST(Text, IgnoresTheHostsLocale) {
  struct Grouped : std::numpunct<char> {
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before =
      std::locale::global(std::locale(std::locale::classic(), new Grouped));
  EXPECT_EQ(StrCat(1234567), "1234567");
  EXPECT_EQ(StrCat(Point{1234, 5}), "(1234 5)");
  std::locale::global(before);
}

TEST(Text, QuoteDefusesControlCharactersAndKeepsUnicode) {
  EXPECT_EQ(Quote("a\"b\\c"), R"("a\"b\\c")");
  EXPECT_EQ(Quote("\n\x1b[2J\x7f"), R"("\x0a\x1b[2J\x7f")");
  EXPECT_EQ(Quote(std::string(1, '\0')), R"("\x00")");
  EXPECT_EQ(Quote("größe"), "\"größe\"");
}

TEST(Text, FormatsBytes) {
  EXPECT_EQ(FormatBytes(1), "1 byte");
  EXPECT_EQ(FormatBytes(1023), "1023 bytes");
  EXPECT_EQ(FormatBytes(1024), "1.0 KiB");
  EXPECT_EQ(FormatBytes(uint64_t{3} << 29), "1.5 GiB");
  EXPECT_EQ(FormatBytes(UINT64_MAX), "16.0 EiB");
}

TEST(Suggest, GivesTheNearestName) {
  const std::vector<std::string> ops = {"abs", "elementwise_add", "eye"};
  EXPECT_EQ(Suggest("elementwise_ad", ops),
            R"(; did you mean "elementwise_add"?)");
  EXPECT_EQ(Suggest("EYE", ops), R"(; did you mean "eye"?)");
  EXPECT_EQ(Suggest("add", ops), R"(; did you mean "elementwise_add"?)");
}

TEST(Suggest, ListsAFewChoicesWhenNoneIsClose) {
  EXPECT_EQ(Suggest("qqqo", {"zero", "error"}),
            R"(; did you mean "zero"? The choices are "zero", "error")");
  EXPECT_EQ(Suggest("qqq", std::vector<std::string>(17, "x")),
            R"(; did you mean "x"?)");
  EXPECT_EQ(Suggest("x", {}), "; there are none");
}

TEST(ParseNumber, TakesOnlyAWholeNumberInRange) {
  EXPECT_EQ(ParseNumber<int>("-12"), -12);
  EXPECT_EQ(ParseNumber<double>("1e3"), 1000.0);
  for (const char* text : {"", " 1", "1 ", "1.5", "0x10", "2147483648"}) {
    EXPECT_FALSE(ParseNumber<int>(text).has_value()) << text;
  }
}

TEST(Error, KeepsItsTypeAsItGainsContext) {
  const auto fail = [] {
    try {
      throw NameError("no slot ", 7);
    } catch (Error& error) {
      error.AddContext("op 2");
      throw;
    }
  };
  EXPECT_THAT(fail, ThrowsWith<NameError>("op 2: no slot 7"));
}

}  // namespace
}  // namespace paddle::platform

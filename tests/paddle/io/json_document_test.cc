#include "paddle/io/json_document.h"

#include "tests/throws.h"

namespace paddle::io {
namespace {

using ::testing::ElementsAre;

void ExpectRefused(std::string_view text, const std::string& position,
                   const std::string& words) {
  EXPECT_THAT([text] { JsonDocument document(text); },
              ThrowsWith<ValueError>(position + ": ", words))
      << text.substr(0, 80);
}

std::vector<std::string> ItemPositions(std::string_view text) {
  const JsonDocument document(text);
  std::vector<std::string> positions;
  for (const JsonValue item : document.root().AsList("a list")) {
    positions.push_back(item.position());
  }
  return positions;
}

TEST(JsonDocumentTest, EveryValueKnowsWhereItStarts) {
  EXPECT_THAT(
      ItemPositions("[12,-3.5,\"a,\\\"\",[7],\n {\"k\":1},null ,true]"),
      ElementsAre("line 1, column 2", "line 1, column 5", "line 1, column 10",
                  "line 1, column 17", "line 2, column 2", "line 2, column 10",
                  "line 2, column 16"));
}

TEST(JsonDocumentTest, ColumnsCountCharactersAndNotTheBomOrCarriageReturns) {
  EXPECT_THAT(
      ItemPositions("\xef\xbb\xbf[\"é日\", 1,\r\n\t2]\r\n"),
      ElementsAre("line 1, column 2", "line 1, column 8", "line 2, column 2"));
}

TEST(JsonDocumentTest, PlacesSyntaxErrors) {
  ExpectRefused("", "line 1, column 1", "unexpected end of input");
  ExpectRefused("{\"a\": [1,\n", "line 2, column 1", "unexpected end of input");
  ExpectRefused("{\"a\": 1\n \"b\": 2}", "line 2, column 2", "expected '}'");
  ExpectRefused("[1,, 2]", "line 1, column 4", "unexpected ','");
  ExpectRefused("{} {}", "line 1, column 4", "expected end of input");
  ExpectRefused(R"([ "a\q"])", "line 1, column 3", "backslash");
  ExpectRefused("[\"\xe9\"]", "line 1, column 2", "UTF-8");
}

TEST(JsonDocumentTest, ExplainsTheHabitsOfOtherLanguages) {
  ExpectRefused("[1,\n]", "line 2, column 1", "no comma after the last");
  ExpectRefused("{\"a\": 1, }", "line 1, column 10", "no comma after the last");
  ExpectRefused("[1] // one", "line 1, column 5", "no comments");
  ExpectRefused("{'a': 1}", "line 1, column 2", "double quotes");
  ExpectRefused("{a: 1}", "line 1, column 2", "outside double quotes");
  ExpectRefused("```json\n{}\n```", "line 1, column 1", "Markdown fence");
  ExpectRefused("[True]", "line 1, column 2", "true or false");
  ExpectRefused("[NaN]", "line 1, column 2", "\"nan\"");
  ExpectRefused("[-Infinity]", "line 1, column 2", "\"-inf\"");
}

TEST(JsonDocumentTest, RefusesNulBytes) {
  ExpectRefused({"{}\0rest", 7}, "line 1, column 3", "NUL");
  ExpectRefused({"{\0}\0", 4}, "line 1, column 2", "UTF-16");
}

TEST(JsonDocumentTest, RefusesNumbersThatWouldSilentlyChange) {
  ExpectRefused("[18446744073709551616]", "line 1, column 2", "64 bits");
  ExpectRefused("[-9223372036854775809]", "line 1, column 2", "64 bits");
  ExpectRefused("[0, 1e999]", "line 1, column 5", "too large for float64");
}

TEST(JsonDocumentTest, RefusesAKeyRepeatedInOneObject) {
  ExpectRefused("{\"a\": 1, \"b\": {\"a\": 2},\n\"\\u0061\": 3}",
                "line 2, column 1",
                "\"a\" is repeated; it is also at line 1, column 2");
}

TEST(JsonDocumentTest, Nests256Deep) {
  EXPECT_THAT(ItemPositions(std::string(256, '[') + std::string(256, ']')),
              ElementsAre("line 1, column 2"));
  ExpectRefused(std::string(1'000'000, '['), "line 1, column 257", "256 deep");
}

}  // namespace
}  // namespace paddle::io

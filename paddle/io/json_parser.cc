// Builds a JsonDocument from the events of nlohmann's parser.

#include <algorithm>
#include <istream>
#include <nlohmann/json.hpp>
#include <streambuf>

#include "framework/ir/program_desc.h"
#include "paddle/io/json_document.h"
#include "platform/base/text_internal.h"

namespace paddle::io {
namespace {

using framework::Scalar;

// The parser's events carry no position, so it reads through this, which has.
class TextCursor : public std::streambuf {
 public:
  explicit TextCursor(std::string_view text) {
    char* begin = const_cast<char*>(text.data());  // Never written.
    setg(begin, begin, begin + text.size());
  }

  size_t offset() const { return gptr() - eback(); }
};

// The parser's reason, without its idea of the position or the raw text that
// it last read, which may be huge or hold anything.
std::string_view Reason(const nlohmann::json::exception& error) {
  constexpr int kNumberOverflow = 406;
  constexpr std::string_view kLead = " - ";
  if (error.id == kNumberOverflow) return "the number is too large for float64";
  std::string_view reason = error.what();
  if (const size_t lead = reason.find(kLead); lead != reason.npos) {
    reason.remove_prefix(lead + kLead.size());
  }
  if (reason.starts_with("invalid literal")) {
    return "unexpected text outside double quotes";
  }
  return reason.substr(0, reason.find("; last read:"));
}

// Advice on what people bring to JSON from other languages.
std::string_view Hint(std::string_view before, std::string_view rest) {
  const auto starts_with_any = [rest](auto... starts) {
    return (rest.starts_with(starts) || ...);
  };
  before = before.substr(0, before.find_last_not_of(" \t\r\n") + 1);
  if (before.ends_with(',') && starts_with_any("]", "}")) {
    return "JSON allows no comma after the last item";
  }
  if (starts_with_any("//", "/*", "#")) return "JSON has no comments";
  if (starts_with_any("'", "“", "”")) {
    return "JSON's strings take plain double quotes";
  }
  if (starts_with_any("```")) return "remove the Markdown fence";
  if (starts_with_any("True", "False")) return "write true or false";
  if (starts_with_any("NaN", "nan", "Inf", "inf", "-Inf", "-inf")) {
    return R"(write the string "nan", "inf" or "-inf")";
  }
  return "";
}

std::string_view WithoutBom(std::string_view text) {
  constexpr std::string_view kBom = "\xef\xbb\xbf";
  return text.substr(text.starts_with(kBom) ? kBom.size() : 0);
}

}  // namespace

class JsonDocument::Builder final : public nlohmann::json::json_sax_t {
 public:
  explicit Builder(JsonDocument& document)
      : document_(document), text_(document.text_), cursor_(text_) {}

  void Build() {
    // The parser would take it for the end of the text.
    if (const size_t nul = text_.find('\0'); nul != text_.npos) {
      Fail(nul,
           "got a NUL byte; expected JSON in UTF-8, not UTF-16 or a binary "
           "file");
    }
    std::istream stream(&cursor_);
    nlohmann::json::sax_parse(stream, this);
  }

  bool null() override { return Add(Null{}); }
  bool boolean(bool value) override { return Add(Scalar(value)); }
  bool number_integer(int64_t value) override { return Add(Scalar(value)); }
  bool number_unsigned(uint64_t value) override { return Add(Scalar(value)); }

  bool number_float(double value, const std::string& spelling) override {
    if (spelling.find_first_not_of("-0123456789") == spelling.npos) {
      Fail(TokenStart(),
           "the integer does not fit in 64 bits; for a float, add \".0\"");
    }
    return Add(Scalar(value));
  }

  bool string(std::string& value) override {
    const auto start = static_cast<uint32_t>(document_.strings_.size());
    document_.strings_ += value;
    return Add(String{start, static_cast<uint32_t>(value.size())});
  }

  bool key(std::string& value) override { return string(value); }
  bool binary(binary_t& /*value*/) override { return false; }  // Not in text.

  bool start_array(size_t /*size*/) override { return Open(List{}); }
  bool start_object(size_t /*size*/) override { return Open(Object{}); }
  bool end_array() override { return Close(); }

  bool end_object() override {
    const JsonValue object(&document_, open_.back());
    Close();
    RequireDistinctKeys(object);
    return true;
  }

  bool parse_error(size_t bytes_read, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The first is for a stray comma or colon, which TokenStart passes over.
    const size_t offset = std::min(bytes_read - 1, TokenStart());
    const std::string_view hint =
        Hint(text_.substr(0, offset), text_.substr(offset));
    Fail(offset, StrCat("invalid JSON: ", hint.empty() ? Reason(error) : hint));
  }

 private:
  using Value = decltype(Node::value);

  // Only separators lie between the end of one event's token and the next.
  size_t TokenStart() const {
    return std::min(text_.find_first_not_of(" \t\r\n,:", last_token_end_),
                    text_.size());
  }

  uint32_t node_count() const { return document_.nodes_.size(); }

  bool Add(const Value& value) {
    document_.nodes_.push_back(
        {static_cast<uint32_t>(TokenStart()), node_count() + 1, value});
    last_token_end_ = cursor_.offset();
    return true;
  }

  bool Open(const Value& value) {
    if (open_.size() == framework::kMaxNesting) {
      Fail(TokenStart(),
           StrCat("JSON can nest at most ", framework::kMaxNesting, " deep"));
    }
    open_.push_back(node_count());
    return Add(value);
  }

  bool Close() {
    document_.nodes_[open_.back()].next = node_count();
    open_.pop_back();
    last_token_end_ = cursor_.offset();
    return true;
  }

  void RequireDistinctKeys(JsonValue object) {
    keys_.clear();
    for (JsonValue key = object.first_child(); object.Contains(key);
         key = key.sibling().sibling()) {
      keys_.emplace_back(key.AsString(), key.node().offset);
    }
    std::ranges::sort(keys_);
    const auto first = std::ranges::adjacent_find(keys_, {}, &Key::first);
    if (first == keys_.end()) return;
    Fail(first[1].second,
         StrCat("the key ", Quote(first->first), " is repeated; it is also at ",
                document_.Locate(first->second)));
  }

  [[noreturn]] void Fail(size_t offset, std::string_view message) const {
    throw ValueError(document_.Locate(offset), ": ", message);
  }

  using Key = std::pair<std::string_view, uint32_t>;  // With its offset.

  JsonDocument& document_;
  std::string_view text_;
  TextCursor cursor_;
  size_t last_token_end_ = 0;
  std::vector<uint32_t> open_;  // The lists and objects not yet closed.
  std::vector<Key> keys_;       // Kept for its capacity.
};

JsonDocument::JsonDocument(std::string_view text) : text_(WithoutBom(text)) {
  if (text.size() > kMaxJsonBytes) {
    throw ValueError("the text is longer than ",
                     platform::FormatBytes(kMaxJsonBytes),
                     ", the limit for JSON");
  }
  Builder(*this).Build();
}

}  // namespace paddle::io

#include "platform/base/text.h"

// So that the library needs nothing more at run time.
#define FMT_HEADER_ONLY
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <locale>
#include <numeric>
#include <sstream>
#include <utility>

#include "platform/base/text_internal.h"

namespace paddle::platform {
namespace {

// Keeps the quadratic distance cheap whatever a file holds.
constexpr size_t kLongestComparedName = 64;

std::string Fold(std::string_view name) {
  std::string folded(name.substr(0, kLongestComparedName));
  for (char& c : folded) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return folded;
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replace = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replace, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

// The edit distance, except that one name being a part of the other is close
// however much is left over: "add" is nearer "elementwise_add" than "abs".
double Dissimilarity(std::string_view typed, std::string_view valid) {
  const auto edits = static_cast<double>(EditDistance(typed, valid));
  const auto contains = [](std::string_view whole, std::string_view part) {
    return part.size() >= 3 && whole.find(part) != std::string_view::npos;
  };
  if (contains(valid, typed)) return std::min(edits, 1.2 + edits / 100);
  if (contains(typed, valid)) return std::min(edits, 2.2 + edits / 100);
  return edits;
}

}  // namespace

bool TextPart::AppendTo(std::string& text) const {
  const auto end = std::back_inserter(text);
  switch (kind_) {
    case Kind::kCString:
      text += c_string_ != nullptr ? c_string_ : "";
      return true;
    case Kind::kText:
      text += text_;
      return true;
    case Kind::kSigned:
      fmt::format_to(end, FMT_COMPILE("{}"), signed_);
      return true;
    case Kind::kUnsigned:
      fmt::format_to(end, FMT_COMPILE("{}"), unsigned_);
      return true;
    case Kind::kReal:
      fmt::format_to(end, FMT_COMPILE("{:g}"), real_);
      return true;
    default:
      return false;
  }
}

void TextPart::WriteTo(std::ostream& out) const {
  switch (kind_) {
    case Kind::kCString:
      return Stream<const char*>(out, &c_string_);
    case Kind::kText:
      return Stream<std::string_view>(out, &text_);
    case Kind::kSigned:
      return Stream<int64_t>(out, &signed_);
    case Kind::kUnsigned:
      return Stream<uint64_t>(out, &unsigned_);
    case Kind::kReal:
      return Stream<double>(out, &real_);
    case Kind::kManipulator:
      return Stream<decltype(manipulator_)>(out, &manipulator_);
    case Kind::kOther:
      return other_.stream(out, other_.value);
  }
}

std::string TextPart::Concatenate(std::initializer_list<TextPart> parts) {
  std::string text;
  const TextPart* part = parts.begin();
  while (part != parts.end() && part->AppendTo(text)) ++part;
  if (part == parts.end()) return text;

  // The rest share one stream, since a part may set the format of later ones.
  std::ostringstream rest;
  rest.imbue(std::locale::classic());
  for (; part != parts.end(); ++part) part->WriteTo(rest);
  return text.append(rest.view());
}

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> pieces(text.empty() ? 0 : 1);
  for (const char c : text) {
    if (c == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

std::string Escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') {
      escaped += {'\\', c};
    } else if (byte < 0x20 || byte == 0x7f) {
      escaped += "\\x" + FormatHex(byte, 2);
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string Quote(std::string_view text) { return '"' + Escape(text) + '"'; }

std::string Suggest(std::string_view name,
                    const std::vector<std::string>& valid) {
  if (valid.empty()) return "; there are none";
  const std::string typed = Fold(name);
  std::pair<double, const std::string*> best(0, nullptr);
  for (const std::string& candidate : valid) {
    const double score = Dissimilarity(typed, Fold(candidate));
    if (best.second == nullptr || score < best.first) {
      best = {score, &candidate};
    }
  }
  std::string hint = "; did you mean " + Quote(*best.second) + "?";
  const bool close = best.first <= static_cast<double>(typed.size()) / 2;
  if (!close && valid.size() > 1 && valid.size() <= 16) {
    std::vector<std::string> quoted(valid.size());
    std::transform(valid.begin(), valid.end(), quoted.begin(), Quote);
    hint += " The choices are " + Join(quoted);
  }
  return hint;
}

std::string FormatFixed(double number, int decimals) {
  return fmt::format(FMT_COMPILE("{:.{}f}"), number, decimals);
}

std::string FormatHex(uint64_t number, int width) {
  return fmt::format(FMT_COMPILE("{:0{}x}"), number, width);
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return StrCat(bytes, bytes == 1 ? " byte" : " bytes");
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1024; size /= 1024) ++unit;
  return StrCat(FormatFixed(size, 1), " ", kUnits[unit]);
}

}  // namespace paddle::platform

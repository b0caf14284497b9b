#pragma once

#include <cctype>
#include <cstdint>
#include <string>
#include <string_view>

#include "tests/emulated_gpu/device/fault.h"

namespace paddle::emulator::ptx {

// Splits PTX into words, quoted strings and single marks. A copy remembers its
// place in the text.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { Next(); }

  // Empty at the end.
  std::string_view Peek() const { return token_; }

  std::string_view Next() {
    const std::string_view token = token_;
    SkipBlanks();
    token_ = rest_.substr(0, TokenSize());
    rest_.remove_prefix(token_.size());
    return token;
  }

  bool Accept(std::string_view token) {
    if (token_ != token) return false;
    Next();
    return true;
  }

  void Expect(std::string_view token) {
    if (!Accept(token)) Fault("expected ", token, " in PTX, not ", token_);
  }

  void SkipPast(std::string_view token) {
    while (!token_.empty() && Next() != token) {
    }
  }

  // Skips the next token, and the rest of its line.
  void SkipLine() {
    rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    Next();
  }

  bool IsAtNumber() const {
    return token_ == "-" || (!token_.empty() && std::isdigit(token_[0]) != 0);
  }

  // An integer, or a float's bits.
  uint64_t Number() {
    if (Accept("-")) return -Number();
    const std::string digits(Next());
    const bool is_float = digits.size() > 2 && std::isalpha(digits[1]) != 0 &&
                          std::tolower(digits[1]) != 'x';
    return is_float ? std::stoull(digits.substr(2), nullptr, 16)
                    : std::stoull(digits, nullptr, 0);
  }

 private:
  void SkipBlanks() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (rest_[0] <= ' ') {
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  size_t TokenSize() const {
    if (rest_.starts_with('"')) return rest_.find('"', 1) + 1;
    size_t size = 0;
    while (size < rest_.size()) {
      const char c = rest_[size];
      if (std::isalnum(c) != 0 || c == '_' || c == '.' || c == '%' ||
          c == '$') {
        ++size;
      } else if (rest_.substr(size).starts_with("::")) {
        size += 2;
      } else {
        break;
      }
    }
    return std::max<size_t>(size, 1);
  }

  std::string_view token_;
  std::string_view rest_;
};

}  // namespace paddle::emulator::ptx

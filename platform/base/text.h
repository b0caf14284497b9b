// Text for messages.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "platform/base/export.h"

namespace paddle::platform {

// Internal. One argument of StrCat with its type erased, so that a call costs
// its caller a few stores. It refers to the argument, and must not outlive it.
class PADDLET_API TextPart {
 public:
  TextPart(const char* text) : kind_(Kind::kCString), c_string_(text) {}
  TextPart(std::string_view text) : kind_(Kind::kText), text_(text) {}
  TextPart(const std::string& text) : kind_(Kind::kText), text_(text) {}
  TextPart(const char& letter) : kind_(Kind::kText), text_(&letter, 1) {}
  TextPart(int number) : kind_(Kind::kSigned), signed_(number) {}
  TextPart(int64_t number) : kind_(Kind::kSigned), signed_(number) {}
  TextPart(uint64_t number) : kind_(Kind::kUnsigned), unsigned_(number) {}
  TextPart(double number) : kind_(Kind::kReal), real_(number) {}
  TextPart(std::ios_base& (*manipulator)(std::ios_base&))
      : kind_(Kind::kManipulator), manipulator_(manipulator) {}

  // Any other type is written by its operator<<.
  template <typename T>
  TextPart(const T& value) : kind_(Kind::kOther), other_{&value, Stream<T>} {}

  static std::string Concatenate(std::initializer_list<TextPart> parts);

 private:
  enum class Kind {
    kCString,
    kText,
    kSigned,
    kUnsigned,
    kReal,
    kManipulator,
    kOther
  };

  struct Other {
    const void* value;
    void (*stream)(std::ostream&, const void*);
  };

  template <typename T>
  static void Stream(std::ostream& out, const void* value) {
    out << *static_cast<const T*>(value);
  }

  // Returns false, and appends nothing, if the part needs a stream.
  bool AppendTo(std::string& text) const;
  void WriteTo(std::ostream& out) const;

  Kind kind_;
  union {
    const char* c_string_;
    std::string_view text_;
    int64_t signed_;
    uint64_t unsigned_;
    double real_;
    std::ios_base& (*manipulator_)(std::ios_base&);
    Other other_;
  };
};

// The parts one after another, as operator<< writes them in the "C" locale.
template <typename... Parts>
std::string StrCat(const Parts&... parts) {
  return TextPart::Concatenate({parts...});
}

template <typename Range>
std::string Join(const Range& items, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += TextPart::Concatenate({before, item});
    before = separator;
  }
  return text;
}

// `text` in double quotes, with backslashes, quotes and control characters
// escaped, so that a name from a file cannot forge a line or drive the
// terminal.
PADDLET_API std::string Quote(std::string_view text);

// The end of a message about an unknown name: `; did you mean "x"?` with the
// nearest of `valid`, and the whole list if it is short and nothing is close.
PADDLET_API std::string Suggest(std::string_view name,
                                const std::vector<std::string>& valid);

}  // namespace paddle::platform

namespace paddle {
using platform::Join;
using platform::Quote;
using platform::StrCat;
using platform::Suggest;
}  // namespace paddle

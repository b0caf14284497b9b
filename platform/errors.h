// Bad input throws one of these; only a broken invariant aborts. A constructor
// joins its arguments into the message, as StrCat does:
//
//   throw ValueError("num_rows is ", rows, "; expected 0 or more");

#pragma once

#include <cerrno>
#include <exception>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "platform/base/export.h"
#include "platform/base/text.h"

namespace paddle::platform {

class PADDLET_API Error : public std::exception {
 public:
  template <typename... Parts>
  explicit Error(std::string_view first, const Parts&... rest)
      : message_(TextPart::Concatenate({first, rest...})) {}

  const char* what() const noexcept override { return message_.c_str(); }

  // Says where the error arose. Call it in a handler, then `throw;`, which
  // keeps the error's type.
  void AddContext(std::string_view where) {
    message_ = StrCat(where, ": ", message_);
  }

 private:
  std::string message_;
};

// A wrong shape, attribute, element value or file content.
class PADDLET_API ValueError : public Error {
  using Error::Error;
};

// A wrong data type or attribute type.
class PADDLET_API TypeError : public Error {
  using Error::Error;
};

// An unknown op, slot, attribute or variable.
class PADDLET_API NameError : public ValueError {
  using ValueError::ValueError;
};

// An index that is out of range.
class PADDLET_API IndexError : public ValueError {
  using ValueError::ValueError;
};

// A scalar that does not fit the type it must take.
class PADDLET_API OverflowError : public Error {
  using Error::Error;
};

// An integer divisor of 0 where `zero_division` is "error".
class PADDLET_API ZeroDivisionError : public Error {
  using Error::Error;
};

class PADDLET_API OutOfMemoryError : public Error {
  using Error::Error;
};

// A file that cannot be opened, read or written.
class PADDLET_API IoError : public Error {
 public:
  using Error::Error;

  // For a system call that failed on `path`. The message is the parts, and then
  // the system's reason.
  template <typename... Parts>
  IoError(std::error_code code, std::string path, const Parts&... parts)
      : Error("", parts..., sizeof...(parts) > 0 ? ": " : "", code.message()),
        code_(code),
        path_(std::move(path)) {}

  // Both are empty unless a system call failed.
  std::error_code code() const { return code_; }
  const std::string& path() const { return path_; }

 private:
  std::error_code code_;
  std::string path_;
};

inline std::error_code LastSystemError() {
  return {errno, std::generic_category()};
}

// A device that is missing, has failed, or has no kernel for an op.
class PADDLET_API DeviceError : public Error {
  using Error::Error;
};

}  // namespace paddle::platform

namespace paddle {
using platform::DeviceError;
using platform::Error;
using platform::IndexError;
using platform::IoError;
using platform::NameError;
using platform::OutOfMemoryError;
using platform::OverflowError;
using platform::TypeError;
using platform::ValueError;
using platform::ZeroDivisionError;
}  // namespace paddle

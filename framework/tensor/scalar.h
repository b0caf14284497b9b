#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <utility>
#include <variant>

#include "framework/tensor/data_type.h"
#include "platform/base/export.h"

namespace paddle::framework {

// A number with a kind but no width: a bool, an integer from -2^63 to 2^64 - 1,
// or a double.
class PADDLET_API Scalar {
 public:
  Scalar() : Scalar(0) {}

  template <std::integral T>
  Scalar(T value) {
    if constexpr (std::same_as<T, bool>) {
      value_ = value;
    } else if (std::in_range<int64_t>(value)) {
      value_ = static_cast<int64_t>(value);
    } else {
      value_ = static_cast<uint64_t>(value);
    }
  }
  Scalar(double value) : value_(value) {}
  Scalar(float16 value) : Scalar(static_cast<float>(value)) {}
  Scalar(bfloat16 value) : Scalar(static_cast<float>(value)) {}

  TypeKind kind() const;

  // Calls `visitor` with the bool, int64_t, uint64_t or double.
  template <typename Visitor>
  decltype(auto) Visit(const Visitor& visitor) const {
    return std::visit(visitor, value_);
  }

  // Converts as the `cast` op does.
  template <typename T>
  T To() const {
    return Visit([](auto value) { return platform::Convert<T>(value); });
  }

  // Whether the value is in range for `dtype`, if need be after truncation. A
  // float fits every float type, where it may round to infinity.
  bool FitsIn(DataType dtype) const;

  // Throws OverflowError unless FitsIn(dtype).
  void RequireFitsIn(DataType dtype) const;

  // The same kind and the same bits, so NaN equals itself and 0.0 is not -0.0.
  bool operator==(const Scalar& other) const;

 private:
  std::variant<bool, int64_t, uint64_t, double> value_;
};

// The shortest text that reads back as the same value and kind.
PADDLET_API std::ostream& operator<<(std::ostream& out, const Scalar& scalar);

}  // namespace paddle::framework

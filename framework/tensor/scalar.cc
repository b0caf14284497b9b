#include "framework/tensor/scalar.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <ostream>
#include <string_view>

#include "platform/errors.h"

namespace paddle::framework {
namespace {

template <typename T, typename Value>
bool Fits(Value value) {
  if constexpr (std::same_as<T, bool> || std::same_as<Value, bool>) {
    return true;
  } else if constexpr (!std::integral<T>) {
    return !std::integral<Value> || std::isfinite(platform::Convert<double>(
                                        platform::Convert<T>(value)));
  } else if constexpr (std::integral<Value>) {
    return std::in_range<T>(value);
  } else {
    const double whole = std::trunc(value);
    return whole >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
           whole < std::ldexp(1.0, std::numeric_limits<T>::digits);
  }
}

}  // namespace

TypeKind Scalar::kind() const {
  return Visit([]<typename T>(T) { return KindOf(kDataTypeOf<T>); });
}

bool Scalar::FitsIn(DataType dtype) const {
  return VisitDataType(dtype, [this]<typename T>() {
    return Visit([](auto value) { return Fits<T>(value); });
  });
}

void Scalar::RequireFitsIn(DataType dtype) const {
  if (!FitsIn(dtype)) {
    throw OverflowError("the scalar ", *this, " does not fit in ", dtype);
  }
}

bool Scalar::operator==(const Scalar& other) const {
  if (kind() != TypeKind::kFloat || other.kind() != TypeKind::kFloat) {
    return value_ == other.value_;
  }
  return std::bit_cast<uint64_t>(To<double>()) ==
         std::bit_cast<uint64_t>(other.To<double>());
}

std::ostream& operator<<(std::ostream& out, const Scalar& scalar) {
  return scalar.Visit([&out]<typename T>(T value) -> std::ostream& {
    if constexpr (std::same_as<T, bool>) {
      return out << (value ? "true" : "false");
    } else {
      if (std::isnan(value)) return out << "nan";
      std::array<char, 32> digits{};
      const std::string_view text(
          digits.data(),
          std::to_chars(digits.begin(), digits.end(), value).ptr);
      const bool looks_whole = text.find_first_of(".en") == text.npos;
      return out << text << (looks_whole && !std::integral<T> ? ".0" : "");
    }
  });
}

}  // namespace paddle::framework

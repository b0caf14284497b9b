#pragma once

#include <cstdint>
#include <type_traits>

#include "platform/base/hostdevice.h"
#include "platform/base/numeric.h"

namespace paddle::operators {

// A number that sorts as the element should, so there is one sort for every
// type. NaN is above everything, and the two zeros are equal. Narrow types vary
// only in the low 32 bits, which saves a radix sort passes.
template <typename T>
HOSTDEVICE uint64_t KeyOf(T element) {
  using Key = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  if constexpr (platform::Real<T> || platform::HalfFloat<T>) {
    using Real = std::conditional_t<sizeof(T) == 8, double, float>;
    const Real x = platform::Convert<Real>(element) + 0;
    // NOLINTNEXTLINE(misc-redundant-expression): it is true of a NaN.
    if (x != x) return static_cast<Key>(~Key{0});
    const auto bits = platform::BitCast<Key>(x);
    return static_cast<Key>((bits & kSign) != 0 ? ~bits : bits | kSign);
  } else if constexpr (platform::SignedInteger<T>) {
    return static_cast<Key>(static_cast<int64_t>(element)) ^ kSign;
  } else {
    return element;
  }
}

}  // namespace paddle::operators

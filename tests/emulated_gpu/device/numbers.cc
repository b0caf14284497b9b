#include "tests/emulated_gpu/device/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace paddle::emulator {
namespace {

// To that many significant bits, or fewer below 2^least_exponent.
long double RoundTo(long double number, int digits, int least_exponent) {
  if (number == 0 || !std::isfinite(number)) return number;
  const int unit = std::max(std::ilogb(number), least_exponent) - digits + 1;
  return std::ldexp(std::nearbyint(std::ldexp(number, -unit)), unit);
}

}  // namespace

long double ToNumber(uint64_t bits, Type type) {
  const int unused = 64 - type.bits;
  if (type.kind == Type::kSigned)
    return static_cast<int64_t>(bits << unused) >> unused;
  if (!type.is_float()) return bits << unused >> unused;
  if (type == kDouble) return std::bit_cast<double>(bits);
  if (type == kHalf) {
    return static_cast<float>(
        std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
  }
  return std::bit_cast<float>(static_cast<uint32_t>(bits << (32 - type.bits)));
}

uint64_t ToFloatBits(long double number, Type type) {
  if (type == kDouble)
    return std::bit_cast<uint64_t>(static_cast<double>(number));
  if (std::isnan(number)) return (uint64_t{1} << (type.bits - 1)) - 1;
  if (type == kHalf) {
    return std::bit_cast<uint16_t>(
        static_cast<_Float16>(static_cast<float>(RoundTo(number, 11, -14))));
  }
  if (type == kBFloat) number = RoundTo(number, 8, -126);
  return std::bit_cast<uint32_t>(static_cast<float>(number)) >>
         (32 - type.bits);
}

double RoundToTf32(double number) {
  return static_cast<double>(RoundTo(number, 11, -126));
}

}  // namespace paddle::emulator

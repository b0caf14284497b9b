// The device's number formats.

#pragma once

#include <cstdint>

namespace paddle::emulator {

struct Type {
  enum Kind : uint8_t {
    kNone,
    kPredicate,
    kUnsigned,
    kSigned,
    kFloat,
    kBFloat
  };

  bool is_float() const { return kind == kFloat || kind == kBFloat; }
  int bytes() const { return bits / 8; }
  bool operator==(const Type&) const = default;

  Kind kind = kNone;
  uint8_t bits = 0;
};

inline constexpr Type kHalf = {Type::kFloat, 16};
inline constexpr Type kBFloat = {Type::kBFloat, 16};
inline constexpr Type kSingle = {Type::kFloat, 32};
inline constexpr Type kDouble = {Type::kFloat, 64};

// The number in the low bits. A long double holds any of them exactly.
long double ToNumber(uint64_t bits, Type type);
// For a float type. It rounds in the thread's current mode.
uint64_t ToFloatBits(long double number, Type type);
// What a tensor core reads of a float32.
double RoundToTf32(double number);

}  // namespace paddle::emulator

// The steps that every elementwise op is made of.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "operators/engines/elementwise/library_functions.h"

namespace paddle::operators {

// For which types a primitive can be traced into a generated loop. One that
// calls a library or branches cannot, and keeps its compiled loop.
enum class Traceable : uint8_t { kNever, kAlways, kIntegers, kFloat32 };

// X(name, signature, cost, traceable). functors.h defines name##Functor. The
// cost is about how many vector instructions it takes, and decides when work is
// worth threads.
#define PADDLET_FOR_EACH_PRIMITIVE(X)   \
  X(Add, kBinary, 1, kAlways)           \
  X(Sub, kBinary, 1, kAlways)           \
  X(Mul, kBinary, 1, kAlways)           \
  X(Pow, kBinary, 200, kNever)          \
  X(Div, kBinary, 6, kAlways)           \
  X(FloorDiv, kBinary, 12, kIntegers)   \
  X(Mod, kBinary, 12, kIntegers)        \
  X(Fmod, kBinary, 12, kIntegers)       \
  X(Max, kBinary, 3, kAlways)           \
  X(Min, kBinary, 3, kAlways)           \
  X(AtLeast, kBinary, 2, kAlways)       \
  X(AtMost, kBinary, 2, kAlways)        \
  X(Fmax, kBinary, 4, kAlways)          \
  X(Fmin, kBinary, 4, kAlways)          \
  X(Atan2, kBinary, 80, kNever)         \
  X(CopySign, kBinary, 3, kAlways)      \
  X(ShiftLeft, kBinary, 4, kNever)      \
  X(ShiftRight, kBinary, 4, kNever)     \
  X(Equal, kComparison, 2, kAlways)     \
  X(NotEqual, kComparison, 2, kAlways)  \
  X(Less, kComparison, 2, kAlways)      \
  X(LessEqual, kComparison, 2, kAlways) \
  X(Where, kChoice, 2, kAlways)         \
  X(And, kBinary, 1, kAlways)           \
  X(Or, kBinary, 1, kAlways)            \
  X(Xor, kBinary, 1, kAlways)           \
  X(Not, kUnary, 1, kAlways)            \
  X(Abs, kUnary, 1, kAlways)            \
  X(Neg, kUnary, 1, kAlways)            \
  X(Sign, kUnary, 3, kAlways)           \
  X(Relu, kUnary, 1, kAlways)           \
  X(Relu6, kUnary, 2, kAlways)          \
  X(Sigmoid, kUnary, 25, kNever)        \
  X(Floor, kUnary, 1, kAlways)          \
  X(Ceil, kUnary, 1, kAlways)           \
  X(Trunc, kUnary, 1, kAlways)          \
  X(Rint, kUnary, 1, kAlways)           \
  X(Sqrt, kUnary, 8, kAlways)           \
  X(Exp, kUnary, 15, kNever)            \
  X(Tanh, kUnary, 20, kFloat32)         \
  X(Erf, kUnary, 30, kFloat32)          \
  X(IsNan, kTest, 2, kAlways)           \
  X(IsInf, kTest, 2, kAlways)           \
  X(IsFinite, kTest, 2, kAlways)        \
  PADDLET_FOR_EACH_LIBRARY_FUNCTION(PADDLET_LIBRARY_PRIMITIVE, X)
#define PADDLET_LIBRARY_PRIMITIVE(X, name, function, ulps, cost) \
  X(name, kUnary, cost, kNever)

enum class Primitive : uint8_t {
#define PADDLET_ENUMERATOR(name, signature, cost, traceable) k##name,
  PADDLET_FOR_EACH_PRIMITIVE(PADDLET_ENUMERATOR)
#undef PADDLET_ENUMERATOR
};

enum class Signature : uint8_t {
  kUnary,       // T -> T
  kBinary,      // T, T -> T
  kTest,        // T -> bool
  kComparison,  // T, T -> bool
  kChoice,      // bool, T, T -> T
};

inline constexpr int kMaxArity = 3;

struct PrimitiveInfo {
  std::string_view name;
  Signature signature;
  int cost;
};

inline constexpr std::array kPrimitives = {
#define PADDLET_INFO(name, signature, cost, traceable) \
  PrimitiveInfo{#name, Signature::signature, cost},
    PADDLET_FOR_EACH_PRIMITIVE(PADDLET_INFO)
#undef PADDLET_INFO
};

constexpr const PrimitiveInfo& InfoOf(Primitive primitive) {
  return kPrimitives[static_cast<size_t>(primitive)];
}

}  // namespace paddle::operators

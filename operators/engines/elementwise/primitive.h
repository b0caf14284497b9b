// The steps that every elementwise op is made of.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace paddle::operators {

// X(name, signature, cost). functors.h defines name##Functor. The cost is about
// how many vector instructions it takes, and decides when work is worth
// threads.
#define PADDLET_FOR_EACH_PRIMITIVE(X) \
  X(Add, kBinary, 1)                  \
  X(Sub, kBinary, 1)                  \
  X(Mul, kBinary, 1)                  \
  X(Pow, kBinary, 200)                \
  X(Div, kBinary, 6)                  \
  X(FloorDiv, kBinary, 12)            \
  X(Mod, kBinary, 12)                 \
  X(Fmod, kBinary, 12)                \
  X(Max, kBinary, 3)                  \
  X(Min, kBinary, 3)                  \
  X(AtLeast, kBinary, 2)              \
  X(AtMost, kBinary, 2)               \
  X(Fmax, kBinary, 4)                 \
  X(Fmin, kBinary, 4)                 \
  X(Equal, kComparison, 2)            \
  X(NotEqual, kComparison, 2)         \
  X(Less, kComparison, 2)             \
  X(LessEqual, kComparison, 2)        \
  X(Where, kChoice, 2)                \
  X(And, kBinary, 1)                  \
  X(Or, kBinary, 1)                   \
  X(Xor, kBinary, 1)                  \
  X(Not, kUnary, 1)                   \
  X(Abs, kUnary, 1)                   \
  X(Neg, kUnary, 1)                   \
  X(Sign, kUnary, 3)                  \
  X(Relu, kUnary, 1)                  \
  X(Relu6, kUnary, 2)                 \
  X(Sigmoid, kUnary, 40)              \
  X(Floor, kUnary, 1)                 \
  X(Ceil, kUnary, 1)                  \
  X(Trunc, kUnary, 1)                 \
  X(Rint, kUnary, 1)                  \
  X(Sqrt, kUnary, 8)                  \
  X(Exp, kUnary, 30)                  \
  X(Log, kUnary, 30)                  \
  X(Tanh, kUnary, 20)                 \
  X(Erf, kUnary, 100)                 \
  X(IsNan, kTest, 2)                  \
  X(IsInf, kTest, 2)                  \
  X(IsFinite, kTest, 2)

enum class Primitive : uint8_t {
#define PADDLET_ENUMERATOR(name, signature, cost) k##name,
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
#define PADDLET_INFO(name, signature, cost) \
  PrimitiveInfo{#name, Signature::signature, cost},
    PADDLET_FOR_EACH_PRIMITIVE(PADDLET_INFO)
#undef PADDLET_INFO
};

constexpr const PrimitiveInfo& InfoOf(Primitive primitive) {
  return kPrimitives[static_cast<size_t>(primitive)];
}

}  // namespace paddle::operators

// The vocabulary for values that compute nothing, and record what is done to
// them. Calling a functor on these turns it into vector code, so generated
// loops have no arithmetic of their own to get wrong.

#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "operators/engines/elementwise/jit/vector_code.h"
#include "operators/engines/elementwise/vocabulary.h"

namespace paddle::operators::jit {

// Where this thread records. It cannot travel with the values, because T(0)
// makes one from nothing.
inline thread_local std::vector<Instruction>* recording = nullptr;

// Returns the instruction's number, which is an earlier one's if they are
// equal.
inline int Record(const Instruction& instruction) {
  const auto index =
      std::ranges::find(*recording, instruction) - recording->begin();
  if (index == std::ssize(*recording)) recording->push_back(instruction);
  return static_cast<int>(index);
}

template <typename T>
struct Traced {
  static constexpr framework::DataType kType = framework::kDataTypeOf<T>;
  using Mask = Traced<bool>;

  int id;

  static Traced Of(int id) { return BitCast<Traced>(id); }

  // Constants are the same whatever type their bits are read as.
  Traced(T value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(T));
    id = Record({.opcode = Opcode::kConstant,
                 .type = Bools<T> ? kType : framework::DataType::kUInt64,
                 .immediate = bits});
  }

  template <typename Result = T>
  static Traced<Result> Emit(Opcode opcode, Traced a, int b = -1,
                             uint64_t immediate = 0) {
    return Traced<Result>::Of(
        Record({opcode, kType, {a.id, b, -1}, immediate}));
  }

  static Mask Compare(Comparison comparison, Traced a, Traced b) {
    if (Integers<T> && comparison == kNotEqual) return !Compare(kEqual, a, b);
    if (Integers<T> && comparison == kLessEqual) return !Compare(kLess, b, a);
    return Emit<bool>(Opcode::kCompare, a, b.id, comparison);
  }

#define PADDLET_OPERATOR(op, opcode)              \
  friend Traced operator op(Traced a, Traced b) { \
    return Emit(Opcode::opcode, a, b.id);         \
  }
  PADDLET_OPERATOR(+, kAdd)
  PADDLET_OPERATOR(-, kSub)
  PADDLET_OPERATOR(*, kMul)
  PADDLET_OPERATOR(/, kDiv)
  PADDLET_OPERATOR(&, kAnd)
  PADDLET_OPERATOR(&&, kAnd)
  PADDLET_OPERATOR(|, kOr)
  PADDLET_OPERATOR(||, kOr)
  PADDLET_OPERATOR(^, kXor)
#undef PADDLET_OPERATOR
  friend Mask operator==(Traced a, Traced b) { return Compare(kEqual, a, b); }
  friend Mask operator!=(Traced a, Traced b) {
    return Compare(kNotEqual, a, b);
  }
  friend Mask operator<(Traced a, Traced b) { return Compare(kLess, a, b); }
  friend Mask operator<=(Traced a, Traced b) {
    return Compare(kLessEqual, a, b);
  }
  friend Mask operator>(Traced a, Traced b) { return Compare(kLess, b, a); }
  friend Mask operator>=(Traced a, Traced b) {
    return Compare(kLessEqual, b, a);
  }
  friend Traced operator!(Traced a) { return a ^ Traced(true); }
  friend Traced operator~(Traced a) {
    const Instruction source = (*recording)[a.id];
    if (source.opcode == Opcode::kConstant)
      return Traced(static_cast<T>(~source.immediate));
    return a ^ Traced(static_cast<T>(-1));
  }
};

}  // namespace paddle::operators::jit

template <typename T>
struct paddle::operators::Lanes<paddle::operators::jit::Traced<T>> {
  using Element = T;
  template <typename Other>
  using Of = jit::Traced<Other>;
};

namespace paddle::operators::jit {

template <Integers To, Integer From>
To As(Traced<From> x) {
  return To::Of(x.id);
}

template <Reals To>
To As(Traced<int32_t> x) {
  return Traced<int32_t>::Emit<float>(Opcode::kIntToFloat, x);
}

template <Integers To>
To As(Traced<float> x) {
  return Traced<float>::Emit<int32_t>(Opcode::kFloatToInt, x);
}

template <typename T>
Traced<T> Select(Traced<bool> condition, Traced<T> if_true,
                 Traced<T> if_false) {
  return Traced<T>::Of(Record({Opcode::kSelect,
                               Traced<T>::kType,
                               {condition.id, if_true.id, if_false.id}}));
}

inline Traced<float> Fma(Traced<float> a, Traced<float> b, Traced<float> c) {
  return Traced<float>::Of(
      Record({Opcode::kFma, Traced<float>::kType, {a.id, b.id, c.id}}));
}

#define PADDLET_TRACE(Name, opcode, immediate)                \
  template <Real T>                                           \
  Traced<T> Name(Traced<T> x) {                               \
    return Traced<T>::Emit(Opcode::opcode, x, -1, immediate); \
  }
PADDLET_TRACE(Sqrt, kSqrt, 0)
PADDLET_TRACE(Rint, kRound, kToNearest)
PADDLET_TRACE(Floor, kRound, kDown)
PADDLET_TRACE(Ceil, kRound, kUp)
PADDLET_TRACE(Trunc, kRound, kTowardZero)
#undef PADDLET_TRACE

}  // namespace paddle::operators::jit

// The arithmetic of reductions, for both devices. A reducer has
//
//   Input, Total                   what it reads, and what it carries along
//   Identity()                     the total of nothing
//   Append(total, x, position)     for positions in rising order
//   Merge(a, b)                    for totals in any order
//
// sink.h turns totals into results.

#pragma once

#include <cstdint>
#include <type_traits>

#include "operators/engines/elementwise/functors.h"
#include "platform/base/numeric.h"

namespace paddle::operators::reduce {

// Foreign memory may hold any byte for true.
enum class BoolByte : uint8_t {};

// Sums and products.

// A sum, and what rounding has dropped from it.
struct Compensated {
  // Beside an infinite sum, the error is NaN.
  HOSTDEVICE double Rounded() const {
    return Abs(error) > 0 ? sum + error : sum;
  }

  double sum;
  double error;
};

template <typename T>
struct Sum {
  using Total = T;
  // Adding +0 would lose a -0.
  HOSTDEVICE static T Identity() { return static_cast<T>(-0.0); }
  HOSTDEVICE static T Merge(T a, T b) { return a + b; }
};

template <>
struct Sum<Compensated> {
  using Total = Compensated;
  HOSTDEVICE static Total Identity() { return {-0.0, -0.0}; }
  // Knuth's two-sum.
  HOSTDEVICE static Total Merge(Total a, Total b) {
    const double sum = a.sum + b.sum;
    const double from_b = sum - a.sum;
    const double dropped = (a.sum - (sum - from_b)) + (b.sum - from_b);
    return {sum, a.error + (b.error + dropped)};
  }
};

template <typename T>
struct Product {
  using Total = T;
  HOSTDEVICE static T Identity() { return 1; }
  HOSTDEVICE static T Merge(T a, T b) { return a * b; }
};

template <typename Total, typename T>
HOSTDEVICE Total Widen(T x) {
  if constexpr (std::is_same_v<T, Total>) {
    return x;
  } else if constexpr (std::is_same_v<Total, Compensated>) {
    return {x, -0.0};
  } else if constexpr (std::is_same_v<T, BoolByte>) {
    return x != BoolByte{0};
#ifdef __CUDA_ARCH__
  } else if constexpr (std::is_same_v<T, float16>) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
#endif
  } else {
    return platform::Convert<Total>(x);
  }
}

// Applies a rule to Ts, or to the totals of an earlier pass.
template <typename Rule, typename T = typename Rule::Total>
struct Widening : Rule {
  using Input = T;
  using Total = typename Rule::Total;
  HOSTDEVICE Total Append(Total total, T x, int64_t /*position*/) const {
    return Rule::Merge(total, Widen<Total>(x));
  }
};

// Extremes. An element's bits become a signed key of the same size, such that
// the wanted element has the greatest. One reducer for each size then serves
// max, min, any and all, on signed and unsigned integers alike.

template <typename Key>
struct IntegerKeys {
  using Input = Key;
  HOSTDEVICE Key operator()(Key bits) const { return (bits & mask) ^ flip; }

  Key mask;
  Key flip;
};

struct BoolKeys {
  using Input = int8_t;
  HOSTDEVICE int8_t operator()(int8_t bits) const {
    return static_cast<int8_t>(bits != 0) ^ flip;
  }

  int8_t flip;
};

// Makes the bits of floats compare as the floats do, with -0 just below +0. It
// is its own inverse.
template <typename Key>
HOSTDEVICE Key MirrorNegatives(Key bits) {
  return bits < 0 ? bits ^ platform::kHighest<Key> : bits;
}

// NaN has the greatest key, whichever way the others are flipped.
template <typename Key, bool kZerosAreEqual>
struct FloatKeys {
  using Input = Key;
  HOSTDEVICE Key operator()(Key bits) const {
    const Key size = bits & platform::kHighest<Key>;
    const Key negated = -size;
    const Key key =
        kZerosAreEqual ? (bits < 0 ? negated : size) : MirrorNegatives(bits);
    // Not a selection, which keeps GCC from vectorising the maximum after it.
    const Key ones_if_nan =
        static_cast<Key>(infinity - size) >> (8 * sizeof(Key) - 1);
    return ((key ^ flip) | ones_if_nan) ^
           (ones_if_nan & platform::kLowest<Key>);
  }

  Key infinity;
  Key flip;
};

template <typename Keys>
struct Greatest {
  using Input = typename Keys::Input;
  using Total = Input;
  HOSTDEVICE static Total Identity() { return platform::kLowest<Total>; }
  HOSTDEVICE static Total Merge(Total a, Total b) { return MaxFunctor()(a, b); }
  HOSTDEVICE Total Append(Total total, Input x, int64_t /*position*/) const {
    return Merge(total, keys(x));
  }

  Keys keys;
};

template <typename Key>
struct Candidate {
  Key key;
  int64_t position;
};

template <typename T>
inline constexpr bool kIsCandidate = false;
template <typename Key>
inline constexpr bool kIsCandidate<Candidate<Key>> = true;

template <typename Key>
struct BestCandidate {
  using Total = Candidate<Key>;
  // It wins only if all keys are the lowest, and then 0 is the answer.
  HOSTDEVICE static Total Identity() { return {platform::kLowest<Key>, 0}; }
  HOSTDEVICE static Total Merge(Total a, Total b) {
    const bool b_wins =
        (b.key > a.key) | ((b.key == a.key) & (b.position < a.position));
    return {b_wins ? b.key : a.key, b_wins ? b.position : a.position};
  }
};

template <typename Keys>
struct FirstGreatest : BestCandidate<typename Keys::Input> {
  using Input = typename Keys::Input;
  using Total = Candidate<Input>;
  HOSTDEVICE Total Append(Total total, Input x, int64_t position) const {
    const Input key = keys(x);
    return {MaxFunctor()(key, total.key),
            key > total.key ? position : total.position};
  }

  Keys keys;
};

}  // namespace paddle::operators::reduce

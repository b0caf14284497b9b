// Running sums along a row, four at a time, so that only one addition in four
// waits for the one before. Every instruction set adds in the same order.

#pragma once

#include <cstdint>
#include <type_traits>

#include "operators/engines/reduce/cpu/isa_totals.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace paddle::operators::PADDLET_ISA::prefix {

// In a struct, since the narrower sets may not pass such a vector.
template <typename T>
struct Four {
  using Lanes [[gnu::vector_size(32)]] = T;
  using Unaligned [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = T;

  template <typename Input>
  static Four Load(const Input* x) {
#ifdef __AVX2__
    if constexpr (std::is_same_v<Input, float>)
      return {_mm256_cvtps_pd(_mm_loadu_ps(x))};
#endif
    if constexpr (std::is_same_v<Input, T>)
      return {*reinterpret_cast<const Unaligned*>(x)};
    using reduce::Widen;
    return {
        Lanes{Widen<T>(x[0]), Widen<T>(x[1]), Widen<T>(x[2]), Widen<T>(x[3])}};
  }

  void Store(T* to) const { *reinterpret_cast<Unaligned*>(to) = lanes; }

  // Sklansky's order, in which terms of one sign give sums that never turn
  // back.
  Four RunningSums() const {
    const Lanes none = -Lanes{};
    const Lanes pairs =
        lanes + __builtin_shufflevector(none, lanes, 0, 4, 2, 6);
    return {pairs + __builtin_shufflevector(none, pairs, 0, 1, 5, 5)};
  }

  // Returns the running sums from these on, and becomes the last of them.
  Four Carry(const Four& terms) {
    const Lanes sums = terms.RunningSums().lanes;
    const Four results = {lanes + sums};
    lanes += __builtin_shufflevector(sums, sums, 3, 3, 3, 3);
    return results;
  }

  Lanes lanes;
};

// Both return how many elements they have done, and move `total` on.
template <typename Total, typename Input>
[[gnu::noinline, gnu::flatten]] int64_t ScanInFours(Total& total,
                                                    const Input* x,
                                                    int64_t count,
                                                    Outbox<Total>& outbox,
                                                    int64_t slot) {
  Four<Total> carry = {{total, total, total, total}};
  int64_t i = 0;
  for (; i + 4 <= count; i += 4)
    carry.Carry(Four<Total>::Load(x + i)).Store(outbox.totals + slot + i);
  total = carry.lanes[0];
  return i;
}

// What a plain sum lacks is what it would have lost by adding its last term to
// the sum before, and how far it is from the result of that.
template <typename Input>
[[gnu::noinline, gnu::flatten]] int64_t ScanInFours(
    reduce::Compensated& total, const Input* x, int64_t count,
    Outbox<reduce::Compensated>& outbox, int64_t slot) {
  using Lanes = Four<double>::Lanes;
  Four<double> sum = {total.sum - Lanes{}};
  Four<double> error = {total.error - Lanes{}};
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const auto terms = Four<double>::Load(x + i);
    const Lanes carry = sum.lanes;
    const Four<double> sums = sum.Carry(terms);
    const Lanes before = __builtin_shufflevector(carry, sums.lanes, 0, 4, 5, 6);
    const Lanes next = before + terms.lanes;
    const Lanes from_term = next - before;
    const Lanes dropped =
        (before - (next - from_term)) + (terms.lanes - from_term);
    sums.Store(outbox.firsts + slot + i);
    error.Carry({dropped + (next - sums.lanes)})
        .Store(outbox.seconds + slot + i);
  }
  // Two terms may overflow together, where no running sum does.
  if (!__builtin_isfinite(error.lanes[0])) return 0;
  total = {sum.lanes[0], error.lanes[0]};
  return i;
}

}  // namespace paddle::operators::PADDLET_ISA::prefix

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
    if constexpr (sizeof(Input) == sizeof(T))
      return {*reinterpret_cast<const Unaligned*>(x)};
    return {Lanes{T(x[0]), T(x[1]), T(x[2]), T(x[3])}};
  }

  void Store(T* to) const { *reinterpret_cast<Unaligned*>(to) = lanes; }
  void Store(float* to) const {
    using Floats [[gnu::vector_size(16)]] = float;
    const auto narrow = __builtin_convertvector(lanes, Floats);
    __builtin_memcpy(to, &narrow, sizeof(narrow));
  }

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
template <typename Total, typename Input, typename Out>
int64_t ScanInFours(Total& total, const Input* x, int64_t count, Out* out) {
  Four<Total> carry = {{total, total, total, total}};
  int64_t i = 0;
  for (; i + 4 <= count; i += 4)
    carry.Carry(Four<Total>::Load(x + i)).Store(out + i);
  total = carry.lanes[0];
  return i;
}

// A plain sum is too great by how far it is from the sum before plus its last
// term, less what that addition drops. Subtracting the excess keeps a -0.
inline int64_t ScanInFours(reduce::Compensated& total, const double* x,
                           int64_t count, double* out) {
  using Lanes = Four<double>::Lanes;
  Four<double> sum = {total.sum - Lanes{}};
  Four<double> excess = {-total.error - Lanes{}};
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const auto terms = Four<double>::Load(x + i);
    const Lanes carry = sum.lanes;
    const Lanes sums = sum.Carry(terms).lanes;
    const Lanes before = __builtin_shufflevector(carry, sums, 0, 4, 5, 6);
    const Lanes next = before + terms.lanes;
    const Lanes from_term = next - before;
    const Lanes dropped =
        (before - (next - from_term)) + (terms.lanes - from_term);
    Four<double>{sums - excess.Carry({(sums - next) - dropped}).lanes}.Store(
        out + i);
  }
  // Two terms may overflow together, where no running sum does.
  if (!__builtin_isfinite(excess.lanes[0])) return 0;
  total = {sum.lanes[0], -excess.lanes[0]};
  return i;
}

template <typename Arithmetic, typename Input, typename Out>
[[gnu::noinline, gnu::flatten]] void ScanRows(const reduce::Pass pass,
                                              const reduce::Job& job,
                                              int64_t begin, int64_t end) {
  using Total = typename Arithmetic::Total;
  const auto* carries = static_cast<const Total*>(job.carries);
  for (int64_t index = begin; index < end; ++index) {
    const reduce::Task task = pass.TaskAt(index);
    const Input* x = static_cast<const Input*>(job.input) + task.input;
    Out* out = static_cast<Out*>(job.sink.data) + task.input;
    Total total = carries ? carries[task.total] : Arithmetic::Identity();
    for (int64_t i = ScanInFours(total, x, task.rows, out); i < task.rows;
         ++i) {
      total = Arithmetic::Merge(total, reduce::Widen<Total>(x[i]));
      if constexpr (std::is_same_v<Total, reduce::Compensated>) {
        out[i] = total.Rounded();
      } else {
        out[i] = static_cast<Out>(total);
      }
    }
  }
}

// Takes the usual scans of rows, whose results go straight to the sink.
inline bool TryToScanRows(const reduce::Pass& pass, const reduce::Job& job,
                          int64_t begin, int64_t end) {
  if (pass.inner > 1 || pass.length < 8 || job.sink.keeps_totals ||
      job.direction.exclusive || job.direction.reverse)
    return false;
  using enum framework::DataType;
  using reduce::Sum;
  const auto is = [&job](framework::DataType from, framework::DataType to) {
    return job.method.input == from && job.sink.dtype == to;
  };
  if (is(kFloat32, kFloat32)) {
    ScanRows<Sum<double>, float, float>(pass, job, begin, end);
  } else if (is(kFloat64, kFloat64)) {
    ScanRows<Sum<reduce::Compensated>, double, double>(pass, job, begin, end);
  } else if (is(kInt32, kInt64)) {
    ScanRows<Sum<uint64_t>, int32_t, uint64_t>(pass, job, begin, end);
  } else if (is(kInt64, kInt64)) {
    ScanRows<Sum<uint64_t>, uint64_t, uint64_t>(pass, job, begin, end);
  } else {
    return false;
  }
  return true;
}

}  // namespace paddle::operators::PADDLET_ISA::prefix

// Where reductions and scans keep their totals.
//
// Here and in both, whatever is not inlined is flattened, for the reason that
// elementwise/cpu/isa_loops.cc gives.

#pragma once

#include <cstdint>

#include "operators/engines/reduce/cpu/isa_passes.h"

// Before a loop whose iterations are independent. Unrolling it first would hide
// that from GCC, and unrolling its remainder would only lengthen the build.
#ifdef __clang__
#define PADDLET_INDEPENDENT
#else
#define PADDLET_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

// For a large function, of which GCC would make a copy for each caller.
#ifdef __clang__
#define PADDLET_ONE_COPY gnu::noinline
#else
#define PADDLET_ONE_COPY gnu::noinline, gnu::noclone
#endif

namespace paddle::operators::PADDLET_ISA {

// An array of totals. Those with two members keep them apart, as vectors need.
template <typename Total, int kSize>
struct Totals {
  Total Get(int64_t i) const { return totals[i]; }
  void Set(int64_t i, Total total) { totals[i] = total; }

  alignas(64) Total totals[kSize];
};

template <typename Total, typename First, typename Second, int kSize>
struct SplitTotals {
  Total Get(int64_t i) const { return {firsts[i], seconds[i]}; }
  void Set(int64_t i, Total total) {
    const auto [first, second] = total;
    firsts[i] = first;
    seconds[i] = second;
  }

  alignas(64) First firsts[kSize];
  alignas(64) Second seconds[kSize];
};

template <int kSize>
struct Totals<reduce::Compensated, kSize>
    : SplitTotals<reduce::Compensated, double, double, kSize> {};
template <typename Key, int kSize>
struct Totals<reduce::Candidate<Key>, kSize>
    : SplitTotals<reduce::Candidate<Key>, Key, int64_t, kSize> {};

// Gathers neighbouring totals, to convert them for the sink many at a time.
template <typename Total>
class Outbox : public Totals<Total, 2 * reduce::kCpuTile> {
 public:
  explicit Outbox(const reduce::Sink& sink) : sink_(sink) {}

  // Where to put `count` totals that go to the sink's `offset`. There is room
  // for a whole tile, of which the rest may serve as scratch.
  int64_t Reserve(int64_t offset, int64_t count) {
    if (offset != offset_ + size_ || size_ >= reduce::kCpuTile / 2) {
      Flush();
      offset_ = offset;
    }
    size_ += count;
    return size_ - count;
  }

  [[gnu::noinline, gnu::flatten]] void Flush() {
    reduce::VisitSink<Total>(sink_,
                             [this, size = size_](auto* data, auto finish) {
                               auto* out = data + offset_;
                               PADDLET_INDEPENDENT
                               for (int64_t i = 0; i < size; ++i)
                                 out[i] = finish(this->Get(i));
                             });
    size_ = 0;
  }

  [[gnu::noinline, gnu::flatten]] void Fill(int64_t slot, int64_t count,
                                            Total total) {
    PADDLET_INDEPENDENT
    for (int64_t i = slot; i < slot + count; ++i) this->Set(i, total);
  }

 private:
  const reduce::Sink& sink_;
  int64_t offset_ = 0;
  int64_t size_ = 0;
};

}  // namespace paddle::operators::PADDLET_ISA

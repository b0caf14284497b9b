// Compiled for each instruction set. Whatever is not inlined is flattened, for
// the reason that elementwise/cpu/isa_loops.cc gives.

#ifndef PADDLET_ISA_SCALAR

#include "operators/engines/rows/isa_norm.h"
#include "operators/engines/rows/isa_pack.h"
#include "operators/engines/rows/isa_softmax.h"

namespace paddle::operators::PADDLET_ISA {
namespace simd::rows {
namespace {

template <int kVectors, typename Part>
void SubtractFromVectors(const RowCombination& terms, int64_t first, Part lanes,
                         double* row) {
  constexpr int64_t kStep = kLanesOf<double>;
  Register<double> rest[kVectors];
  for (int i = 0; i < kVectors; ++i)
    rest[i] = lanes.Load(row + first + i * kStep);
  for (int64_t term = 0; term < terms.count; ++term) {
    const double factor = -terms.factors[term * terms.factor_stride];
    const double* from = terms.rows + term * terms.row_stride + first;
    for (int i = 0; i < kVectors; ++i)
      rest[i] =
          MulAdd<double>(factor, lanes.Load(from + i * kStep), rest[i]).lanes;
  }
  for (int i = 0; i < kVectors; ++i)
    lanes.Store(row + first + i * kStep, rest[i]);
}

[[gnu::flatten]] void Subtract(const RowCombination& terms, int64_t length,
                               double* row) {
  constexpr int kVectors = 4;
  constexpr int64_t kStep = int64_t{kVectors} * kLanesOf<double>;
  int64_t first = 0;
  for (; first + kStep <= length; first += kStep)
    SubtractFromVectors<kVectors>(terms, first, EveryLane<double>(), row);
  ForEachVector<double>(first, length, [&](int64_t i, auto lanes) {
    SubtractFromVectors<1>(terms, i, lanes, row);
  });
}

template <typename T>
constexpr RowLoopsOf<T> kLoopsOf = {
    .pack = Pack<T>,
    .unpack = Unpack<T>,
    .softmax = Softmax<T>,
    .log_softmax = LogSoftmax<T>,
    .log_sums = LogSums<T>,
    .normalize = Normalize<T>,
};

}  // namespace
}  // namespace simd::rows

extern constinit const RowLoops kRowLoops = {simd::rows::kLoopsOf<float>,
                                             simd::rows::kLoopsOf<double>,
                                             simd::rows::Subtract};

}  // namespace paddle::operators::PADDLET_ISA

#endif  // PADDLET_ISA_SCALAR

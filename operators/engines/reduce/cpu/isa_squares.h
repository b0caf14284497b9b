// The first pass of a sum of squares. Its terms have one sign, so short runs of
// them are added plainly, and only those sums with compensation.

#pragma once

#include <algorithm>

#include "operators/engines/reduce/cpu/isa_doubles.h"

namespace paddle::operators::PADDLET_ISA::simd::doubles {

using PlainSum = reduce::Sum<double>;
using CompensatedSum = reduce::Sum<reduce::Compensated>;

// With kIsPlain, the center is 0 and the scale 1.
template <bool kIsPlain, typename V, typename T>
void AddSquare(Running<PlainSum, V>& sum, const T* x, V center, double scale) {
  const V term = kIsPlain ? LoadAs<V>(x) : (LoadAs<V>(x) - center) * scale;
  // A narrower float's square is exact, so fusing changes no bit.
  if constexpr (kIsPlain && sizeof(T) < 8 && std::is_same_v<V, Doubles>) {
    sum.value = MulAdd<double>(term, term, sum.value).lanes;
  } else {
    sum.value += term * term;
  }
}

template <bool kIsPlain, typename T>
reduce::Compensated SquaresOfRow(const T* x, int64_t count, double center,
                                 double scale) {
  constexpr int64_t kRun = 1024;
  Running<CompensatedSum, double> total;
  for (int64_t done = 0; done < count; done += kRun) {
    const auto add = [&]<typename V>(Running<PlainSum, V>& sum, int64_t i) {
      AddSquare<kIsPlain, V>(sum, x + done + i, center - V{}, scale);
    };
    total.Append(
        AlongRow<PlainSum>(x + done, std::min(kRun, count - done), add).value);
  }
  return total.total();
}

template <bool kIsPlain, typename T>
[[gnu::noinline, gnu::flatten]] void SumSquares(const reduce::Pass pass,
                                                const reduce::Job& job,
                                                int64_t begin, int64_t end) {
  const double* centers = job.squares->centers;
  const double scale = job.squares->scale;
  Outbox<reduce::Compensated> outbox(job.sink);
  for (int64_t index = begin; index < end; ++index) {
    const reduce::Task task = pass.TaskAt(index);
    const T* x = static_cast<const T*>(job.input) + task.input;
    const int64_t first = kIsPlain
                              ? 0
                              : index / pass.tiles / pass.chunks * pass.inner +
                                    task.total % pass.inner;
    const auto center = [&]<typename V>(V, int64_t column) {
      return kIsPlain ? V{} : LoadAs<V>(centers + first + column);
    };
    const int64_t slot = outbox.Reserve(task.total, task.columns);
    if (pass.inner == 1) {
      outbox.Set(slot,
                 SquaresOfRow<kIsPlain>(x, task.rows, center(0., 0), scale));
      continue;
    }
    outbox.Fill(slot, task.columns, CompensatedSum::Identity());
    constexpr int64_t kRun = 8;
    for (int64_t done = 0; done < task.rows; done += kRun) {
      const int64_t last = std::min<int64_t>(done + kRun, task.rows);
      AcrossColumns<CompensatedSum>(
          outbox, slot, task.columns,
          [&]<typename V>(Running<CompensatedSum, V>& total, int64_t column) {
            const V mean = center(V{}, column);
            Running<PlainSum, V> sum;
#pragma GCC unroll 1
            for (int64_t row = done; row < last; ++row)
              AddSquare<kIsPlain>(sum, x + row * pass.inner + column, mean,
                                  scale);
            total.Append(sum.value);
          });
    }
  }
  outbox.Flush();
}

inline void SumSquaresOfTasks(const reduce::Pass& pass, const reduce::Job& job,
                              int64_t begin, int64_t end) {
  const auto sum = [&]<typename T>(T) {
    if (job.squares->centers == nullptr)
      return SumSquares<true, T>(pass, job, begin, end);
    SumSquares<false, T>(pass, job, begin, end);
  };
  using enum framework::DataType;
  if (job.method.input == kFloat16) return sum(platform::float16());
  if (job.method.input == kBFloat16) return sum(platform::bfloat16());
  if (job.method.input == kFloat32) return sum(0.F);
  sum(0.);
}

}  // namespace paddle::operators::PADDLET_ISA::simd::doubles

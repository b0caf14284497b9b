// One reducing pass. Threads without a task still take part in the shuffles and
// barriers.

#pragma once

#ifdef __CUDACC__

#include <cub/block/block_reduce.cuh>
#include <cub/util_ptx.cuh>

#include "operators/engines/reduce/cuda/packs.h"
#include "operators/engines/reduce/cuda/teams.h"

namespace paddle::operators::reduce {

inline constexpr unsigned kWholeWarp = ~0U;

template <typename R>
struct MergeFunctor {
  using Total = typename R::Total;
  __device__ Total operator()(Total a, Total b) const { return R::Merge(a, b); }
};

// The result is in the team's lane 0.
template <typename R>
__device__ typename R::Total MergeAlongRow(typename R::Total total, int lanes) {
  if (lanes == kBlockThreads) {
    using BlockReduce = cub::BlockReduce<typename R::Total, kBlockThreads>;
    __shared__ typename BlockReduce::TempStorage storage;
    return BlockReduce(storage).Reduce(total, MergeFunctor<R>());
  }
  // The upper lanes mix in the next team's totals, but lane 0 never sees that.
  for (int half = lanes / 2; half > 0; half /= 2) {
    total = R::Merge(total, cub::ShuffleDown<kWarpThreads>(
                                total, half, kWarpThreads - 1, kWholeWarp));
  }
  return total;
}

template <typename R>
__global__ void __launch_bounds__(kBlockThreads)
    ReduceRows(R reducer, Pass pass, Team team, Job job) {
  using Inputs = Pack<typename R::Input>;
  constexpr int kPack = Inputs::kSize;
  const Seat seat = team.SeatOf(pass, kPack, blockIdx.x, threadIdx.x);
  const Task& task = seat.task;
  const auto* row =
      static_cast<const typename R::Input*>(job.input) + task.input;
  const int step = team.lanes() * kPack;

  auto total = R::Identity();
  int i = seat.lane * kPack;
  if (Inputs::IsAligned(row)) {
#pragma unroll 1
    while (i + (kPacksInFlight - 1) * step + kPack <= task.rows) {
      Inputs packs[kPacksInFlight];
#pragma unroll
      for (int p = 0; p < kPacksInFlight; ++p) {
        packs[p] = Inputs::LoadAligned(row + i + p * step);
      }
#pragma unroll
      for (int p = 0; p < kPacksInFlight; ++p, i += step) {
#pragma unroll
        for (int k = 0; k < kPack; ++k) {
          total =
              reducer.Append(total, packs[p].items[k], task.position + i + k);
        }
      }
    }
  }
#pragma unroll 1
  for (; i < task.rows; i += step) {
    const Inputs pack = Inputs::Load(row + i, task.rows - i);
#pragma unroll
    for (int k = 0; k < kPack; ++k) {
      if (i + k < task.rows) {
        total = reducer.Append(total, pack.items[k], task.position + i + k);
      }
    }
  }

  total = MergeAlongRow<R>(total, team.lanes());
  if (seat.lane == 0 && task.columns > 0) {
    Deliver(job.sink, task.total, Pack<typename R::Total, 1>{{total}}, 1);
  }
}

// Halves the lanes until lane 0 has all. No slot is written twice, so a round
// needs one barrier.
template <typename R, int kPack>
__device__ void MergeDownColumns(Pack<typename R::Total, kPack>& totals,
                                 Team team, int lane, bool has_columns) {
  __shared__ typename R::Total handed_down[kPack][kBlockThreads];
  for (int lanes = team.lanes(); lanes > 1; lanes = (lanes + 1) / 2) {
    const int half = (lanes + 1) / 2;
    if (lane >= half && lane < lanes) {
#pragma unroll
      for (int k = 0; k < kPack; ++k) {
        handed_down[k][threadIdx.x] = totals.items[k];
      }
    }
    __syncthreads();
    if (has_columns && lane + half < lanes) {
#pragma unroll
      for (int k = 0; k < kPack; ++k) {
        totals.items[k] = R::Merge(
            totals.items[k], handed_down[k][threadIdx.x + half * team.width()]);
      }
    }
  }
}

template <typename R>
__global__ void __launch_bounds__(kBlockThreads)
    ReduceColumns(R reducer, Pass pass, Team team, Job job) {
  using Inputs = Pack<typename R::Input>;
  constexpr int kPack = Inputs::kSize;
  const Seat seat = team.SeatOf(pass, kPack, blockIdx.x, threadIdx.x);
  const int columns = seat.task.columns - seat.column;
  const int rows = columns > 0 ? seat.task.rows : 0;
  const int64_t stride = team.lanes() * pass.inner;
  const auto* from = static_cast<const typename R::Input*>(job.input) +
                     seat.task.input + seat.lane * pass.inner + seat.column;

  Pack<typename R::Total, kPack> totals;
#pragma unroll
  for (int k = 0; k < kPack; ++k) totals.items[k] = R::Identity();
  int row = seat.lane;
  const auto append = [&](const Inputs& pack) {
#pragma unroll
    for (int k = 0; k < kPack; ++k) {
      totals.items[k] = reducer.Append(totals.items[k], pack.items[k],
                                       seat.task.position + row);
    }
    row += team.lanes();
    from += stride;
  };

  if (columns >= kPack && pass.inner % kPack == 0 && Inputs::IsAligned(from)) {
#pragma unroll 1
    while (row + (kPacksInFlight - 1) * team.lanes() < rows) {
      Inputs packs[kPacksInFlight];
#pragma unroll
      for (int p = 0; p < kPacksInFlight; ++p) {
        packs[p] = Inputs::LoadAligned(from + p * stride);
      }
#pragma unroll
      for (int p = 0; p < kPacksInFlight; ++p) append(packs[p]);
    }
  }
#pragma unroll 1
  while (row < rows) append(Inputs::Load(from, columns));

  MergeDownColumns<R>(totals, team, seat.lane, columns > 0);
  if (seat.lane == 0 && columns > 0) {
    Deliver(job.sink, seat.task.total + seat.column, totals, columns);
  }
}

}  // namespace paddle::operators::reduce

#endif  // __CUDACC__

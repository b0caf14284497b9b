// One scanning pass. Each task starts from its carry, so no block waits for
// another.

#pragma once

#ifdef __CUDACC__

#include <cub/block/block_scan.cuh>
#include <cub/util_ptx.cuh>

#include "operators/engines/reduce/cuda/packs.h"
#include "operators/engines/reduce/cuda/reduce_kernels.h"
#include "operators/engines/reduce/cuda/teams.h"

namespace paddle::operators::reduce {

// Returns `running` merged with the earlier lanes' totals, and advances
// `running` past the whole team's.
template <typename R>
__device__ typename R::Total ScanAlongRow(typename R::Total total,
                                          typename R::Total& running, int lane,
                                          int lanes) {
  using Total = typename R::Total;
  Total earlier;
  Total all;
  if (lanes == kBlockThreads) {
    using BlockScan =
        cub::BlockScan<Total, kBlockThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename BlockScan::TempStorage storage;
    BlockScan(storage).ExclusiveScan(total, earlier, R::Identity(),
                                     MergeFunctor<R>(), all);
    __syncthreads();  // The next step uses the storage again.
  } else {
    for (int distance = 1; distance < lanes; distance *= 2) {
      const Total other =
          cub::ShuffleUp<kWarpThreads>(total, distance, 0, kWholeWarp);
      if (lane >= distance) total = R::Merge(other, total);
    }
    earlier = cub::ShuffleUp<kWarpThreads>(total, 1, 0, kWholeWarp);
    if (lane == 0) earlier = R::Identity();
    const int last_lane = (threadIdx.x % kWarpThreads) | (lanes - 1);
    all = cub::ShuffleIndex<kWarpThreads>(total, last_lane, kWholeWarp);
  }
  const Total before = R::Merge(running, earlier);
  running = R::Merge(running, all);
  return before;
}

template <typename R>
__global__ void __launch_bounds__(kBlockThreads)
    ScanRows(R reducer, Pass pass, Team team, Job job) {
  using Total = typename R::Total;
  using Inputs = Pack<typename R::Input>;
  constexpr int kPack = Inputs::kSize;
  const Seat seat = team.SeatOf(pass, kPack, blockIdx.x, threadIdx.x);
  const Task& task = seat.task;
  const auto* row =
      static_cast<const typename R::Input*>(job.input) + task.input;
  const bool reverse = job.direction.reverse;
  const int packs = (task.rows + kPack - 1) / kPack;
  // Where the nth pack to be scanned starts; the end, if there is none.
  const auto start_of = [&](int n) {
    return n >= packs ? task.rows : (reverse ? packs - 1 - n : n) * kPack;
  };
  const auto load = [&](int n) {
    return Inputs::Load(row + start_of(n), task.rows - start_of(n));
  };

  Total running = job.carries != nullptr && packs > 0
                      ? static_cast<const Total*>(job.carries)[task.total]
                      : R::Identity();
  Inputs next = load(seat.lane);
  // Every thread takes the steps of a full chunk, for the shuffles' sake.
#pragma unroll 1
  for (int first = 0; first * kPack < pass.chunk; first += team.lanes()) {
    const int n = first + seat.lane;
    const int count = task.rows - start_of(n);
    const Inputs inputs = reverse ? next.Reversed() : next;
    next = load(n + team.lanes());

    Pack<Total, kPack> sums;
    Total total = R::Identity();
#pragma unroll
    for (int k = 0; k < kPack; ++k) {
      sums.items[k] = total;
      if ((reverse ? kPack - 1 - k : k) < count) {
        total = reducer.Append(total, inputs.items[k], 0);
      }
      if (!job.direction.exclusive) sums.items[k] = total;
    }
    const Total before =
        ScanAlongRow<R>(total, running, seat.lane, team.lanes());
#pragma unroll
    for (int k = 0; k < kPack; ++k) {
      sums.items[k] = R::Merge(before, sums.items[k]);
    }
    if (reverse) sums = sums.Reversed();
    if (count > 0) Deliver(job.sink, task.input + start_of(n), sums, count);
  }
}

template <typename R>
__global__ void __launch_bounds__(kBlockThreads)
    ScanColumns(R reducer, Pass pass, Team team, Job job) {
  using Total = typename R::Total;
  using Inputs = Pack<typename R::Input>;
  constexpr int kPack = Inputs::kSize;
  const Seat seat = team.SeatOf(pass, kPack, blockIdx.x, threadIdx.x);
  const Task& task = seat.task;
  const int columns = task.columns - seat.column;
  if (columns <= 0) return;

  Pack<Total, kPack> running;
  if (job.carries != nullptr) {
    running = Pack<Total, kPack>::Load(
        static_cast<const Total*>(job.carries) + task.total + seat.column,
        columns);
  } else {
#pragma unroll
    for (int k = 0; k < kPack; ++k) running.items[k] = R::Identity();
  }

  const auto* input = static_cast<const typename R::Input*>(job.input);
  const int64_t stride = job.direction.reverse ? -pass.inner : pass.inner;
  int64_t offset = task.input + seat.column +
                   (job.direction.reverse ? (task.rows - 1) * pass.inner : 0);
  Inputs next = Inputs::Load(input + offset, columns);
#pragma unroll 1
  for (int left = task.rows; left > 0; --left, offset += stride) {
    const Inputs inputs = next;
    if (left > 1) next = Inputs::Load(input + offset + stride, columns);
    Pack<Total, kPack> sums = running;
#pragma unroll
    for (int k = 0; k < kPack; ++k) {
      running.items[k] = reducer.Append(running.items[k], inputs.items[k], 0);
    }
    if (!job.direction.exclusive) sums = running;
    Deliver(job.sink, offset, sums, columns);
  }
}

}  // namespace paddle::operators::reduce

#endif  // __CUDACC__

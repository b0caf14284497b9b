// Calls a HOSTDEVICE functor for each row of [0, rows), with a team of threads
// that share the row's elements:
//
//   template <typename Team>
//   HOSTDEVICE void operator()(int64_t row, Team team) const {
//     double sum = 0;
//     for (int64_t i = team.lane; i < length; i += team.size) sum += ...;
//     sum = team.Sum(sum);
//
// On the CPU a team is one thread, and the loop an ordinary one. On a GPU it is
// part of a warp, or a block, and all its threads must reach each Sum, Max and
// Min, and each Sync, after which they see what the others have written.

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "platform/for_range.h"

namespace paddle::platform {

struct CpuTeam {
  // Named as in a GPU's teams, where they vary.
  // NOLINTBEGIN(readability-identifier-naming)
  static constexpr int lane = 0;
  static constexpr int size = 1;
  // NOLINTEND(readability-identifier-naming)

  HOSTDEVICE static double Sum(double x) { return x; }
  HOSTDEVICE static double Max(double x) { return x; }
  HOSTDEVICE static uint64_t Min(uint64_t x) { return x; }
  HOSTDEVICE static void Sync() {}
};

// `element_ns` is a rough cost of one element on a CPU.
template <typename Functor>
void ForRows(const CPUDeviceContext& device, int64_t rows, int64_t length,
             double element_ns, const Functor& functor) {
  if (length == 0) return;
  constexpr double kRowNs = 2;
  const ForRange<CPUDeviceContext> for_range(
      device, rows, kRowNs + static_cast<double>(length) * element_ns);
  for_range([functor](int64_t row) { functor(row, CpuTeam()); });
}

#ifdef __CUDACC__

struct GpuTeam {
  static constexpr int kWarp = 32;
  static constexpr int kLargest = 256;

  // Merging costs a thread as much as several cheap elements do, so it takes
  // eight of those or more. Up to 1024, a warp is quicker than a block.
  static int SizeFor(int64_t length, double element_ns) {
    const auto rounded = static_cast<int>(
        std::bit_ceil(static_cast<uint64_t>(std::min<int64_t>(length, 8192))));
    if (element_ns > 8) return std::min(rounded, kLargest);
    return rounded > 1024 ? rounded / 32 : std::clamp(rounded / 8, 1, kWarp);
  }

  HOSTDEVICE double Sum(double x) const {
    return Merge(x, [](double a, double b) { return a + b; });
  }
  HOSTDEVICE double Max(double x) const {
    return Merge(x, [](double a, double b) { return fmax(a, b); });
  }
  HOSTDEVICE uint64_t Min(uint64_t x) const {
    return Merge(x, [](uint64_t a, uint64_t b) { return a < b ? a : b; });
  }

  HOSTDEVICE void Sync() const {
#ifdef __CUDA_ARCH__
    if (size <= kWarp) return __syncwarp(lanes);
    __syncthreads();
#endif
  }

  template <typename T, typename Op>
  HOSTDEVICE T Merge(T x, [[maybe_unused]] Op op) const {
#ifdef __CUDA_ARCH__
    for (int distance = min(size, kWarp) / 2; distance > 0; distance /= 2)
      x = op(x, __shfl_xor_sync(lanes, x, distance));
    if (size <= kWarp) return x;

    __shared__ T of_warps[kLargest / kWarp];
    __syncthreads();  // The last merge may still be reading them.
    if (lane % kWarp == 0) of_warps[lane / kWarp] = x;
    __syncthreads();
    x = of_warps[0];
    for (int warp = 1; warp < size / kWarp; ++warp) x = op(x, of_warps[warp]);
#endif
    return x;
  }

  int lane;
  int size;        // A power of two.
  unsigned lanes;  // A bit for each of its threads in this warp.
};

// A block's threads are [teams, size].
template <typename Functor>
__global__ void __launch_bounds__(GpuTeam::kLargest)
    ForRowsKernel(Functor functor, int64_t rows) {
  constexpr unsigned kWarp = GpuTeam::kWarp;
  const unsigned size = blockDim.x;
  const GpuTeam team = {static_cast<int>(threadIdx.x), static_cast<int>(size),
                        ~0U >> (kWarp - min(size, kWarp))
                                   << threadIdx.y * size % kWarp};
  for (int64_t row = int64_t{blockIdx.x} * blockDim.y + threadIdx.y; row < rows;
       row += int64_t{gridDim.x} * blockDim.y) {
    functor(row, team);
  }
}

template <typename Functor>
void ForRows(const CUDADeviceContext& device, int64_t rows, int64_t length,
             double element_ns, const Functor& functor) {
  if (rows == 0 || length == 0) return;
  constexpr int kThreadsOfSmallTeams = 128;
  const int size = GpuTeam::SizeFor(length, element_ns);
  const int teams = size > GpuTeam::kWarp ? 1 : kThreadsOfSmallTeams / size;
  const auto blocks = static_cast<unsigned>(
      std::min<int64_t>((rows + teams - 1) / teams, device.resident_threads()));
  device.MakeCurrent();
  ForRowsKernel<<<blocks, dim3(size, teams), 0, device.stream()>>>(functor,
                                                                   rows);
  device.CheckLaunch(cudaGetLastError());
}

#endif  // __CUDACC__

}  // namespace paddle::platform

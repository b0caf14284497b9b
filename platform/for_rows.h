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
// part of a warp, or a block, and all its threads must reach each Sum and Max.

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
  static constexpr int kBlock = 256;

  HOSTDEVICE double Sum(double x) const {
    return Merge(x, [](double a, double b) { return a + b; });
  }
  HOSTDEVICE double Max(double x) const {
    return Merge(x, [](double a, double b) { return fmax(a, b); });
  }

  template <typename Op>
  HOSTDEVICE double Merge(double x, [[maybe_unused]] Op op) const {
#ifdef __CUDA_ARCH__
    const int width = size < kWarp ? size : kWarp;
    const unsigned mask = (~0U >> (kWarp - width))
                          << (threadIdx.x % kWarp & ~(width - 1));
    for (int distance = width / 2; distance > 0; distance /= 2)
      x = op(x, __shfl_xor_sync(mask, x, distance));
    if (size <= kWarp) return x;
    __shared__ double of_warps[kBlock / kWarp];
    __syncthreads();  // The last merge may still be reading them.
    if (lane % kWarp == 0) of_warps[lane / kWarp] = x;
    __syncthreads();
    x = of_warps[0];
    for (int warp = 1; warp < kBlock / kWarp; ++warp) x = op(x, of_warps[warp]);
#endif
    return x;
  }

  int lane;
  int size;
};

template <typename Functor>
__global__ void __launch_bounds__(GpuTeam::kBlock)
    ForRowsKernel(Functor functor, int64_t rows, int team_size) {
  const int teams = GpuTeam::kBlock / team_size;
  const int thread = static_cast<int>(threadIdx.x);
  const GpuTeam team = {thread % team_size, team_size};
  for (int64_t row = int64_t{blockIdx.x} * teams + thread / team_size;
       row < rows; row += int64_t{gridDim.x} * teams) {
    functor(row, team);
  }
}

template <typename Functor>
void ForRows(const CUDADeviceContext& device, int64_t rows, int64_t length,
             double /*element_ns*/, const Functor& functor) {
  if (rows == 0 || length == 0) return;
  const int team_size =
      length > GpuTeam::kBlock
          ? GpuTeam::kBlock
          : std::min<int>(std::bit_ceil(static_cast<unsigned>(length)),
                          GpuTeam::kWarp);
  const int teams = GpuTeam::kBlock / team_size;
  const auto blocks = static_cast<unsigned>(
      std::min<int64_t>((rows + teams - 1) / teams, device.resident_threads()));
  device.MakeCurrent();
  ForRowsKernel<<<blocks, GpuTeam::kBlock, 0, device.stream()>>>(functor, rows,
                                                                 team_size);
  device.CheckLaunch(cudaGetLastError());
}

#endif  // __CUDACC__

}  // namespace paddle::platform

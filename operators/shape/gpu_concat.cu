// Each part is a matrix, whose rows go side by side into those of the result.

#include "operators/shape/gpu_concat.h"

#include <algorithm>
#include <span>

#include "framework/tensor/channels_last.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/elementwise/division.h"
#include "platform/base/ceil_div.h"

namespace paddle::operators {
namespace {

// Sizes count units, which are as wide as all the addresses allow.
struct Concatenation {
  struct Part {
    const void* data;
    int64_t units;
    int64_t column;
    FixedDivisor<uint64_t> width;
  };

  void* out;
  int64_t width;
  Part parts[64];  // One for each row of the grid.
};

template <typename Unit>
__global__ void ConcatKernel(const __grid_constant__ Concatenation all) {
  const Concatenation::Part& part = all.parts[blockIdx.y];
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
       i < part.units; i += int64_t{gridDim.x} * blockDim.x) {
    const auto [row, column] = FloorDivMod<uint64_t>(i, part.width);
    static_cast<Unit*>(all.out)[row * all.width + part.column + column] =
        static_cast<const Unit*>(part.data)[i];
  }
}

template <typename Unit>
void Concatenate(std::span<const framework::Tensor> parts, int64_t rows,
                 framework::Tensor& out) {
  constexpr int kThreads = 256;
  const platform::CUDADeviceContext& device = GpuOf(out);
  const auto units_in = [](const framework::Tensor& tensor) {
    return ByteSize(tensor.meta()) / int64_t{sizeof(Unit)};
  };
  Concatenation all = {out.raw_data(), units_in(out) / rows};
  for (int64_t column = 0; !parts.empty();) {
    const size_t count = std::min(parts.size(), std::size(all.parts));
    int64_t most = 0;
    for (size_t i = 0; i < count; ++i) {
      const int64_t units = units_in(parts[i]);
      all.parts[i] = {parts[i].raw_data(), units, column,
                      PrepareDivisor<uint64_t>(units / rows)};
      column += units / rows;
      most = std::max(most, units);
    }
    parts = parts.subspan(count);
    const dim3 grid(
        CeilDiv(std::min<int64_t>(most, device.resident_threads()), kThreads),
        count);
    device.MakeCurrent();
    ConcatKernel<Unit><<<grid, kThreads, 0, device.stream()>>>(all);
    device.CheckLaunch(cudaGetLastError());
  }
}

}  // namespace

bool TryConcatOnGpu(std::vector<framework::Tensor> parts, int axis,
                    framework::Tensor out) {
  using framework::Tensor;
  std::erase_if(parts, [](const Tensor& part) { return part.numel() == 0; });
  if (parts.empty()) return true;
  if (!out.is_contiguous() && HasChannelsLast(out)) {
    const framework::Dims memory_order = {0, 2, 3, 1};
    out = out.Transpose(memory_order);
    for (Tensor& part : parts) part = part.Transpose(memory_order);
    axis = std::ranges::find(memory_order, axis) - memory_order.begin();
  }
  if (!out.is_contiguous() ||
      !std::ranges::all_of(parts, &Tensor::is_contiguous))
    return false;

  const int64_t rows = SizeOfAxes(out.dims(), 0, axis);
  auto misalignment = reinterpret_cast<uintptr_t>(out.raw_data());
  for (const Tensor& part : parts) {
    misalignment |= reinterpret_cast<uintptr_t>(part.raw_data()) |
                    ByteSize(part.meta()) / rows;
  }
  if (misalignment % sizeof(uint4) == 0) {
    Concatenate<uint4>(parts, rows, out);
  } else if (misalignment % sizeof(uint32_t) == 0) {
    Concatenate<uint32_t>(parts, rows, out);
  } else {
    Concatenate<uint8_t>(parts, rows, out);
  }
  return true;
}

}  // namespace paddle::operators

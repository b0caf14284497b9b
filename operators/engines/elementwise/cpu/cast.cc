#include "operators/engines/elementwise/cpu/cast.h"

#include <array>
#include <cstring>

#include "operators/engines/elementwise/cpu/loop.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

using framework::DataType;
using framework::Tensor;

void CastOnCpu(platform::Isa isa, const Tensor& from, Tensor& to) {
  constexpr double kCastNs = 0.2;
  const Loop loop = FindCastLoop(isa, from.dtype(), to.dtype());
  if (loop.function == nullptr) {
    Tensor widened(DataType::kFloat32, from.dims());
    CastOnCpu(isa, from, widened);
    return CastOnCpu(isa, widened, to);
  }
  const auto convert = [&loop](const std::byte* in, std::byte* out,
                               int64_t strips) {
    const std::array runs = {Run{const_cast<std::byte*>(in), 1, false},
                             Run{out, 1, false}};
    loop.function(runs.data(), strips * kMaxLoopWidth);
  };
  const int64_t from_strip = kMaxLoopWidth * SizeOf(from.dtype());
  const int64_t to_strip = kMaxLoopWidth * SizeOf(to.dtype());
  const int64_t strips = from.numel() / kMaxLoopWidth;
  platform::ParallelFor(
      strips, kMaxLoopWidth * kCastNs, [&](int64_t begin, int64_t end) {
        convert(from.raw_data() + begin * from_strip,
                to.raw_data() + begin * to_strip, end - begin);
      });

  // The loops have no code for a tail.
  const int64_t tail = from.numel() % kMaxLoopWidth;
  if (tail == 0) return;
  alignas(double) std::array<std::byte, kMaxLoopWidth * sizeof(double)> in{};
  alignas(double) std::array<std::byte, kMaxLoopWidth * sizeof(double)> out;
  std::memcpy(in.data(), from.raw_data() + strips * from_strip,
              tail * SizeOf(from.dtype()));
  convert(in.data(), out.data(), 1);
  std::memcpy(to.raw_data() + strips * to_strip, out.data(),
              tail * SizeOf(to.dtype()));
}

Tensor DenseAs(platform::Isa isa, const Tensor& x, DataType dtype) {
  if (x.dtype() == dtype) return x.Contiguous();
  Tensor converted(dtype, x.dims());
  CastOnCpu(isa, x.Contiguous(), converted);
  return converted;
}

}  // namespace paddle::operators

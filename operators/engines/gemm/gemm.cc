#include "operators/engines/gemm/gemm.h"

#include "operators/common/on_device.h"
#include "operators/engines/gemm/cpu/cpu_gemm.h"
#include "platform/cpu/isa.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::DataType;

template <typename T>
struct GemmFunctor {
  // Integers wrap.
  using Sum = std::conditional_t<platform::Integer<T>, uint64_t, double>;

  HOSTDEVICE static T& At(const Gemm::Matrices& matrices, int64_t triple,
                          int64_t row, int64_t column) {
    return static_cast<T*>(
        matrices.data)[triple * matrices.step + row * matrices.row_stride +
                       column * matrices.column_stride];
  }

  template <typename Team>
  HOSTDEVICE void operator()(int64_t index, Team team) const {
    const int64_t triple = index / gemm.rows;
    const int64_t row = index % gemm.rows;
    for (int64_t column = team.lane; column < gemm.columns;
         column += team.size) {
      Sum sum = 0;
      for (int64_t i = 0; i < gemm.depth; ++i) {
        sum += static_cast<Sum>(At(gemm.a, triple, row, i)) *
               static_cast<Sum>(At(gemm.b, triple, i, column));
      }
      if constexpr (platform::Real<T>) sum *= gemm.alpha;
      T& c = At(gemm.c, triple, row, column);
      c = static_cast<T>(gemm.accumulates ? sum + static_cast<Sum>(c) : sum);
    }
  }

  Gemm gemm;
};

template <typename T, typename DeviceContext>
void MultiplyPlainly(const DeviceContext& device, const Gemm& gemm) {
  ForRows(device, gemm.count * gemm.rows, gemm.columns,
          static_cast<double>(gemm.depth), GemmFunctor<T>{gemm});
}

template <typename DeviceContext>
void MultiplyIntegers(const DeviceContext& device, const Gemm& gemm) {
  VisitBitsType(gemm.dtype,
                [&]<typename Bits>() { MultiplyPlainly<Bits>(device, gemm); });
}

void MultiplyOn(const platform::CPUDeviceContext& device, const Gemm& gemm) {
  if (platform::ActiveIsa() != platform::Isa::kScalar &&
      (IsFloat(gemm.dtype) || SizeOf(gemm.dtype) >= 4))
    return MultiplyOnCpu(gemm);
  if (!IsFloat(gemm.dtype)) return MultiplyIntegers(device, gemm);
  if (gemm.dtype == DataType::kFloat32)
    return MultiplyPlainly<float>(device, gemm);
  MultiplyPlainly<double>(device, gemm);
}

#ifdef __CUDACC__
void MultiplyOn(const platform::CUDADeviceContext& device, const Gemm& gemm) {
  if (!IsFloat(gemm.dtype)) return MultiplyIntegers(device, gemm);
  MultiplyWithCublas(device, gemm);
}
#endif

}  // namespace

void Multiply(Place place, const Gemm& gemm) {
  OnDevice(place, [&](const auto& device) { MultiplyOn(device, gemm); });
}

}  // namespace paddle::operators

#include "operators/common/on_device.h"
#include "operators/engines/conv/cuda/finisher.h"
#include "operators/engines/conv/cuda/kernels.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

template <typename T>
struct FinishFunctor {
  __device__ void operator()(int64_t i) const {
    const uint64_t plane = FloorDivMod<uint64_t>(i, pixels).quotient;
    float sum[] = {static_cast<float>(sums[i])};
    finisher.Store(sum, FloorDivMod(plane, channels).remainder, {i});
  }

  const T* sums;
  FixedDivisor<uint64_t> pixels;
  FixedDivisor<uint64_t> channels;
  Finisher<T> finisher;
};

}  // namespace

void Finish(framework::Tensor sums, const Finishing& finishing) {
  const int64_t channels = sums.dims()[1];
  const int64_t pixels =
      sums.is_contiguous() ? sums.numel() / sums.dims()[0] / channels : 1;
  VisitFloatType(sums.dtype(), [&]<typename T>() {
    if constexpr (!std::is_same_v<T, double>) {
      platform::ForRange<platform::CUDADeviceContext>(
          GpuOf(sums),
          sums.numel())(FinishFunctor<T>{sums.data<T>(),
                                         PrepareDivisor<uint64_t>(pixels),
                                         PrepareDivisor<uint64_t>(channels),
                                         {finishing, sums.data<T>()}});
    }
  });
}

}  // namespace paddle::operators

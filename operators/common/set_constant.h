#pragma once

#include <cstdint>

#include "framework/tensor/tensor.h"
#include "platform/for_range.h"

namespace paddle::operators {

template <typename T>
struct SetConstantFunctor {
  HOSTDEVICE void operator()(int64_t index) const { out[index] = value; }

  T* out;
  T value;
};

// Internal. The CPU does better by whole cache lines, which it need not read.
PADDLET_API void FillOnHost(const platform::CPUDeviceContext& device,
                            framework::Tensor& tensor, const void* element);

// Internal. Fills a tensor on a GPU if all the element's bytes are alike, as a
// zero's are.
PADDLET_API bool TryFillBytes(framework::Tensor& tensor, const void* element);

// Sets every element of a contiguous tensor.
template <typename DeviceContext, typename T>
void SetConstant(const DeviceContext& device, framework::Tensor& tensor,
                 T value) {
  const SetConstantFunctor<T> functor = {tensor.data<T>(), value};
  if constexpr (DeviceContext::kType == DeviceType::kCPU) {
    FillOnHost(device, tensor, &functor.value);
  } else if (!TryFillBytes(tensor, &functor.value)) {
    platform::ForRange<DeviceContext>(device, tensor.numel())(functor);
  }
}

}  // namespace paddle::operators

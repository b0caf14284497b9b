#pragma once

#include <cstdint>

#include "framework/tensor.h"
#include "platform/for_range.h"

namespace paddle::operators {

template <typename T>
struct SetConstantFunctor {
  HOSTDEVICE void operator()(int64_t index) const { out[index] = value; }

  T* out;
  T value;
};

// Sets every element of a contiguous tensor.
template <typename DeviceContext, typename T>
void SetConstant(const DeviceContext& device, framework::Tensor& tensor,
                 T value) {
  const platform::ForRange<DeviceContext> for_range(device, tensor.numel());
  for_range(SetConstantFunctor<T>{tensor.data<T>(), value});
}

}  // namespace paddle::operators

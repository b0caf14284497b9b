// For plain functions that serve both devices. Use OnDevice only in the files
// of a DEVICE unit; see cmake/Sources.cmake.

#pragma once

#include <cstdint>
#include <type_traits>

#include "framework/tensor/data_type.h"
#include "framework/tensor/tensor.h"
#include "platform/device_context.h"
#include "platform/errors.h"

namespace paddle::operators {

// Calls `body` with the place's context, as its own type.
template <typename Body>
void OnDevice(Place place, const Body& body) {
  const platform::DeviceContext& device = platform::DeviceContext::Get(place);
#ifdef __CUDACC__
  if (!place.is_cpu())
    return body(static_cast<const platform::CUDADeviceContext&>(device));
#endif
  body(static_cast<const platform::CPUDeviceContext&>(device));
}

inline const platform::CUDADeviceContext& GpuOf(
    const framework::Tensor& tensor) {
  return static_cast<const platform::CUDADeviceContext&>(
      platform::DeviceContext::Get(tensor.place()));
}

// As VisitDataType, for a type that is known to be a float.
template <typename Visitor>
void VisitFloatType(framework::DataType dtype, const Visitor& visitor) {
  VisitDataType(dtype, [&]<typename T>() {
    if constexpr (IsFloat(framework::kDataTypeOf<T>))
      visitor.template operator()<T>();
  });
}

// The same, with the unsigned type of its size, for code that only moves bits.
template <typename Visitor>
void VisitBitsType(framework::DataType dtype, const Visitor& visitor) {
  switch (SizeOf(dtype)) {
    case 1:
      return visitor.template operator()<uint8_t>();
    case 2:
      return visitor.template operator()<uint16_t>();
    case 4:
      return visitor.template operator()<uint32_t>();
    default:
      return visitor.template operator()<uint64_t>();
  }
}

// What elements of type T are computed in.
template <typename T>
using ComputeType = std::conditional_t<platform::HalfFloat<T>, float, T>;

}  // namespace paddle::operators

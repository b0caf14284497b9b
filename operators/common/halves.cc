#include "operators/common/halves.h"

#include "operators/common/on_device.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Tensor;

template <typename To, typename From>
struct ConvertFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    to[i] = platform::Convert<To>(from[i]);
  }

  const From* from;
  To* to;
};

template <typename To, typename From>
void Convert(const Tensor& from, Tensor& to) {
  OnDevice(to.place(),
           [&]<typename DeviceContext>(const DeviceContext& device) {
             platform::ForRange<DeviceContext>(device, to.numel(), 1)(
                 ConvertFunctor<To, From>{from.data<From>(), to.data<To>()});
           });
}

}  // namespace

Tensor Widened(const Tensor& halves) {
  Tensor floats(DataType::kFloat32, halves.dims(), halves.place());
  if (halves.dtype() == DataType::kFloat16) {
    Convert<float, float16>(halves.Contiguous(), floats);
  } else {
    Convert<float, bfloat16>(halves.Contiguous(), floats);
  }
  return floats;
}

std::vector<float> ToFloats(const Tensor& tensor) {
  return (IsHalf(tensor.dtype()) ? Widened(tensor.To(CPUPlace())) : tensor)
      .ToVector<float>();
}

void Narrow(const Tensor& floats, Tensor& halves) {
  if (halves.dtype() == DataType::kFloat16) {
    Convert<float16, float>(floats, halves);
  } else {
    Convert<bfloat16, float>(floats, halves);
  }
}

}  // namespace paddle::operators

#include "platform/cuda/runtime.h"
#include "platform/errors.h"

namespace paddle::platform::cuda {
namespace {

[[noreturn]] void Refuse(Place place) {
  throw DeviceError("cannot use ", place, ": ", FindDevices().why_none);
}

}  // namespace

const Devices& FindDevices() {
  static const auto* const devices = new Devices{
      0, "this Paddlet was built without CUDA; build it with -DWITH_GPU=ON"};
  return *devices;
}

const DeviceContext& GetContext(int index) { Refuse(CUDAPlace(index)); }

std::shared_ptr<Allocation> Allocate(int index, size_t /*bytes*/) {
  Refuse(CUDAPlace(index));
}

void Copy(Place to_place, void* /*to*/, Place from_place, const void* /*from*/,
          size_t /*bytes*/) {
  Refuse(to_place.is_cpu() ? from_place : to_place);
}

}  // namespace paddle::platform::cuda

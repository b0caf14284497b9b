#include "platform/device_context.h"

#include "platform/base/text.h"
#include "platform/cpu/isa.h"
#include "platform/cuda/runtime.h"
#include "platform/threads/threads.h"

namespace paddle::platform {

const DeviceContext& DeviceContext::Get(Place place) {
  if (!place.is_cpu()) return cuda::GetContext(place.index);
  static const auto* const cpu = new CPUDeviceContext;
  return *cpu;
}

std::string CPUDeviceContext::Describe() const {
  std::vector<std::string_view> isas;
  for (const Isa isa : SupportedIsas()) isas.push_back(IsaName(isa));
  const int threads = NumThreads();
  return StrCat(threads, threads == 1 ? " thread, " : " threads, ",
                IsaName(ActiveIsa()), " (supported: ", Join(isas), ")");
}

std::vector<Place> AvailablePlaces() {
  std::vector<Place> places = {CPUPlace()};
  for (int i = 0; i < cuda::FindDevices().count; ++i) {
    places.push_back(CUDAPlace(i));
  }
  return places;
}

std::string WhyCudaIsUnavailable() { return cuda::FindDevices().why_none; }

}  // namespace paddle::platform

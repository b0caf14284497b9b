// The seam between the library and the CUDA runtime. A build has either
// runtime.cc or no_runtime.cc behind it, so nothing else needs an #ifdef.

#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "platform/device_context.h"
#include "platform/memory.h"

namespace paddle::platform::cuda {

struct Devices {
  int count = 0;
  std::string why_none;
};

// The first call loads the driver, if there is one.
const Devices& FindDevices();

// These throw DeviceError if the device is missing.
const DeviceContext& GetContext(int index);
std::shared_ptr<Allocation> Allocate(int index, size_t bytes);
void Copy(Place to_place, void* to, Place from_place, const void* from,
          size_t bytes);

}  // namespace paddle::platform::cuda

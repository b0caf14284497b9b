// This folder's interfaces in a build without CUDA: each refuses.

#include "platform/cuda/async_download.h"
#include "platform/cuda/compiler.h"
#include "platform/cuda/kernel.h"
#include "platform/cuda/recorder.h"
#include "platform/cuda/runtime.h"
#include "platform/errors.h"

namespace paddle::platform::cuda {
namespace {

[[noreturn]] void Refuse(Place place) {
  throw DeviceError("cannot use ", place, ": ", FindDevices().why_none);
}

[[noreturn]] void RefuseToCompile() {
  throw DeviceError("cannot compile a CUDA kernel: ", FindDevices().why_none);
}

}  // namespace

bool IsBuilt() { return false; }

const Devices& FindDevices() {
  static const auto* const devices = new Devices{
      0, "this Paddlet was built without CUDA; build it with -DWITH_GPU=ON"};
  return *devices;
}

void ReleaseIdleBlocks() {}

const DeviceContext& GetContext(int index) { Refuse(CUDAPlace(index)); }

std::shared_ptr<Allocation> Allocate(int index, size_t /*bytes*/) {
  Refuse(CUDAPlace(index));
}

std::shared_ptr<Allocation> AllocatePinned(size_t /*bytes*/) {
  Refuse(CUDAPlace());
}

void Copy(Place to_place, void* /*to*/, Place from_place, const void* /*from*/,
          size_t /*bytes*/) {
  Refuse(to_place.is_cpu() ? from_place : to_place);
}

void Fill(Place place, void* /*to*/, std::byte /*value*/, size_t /*bytes*/) {
  Refuse(place);
}

void OrderStreams(Place place, CUstream_st* /*first*/,
                  CUstream_st* /*waiter*/) {
  Refuse(place);
}

void WaitForAllStreams(Place place) { Refuse(place); }

ScopedDevice::ScopedDevice(Place place) { Refuse(place); }
ScopedDevice::~ScopedDevice() = default;

void NoteSharing(Place place) { Refuse(place); }

AsyncDownload::AsyncDownload(Place place, const void* /*from*/,
                             size_t /*bytes*/) {
  Refuse(place);
}
bool AsyncDownload::HasArrived() const { Refuse(CUDAPlace()); }
const void* AsyncDownload::Wait() const { Refuse(CUDAPlace()); }

bool MayRecord(Place place) { Refuse(place); }
Recorder::Recorder(Place place, size_t /*most_bytes*/) { Refuse(place); }
Recorder::~Recorder() = default;
size_t Recorder::bytes() const { return 0; }
Recording Recorder::Record(FunctionRef<void()> /*work*/) {
  Refuse(CUDAPlace());
}

std::string WhyCompilerIsUnavailable() { return FindDevices().why_none; }

std::string CompilationKey(const Source& /*source*/, int /*architecture*/) {
  RefuseToCompile();
}

Binary Compile(const Source& /*source*/, int /*architecture*/) {
  RefuseToCompile();
}

Kernel::Kernel(const CUDADeviceContext& /*device*/, const Source& /*source*/,
               const char* /*name*/) {
  RefuseToCompile();
}

void Kernel::Launch(const CUDADeviceContext& device, uint32_t /*blocks*/,
                    uint32_t /*block_threads*/,
                    const void* /*argument*/) const {
  Refuse(device.GetPlace());
}

}  // namespace paddle::platform::cuda

CUstream_st* paddle::platform::CUDADeviceContext::stream() const {
  cuda::Refuse(GetPlace());
}

// None is ever made, but a checked cast to one needs its type information.
paddle::platform::CUDADeviceContext::~CUDADeviceContext() = default;
void paddle::platform::CUDADeviceContext::Wait() const {}

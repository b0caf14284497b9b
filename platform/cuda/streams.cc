// A GPU's stream, and how it is ordered with the host and with other streams.

#include <bit>
#include <mutex>

#include "platform/base/text.h"
#include "platform/base/text_internal.h"
#include "platform/cuda/gpu.h"

namespace paddle::platform {

CUDADeviceContext::CUDADeviceContext(int index)
    : DeviceContext(CUDAPlace(index)) {
  MakeCurrent();
  cudaDeviceProp device{};
  PADDLET_CUDA(GetPlace(), cudaGetDeviceProperties, &device, index);
  architecture_ = 10 * device.major + device.minor;
  uuid_ = std::bit_cast<decltype(uuid_)>(device.uuid);
  resident_threads_ =
      device.multiProcessorCount * device.maxThreadsPerMultiProcessor;
  description_ = StrCat(device.name, ", sm_", architecture_, ", ",
                        FormatBytes(device.totalGlobalMem));
  // CUDA orders such a stream with its default one, which is where most other
  // libraries touch the memory that they share with us.
  PADDLET_CUDA(GetPlace(), cudaStreamCreateWithFlags, &stream_,
               cudaStreamDefault);
}

CUDADeviceContext::~CUDADeviceContext() {
  cuda::LogFailure(cudaStreamDestroy(stream_), "cudaStreamDestroy");
}

CUstream_st* CUDADeviceContext::stream() const {
  const cuda::Capture* capture = cuda::ThreadCapture();
  return capture != nullptr && capture->place == GetPlace() ? capture->stream
                                                            : stream_;
}

void CUDADeviceContext::Wait() const {
  cuda::RequireNotRecording();
  const cuda::ScopedDevice device(GetPlace());
  ++cuda::ThreadActivity().waits;
  PADDLET_CUDA(GetPlace(), cudaStreamSynchronize, stream_);
}

void CUDADeviceContext::MakeCurrent() const {
  PADDLET_CUDA(GetPlace(), cudaSetDevice, GetPlace().index);
}

void CUDADeviceContext::CheckLaunch(int status) const {
  cuda::Require(static_cast<cudaError_t>(status), "a kernel launch",
                GetPlace());
}

namespace cuda {

void OrderStreams(Place place, CUstream_st* first, CUstream_st* waiter) {
  if (first == waiter) return;
  const ScopedDevice device(place);
  const Event event = MakeEvent(place);
  PADDLET_CUDA(place, cudaEventRecord, event.get(), first);
  PADDLET_CUDA(place, cudaStreamWaitEvent, waiter, event.get(), 0);
}

void WaitForAllStreams(Place place) {
  RequireNotRecording();
  const ScopedDevice device(place);
  const std::lock_guard no_recordings(Gpu::At(place).recordings);
  ++ThreadActivity().waits;
  Require(cudaDeviceSynchronize(), "cudaDeviceSynchronize", place);
}

}  // namespace cuda
}  // namespace paddle::platform

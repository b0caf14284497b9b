// Moves bytes to, from and within a GPU.

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "platform/base/ceil_div.h"
#include "platform/cuda/gpu.h"
#include "platform/threads/idle_list.h"
#include "platform/threads/threads.h"

namespace paddle::platform::cuda {
namespace {

void CopyOnHost(std::byte* to, const std::byte* from, size_t bytes) {
  constexpr double kByteNs = 0.02;
  ParallelFor(static_cast<int64_t>(bytes), kByteNs,
              [=](int64_t begin, int64_t end) {
                std::memcpy(to + begin, from + begin, end - begin);
              });
}

// A ring of pinned buffers. The bus carries one while the CPU copies the next,
// and an upload need not wait for the kernels that are ahead of it.
class Staging {
 public:
  explicit Staging(Place place)
      : place_(place), stream_(Gpu::At(place).context.stream()) {}

  ~Staging() {
    LogFailure(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  // Small uploads share a buffer, so the host can be many of them ahead.
  void Upload(std::byte* to, const std::byte* from, size_t bytes) {
    while (bytes > 0) {
      if (filled_ == kBufferBytes) {
        Ready(++current_);
        filled_ = 0;
      }
      const Buffer& buffer = buffers_[current_ % kBuffers];
      const size_t size = std::min(kBufferBytes - filled_, bytes);
      CopyOnHost(buffer.data() + filled_, from, size);
      Send(buffer, to, buffer.data() + filled_, size);
      filled_ += CeilDiv(size, kAlignment) * kAlignment;
      to += size;
      from += size;
      bytes -= size;
    }
  }

  void Download(std::byte* to, const std::byte* from, size_t bytes) {
    ++ThreadActivity().waits;
    filled_ = kBufferBytes;
    const size_t pieces = (bytes + kBufferBytes - 1) / kBufferBytes;
    const auto size_of = [bytes](size_t piece) {
      return std::min(kBufferBytes, bytes - piece * kBufferBytes);
    };
    for (size_t sent = 0, received = 0; received < pieces; ++received) {
      for (; sent < std::min(pieces, received + kBuffers); ++sent) {
        const Buffer& buffer = Ready(sent);
        Send(buffer, buffer.data(), from + sent * kBufferBytes, size_of(sent));
      }
      CopyOnHost(to + received * kBufferBytes, Ready(received).data(),
                 size_of(received));
    }
  }

 private:
  static constexpr size_t kBuffers = 4;
  static constexpr size_t kBufferBytes = size_t{4} << 20;

  struct Buffer {
    std::byte* data() const { return static_cast<std::byte*>(memory->data()); }

    std::shared_ptr<Allocation> memory;
    Event sent;
  };

  // Waits until the GPU is done with the buffer.
  const Buffer& Ready(size_t index) {
    Buffer& buffer = buffers_[index % kBuffers];
    if (!buffer.sent)
      buffer = {AllocatePinned(kBufferBytes), MakeEvent(place_)};
    PADDLET_CUDA(place_, cudaEventSynchronize, buffer.sent.get());
    return buffer;
  }

  void Send(const Buffer& buffer, void* to, const void* from, size_t bytes) {
    PADDLET_CUDA(place_, cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault,
                 stream_);
    PADDLET_CUDA(place_, cudaEventRecord, buffer.sent.get(), stream_);
  }

  const Place place_;
  cudaStream_t stream_;
  std::array<Buffer, kBuffers> buffers_;
  size_t current_ = 0;  // The buffer that uploads are filling.
  size_t filled_ = kBufferBytes;
};

auto BorrowStaging(Place place) {
  static auto* const idle =
      new std::vector<IdleList<Staging>>(FindDevices().count);
  return (*idle)[place.index].Borrow(place);
}

}  // namespace

void Copy(Place to_place, void* to, Place from_place, const void* from,
          size_t bytes) {
  if (to_place != from_place) RequireNotRecording();
  const Place place = to_place.is_cpu() ? from_place : to_place;
  const ScopedDevice device(place);
  auto* to_bytes = static_cast<std::byte*>(to);
  const auto* from_bytes = static_cast<const std::byte*>(from);
  if (from_place.is_cpu())
    return BorrowStaging(place)->Upload(to_bytes, from_bytes, bytes);
  if (to_place.is_cpu())
    return BorrowStaging(place)->Download(to_bytes, from_bytes, bytes);

  const CUDADeviceContext& context = Gpu::At(place).context;
  if (from_place == place) {
    PADDLET_CUDA(place, cudaMemcpyAsync, to, from, bytes,
                 cudaMemcpyDeviceToDevice, context.stream());
    return;
  }
  // The source's stream must neither lag behind the copy nor run ahead of it.
  GetContext(from_place.index).Wait();
  PADDLET_CUDA(place, cudaMemcpyPeerAsync, to, place.index, from,
               from_place.index, bytes, context.stream());
  context.Wait();
}

void Fill(Place place, void* to, std::byte value, size_t bytes) {
  if (bytes == 0) return;
  const ScopedDevice device(place);
  PADDLET_CUDA(place, cudaMemsetAsync, to, std::to_integer<int>(value), bytes,
               Gpu::At(place).context.stream());
}

}  // namespace paddle::platform::cuda

#include "operators/common/set_constant.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "platform/cpu/streaming.h"
#include "platform/cuda/runtime.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace paddle::operators {
namespace {

constexpr auto kLineBytes = static_cast<int64_t>(platform::kAlignment);

struct alignas(kLineBytes) [[gnu::may_alias]] Line {
  std::array<uint64_t, kLineBytes / sizeof(uint64_t)> words;
};

void StreamLines(Line* begin, Line* end, const Line& pattern) {
#ifdef __x86_64__
  const __m128i piece =
      _mm_load_si128(reinterpret_cast<const __m128i*>(&pattern));
  for (auto* to = reinterpret_cast<__m128i*>(begin);
       to != reinterpret_cast<__m128i*>(end); ++to) {
    _mm_stream_si128(to, piece);
  }
  platform::FinishStreaming();
#else
  std::fill(begin, end, pattern);
#endif
}

}  // namespace

void FillOnHost(const platform::CPUDeviceContext& device,
                framework::Tensor& tensor, const void* element) {
  const int64_t size = SizeOf(tensor.dtype());
  const int64_t bytes = tensor.numel() * size;
  if (bytes == 0) return;
  uint64_t word = 0;
  std::memcpy(&word, element, size);
  for (int64_t filled = size; filled < 8; filled *= 2)
    word |= word << 8 * filled;
  Line pattern;
  pattern.words.fill(word);
  const bool is_zero = word == 0;
  const bool streams = platform::IsWorthStreaming(bytes);

  std::byte* data = tensor.raw_data();
  const int64_t head =
      std::min(bytes, -reinterpret_cast<intptr_t>(data) & (kLineBytes - 1));
  const int64_t count = (bytes - head) / kLineBytes;
  const int64_t tail = (bytes - head) % kLineBytes;
  std::memcpy(data, &pattern, head);
  std::memcpy(data + bytes - tail, &pattern, tail);
  constexpr double kLineNs = 1;
  platform::ForRange<platform::CPUDeviceContext>(device, count, kLineNs)
      .Spans([&](int64_t begin, int64_t end) {
        auto* lines = reinterpret_cast<Line*>(data + head);
        if (streams) {
          StreamLines(lines + begin, lines + end, pattern);
        } else if (is_zero) {
          std::memset(lines + begin, 0, (end - begin) * kLineBytes);
        } else {
          std::fill(lines + begin, lines + end, Line(pattern));
        }
      });
}

bool TryFillBytes(framework::Tensor& tensor, const void* element) {
  const std::span bytes(static_cast<const std::byte*>(element),
                        SizeOf(tensor.dtype()));
  if (std::ranges::count(bytes, bytes[0]) != std::ssize(bytes)) return false;
  platform::cuda::Fill(tensor.place(), tensor.raw_data(), bytes[0],
                       ByteSize(tensor.meta()));
  return true;
}

}  // namespace paddle::operators

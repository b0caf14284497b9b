#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace paddle::platform {

// The bits of the floating-point control register that affect results. Both
// modes round to nearest and never trap. The second takes subnormals for 0.
#ifdef __x86_64__
inline constexpr uint64_t kFloatModeBits = 0xffc0;  // Of MXCSR.
inline constexpr uint64_t kIeeeMode = 0x1f80;
inline constexpr uint64_t kFlushingMode = kIeeeMode | 0x8040;
#elif defined(__aarch64__)
inline constexpr uint64_t kFloatModeBits = 0x07c89f07;  // Of FPCR.
inline constexpr uint64_t kIeeeMode = 0;
inline constexpr uint64_t kFlushingMode = 1 << 24;
#else
#error "Paddlet supports x86-64 and AArch64."
#endif

// Puts this thread in a mode for a scope. ParallelFor hands it on to workers.
class ScopedFloatMode {
 public:
  explicit ScopedFloatMode(uint64_t mode)
      : saved_(Read()), differs_((saved_ & kFloatModeBits) != mode) {
    if (differs_) Write((saved_ & ~kFloatModeBits) | mode);
  }
  ~ScopedFloatMode() {
    if (differs_) Write(saved_);
  }

  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;

  static bool IsFlushing() {
    return (Read() & kFloatModeBits) == kFlushingMode;
  }

 private:
#ifdef __x86_64__
  static uint64_t Read() { return _mm_getcsr(); }
  static void Write(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#else
  static uint64_t Read() {
    uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void Write(uint64_t mode) { asm volatile("msr fpcr, %0" ::"r"(mode)); }
#endif

  uint64_t saved_;
  bool differs_;
};

// A host, or any library in it that was built with fast-math, may have left the
// thread in another mode, which would change results.
class ScopedIeeeMode : public ScopedFloatMode {
 public:
  ScopedIeeeMode() : ScopedFloatMode(kIeeeMode) {}
};

}  // namespace paddle::platform

#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace paddle::platform {

// Puts this thread in IEEE 754's default mode for a scope: round to nearest,
// keep subnormals, never trap. A host, or any library in it that was built with
// fast-math, may have left the thread in another, which would change results.
class ScopedIeeeMode {
 public:
  ScopedIeeeMode() : saved_(Read()) {
    if (Differs()) Write((saved_ & ~kControlBits) | kIeee);
  }
  ~ScopedIeeeMode() {
    if (Differs()) Write(saved_);
  }
  ScopedIeeeMode(const ScopedIeeeMode&) = delete;
  ScopedIeeeMode& operator=(const ScopedIeeeMode&) = delete;

 private:
#ifdef __x86_64__
  static constexpr uint64_t kControlBits = 0xffc0;  // Of MXCSR.
  static constexpr uint64_t kIeee = 0x1f80;
  static uint64_t Read() { return _mm_getcsr(); }
  static void Write(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kControlBits = 0x07c89f07;  // Of FPCR.
  static constexpr uint64_t kIeee = 0;
  static uint64_t Read() {
    uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void Write(uint64_t mode) { asm volatile("msr fpcr, %0" ::"r"(mode)); }
#else
#error "Paddlet supports x86-64 and AArch64."
#endif

  bool Differs() const { return (saved_ & kControlBits) != kIeee; }

  uint64_t saved_;
};

}  // namespace paddle::platform

#pragma once

#include <cfenv>

namespace paddle {

// Leaves this thread as a careless host might: flushing subnormals to zero, and
// rounding upwards.
class ScopedFastMathMode {
 public:
  ScopedFastMathMode() {
    std::fegetenv(&saved_);
    std::fenv_t flushing = saved_;
#ifdef __x86_64__
    flushing.__mxcsr |= 0x8040;
#else
    flushing.__fpcr |= 1 << 24;
#endif
    std::fesetenv(&flushing);
    std::fesetround(FE_UPWARD);
  }
  ~ScopedFastMathMode() { std::fesetenv(&saved_); }
  ScopedFastMathMode(const ScopedFastMathMode&) = delete;
  ScopedFastMathMode& operator=(const ScopedFastMathMode&) = delete;

 private:
  std::fenv_t saved_{};
};

inline bool KeepsSubnormals() {
  const volatile float smallest_normal = 0x1p-126F;
  const volatile float half = smallest_normal / 2;
  return half != 0;
}

inline bool RoundsToNearest() {
  const volatile float tiny = 0x1p-30F;
  const volatile float above = 1 + tiny;
  const volatile float below = 1 - tiny;
  return above == below;
}

}  // namespace paddle

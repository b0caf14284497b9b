#pragma once

#include <cstdint>

#include "platform/base/hostdevice.h"

namespace paddle {

// For a >= 0 and b > 0. It cannot overflow.
HOSTDEVICE constexpr int64_t CeilDiv(int64_t a, int64_t b) {
  return a / b + (a % b == 0 ? 0 : 1);
}

}  // namespace paddle

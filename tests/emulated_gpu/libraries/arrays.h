// What the libraries' stand-ins compute on.

#pragma once

#include <cstdint>
#include <vector>

#include "tests/emulated_gpu/device/numbers.h"

namespace paddle::emulator {

using Sizes = std::vector<int64_t>;
using Numbers = std::vector<double>;

int64_t Product(const Sizes& sizes);

// Strided elements in a device's memory. The Numbers are in row-major order.
struct Array {
  Numbers Load(int device) const;
  void Store(int device, const Numbers& numbers) const;

  const void* data;
  Type type;
  Sizes sizes;
  Sizes strides;
};

void RoundAllToTf32(Numbers& numbers);

}  // namespace paddle::emulator

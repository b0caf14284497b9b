#include "tests/emulated_gpu/libraries/arrays.h"

#include <cstring>
#include <functional>
#include <numeric>

#include "tests/emulated_gpu/device/fault.h"
#include "tests/emulated_gpu/device/memory.h"

namespace paddle::emulator {
namespace {

// Calls `body` with the bytes of each element in turn.
void ForEachElement(const Array& array, int device, const auto& body) {
  const size_t size = array.type.bytes();
  if (reinterpret_cast<uintptr_t>(array.data) % size != 0)
    Fault("a library is given a misaligned array");
  const size_t rank = array.sizes.size();
  int64_t last = 0;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (array.strides[axis] < 0) Fault("a library is given a negative stride");
    last += (array.sizes[axis] - 1) * array.strides[axis];
  }
  std::byte* element =
      Memory::Get().Resolve(array.data, (last + 1) * size, device);
  Sizes index(rank);
  for (int64_t left = Product(array.sizes); left > 0; --left) {
    body(element);
    for (size_t axis = rank; axis-- > 0;) {
      const int64_t step = array.strides[axis] * array.type.bytes();
      if (++index[axis] < array.sizes[axis]) {
        element += step;
        break;
      }
      element -= (index[axis] - 1) * step;
      index[axis] = 0;
    }
  }
}

}  // namespace

int64_t Product(const Sizes& sizes) {
  return std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

Numbers Array::Load(int device) const {
  Numbers numbers;
  numbers.reserve(Product(sizes));
  ForEachElement(*this, device, [&](const std::byte* element) {
    uint64_t bits = 0;
    std::memcpy(&bits, element, type.bytes());
    numbers.push_back(static_cast<double>(ToNumber(bits, type)));
  });
  return numbers;
}

void Array::Store(int device, const Numbers& numbers) const {
  auto number = numbers.begin();
  ForEachElement(*this, device, [&](std::byte* element) {
    // Sums of the narrower types are in float32.
    const double sum = type == kDouble ? *number : static_cast<float>(*number);
    const uint64_t bits = ToFloatBits(sum, type);
    std::memcpy(element, &bits, type.bytes());
    ++number;
  });
}

void RoundAllToTf32(Numbers& numbers) {
  for (double& number : numbers) number = RoundToTf32(number);
}

}  // namespace paddle::emulator

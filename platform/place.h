#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>

#include "platform/base/export.h"

namespace paddle::platform {

enum class DeviceType : uint8_t { kCPU, kCUDA };

// Where a tensor lives and a kernel runs.
struct Place {
  DeviceType type = DeviceType::kCPU;
  int index = 0;

  bool is_cpu() const { return type == DeviceType::kCPU; }
  bool operator==(const Place&) const = default;
};

constexpr Place CPUPlace() { return {}; }
constexpr Place CUDAPlace(int index = 0) { return {DeviceType::kCUDA, index}; }

// Reads "cpu", "cuda" or "cuda:N". The device need not exist.
PADDLET_API Place ParsePlace(std::string_view text);

PADDLET_API std::ostream& operator<<(std::ostream& out, DeviceType type);
PADDLET_API std::ostream& operator<<(std::ostream& out, Place place);

}  // namespace paddle::platform

namespace paddle {
using platform::CPUPlace;
using platform::CUDAPlace;
using platform::DeviceType;
using platform::Place;
}  // namespace paddle

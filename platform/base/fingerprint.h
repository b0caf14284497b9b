#pragma once

#include <cstdint>
#include <string_view>

namespace paddle::platform {

// Internal: FNV-1a. Unlike std::hash it is the same in every build, so files
// may hold it.
constexpr uint64_t Fingerprint(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes)
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace paddle::platform

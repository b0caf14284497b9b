// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011): random bits as a
// function of a key and a counter, so any thread can compute any of them.

#pragma once

#include <array>
#include <cstdint>

#include "platform/base/hostdevice.h"

namespace paddle::operators {

using PhiloxWords = std::array<uint32_t, 4>;

// The counter's low half is `index`, and its high half `step`.
HOSTDEVICE inline PhiloxWords Philox(uint64_t key, uint64_t step,
                                     uint64_t index) {
  const auto low = [](uint64_t x) { return static_cast<uint32_t>(x); };
  const auto high = [](uint64_t x) { return static_cast<uint32_t>(x >> 32); };
  PhiloxWords words = {low(index), high(index), low(step), high(step)};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * words[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * words[2];
    words = {
        high(second) ^ words[1] ^ (low(key) + round * 0x9E3779B9), low(second),
        high(first) ^ words[3] ^ (high(key) + round * 0xBB67AE85), low(first)};
  }
  return words;
}

}  // namespace paddle::operators

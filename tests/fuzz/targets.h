// Each target gives bytes to a reader, and goes on to prepare and run what that
// accepts. An Error is a fine outcome; anything else is a fault.

#pragma once

#include <cstdint>
#include <string_view>

namespace paddle::test {

// How far an input got.
enum class Outcome : uint8_t { kRefused, kRead, kRan };

// "npy", "tensors", "json", "pdmodel", "pir", "weights" or "archive".
Outcome RunFuzzTarget(std::string_view target, std::string_view bytes);

}  // namespace paddle::test

// Each target gives bytes to a reader, and goes on to prepare and run what that
// accepts. An Error is a fine outcome; anything else is a fault.

#pragma once

#include <string_view>

namespace paddle::test {

// "npy", "json", "pdmodel", "pir" or "weights". Returns whether all went well.
bool RunFuzzTarget(std::string_view target, std::string_view bytes);

}  // namespace paddle::test

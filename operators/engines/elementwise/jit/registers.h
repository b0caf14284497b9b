#pragma once

#include <optional>
#include <vector>

#include "operators/engines/elementwise/jit/vector_code.h"

namespace paddle::operators::jit {

inline constexpr int kUnused = -1;

// The register for each instruction's result: kUnused if nothing needs it, and
// anything else for a store. Constants keep theirs for the whole loop. Masks
// share the vector registers if `masks` is 0. Nothing is spilled, so there is
// no answer if there are too few.
std::optional<std::vector<int>> AssignRegisters(const VectorCode& code,
                                                int vectors, int masks);

}  // namespace paddle::operators::jit

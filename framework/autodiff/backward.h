// Reverse-mode differentiation, by appending ops to a program.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "framework/builder/build_context.h"

namespace paddle::framework {

// For each of `inputs`, the sum of `upstream` times the derivative of `output`,
// or nothing where that is zero throughout. Throws ValueError, naming the op,
// if a gradient would have to pass one that has none; the program may then have
// grown.
std::vector<std::optional<Symbol>> Differentiate(
    Symbol output, Symbol upstream, std::span<const Symbol> inputs);

// The same, summed over several outputs.
struct WeightedOutput {
  Symbol output;
  Symbol upstream;
};
std::vector<std::optional<Symbol>> Differentiate(
    std::span<const WeightedOutput> outputs, std::span<const Symbol> inputs);

}  // namespace paddle::framework

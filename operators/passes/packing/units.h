// Finds the values that quantisation has left as multiples of a unit.

#pragma once

#include <vector>

#include "framework/ir/graph.h"

namespace paddle::operators {

// By ValueId: a positive number such that each element is NaN, or within its
// rounding of that number times an int8. Otherwise 0.
std::vector<double> FindUnits(const framework::Graph& graph);

}  // namespace paddle::operators

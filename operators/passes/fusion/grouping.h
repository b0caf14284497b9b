#pragma once

#include <span>
#include <vector>

#include "framework/op/op_context.h"

namespace paddle::operators {

inline constexpr int kUnjoinable = -1;

// Gathers nodes of the same kind that feed one another, or that are neighbours
// and read the same value. Each group lists indices into `nodes`, in order. The
// groups come in an order in which they can run, near that of the nodes.
std::vector<std::vector<int>> GroupNodes(std::span<const framework::Node> nodes,
                                         std::span<const int> kinds);

}  // namespace paddle::operators

#pragma once

#include <utility>
#include <vector>

#include "framework/op/op_context.h"

namespace paddle::operators {

// Leaves the `chosen` of `nodes` empty, and puts what `join` makes of them in
// the last one's place, so that all their inputs come before it.
inline void JoinNodes(std::vector<framework::Node>& nodes,
                      const std::vector<const framework::Node*>& chosen,
                      framework::Node (*join)(std::vector<framework::Node>)) {
  std::vector<framework::Node> members;
  members.reserve(chosen.size());
  for (const framework::Node* node : chosen)
    members.push_back(std::exchange(nodes[node - nodes.data()], {}));
  nodes[chosen.back() - nodes.data()] = join(std::move(members));
}

}  // namespace paddle::operators

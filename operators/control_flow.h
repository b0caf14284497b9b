// Branches and loops that the run decides. Their functions are called while the
// program is built. They may use its variables, make layers, and assign.

#pragma once

#include <functional>
#include <vector>

#include "framework/builder/program.h"
#include "platform/base/export.h"

namespace paddle {

using Vars = std::vector<Var>;

// Only one of the two runs. Their results must agree in number, types and
// ranks.
PADDLET_API Vars Cond(const Var& condition,
                      const std::function<Vars()>& if_true,
                      const std::function<Vars()>& if_false);

// Replaces `state` by what `body` makes of it, for as long as `condition`
// holds. Types and ranks must stay. If a size changes, `body` is called again,
// with that size unknown.
PADDLET_API Vars WhileLoop(const std::function<Var(const Vars&)>& condition,
                           const std::function<Vars(const Vars&)>& body,
                           const Vars& state);

}  // namespace paddle

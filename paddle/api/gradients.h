// Differentiation. Gradients are computed by ordinary ops, which are appended
// to the program, so they fuse and can be differentiated again.

#pragma once

#include <optional>
#include <vector>

#include "paddle/api/types.h"
#include "platform/base/export.h"

namespace paddle {

// The gradient of `y` by each of `xs`, in its type and shape. Either `y` has
// one element, or `upstream` gives a weight for each. An input counts with the
// value that it is fed. No gradient passes through a write to a persistable
// variable.
//
// Throws ValueError, and names the op, if one on the way has no gradient.
PADDLET_API std::vector<Var> Gradients(
    const Var& y, const std::vector<Var>& xs,
    const std::optional<Var>& upstream = std::nullopt);

struct ParameterGradient {
  Var parameter;
  Var gradient;
};

// For each of `parameters`. By default, for each persistable variable that
// `loss` has a gradient by.
PADDLET_API std::vector<ParameterGradient> AppendBackward(
    const Var& loss, const std::vector<Var>& parameters = {});

// A copy of `x` that differentiation takes for a constant.
PADDLET_API Var StopGradient(const Var& x);

}  // namespace paddle

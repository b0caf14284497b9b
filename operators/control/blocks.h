// For the gradients of ops that run blocks.

#pragma once

#include "operators/control_flow.h"

namespace paddle::operators {

// Runs `branch` if the 0-D bool holds. Otherwise its results have no value.
Vars When(const Var& condition, const std::function<Vars()>& branch);

// For tensor arrays.
bool IsArray(const Var& x);
Var EmptyArray(const Var& beside);
Var WithElement(const Var& array, const Var& index, const Var& element);
Var ElementLike(const Var& array, const Var& index, const Var& like);

}  // namespace paddle::operators

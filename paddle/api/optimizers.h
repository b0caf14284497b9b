// The update rules. They are elementwise ops, which fuse into one loop for each
// parameter.

#pragma once

#include <optional>
#include <vector>

#include "paddle/api/training.h"

namespace paddle {

// Where `is_taken`, a 0-D bool, is false, the step changes nothing.
void AppendUpdates(const std::vector<ParameterGradient>& pairs,
                   const TrainingOptions& options,
                   const std::optional<Var>& is_taken);

}  // namespace paddle

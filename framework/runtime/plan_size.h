#pragma once

#include <cstddef>

#include "framework/runtime/plan.h"

namespace paddle::framework {

// About how much memory a plan holds: its constants, packed weights and
// attributes, and the records of its steps and values, with a workspace's.
size_t SizeInBytes(const Plan& plan);

}  // namespace paddle::framework

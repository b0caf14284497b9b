#pragma once

#include <iosfwd>

#include "framework/runtime/plan.h"

namespace paddle::cli {

// Prints the plan in Graphviz's language. A fused op is a box around its
// members.
void PrintDot(const framework::Plan& plan, std::ostream& out);

}  // namespace paddle::cli

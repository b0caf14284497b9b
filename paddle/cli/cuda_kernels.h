#pragma once

#include <iosfwd>

#include "framework/ir/graph.h"

namespace paddle::cli {

// Prints the kernels that are generated for the graph, each under a comment
// that names its op, and compiles them for sm_<architecture>.
void PrintCudaKernels(const framework::Graph& graph, int architecture,
                      std::ostream& out);

}  // namespace paddle::cli

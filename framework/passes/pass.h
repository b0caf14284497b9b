// Passes rewrite a graph so that it runs faster. None changes a bit of any
// result, but for the sums of convolutions and products.

#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "framework/ir/graph.h"
#include "platform/device_context.h"

namespace paddle::framework {

struct Pass {
  std::string_view name;
  void (*run)(Graph& graph, const platform::DeviceContext& device);
};

// Runs all but `skipped`, where "all" names every pass.
void RunPasses(Graph& graph, const platform::DeviceContext& device,
               const Strings& skipped);

// Throws NameError for a name that RunPasses would not know.
void RequirePassNames(const Strings& names);

// What the flag or the environment says.
const Strings& DefaultSkippedPasses();

// Drops the ops that no result depends on, and with them any error that they
// would have thrown during the run.
void RemoveDeadOps(Graph& graph, const platform::DeviceContext& device);

// Computes once what several ops compute from the same inputs and attributes.
void MergeCommonSubexpressions(Graph& graph,
                               const platform::DeviceContext& device);

// Runs now the ops that depend on no input, unless their results are large.
void FoldConstants(Graph& graph, const platform::DeviceContext& device);

// The same, but a value that `is_wanted`, by ValueId, may have a wider type
// than its op's inputs, however large it is.
void FoldConversions(Graph& graph, const platform::DeviceContext& device,
                     const std::vector<bool>& is_wanted);

}  // namespace paddle::framework

// The passes that know particular ops. framework/pass.h has the others.

#pragma once

#include "framework/graph.h"
#include "platform/device_context.h"

namespace paddle::operators {

// Drops `assign`. A value never changes, so a copy of it is no different.
void RemoveCopies(framework::Graph& graph,
                  const platform::DeviceContext& device);

// Makes one op of each connected group of elementwise ops.
void FuseElementwiseOps(framework::Graph& graph,
                        const platform::DeviceContext& device);

}  // namespace paddle::operators

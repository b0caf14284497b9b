// Finds the values that quantisation has left as multiples of a unit.

#pragma once

#include <optional>
#include <vector>

#include "framework/ir/graph.h"
#include "framework/passes/pattern.h"
#include "operators/engines/conv/cpu/loops.h"
#include "platform/device_context.h"

namespace paddle::operators {

// By ValueId: a positive number such that each element is NaN, or within its
// rounding of that number times an int8. Otherwise 0.
std::vector<double> FindUnits(const framework::Graph& graph);

struct Quantised {
  framework::ValueId source;
  Quantiser quantiser;
};

// Where `levels` comes from, if two ops that are still in the graph make it as
// a Quantiser would. It must have a unit.
std::optional<Quantised> FindQuantiser(const framework::Dataflow& dataflow,
                                       framework::TensorMeta* metas,
                                       framework::ValueId levels);

// Where only packed layers read the levels that a quantiser has scaled back,
// they read the levels instead, and their results are scaled. Packing then
// absorbs that.
void ScaleAfterLayers(
    framework::Graph& graph, const platform::DeviceContext& device,
    platform::FunctionRef<bool(const framework::Node&)> is_packed);

}  // namespace paddle::operators

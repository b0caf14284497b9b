// The attributes of composite ops, checked. Each function throws ValueError.

#pragma once

#include <cstdint>

#include "operators/common/arguments.h"
#include "operators/composite.h"

namespace paddle::operators {

// The attribute's numbers, or those of the tensors that override it.
sym::Shape ExtentsOf(const CompositeContext& ctx, const IntsArgument& argument);
sym::Extent ExtentOf(const CompositeContext& ctx, const IntArgument& argument);

// The axis of `x` that an attribute names.
int AxisAttr(const framework::OpContext& ctx, const Var& x,
             framework::Key attr = "axis");

// `x` with its channels on axis 1, where a layout attribute says that they may
// be last, and the way back.
Var ChannelsFirst(const framework::OpContext& ctx, const Var& x,
                  framework::Key attr = "data_format");
Var ChannelsBack(const framework::OpContext& ctx, const Var& x,
                 framework::Key attr = "data_format");

}  // namespace paddle::operators

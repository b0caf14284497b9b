// What passes and gradients need to know of the norms.

#pragma once

#include <string>

#include "framework/op/op_context.h"

namespace paddle::operators {

// The trait of batch_norm, and of the elementwise op that a pass makes of it.
struct BatchNormTrait {};

// Whether a batch_norm uses Mean and Variance, not the batch's own statistics.
inline bool UsesStoredStatistics(const framework::OpContext& ctx) {
  return ctx.Attr<bool>("use_global_stats") ||
         (ctx.Attr<bool>("is_test") && !ctx.Attr<bool>("trainable_statistics"));
}

inline int ChannelAxis(const framework::OpContext& ctx, int rank) {
  return ctx.Attr<std::string>("data_layout") == "NHWC" ? rank - 1 : 1;
}

}  // namespace paddle::operators

// What passes and gradients need to know of the norms.

#pragma once

#include <string>

#include "framework/op/op_context.h"

namespace paddle::operators {

// Whether a batch_norm goes by Mean and Variance, not by the batch.
inline bool UsesStoredStatistics(const framework::OpContext& ctx) {
  return ctx.Attr<bool>("use_global_stats") ||
         (ctx.Attr<bool>("is_test") && !ctx.Attr<bool>("trainable_statistics"));
}

inline int ChannelAxis(const framework::OpContext& ctx, int rank) {
  return ctx.Attr<std::string>("data_layout") == "NHWC" ? rank - 1 : 1;
}

}  // namespace paddle::operators

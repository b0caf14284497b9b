// What passes and gradients need to know of the norms.

#pragma once

#include "framework/op_context.h"

namespace paddle::operators {

// Whether a batch_norm goes by Mean and Variance, not by the batch.
inline bool UsesStoredStatistics(const framework::OpContext& ctx) {
  return ctx.Attr<bool>("use_global_stats") ||
         (ctx.Attr<bool>("is_test") && !ctx.Attr<bool>("trainable_statistics"));
}

}  // namespace paddle::operators

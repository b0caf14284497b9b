#pragma once

#include "framework/op_context.h"
#include "platform/errors.h"

namespace paddle::operators {

// For an input that stands for a number: throws ValueError unless it has one
// element, or may turn out to.
inline void RequireSingleValue(const framework::InferContext& ctx,
                               framework::Key slot) {
  const framework::Dims& dims = ctx.Input(slot).dims;
  if (!MayBeEqual(dims, framework::Dims::Filled(dims.rank(), 1))) {
    throw ValueError(slot.name(), " has the shape ", dims,
                     "; expected one element");
  }
}

}  // namespace paddle::operators

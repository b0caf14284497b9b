// What the convolution and pooling ops share.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "framework/op/op_context.h"
#include "operators/engines/conv/layout.h"
#include "operators/engines/conv/window.h"

namespace paddle::operators {

// The trait of the ops of one kind and rank, such as conv2d and its relatives.
struct WindowFamily {
  int rank;               // How many spatial axes.
  std::string grad_type;  // The op that gives their gradients.
};

// An op with that trait, and with the attributes strides, paddings,
// padding_algorithm and data_format.
framework::OpDef WindowOp(std::string type, std::string doc,
                          const WindowFamily& family);

inline const WindowFamily& FamilyOf(const framework::OpContext& ctx) {
  return *ctx.def().trait<WindowFamily>();
}

inline Layout ImageLayoutOf(const framework::OpContext& ctx) {
  return {ctx, "data_format", FamilyOf(ctx).rank + 2};
}

// All but the positions, from those attributes. `dims` are the image's, with
// the channels first.
Window ReadWindow(const framework::OpContext& ctx, const framework::Dims& dims,
                  const framework::Dims& kernel_sizes,
                  const framework::Dims& dilations);

// `given`, if it is `rank` numbers of at least `least`. Else throws ValueError.
framework::Dims OnePerAxis(const framework::Ints& given, int rank,
                           std::string_view name, int64_t least);

// Throws ValueError unless `size` is unknown, or from 1 to 2^31 - 1.
void RequireSpatialSize(int64_t size, std::string_view what);

}  // namespace paddle::operators

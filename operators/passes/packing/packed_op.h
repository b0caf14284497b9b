#pragma once

#include <memory>
#include <vector>

#include "framework/op/op_def.h"
#include "operators/engines/conv/cpu/packed_filter.h"
#include "operators/passes/packing/epilogue.h"

namespace paddle::operators {

struct PackedLayer {
  // Where the channels of its input and output are.
  enum class Form : uint8_t { kNchw, kNhwc, kRows };

  const NetworkLoops& loops;
  Form form;
  int64_t inputs;  // The length of a row.
  Epilogue epilogue;
  std::shared_ptr<const PackedFilter> filter;
  int64_t weight_bytes;
  size_t num_members;  // The ops that it stands for.
  bool may_chain;      // See ConvolveChain.
};

// One layer, or a chain of them.
using PackedPayload = std::vector<std::shared_ptr<const PackedLayer>>;

// A layer's op, with no kernel yet. Its node's members are a convolution or a
// product, and then its epilogue's ops.
framework::OpDef LayerOp();

// That op for the CPU, whose node has a PackedPayload. A chain has the members
// and the residuals of each layer in turn.
const framework::OpDef& PackedOp();

}  // namespace paddle::operators

#pragma once

#include <memory>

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
};

using PackedPayload = std::shared_ptr<const PackedLayer>;

// A layer's op, with no kernel yet. Its node's members are a convolution or a
// product, and then its epilogue's ops.
framework::OpDef LayerOp();

// That op for the CPU. Its node has a PackedPayload.
const framework::OpDef& PackedOp();

}  // namespace paddle::operators

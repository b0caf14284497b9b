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

// Its node's members are a convolution or a product, and then its epilogue's
// ops. It has a PackedPayload, and runs only on the CPU.
const framework::OpDef& PackedOp();

}  // namespace paddle::operators

#pragma once

#include <memory>
#include <optional>

#include "framework/op/op_def.h"
#include "operators/engines/conv/cuda/gpu_epilogue.h"
#include "operators/passes/packing/packed_op.h"

namespace paddle::operators {

// A GPU's counterpart of PackedLayer.
struct GpuLayer {
  // `filter` is [outputs, inputs, 1, 1] for a product. Unless the epilogue has
  // scaled it, or its layout is to change, the layer shares its memory.
  GpuLayer(PackedLayer::Form form, const framework::Tensor& filter,
           bool is_transposed, const Epilogue& epilogue);

  PackedLayer::Form form;
  bool is_transposed;
  framework::Tensor filter;
  std::optional<GpuEpilogue> epilogue;
};

using GpuLayerPayload = std::shared_ptr<const GpuLayer>;

// As PackedOp, but with a GpuLayerPayload.
const framework::OpDef& GpuLayerOp();

}  // namespace paddle::operators

#include "framework/op/op_context.h"

#include <utility>

#include "framework/ir/graph.h"
#include "framework/runtime/deferred_errors.h"
#include "framework/runtime/workspace.h"
#include "platform/errors.h"

namespace paddle::framework {

void OpContext::ThrowMisuse(Key name, const char* problem) {
  throw NameError("the op's code asks for ", Quote(name.name()), ", which ",
                  problem);
}

std::span<const size_t> OpContext::InputsOverwrittenBy(size_t output) const {
  return node_.block->overwritten_inputs[output];
}

const TensorMeta& InferContext::BlockResult(size_t output) const {
  const Graph& graph = node().block->graph;
  return graph.metas()[graph.results()[output]];
}

bool InferContext::BlockReads(size_t position) const {
  return node().block->reads_input[position];
}

std::vector<Tensor> ExecutionContext::RunBlock(
    std::vector<Tensor> inputs) const {
  std::vector<Tensor> outputs(num_outputs());
  block_->RunBlock(std::move(inputs), outputs);
  return outputs;
}

Tensor& ExecutionContext::AllocateOutput(Key slot, const Dims& dims,
                                         size_t index) const {
  if (def().access() != MemoryAccess::kAllocatesOutputs) {
    throw ValueError(
        "the kernel calls AllocateOutput, but the op's MemoryAccess is not "
        "kAllocatesOutputs");
  }
  const ValueId id = OutputId(slot, index);
  const TensorMeta& inferred = inferred_[id];
  if (!dims.is_known() || !MayBeEqual(dims, inferred.dims)) {
    throw ValueError("the kernel allocates its output ", slot.name(), " as ",
                     dims, "; expected known sizes that match the inferred ",
                     inferred.dims);
  }
  return tensors_[id] = Tensor(inferred.dtype, dims, GetPlace());
}

void ExecutionContext::RequireOutputs() const {
  for (size_t slot = 0; slot < def().outputs().size(); ++slot) {
    for (const ValueId id : node().outputs.slot(slot)) {
      if (tensors_[id].defined()) continue;
      throw ValueError("the kernel did not allocate its output ",
                       def().outputs()[slot].name);
    }
  }
}

int32_t* ExecutionContext::ErrorFlag(MakeError make_error,
                                     const Node* member) const {
  return errors_.Flag(member != nullptr ? *member : node(), make_error);
}

IndexReporter ExecutionContext::index_reporter() const {
  return errors_.indices().ReporterFor(node());
}

}  // namespace paddle::framework

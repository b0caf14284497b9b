// What inference functions and kernels see of the op that they serve.

#pragma once

#include <algorithm>
#include <any>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "framework/op/key.h"
#include "framework/op/op_def.h"
#include "framework/tensor/index_fault.h"
#include "framework/tensor/tensor.h"
#include "platform/base/export.h"
#include "platform/base/function_ref.h"
#include "platform/device_context.h"

namespace paddle::framework {

// Internal: numbers the tensors of a checked program. Each is written once.
using ValueId = int;

// Internal: the values in an op's input slots, or in its output slots.
struct SlotValues {
  std::vector<ValueId> ids;  // Slot by slot, in the definition's order.
  std::vector<int> starts;   // Where each slot begins in `ids`, then the end.

  std::span<const ValueId> slot(size_t index) const {
    return {ids.data() + starts[index], ids.data() + starts[index + 1]};
  }
};

struct Block;
class Graph;

// Internal: one use of an op, with every name resolved.
struct Node {
  const OpDef* def = nullptr;
  int position = 0;  // In the program that it came from.
  SlotValues inputs;
  SlotValues outputs;
  std::vector<std::optional<Attribute>> attrs;  // In the definition's order.

  // The ops that a pass joined into this one. Its outputs are some of theirs,
  // and it is their inference that gives their shapes.
  std::vector<Node> members;

  // If an attribute names a block: that block, checked. The op's inputs are the
  // variables that it sees, and the op's outputs those that it leaves.
  std::shared_ptr<const Block> block;

  // If the op is a composite: the ops that it stands for, on its inputs.
  std::shared_ptr<const Graph> body;

  // If it was part of a composite, that op, for messages.
  const OpDef* part_of = nullptr;

  // What a pass has worked out for the kernel, such as packed weights.
  std::any payload;
  size_t payload_bytes = 0;  // About how much memory that holds.

  // Whether its outputs of rank 4 are to have axis 1 innermost in memory.
  bool puts_channels_last = false;

  // Whether it, or an op in its block, is one that other processes wait for.
  bool is_collective = false;
};

using MakeError = std::exception_ptr (*)();

class DeferredErrors;
class Workspace;

// Asking for a slot or attribute that the op does not define, or that is absent
// where the accessor needs it, throws.
class PADDLET_API OpContext {
 public:
  const Node& node() const { return node_; }  // Internal.
  const OpDef& def() const { return *node_.def; }

  template <typename T>
  const T& Attr(Key name) const {
    const T* value = OptionalAttr<T>(name);
    if (value == nullptr) ThrowMisuse(name, "was not given");
    return *value;
  }

  // Null if the attribute was left out.
  template <typename T>
  const T* OptionalAttr(Key name) const {
    const std::optional<Attribute>& attr =
        node_.attrs[IndexOf(def().attrs(), name)];
    if (!attr) return nullptr;
    const T* value = std::get_if<T>(&*attr);
    if (value == nullptr) ThrowMisuse(name, "is defined with another type");
    return value;
  }

  // A ChoiceAttr, as an enum that lists the choices in the same order.
  template <typename Enum>
  Enum Choice(Key name) const {
    const Strings& all = def().attrs()[IndexOf(def().attrs(), name)].choices;
    return static_cast<Enum>(
        std::find(all.begin(), all.end(), Attr<std::string>(name)) -
        all.begin());
  }

  bool HasInput(Key slot) const { return InputCount(slot) > 0; }
  bool HasOutput(Key slot) const { return OutputCount(slot) > 0; }
  size_t InputCount(Key slot) const { return InputIds(slot).size(); }
  size_t OutputCount(Key slot) const { return OutputIds(slot).size(); }

  // The tensors in all the input slots together.
  size_t num_inputs() const { return node_.inputs.ids.size(); }

  size_t num_outputs() const { return node_.outputs.ids.size(); }

  // Internal, for an op with a block: where among the inputs an output's
  // variable is.
  std::span<const size_t> InputsOverwrittenBy(size_t output) const;

  // Where among the inputs the slot's first is.
  size_t InputPosition(Key slot) const {
    return node_.inputs.starts[IndexOf(def().inputs(), slot)];
  }

 protected:
  explicit OpContext(const Node& node) : node_(node) {}

  ValueId InputId(Key slot, size_t index) const {
    return Pick(InputIds(slot), slot, index);
  }
  ValueId OutputId(Key slot, size_t index) const {
    return Pick(OutputIds(slot), slot, index);
  }

 private:
  template <typename Def>
  size_t IndexOf(const std::vector<Def>& defs, Key name) const {
    for (size_t i = 0; i < defs.size(); ++i) {
      if (defs[i].hash == name.hash()) return i;
    }
    ThrowMisuse(name, "is not defined");
  }
  std::span<const ValueId> InputIds(Key slot) const {
    return node_.inputs.slot(IndexOf(def().inputs(), slot));
  }
  std::span<const ValueId> OutputIds(Key slot) const {
    return node_.outputs.slot(IndexOf(def().outputs(), slot));
  }
  static ValueId Pick(std::span<const ValueId> ids, Key slot, size_t index) {
    if (index >= ids.size()) ThrowMisuse(slot, "was not given");
    return ids[index];
  }
  [[noreturn]] static void ThrowMisuse(Key name, const char* problem);

  const Node& node_;
};

class PADDLET_API InferContext : public OpContext {
 public:
  // Internal: gives a value's elements, or null until they are computed.
  using FindTensor = platform::FunctionRef<const Tensor*(ValueId)>;

  // Internal. `metas` is indexed by ValueId.
  InferContext(const Node& node, TensorMeta* metas,
               const FindTensor* find = nullptr)
      : OpContext(node), metas_(metas), find_(find) {}

  const TensorMeta& Input(Key slot, size_t index = 0) const {
    return metas_[InputId(slot, index)];
  }
  const TensorMeta& InputAt(size_t position) const {
    return metas_[node().inputs.ids[position]];
  }
  TensorMeta& Output(Key slot, size_t index = 0) {
    return metas_[OutputId(slot, index)];
  }
  const TensorMeta& Output(Key slot, size_t index = 0) const {
    return metas_[OutputId(slot, index)];
  }

  // Internal: the context of one of node().members.
  InferContext For(const Node& member) const { return {member, metas_, find_}; }

  // Internal, for an op with a block: what the block leaves in an output's
  // variable, and whether it reads the input at `position`.
  const TensorMeta& BlockResult(size_t output) const;
  bool BlockReads(size_t position) const;

  // For a shape or plan that depends on an input's elements. This is null until
  // they have been computed: leave the size unknown, and InferShape is called
  // again before Replan. The tensor may be on any place.
  const Tensor* InputTensor(Key slot, size_t index = 0) const {
    return find_ ? (*find_)(InputId(slot, index)) : nullptr;
  }

 private:
  TensorMeta* metas_;
  const FindTensor* find_;
};

class PADDLET_API ExecutionContext : public OpContext {
 public:
  // Internal. `tensors` is indexed by ValueId, and so is `inferred`, which only
  // AllocateOutput reads.
  ExecutionContext(const Node& node, Tensor* tensors,
                   const platform::DeviceContext& device, const std::any& plan,
                   DeferredErrors& errors, Workspace* block = nullptr,
                   const TensorMeta* inferred = nullptr)
      : OpContext(node),
        tensors_(tensors),
        device_(device),
        plan_(plan),
        errors_(errors),
        block_(block),
        inferred_(inferred) {}

  const Tensor& Input(Key slot, size_t index = 0) const {
    return tensors_[InputId(slot, index)];
  }
  const Tensor& InputAt(size_t position) const {
    return tensors_[node().inputs.ids[position]];
  }

  // Already of the inferred type and shape; see MemoryAccess.
  Tensor& Output(Key slot, size_t index = 0) const {
    return tensors_[OutputId(slot, index)];
  }

  // For MemoryAccess::kAllocatesOutputs: makes the output contiguous and
  // uninitialised. Throws ValueError if `dims` contradicts the inferred shape.
  Tensor& AllocateOutput(Key slot, const Dims& dims, size_t index = 0) const;

  // Internal: throws unless the kernel has allocated every output.
  void RequireOutputs() const;

  // What the kernel's Replan left.
  template <typename T>
  const T& plan() const {
    return std::any_cast<const T&>(plan_);
  }

  // For an error in the elements, which a functor on a GPU cannot throw. It
  // sets this flag to 1 instead, and the run throws at its end. `member` is
  // internal: the one of node().members to name.
  int32_t* ErrorFlag(MakeError make_error, const Node* member = nullptr) const;

  // Internal: on a GPU, where to report an index that is out of range.
  IndexReporter index_reporter() const;

  // Internal: runs the op's block, on one tensor for each of the op's inputs.
  // Returns one for each of its outputs.
  std::vector<Tensor> RunBlock(std::vector<Tensor> inputs) const;

  Place GetPlace() const { return device_.GetPlace(); }

  template <typename DeviceContext>
  const DeviceContext& device_context() const {
    return static_cast<const DeviceContext&>(device_);
  }

 private:
  Tensor* tensors_;
  const platform::DeviceContext& device_;
  const std::any& plan_;
  DeferredErrors& errors_;
  Workspace* block_;
  const TensorMeta* inferred_;
};

}  // namespace paddle::framework

#include <algorithm>
#include <any>

#include "framework/op/op_kernel.h"
#include "framework/passes/pass.h"
#include "framework/runtime/deferred_errors.h"
#include "platform/errors.h"

namespace paddle::framework {
namespace {

// A result that is larger than this and than its inputs is quicker to compute
// again than to read from memory, and would weigh on the plan.
constexpr int64_t kAlwaysWorthKeeping = 64 << 10;

class Folder {
 public:
  Folder(Graph& graph, const platform::DeviceContext& device,
         const std::vector<bool>& is_wanted)
      : graph_(graph),
        device_(device),
        is_wanted_(is_wanted),
        metas_(graph.metas()),
        tensors_(metas_.size()),
        uses_(graph.CountUses()) {
    for (const auto& [id, tensor] : graph.constants()) tensors_[id] = tensor;
  }

  // Returns whether the node's outputs are now constants.
  bool Fold(const Node& node) {
    const auto is_constant = [this](ValueId id) {
      return tensors_[id].defined();
    };
    if (node.def->access() == MemoryAccess::kDynamic || node.is_collective ||
        !std::ranges::all_of(node.inputs.ids, is_constant))
      return false;
    if (!TryToEvaluate(node)) {
      for (const ValueId id : node.outputs.ids) tensors_[id] = {};
      return false;
    }
    for (const ValueId id : node.inputs.ids) {
      if (--uses_[id] > 0) continue;
      // At once, so that the next result can have the memory.
      tensors_[id] = {};
      graph_.DropConstant(id);
    }
    return true;
  }

  void AddConstants() const {
    for (ValueId id = 0; id < std::ssize(tensors_); ++id) {
      if (tensors_[id].defined() && uses_[id] > 0)
        graph_.SetConstant(id, tensors_[id]);
    }
  }

 private:
  int64_t BytesOf(const SlotValues& slots) const {
    int64_t most = 0;
    for (const ValueId id : slots.ids)
      most = std::max(most, ByteSize(metas_[id]));
    return most;
  }

  bool IsWantedConversion(const Node& node) const {
    if (is_wanted_.empty() || node.outputs.ids.empty()) return false;
    const ValueId result = node.outputs.ids[0];
    return is_wanted_[result] &&
           std::ranges::any_of(node.inputs.ids, [&](ValueId id) {
             return metas_[id].dims == metas_[result].dims;
           });
  }

  // A view of a broadcast may have to be a copy, so a view counts as large
  // unless it is of the op's own attributes.
  bool IsWorthKeeping(const Node& node) const {
    return (node.def->access() == MemoryAccess::kView &&
            node.inputs.ids.empty()) ||
           IsWantedConversion(node) ||
           BytesOf(node.outputs) <=
               std::max(kAlwaysWorthKeeping, BytesOf(node.inputs));
  }

  // After an error the node stays, so that the run throws it and says where.
  bool TryToEvaluate(const Node& node) {
    try {
      return Evaluate(node);
    } catch (const Error&) {
      return false;
    } catch (const MemberError&) {
      return false;
    }
  }

  bool Evaluate(const Node& node) {
    const auto look_up = [this](ValueId id) -> const Tensor* {
      return &tensors_[id];
    };
    const InferContext::FindTensor find = look_up;
    InferContext ctx(node, metas_.data(), &find);
    for (const ValueId id : node.outputs.ids) metas_[id].dims = {};
    node.def->infer_shape()(ctx);
    const MemoryAccess access = node.def->access();
    const bool kernel_allocates = access == MemoryAccess::kAllocatesOutputs;
    if (!kernel_allocates) {
      if (!IsWorthKeeping(node)) return false;
      for (const ValueId id : node.outputs.ids) {
        tensors_[id] =
            Tensor(metas_[id].dtype, metas_[id].dims, device_.GetPlace());
      }
    }
    if (access == MemoryAccess::kDense || kernel_allocates) {
      for (const ValueId id : node.inputs.ids)
        tensors_[id] = tensors_[id].Contiguous();
    }
    const auto kernel = node.def
                            ->FindKernel(device_.GetPlace().type,
                                         metas_[node.outputs.ids[0]].dtype)
                            .create(ctx);
    std::any plan;
    kernel->Replan(ctx, plan);
    DeferredErrors errors(device_);
    const ExecutionContext run(node, tensors_.data(), device_, plan, errors,
                               /*block=*/nullptr, metas_.data());
    kernel->Compute(run);
    if (const auto failure = errors.Collect()) throw MemberError(*failure);
    if (!kernel_allocates) return true;
    run.RequireOutputs();
    for (const ValueId id : node.outputs.ids) metas_[id] = tensors_[id].meta();
    return IsWorthKeeping(node);
  }

  Graph& graph_;
  const platform::DeviceContext& device_;
  // By ValueId.
  const std::vector<bool>& is_wanted_;
  std::vector<TensorMeta> metas_;
  std::vector<Tensor> tensors_;
  std::vector<int> uses_;  // By the nodes that are left.
};

}  // namespace

void FoldConstants(Graph& graph, const platform::DeviceContext& device) {
  FoldConversions(graph, device, {});
}

void FoldConversions(Graph& graph, const platform::DeviceContext& device,
                     const std::vector<bool>& is_wanted) {
  const auto is_source = [](const Node& node) {
    return node.inputs.ids.empty();
  };
  if (graph.constants().empty() &&
      std::ranges::none_of(graph.nodes(), is_source))
    return;
  Folder folder(graph, device, is_wanted);
  graph.Rewrite([&folder](const Node& node) {
    return folder.Fold(node) ? &node.outputs.ids : nullptr;
  });
  folder.AddConstants();
}

}  // namespace paddle::framework

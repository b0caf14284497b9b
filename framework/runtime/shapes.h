#pragma once

#include <any>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "framework/op/member_error.h"
#include "framework/runtime/plan.h"
#include "platform/errors.h"

namespace paddle::framework {

// What follows from the shapes of a run's inputs: every value's shape, each
// kernel's plan, and the results of the shape ops. It is worked out when
// they change, except for the data-dependent steps, which need the elements of
// a run.
class Shapes {
 public:
  // `tensors` is the workspace's, by ValueId.
  Shapes(const Plan& plan, Tensor* tensors);

  // Takes note of an input. Throws if it is not as declared.
  void Bind(const char* role, ValueId id, const Tensor& tensor) {
    const bool is_as_before =
        !plan_.is_block && tensor.defined() && tensor.meta() == metas_[id];
    if (!is_as_before) Rebind(role, id, tensor);
  }

  bool are_current() const { return are_current_; }
  void Infer();

  // Whether no step is data-dependent.
  bool are_static() const { return are_static_; }

  // Call these just before a step, and just after one whose kernel sets
  // its outputs' shapes.
  void Complete(size_t step) {
    if (steps_[step].is_data_dependent) InferDuringRun(step);
  }
  void Observe(const Node& node);

  const TensorMeta& operator[](ValueId id) const { return metas_[id]; }
  const TensorMeta* metas() const { return metas_.data(); }
  const std::any& kernel_plan(size_t step) const { return steps_[step].plan; }
  const OpKernelBase& kernel(size_t step) const {
    return steps_[step].kernel ? *steps_[step].kernel
                               : *plan_.steps[step].kernel;
  }

  // What a shape op gave, on the plan's place.
  const Tensor& sizes(ValueId id) const { return sizes_.at(id).placed; }

  // Throws ValueError if control flow has left the value undefined.
  void RequireValue(ValueId id) const;

  std::string Describe(const Node& node) const {
    return plan_.graph.Describe(node, metas_.data());
  }

  // Calls `body`, and names the node, or the member at fault, in any error.
  template <typename Body>
  void NamingOnError(const Node& node, const Body& body) const {
    const Node* at_fault = &node;
    try {
      try {
        body();
      } catch (const MemberError& from_member) {
        at_fault = from_member.member;
        std::rethrow_exception(from_member.error);
      }
    } catch (Error& error) {
      error.AddContext(Describe(*at_fault));
      throw;
    }
  }

 private:
  struct Step {
    std::any plan;
    bool is_data_dependent = false;
    // If data-dependent: whether the plan holds for any run with `input_dims`.
    bool is_reusable = false;
    std::vector<Dims> input_dims;
    // If the kernel allocates its outputs: their shapes before Observe.
    std::vector<Dims> inferred_dims;
    // A kernel may rely on ranks, so other ranks than the graph's get another.
    std::shared_ptr<const OpKernelBase> kernel;
    std::vector<int> kernel_ranks;
  };

  struct Sizes {
    Tensor host;
    Tensor placed;
  };

  enum class When : uint8_t { kBeforeRun, kDuringRun };

  void Rebind(const char* role, ValueId id, const Tensor& tensor);
  void InferDuringRun(size_t step);
  bool Replan(size_t step, When when);
  void MatchKernelToRanks(size_t step);
  void ComputeSizes(size_t step);

  const Plan& plan_;
  Tensor* const tensors_;
  std::vector<TensorMeta> metas_;        // By ValueId.
  std::vector<bool> is_data_dependent_;  // By ValueId.
  std::vector<Step> steps_;
  std::unordered_map<ValueId, Sizes> sizes_;
  bool are_current_ = false;
  bool are_static_ = false;
};

}  // namespace paddle::framework

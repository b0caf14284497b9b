#pragma once

#include <any>
#include <memory>
#include <span>
#include <vector>

#include "framework/executor.h"
#include "framework/plan.h"
#include "framework/tensor.h"

namespace paddle::framework {

// The changing half of a prepared program: one thread's tensors, shapes and
// spare memory. It is kept between runs, so that a run with the shapes of the
// last infers nothing and allocates only its outputs.
class Workspace {
 public:
  explicit Workspace(const Plan& plan);

  // See PreparedProgram::Run.
  void Run(std::span<const Tensor> inputs, std::span<Tensor> outputs);
  std::vector<OpTiming> Profile(std::span<const Tensor> inputs,
                                std::span<Tensor> outputs);

 private:
  template <typename AroundStep>
  void Execute(std::span<const Tensor> inputs, std::span<Tensor> outputs,
               const AroundStep& around_step);
  void Bind(const char* role, ValueId id, const Tensor& tensor);
  void InferShapes();
  bool Replan(size_t step, const Tensor* tensors);
  bool InferShape(const Node& node, const Tensor* tensors);
  template <typename Body>
  auto NamingOnError(const Node& node, const Body& body) const;
  void CheckResults(std::span<const Tensor> outputs) const;
  void CheckDestination(size_t fetch, const Tensor& destination) const;

  void RunStep(size_t index, std::span<const Tensor> outputs);
  bool WritesInPlace(size_t step, ValueId id,
                     std::span<const Tensor> outputs) const;
  bool OverlapsOthers(size_t fetch, std::span<const Tensor> outputs) const;
  void MakeContiguous(ValueId id);
  bool Inherit(size_t step, ValueId id);
  void Provide(ValueId id);
  void Release(ValueId id);

  void Deliver(std::span<Tensor> outputs);
  Tensor Detach(ValueId id, Place place);
  void Clear(bool everything);

  const Plan& plan_;
  const Place place_;

  // By ValueId.
  std::vector<Tensor> tensors_;
  std::vector<TensorMeta> metas_;
  std::vector<bool> owns_block_;  // Its memory returns to spare_ when it dies.

  std::vector<std::any> kernel_plans_;  // By step.
  bool shapes_are_current_ = false;
  std::vector<bool> infers_late_;   // By step: its shapes depend on elements.
  bool shapes_are_static_ = false;  // No step infers late.

  // By fetch: the caller's tensor for it shares memory with another of theirs.
  std::vector<bool> is_overlapped_;

  std::vector<std::shared_ptr<platform::Allocation>> spare_;
  std::vector<Tensor> results_;  // The fetches, then the new state.
};

}  // namespace paddle::framework

// The eager path, which C++ and Python share. A Computation only appends ops.
// On variables that is all there is to do; on tensors, it is appended to a
// program of its own, whose plan is cached.

#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framework/op/op_def.h"
#include "framework/runtime/plan_cache.h"
#include "paddle/api/types.h"

namespace paddle {

using framework::PlanKey;

class Computation {
 public:
  // Each result is a list of variables, usually of one.
  using Results = std::vector<std::vector<Var>>;

  Computation() = default;
  Computation(const Computation&) = delete;
  Computation& operator=(const Computation&) = delete;
  virtual ~Computation() = default;

  virtual Results Build(Program& program,
                        const std::vector<Var>& inputs) const = 0;
  virtual size_t num_results() const { return 1; }

  // Everything that Build depends on, other than its inputs.
  virtual PlanKey Key() const = 0;

  // Whether Build needs its inputs' sizes, and not only their types and ranks.
  virtual bool NeedsSizes() const { return false; }

  // For error messages.
  virtual std::string InputName(size_t index) const;
};

// One op. It has a result for each of `output_slots`, or else its first output.
class SingleOp : public Computation {
 public:
  // `input_slots` has the slot of each input. Throws NameError for an unknown
  // type or output slot.
  SingleOp(const std::string& type, framework::Strings input_slots,
           AttributeMap attrs, std::optional<framework::Strings> output_slots);

  Results Build(Program& program,
                const std::vector<Var>& inputs) const override;
  size_t num_results() const override;
  PlanKey Key() const override;
  bool NeedsSizes() const override;
  std::string InputName(size_t index) const override;

  // Whether a result is that of a list slot.
  bool IsList(size_t result) const { return is_list_[result]; }

 private:
  const framework::OpDef& def_;
  framework::Strings input_slots_;
  AttributeMap attrs_;
  std::optional<framework::Strings> output_slots_;
  std::vector<bool> is_list_;
};

// A computation that is ready to run on tensors like `inputs`. Its outputs are
// the variables of all its results, in order.
class EagerPlan {
 public:
  // `destinations` is empty, or has an entry for each output. An output is cast
  // to the type of a defined one.
  EagerPlan(const Computation& computation, std::span<const Tensor> inputs,
            std::span<const Tensor> destinations, Place place);

  size_t num_outputs() const { return plan_->output_names().size(); }

  // The result that an output belongs to.
  size_t ResultOf(size_t output) const;

  // As PreparedProgram::Run.
  void Run(std::span<const Tensor> inputs, std::span<Tensor> outputs) const;

 private:
  std::optional<PreparedProgram> plan_;
  Place place_;
};

// `result` in the type of its destination, which may not be of a lower kind,
// nor unsigned where `result` is signed.
Var CastForDestination(const Var& result, DataType dtype);

}  // namespace paddle

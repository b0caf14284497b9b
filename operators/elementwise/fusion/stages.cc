#include "operators/elementwise/fusion/stages.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "operators/elementwise/elementwise_op.h"
#include "operators/elementwise/fusion/grouping.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Node;
using framework::ValueId;

class StagePlanner {
 public:
  StagePlanner(const InferContext& fused, int most_operands)
      : fused_(fused),
        most_operands_(most_operands),
        values_(fused.node().members.size()) {
    const Node& node = fused.node();
    for (const ValueId id : node.inputs.ids)
      values_[id].tensor = first_temporary_++;
    for (const ValueId id : node.outputs.ids) {
      values_[id] = {.tensor = first_temporary_++, .uses_left = 1};
    }
    for (const Node& member : node.members) {
      for (const ValueId id : member.inputs.ids) ++values_[id].uses_left;
    }
  }

  Stages Plan(const std::vector<int>& shape_classes) && {
    for (const std::vector<int>& group :
         GroupNodes(fused_.node().members, shape_classes)) {
      for (const int member : group) {
        if (std::ssize(stage_.operands) + alive_ + kMaxOpInputs + 1 >
            most_operands_)
          FinishStage();
        Append(member);
      }
      FinishStage();
    }
    return std::move(plan_);
  }

 private:
  struct ValueState {
    int tensor = -1;
    int uses_left = 0;
    Value computed;  // If by the stage at hand.
  };

  void Append(int index) {
    const Node& member = fused_.node().members[index];
    const InferContext ctx = fused_.For(member);
    const AxisShifts shifts = ShiftsOf(ctx);
    std::array<Value, kMaxOpInputs> inputs;
    for (size_t i = 0; i < ctx.num_inputs(); ++i) {
      inputs[i] =
          Read(values_[member.inputs.ids[i]], shifts[i], ctx.InputAt(i).dtype);
    }
    stage_.chain.SetOrigin(index);
    values_[member.outputs.ids[0]].computed = Lower(ctx, stage_.chain, inputs);
    members_.push_back(index);
    ++alive_;
  }

  Value Read(ValueState& value, int shift, framework::DataType dtype) {
    const bool is_last_use = --value.uses_left == 0;
    if (value.computed.step >= 0) {
      if (is_last_use) --alive_;
      return value.computed;
    }
    if (is_last_use && value.tensor >= first_temporary_)
      stage_.last_uses.push_back(value.tensor);
    const auto found = std::ranges::find_if(
        stage_.operands, [&](const Stage::Operand& operand) {
          return operand.tensor == value.tensor && operand.shift == shift;
        });
    if (found != stage_.operands.end())
      return stage_.chain.inputs()[found - stage_.operands.begin()];
    stage_.operands.push_back({value.tensor, shift});
    return stage_.chain.Input(dtype);
  }

  void FinishStage() {
    for (const int member : members_) {
      ValueState& value = values_[fused_.node().members[member].outputs.ids[0]];
      const Value computed = std::exchange(value.computed, {});
      if (value.uses_left == 0) continue;
      if (value.tensor < 0) {
        value.tensor =
            first_temporary_ + static_cast<int>(plan_.temporaries.size());
        plan_.temporaries.push_back(member);
      }
      stage_.chain.Output(computed);
      stage_.operands.push_back({value.tensor, 0});
    }
    plan_.stages.push_back(std::exchange(stage_, {}));
    members_.clear();
    alive_ = 0;
  }

  const InferContext& fused_;
  const int most_operands_;
  int first_temporary_ = 0;
  std::unordered_map<ValueId, ValueState> values_;
  Stages plan_;

  // The stage at hand.
  Stage stage_;
  std::vector<int> members_;
  int alive_ = 0;  // Its results that would be outputs if it ended now.
};

}  // namespace

std::vector<int> ClassifyShapes(const InferContext& fused) {
  const auto is_before = [](const Dims* a, const Dims* b) {
    return std::ranges::lexicographical_compare(*a, *b);
  };
  std::map<const Dims*, int, decltype(is_before)> known;
  std::vector<int> classes;
  classes.reserve(fused.node().members.size());
  for (const Node& member : fused.node().members) {
    const Dims& dims = fused.For(member).Output("Out").dims;
    classes.push_back(known.try_emplace(&dims, known.size()).first->second);
  }
  return classes;
}

Stages PlanStages(const InferContext& fused,
                  const std::vector<int>& shape_classes, int most_operands) {
  return StagePlanner(fused, most_operands).Plan(shape_classes);
}

}  // namespace paddle::operators

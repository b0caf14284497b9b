#include "operators/passes/fusion/stages.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/passes/fusion/grouping.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Node;
using framework::ValueId;

class StagePlanner {
 public:
  explicit StagePlanner(const InferContext& fused)
      : fused_(fused), values_(2 * fused.node().members.size()) {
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

  Stages Plan(const std::vector<int>& shape_classes, DeviceType device) && {
    for (const std::vector<int>& group :
         GroupNodes(fused_.node().members, shape_classes)) {
      auto first = group.begin();
      for (auto next = first; next != group.end();) {
        Append(*next++);
        if (next == group.end() ||
            (device == DeviceType::kCUDA && FillsAKernel(next - first))) {
          FinishStage({std::exchange(first, next), next});
        }
      }
    }
    return std::move(plan_);
  }

 private:
  struct ValueState {
    int tensor = -1;
    int uses_left = 0;
    // The last stage to have it, which either computed it or read it with
    // `shift`.
    size_t stage = SIZE_MAX;
    Value in_expr;
    std::optional<int> shift;
  };

  // A thread holds all its inputs in registers, a kernel's arguments have 32
  // KB, and compiling takes more than linear time.
  bool FillsAKernel(int64_t members) const {
    constexpr int64_t kMostMembers = 64;
    constexpr size_t kMostInputs = 24;
    return members == kMostMembers || stage_.operands.size() >= kMostInputs;
  }

  void Append(int index) {
    const Node& member = fused_.node().members[index];
    const InferContext ctx = fused_.For(member);
    const AxisShifts shifts = ShiftsOf(ctx);
    std::array<Value, kMaxOpInputs> inputs;
    for (size_t i = 0; i < ctx.num_inputs(); ++i) {
      inputs[i] =
          Read(values_[member.inputs.ids[i]], shifts[i], ctx.InputAt(i).dtype);
    }
    stage_.expr.SetOrigin(index);
    ValueState& result = values_[member.outputs.ids[0]];
    result.stage = plan_.stages.size();
    result.in_expr = Lower(ctx, stage_.expr, inputs);
  }

  Value Read(ValueState& value, int shift, framework::DataType dtype) {
    if (--value.uses_left == 0 && value.tensor >= first_temporary_)
      stage_.last_uses.push_back(value.tensor);
    if (value.stage != plan_.stages.size() ||
        value.shift.value_or(shift) != shift) {
      stage_.operands.push_back({value.tensor, shift});
      value.stage = plan_.stages.size();
      value.in_expr = stage_.expr.Input(dtype);
      value.shift = shift;
    }
    return value.in_expr;
  }

  void FinishStage(std::span<const int> group) {
    for (const int index : group) {
      const Node& member = fused_.node().members[index];
      ValueState& value = values_[member.outputs.ids[0]];
      if (value.uses_left == 0) continue;
      if (value.tensor < 0) {
        value.tensor =
            first_temporary_ + static_cast<int>(plan_.temporaries.size());
        plan_.temporaries.push_back(index);
      }
      stage_.expr.Output(value.in_expr);
      stage_.operands.push_back({value.tensor, 0});
    }
    plan_.stages.push_back(std::exchange(stage_, {}));
  }

  const InferContext& fused_;
  int first_temporary_ = 0;
  tsl::robin_pg_map<ValueId, ValueState> values_;
  Stages plan_;
  Stage stage_;  // The one at hand.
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
                  const std::vector<int>& shape_classes, DeviceType device) {
  return StagePlanner(fused).Plan(shape_classes, device);
}

Stage LoneStage(const InferContext& op) {
  Stage stage = {ExprOf(op)};
  const AxisShifts shifts = ShiftsOf(op);
  const auto inputs = static_cast<int>(op.num_inputs());
  for (int i = 0; i <= inputs; ++i)
    stage.operands.push_back({i, i < inputs ? shifts[i] : 0});
  return stage;
}

}  // namespace paddle::operators

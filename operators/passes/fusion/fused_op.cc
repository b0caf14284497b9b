#include "operators/passes/fusion/fused_op.h"

#include <algorithm>
#include <any>
#include <deque>
#include <memory>
#include <vector>

#include "framework/op/op_kernel.h"
#include "operators/engines/elementwise/device_expr.h"
#include "operators/passes/fusion/stages.h"

namespace paddle::operators {
namespace {

using framework::ExecutionContext;
using framework::InferContext;
using framework::Tensor;

// The stages for one pattern of shapes, compiled.
template <typename DeviceContext>
struct Variant {
  Variant(const InferContext& ctx, std::vector<int> classes, platform::Isa isa)
      : shape_classes(std::move(classes)),
        plan(PlanStages(ctx, shape_classes, DeviceContext::kType)) {
    for (Stage& stage : plan.stages)
      exprs.emplace_back(std::move(stage.expr), isa);
  }

  std::vector<int> shape_classes;
  Stages plan;
  std::deque<DeviceExpr<DeviceContext>> exprs;
};

template <typename DeviceContext>
class FusedKernel : public framework::OpKernel<DeviceContext> {
  using Variant = operators::Variant<DeviceContext>;

  struct FusedPlan {
    // The current one is first.
    std::vector<std::shared_ptr<const Variant>> variants;
    std::vector<framework::TensorMeta> temporaries;
  };

 public:
  void Replan(const InferContext& ctx, std::any& state) const override {
    constexpr size_t kMostVariants = 8;
    if (!state.has_value()) state = FusedPlan();
    auto& [variants, temporaries] = std::any_cast<FusedPlan&>(state);
    std::vector<int> classes = ClassifyShapes(ctx);
    auto found = std::ranges::find(variants, classes, &Variant::shape_classes);
    if (found == variants.end()) {
      if (variants.size() == kMostVariants) variants.pop_back();
      found = variants.insert(
          variants.end(),
          std::make_shared<Variant>(ctx, std::move(classes), isa_));
    }
    std::rotate(variants.begin(), found, found + 1);
    temporaries.clear();
    for (const int member : variants[0]->plan.temporaries) {
      temporaries.push_back(ctx.For(ctx.node().members[member]).Output("Out"));
    }
  }

  void Compute(const ExecutionContext& ctx) const override {
    const auto& plan = ctx.plan<FusedPlan>();
    const Variant& variant = *plan.variants[0];
    const auto inputs = static_cast<int>(ctx.num_inputs());
    const int first_temporary =
        inputs + static_cast<int>(ctx.OutputCount("Out"));
    std::vector<Tensor> temporaries(plan.temporaries.size());
    const auto tensor = [&](int index) -> const Tensor& {
      if (index < inputs) return ctx.InputAt(index);
      if (index < first_temporary) return ctx.Output("Out", index - inputs);
      Tensor& temporary = temporaries[index - first_temporary];
      const auto& [dtype, dims] = plan.temporaries[index - first_temporary];
      if (!temporary.defined()) temporary = Tensor(dtype, dims, ctx.GetPlace());
      return temporary;
    };
    auto expr = variant.exprs.begin();
    for (const Stage& stage : variant.plan.stages) {
      const PerOperand<ExprOperand> operands(stage.operands.size());
      std::ranges::transform(
          stage.operands, operands.begin(), [&](const Stage::Operand& operand) {
            return ExprOperand{&tensor(operand.tensor), operand.shift};
          });
      expr++->Compute(ctx, operands);
      for (const int index : stage.last_uses)
        temporaries[index - first_temporary] = {};
    }
  }

 private:
  const platform::Isa isa_ = platform::ActiveIsa();
};

}  // namespace

const framework::OpDef& FusedOp() {
  static const auto* const op = new framework::OpDef(
      framework::OpDef("fused_elementwise",
                       "Elementwise ops, computed in one pass.")
          .Input("X", framework::Arity::kOptionalList)
          .Output("Out", framework::Arity::kList)
          .Access(framework::MemoryAccess::kElementwise)
          .Kernels<FusedKernel>());
  return *op;
}

}  // namespace paddle::operators

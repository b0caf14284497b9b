#include "operators/elementwise/fusion/fused_op.h"

#include <algorithm>
#include <any>
#include <deque>
#include <memory>
#include <vector>

#include "framework/op_kernel.h"
#include "operators/elementwise/cpu/cpu_chain.h"
#include "operators/elementwise/fusion/stages.h"

namespace paddle::operators {
namespace {

using framework::ExecutionContext;
using framework::InferContext;
using framework::Tensor;
using platform::CPUDeviceContext;

// The stages for one pattern of shapes, compiled.
struct Variant {
  Variant(const InferContext& ctx, std::vector<int> classes, platform::Isa isa)
      : shape_classes(std::move(classes)),
        plan(PlanStages(ctx, shape_classes)) {
    for (Stage& stage : plan.stages)
      chains.emplace_back(std::move(stage.chain), isa);
  }

  std::vector<int> shape_classes;
  Stages plan;
  std::deque<CpuChain> chains;
};

struct FusedPlan {
  // The current one is first.
  std::vector<std::shared_ptr<const Variant>> variants;
  std::vector<framework::TensorMeta> temporaries;
};

class FusedKernel : public framework::OpKernel<CPUDeviceContext> {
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
      if (!temporary.defined()) temporary = Tensor(dtype, dims);
      return temporary;
    };
    auto chain = variant.chains.begin();
    for (const Stage& stage : variant.plan.stages) {
      const PerOperand<ChainOperand> operands(stage.operands.size());
      std::ranges::transform(
          stage.operands, operands.begin(), [&](const Stage::Operand& operand) {
            return ChainOperand{&tensor(operand.tensor), operand.shift};
          });
      try {
        chain++->Compute(ctx.device_context<CPUDeviceContext>(), operands);
      } catch (const Chain::Check& check) {
        throw framework::MemberError{&ctx.node().members[check.origin],
                                     ErrorFor(check.fault)};
      }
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
                       "Elementwise ops, computed a tile at a time.")
          .Input("X", framework::Arity::kList)
          .Output("Out", framework::Arity::kList)
          .Access(framework::MemoryAccess::kElementwise)
          .Kernel<FusedKernel>());
  return *op;
}

}  // namespace paddle::operators

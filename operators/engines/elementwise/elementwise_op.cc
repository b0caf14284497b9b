#include "operators/engines/elementwise/elementwise_op.h"

#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/engines/elementwise/device_expr.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;

const ElementwiseRule& RuleOf(const InferContext& ctx) {
  return *ctx.def().trait<ElementwiseRule>();
}

void InferType(InferContext& ctx) {
  ctx.Output("Out").dtype = ExprOf(ctx).outputs()[0].dtype;
}

void InferShape(InferContext& ctx) {
  const AxisShifts shifts = ShiftsOf(ctx);
  Dims dims;
  for (size_t i = 0; i < ctx.num_inputs(); ++i) {
    const Dims next = Shifted(ctx.InputAt(i).dims, shifts[i]);
    dims = i == 0 ? next : Broadcast(dims, next);
  }
  ctx.Output("Out").dims = dims;
}

template <typename DeviceContext>
class ElementwiseKernel : public framework::OpKernel<DeviceContext> {
 public:
  explicit ElementwiseKernel(const InferContext& ctx)
      : expr_(ExprOf(ctx), platform::ActiveIsa()), shifts_(ShiftsOf(ctx)) {}

  void Compute(const ExecutionContext& ctx) const override {
    std::array<ExprOperand, kMaxOpInputs + 1> operands;
    const size_t inputs = ctx.num_inputs();
    for (size_t i = 0; i < inputs; ++i) {
      operands[i] = {&ctx.InputAt(i), shifts_[i]};
    }
    operands[inputs] = {&ctx.Output("Out"), 0};
    expr_.Compute(ctx, std::span(operands).first(inputs + 1));
  }

 private:
  DeviceExpr<DeviceContext> expr_;
  AxisShifts shifts_;
};

}  // namespace

Dims Shifted(const Dims& dims, int shift) {
  Dims shifted;
  for (int axis = 0; axis < dims.rank() + shift; ++axis) {
    shifted.push_back(axis < dims.rank() ? dims[axis] : 1);
  }
  return shifted;
}

AxisShifts ShiftsOf(const InferContext& op) {
  // An elementwise composite has no rule.
  const auto* rule = op.def().trait<ElementwiseRule>();
  return rule && rule->align ? rule->align(op) : AxisShifts{};
}

Value Lower(const InferContext& op, ElementwiseExpr& expr,
            std::span<const Value> inputs) {
  return RuleOf(op).lower(Lowering(op, expr, inputs));
}

ElementwiseExpr ExprOf(const InferContext& op) {
  ElementwiseExpr expr;
  for (size_t i = 0; i < op.num_inputs(); ++i) expr.Input(op.InputAt(i).dtype);
  expr.Output(Lower(op, expr, expr.inputs()));
  return expr;
}

framework::OpDef ElementwiseOp(std::string type, std::string doc,
                               ElementwiseRule rule) {
  return framework::OpDef(std::move(type), std::move(doc))
      .Output("Out")
      .Trait(std::move(rule))
      .InferType(InferType)
      .InferShape(InferShape)
      .Access(framework::MemoryAccess::kElementwise)
      .Kernels<ElementwiseKernel>();
}

}  // namespace paddle::operators

#include "framework/op/op_kernel.h"
#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/engines/lu/lu.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

// Returns the shape of the solutions.
Dims RequireSystems(const framework::InferContext& ctx) {
  RequireLeastRank(ctx, "X", 2);
  RequireLeastRank(ctx, "Y", 2);
  const Dims& a = ctx.Input("X").dims;
  const Dims& b = ctx.Input("Y").dims;
  const int64_t n = a[a.rank() - 1];
  if (!framework::MayBeEqual({a[a.rank() - 2], b[b.rank() - 2]}, {n, n})) {
    throw ValueError("X has the shape ", a, " and Y ", b,
                     "; expected square matrices, with as many rows as Y's");
  }
  const Dims batch =
      framework::Broadcast(Splice(a, a.rank() - 2, a.rank(), {}),
                           Splice(b, b.rank() - 2, b.rank(), {}));
  return Splice(b, 0, b.rank() - 2, batch);
}

// One refinement makes up for the inverse's error.
Var SolveByInverse(const CompositeContext& ctx, const Var& x) {
  RequireFloats(ctx, "X");
  RequireType(ctx, "Y", x.dtype());
  RequireSystems(ctx);
  const Var a = sym::Cast(x, DataType::kFloat64);
  const Var b = sym::Cast(ctx.Value("Y"), DataType::kFloat64);
  const Var inverse = a.Emit("inverse", {{"Input", a}});
  const Var guess = MatMul(inverse, b);
  return sym::Cast(guess + MatMul(inverse, b - MatMul(a, guess)), x.dtype());
}

class SolveKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    const Tensor& out = ctx.Output("Out");
    if (out.numel() == 0) return;
    const int rank = out.rank();
    const int64_t n = out.dims()[rank - 2];
    const int64_t m = out.dims()[rank - 1];
    const int64_t count = out.numel() / (n * m);
    const Tensor b =
        ctx.Input("Y").BroadcastTo(out.dims()).Reshape({count, n, m});
    const Tensor solutions = out.Reshape({count, n, m});
    if (count == 1 || x.numel() > n * n) {
      const Tensor a = x.BroadcastTo(Splice(out.dims(), rank - 1, rank, {n}));
      return Solve(a.Reshape({count, n, n}), b, solutions);
    }
    // One matrix is eliminated once, for all the right-hand sides.
    const Tensor wide(out.dtype(), {1, n, count * m});
    Solve(x.Reshape({1, n, n}), b.Transpose({1, 0, 2}).Reshape(wide.dims()),
          wide);
    solutions.Transpose({1, 0, 2}).CopyFrom(wide.Reshape({n, count, m}));
  }

 private:
  void Solve(const Tensor& a, const Tensor& b, const Tensor& out) const {
    if (!SolveOnCpu(isa_, a, b, out))
      throw ValueError("a matrix is singular, so there is no one solution");
  }

  platform::Isa isa_ = platform::ActiveIsa();
};

}  // namespace

void RegisterSolve(framework::OpRegistry& ops) {
  ops.Add(
      Composite(
          "linear_solve",
          "What each square matrix of X must be multiplied by, to give Y's.",
          SolveByInverse)
          .Input("Y")
          .InferShape([](framework::InferContext& ctx) {
            ctx.Output("Out").dims = RequireSystems(ctx);
          })
          .Access(framework::MemoryAccess::kStrided)
          .Precision(framework::PrecisionClass::kFloat32)
          .Trait(ExportTrait::kAsParts)
          .Kernel<SolveKernel>());
}

}  // namespace paddle::operators

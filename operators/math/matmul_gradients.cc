#include "operators/math/matmul_gradients.h"

#include "operators/common/arguments.h"
#include "operators/symbols.h"

namespace paddle::operators::gradient {
namespace {

using framework::GradContext;
using framework::Ints;
using framework::Symbol;

struct Factor {
  Factor Transposed() const { return {matrices, !is_transposed}; }
  framework::Dims batch() const {
    return Splice(matrices.dims(), matrices.rank() - 2, matrices.rank(), {});
  }

  Symbol matrices;
  bool is_transposed = false;
};

Symbol Product(const Factor& a, const Factor& b, double alpha) {
  return a.matrices.Emit("matmul_v2", {{"X", a.matrices}, {"Y", b.matrices}},
                         {{"trans_x", a.is_transposed},
                          {"trans_y", b.is_transposed},
                          {"alpha", alpha}});
}

Symbol AsMatrix(Symbol x, int64_t row_axes) {
  return x.Then("flatten2", {{"axis", row_axes}});
}

}  // namespace

void OfProduct(GradContext& ctx, bool transposes_x, bool transposes_y,
               double alpha) {
  Factor x = {ctx.Value("X"), transposes_x};
  Factor y = {ctx.Value("Y"), transposes_y};
  Factor g = {ctx.Upstream()};
  const bool x_is_vector = x.matrices.rank() == 1;
  const bool y_is_vector = y.matrices.rank() == 1;
  if (y_is_vector) {
    y.matrices = sym::Unsqueeze(y.matrices, {1});
    g.matrices = sym::Unsqueeze(g.matrices, {g.matrices.rank()});
  }
  if (x_is_vector) {
    x.matrices = sym::Unsqueeze(x.matrices, {0});
    g.matrices = sym::Unsqueeze(g.matrices, {g.matrices.rank() - 1});
  }
  // The gradient of `own` is a @ b.
  const auto product = [alpha](const Factor& own, const Factor& a,
                               const Factor& b, bool is_broadcast) {
    const Symbol all = own.is_transposed
                           ? Product(b.Transposed(), a.Transposed(), alpha)
                           : Product(a, b, alpha);
    return is_broadcast ? sym::SumLike(all, own.matrices) : all;
  };
  ctx.Give("X", [&] {
    return sym::Squeeze(
        product(x, g, y.Transposed(), sym::MayStretch(x.batch(), y.batch())),
        x_is_vector ? Ints{0} : Ints());
  });
  ctx.Give("Y", [&] {
    // A layer's weights take one tall product, not one for each sample.
    if (const int rows = x.matrices.rank() - 1;
        rows > 1 && y.matrices.rank() == 2 && !x.is_transposed) {
      x.matrices = AsMatrix(x.matrices, rows);
      g.matrices = AsMatrix(g.matrices, rows);
    }
    return sym::Squeeze(
        product(y, x.Transposed(), g, sym::MayStretch(y.batch(), x.batch())),
        y_is_vector ? Ints{1} : Ints());
  });
}

void OfInverse(framework::GradContext& ctx) {
  ctx.Give("Input", [&] {
    const Var transposed = sym::MoveAxis(ctx.Result(), -1, -2);
    return -paddle::MatMul(paddle::MatMul(transposed, ctx.Upstream()),
                           transposed);
  });
}

void OfDeterminant(framework::GradContext& ctx) {
  ctx.Give("Input", [&] {
    const Var x = ctx.Value("Input");
    return sym::Unsqueeze(ctx.Upstream() * ctx.Result(), {-1, -1}) *
           sym::MoveAxis(x.Emit("inverse", {{"Input", x}}), -1, -2);
  });
}

}  // namespace paddle::operators::gradient

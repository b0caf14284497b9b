// Inverses and determinants, by Gauss-Jordan elimination in float64. The CPU
// takes large matrices in blocks.

#include <algorithm>
#include <cmath>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/lu/lu.h"
#include "operators/families.h"
#include "operators/math/matmul_gradients.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::OpDef;
using framework::Tensor;

// A team shares the columns of one matrix, with the identity beside it if the
// inverse is wanted.
template <typename T>
struct EliminationFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t matrix, Team team) const {
    double* a = scratch + matrix * n * width;
    for (int64_t i = team.lane; i < n * width; i += team.size) {
      const int64_t row = i / width;
      const int64_t column = i % width;
      a[i] =
          column < n ? x[(matrix * n + row) * n + column] : column - n == row;
    }
    double determinant = 1;
    for (int64_t k = 0; k < n; ++k) {
      team.Sync();
      int64_t best = k;
      for (int64_t row = k + 1; row < n; ++row) {
        if (fabs(a[row * width + k]) > fabs(a[best * width + k])) best = row;
      }
      const double pivot = a[best * width + k];
      determinant *= best == k ? pivot : -pivot;
      if (pivot == 0) {
        if (is_singular != nullptr) *is_singular = 1;
        break;
      }
      // Column k is only read from here on, so its rows are never swapped.
      for (int64_t j = k + 1 + team.lane; j < width; j += team.size) {
        const double scaled = a[best * width + j] / pivot;
        a[best * width + j] = a[k * width + j];
        a[k * width + j] = scaled;
      }
      for (int64_t row = width == n ? k + 1 : 0; row < n; ++row) {
        if (row == k) continue;
        const double factor = a[(row == best ? k : row) * width + k];
        for (int64_t j = k + 1 + team.lane; j < width; j += team.size)
          a[row * width + j] -= factor * a[k * width + j];
      }
    }
    team.Sync();
    if (width == n) {
      if (team.lane == 0) out[matrix] = T(determinant);
      return;
    }
    for (int64_t i = team.lane; i < n * n; i += team.size)
      out[matrix * n * n + i] = T(a[i / n * width + n + i % n]);
  }

  const T* x;
  T* out;
  double* scratch;
  int32_t* is_singular;  // Null if that is no error.
  int64_t n;
  int64_t width;
};

bool Inverts(const framework::OpContext& ctx) {
  return ctx.def().type() == "inverse";
}

std::exception_ptr SingularError() {
  return std::make_exception_ptr(
      ValueError("a matrix is singular, and has no inverse"));
}

template <typename DeviceContext, typename T>
class EliminationKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("Input");
    const bool inverts = Inverts(ctx);
    Tensor& out = inverts ? ctx.Output("Output") : ctx.Output("Out");
    if (out.numel() == 0) return;
    const int64_t n = x.dims()[x.rank() - 1];
    const int64_t width = inverts ? 2 * n : n;
    const int64_t count = SizeOfAxes(x.dims(), 0, x.rank() - 2);
    if (x.place().is_cpu() && n >= kLeastBlockedSize)
      return InBlocks(x.Reshape({count, n, n}), inverts, out);
    Tensor scratch(framework::DataType::kFloat64, {count, n, width}, x.place());
    ForRows(ctx.device_context<DeviceContext>(), count, width + 1,
            static_cast<double>(n * n),
            EliminationFunctor<T>{
                x.data<T>(), out.data<T>(), scratch.data<double>(),
                inverts ? ctx.ErrorFlag(SingularError) : nullptr, n, width});
  }

 private:
  void InBlocks(const Tensor& x, bool inverts, Tensor& out) const {
    const int64_t n = x.dims()[1];
    if (inverts) {
      std::vector<double> identity(n * n);
      for (int64_t i = 0; i < n; ++i) identity[i * n + i] = 1;
      const Tensor sides = Tensor::Of({n, n}, identity).BroadcastTo(x.dims());
      if (!SolveOnCpu(isa_, x, sides, out.Reshape(x.dims())))
        std::rethrow_exception(SingularError());
      return;
    }
    const Tensor none = x.Slice(2, 0, 0);
    std::vector<double> determinants(out.numel());
    SolveOnCpu(isa_, x, none, none, determinants.data());
    std::ranges::transform(determinants, out.data<T>(),
                           [](double value) { return static_cast<T>(value); });
  }

  platform::Isa isa_ = platform::ActiveIsa();
};

// Returns the shape of the matrices.
Dims RequireSquare(const InferContext& ctx) {
  RequireLeastRank(ctx, "Input", 2);
  const Dims& dims = ctx.Input("Input").dims;
  const int rank = dims.rank();
  RequireShape(ctx, "Input",
               Splice(dims, rank - 2, rank, {dims[rank - 1], dims[rank - 2]}));
  return dims;
}

OpDef EliminationOp(std::string type, std::string doc, framework::Key output) {
  return OpDef(std::move(type), std::move(doc))
      .Input("Input")
      .Output(output)
      .InferType(KeepType)
      .Precision(framework::PrecisionClass::kFloat32)
      .Kernels<EliminationKernel>(framework::RealTypes());
}

}  // namespace

void RegisterInverseOps(framework::OpRegistry& ops) {
  ops.Add(
      EliminationOp("inverse", "The inverse of each square matrix.", "Output")
          .InferShape([](InferContext& ctx) {
            ctx.Output("Output").dims = RequireSquare(ctx);
          })
          .Grad(gradient::OfInverse)
          .Pir("inverse"));
  ops.Add(EliminationOp("determinant", "The determinant of each square matrix.",
                        "Out")
              .InferShape([](InferContext& ctx) {
                const Dims dims = RequireSquare(ctx);
                ctx.Output("Out").dims =
                    Splice(dims, dims.rank() - 2, dims.rank(), {});
              })
              .Grad(gradient::OfDeterminant)
              .Pir("det"));
}

}  // namespace paddle::operators

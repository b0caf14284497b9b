#include "operators/engines/reduce/cpu/squares.h"

#include <cmath>
#include <vector>

namespace paddle::operators::reduce {
namespace {

using framework::Tensor;

void SumSquares(const Passes& passes, const Tensor& x, Axes axes,
                const Squares& squares, Tensor& sums) {
  passes.Reduce({x.dims(), axes},
                {.method = {Rule::kCompensatedSum, x.dtype()},
                 .input = x.raw_data(),
                 .sink = {.data = sums.raw_data(), .start = 0},
                 .squares = &squares});
}

}  // namespace

void EuclideanNorm(const Passes& passes, const Tensor& x, Axes axes,
                   Tensor& out) {
  const bool is_widest = x.dtype() == DataType::kFloat64;
  Tensor norms = is_widest ? out : Tensor(DataType::kFloat64, out.dims());
  SumSquares(passes, x, axes, {}, norms);
  // Only float64's squares can be out of range. Those are summed again, scaled.
  constexpr double kLeastSafeSum = 0x1p-900;
  Tensor rescued[2];
  auto* norm = norms.data<double>();
  for (int64_t i = 0; i < norms.numel(); ++i) {
    const bool overflows = std::isinf(norm[i]);
    if (!is_widest || x.numel() == 0 ||
        !(overflows || norm[i] < kLeastSafeSum)) {
      norm[i] = std::sqrt(norm[i]);
      continue;
    }
    const double scale = overflows ? 0x1p-600 : 0x1p600;
    Tensor& sums = rescued[overflows ? 1 : 0];
    if (!sums.defined()) {
      sums = Tensor(DataType::kFloat64, out.dims());
      const std::vector<double> zeros(
          NumElements(Remainder(x.dims(), axes).AfterNext()));
      SumSquares(passes, x, axes, {zeros.data(), scale}, sums);
    }
    norm[i] = std::sqrt(sums.data<double>()[i]) / scale;
  }
  if (!is_widest) out.CopyFrom(passes.Cast(norms, out.dtype()));
}

void SquaredDeviations(const Passes& passes, const Tensor& x, Axes axes,
                       Tensor& out) {
  if (x.numel() == 0) return SumSquares(passes, x, axes, {}, out);
  const Remainder remainder(x.dims(), axes);
  const int64_t terms = x.numel() / out.numel();
  Tensor means(DataType::kFloat64, remainder.Results());
  const Rule rule =
      x.dtype() == DataType::kFloat64 ? Rule::kCompensatedSum : Rule::kFloatSum;
  passes.Reduce(remainder, {{rule, x.dtype()},
                            x.raw_data(),
                            {.data = means.raw_data(),
                             .divisor = static_cast<double>(terms)}});
  const Tensor centers = means.BroadcastTo(remainder.AfterNext()).Contiguous();
  SumSquares(passes, x, axes, {.centers = centers.data<double>()}, out);
}

}  // namespace paddle::operators::reduce

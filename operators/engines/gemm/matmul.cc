#include "operators/engines/gemm/matmul.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "operators/common/arguments.h"
#include "operators/common/halves.h"
#include "operators/creation/fill.h"
#include "operators/engines/gemm/gemm.h"
#include "platform/cpu/isa.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Tensor;

// With no `step` yet. Nothing, unless the rows or the columns are dense.
std::optional<Gemm::Matrices> AsMatrices(const Tensor& tensor) {
  const int last = tensor.rank() - 1;
  const int64_t rows = tensor.dims()[last - 1];
  const int64_t columns = tensor.dims()[last];
  const int64_t down = rows == 1 ? columns : tensor.strides()[last - 1];
  const int64_t across = columns == 1 ? 1 : tensor.strides()[last];
  auto* data = const_cast<std::byte*>(tensor.raw_data());
  if (across == 1 && down >= columns) return {{data, 0, down, 1}};
  if ((down == 1 || rows == 1) && across >= rows && across > 1)
    return {{data, 0, 1, across}};
  return std::nullopt;
}

Tensor Operand(const Tensor& tensor, const Dims& batch) {
  const bool goes_backwards =
      std::ranges::any_of(tensor.strides(), [](int64_t n) { return n < 0; });
  const Tensor usable =
      AsMatrices(tensor) && !goes_backwards ? tensor : tensor.Clone();
  return usable.BroadcastTo(Splice(tensor.dims(), 0, tensor.rank() - 2, batch));
}

// Takes in as many of the inner batch axes as one call can step through, and
// loops over the others.
void MultiplyBatch(const Tensor& a, const Tensor& b, const Tensor& out,
                   const MatMulOptions& options) {
  const int rank = out.rank();
  Gemm gemm = {a.dtype(),
               1,
               out.dims()[rank - 2],
               out.dims()[rank - 1],
               a.dims()[rank - 1],
               AsMatrices(a).value(),
               AsMatrices(b).value(),
               AsMatrices(out).value(),
               options.alpha,
               options.accumulates};
  for (int axis = rank - 3; axis >= 0; --axis) {
    const int64_t size = out.dims()[axis];
    if (size == 1) continue;
    const auto follows = [axis](const Tensor& tensor, int64_t stride) {
      return tensor.strides()[axis] == stride;
    };
    if (gemm.count == 1 && follows(b, 0) &&
        follows(a, gemm.rows * gemm.a.row_stride) &&
        gemm.a.column_stride == 1 &&
        follows(out, gemm.rows * gemm.c.row_stride)) {
      gemm.rows *= size;  // One B, so the As are one tall matrix.
    } else if (gemm.count == 1) {
      gemm.a.step = a.strides()[axis];
      gemm.b.step = b.strides()[axis];
      gemm.c.step = out.strides()[axis];
      gemm.count = size;
    } else if (follows(a, gemm.count * gemm.a.step) &&
               follows(b, gemm.count * gemm.b.step) &&
               follows(out, gemm.count * gemm.c.step)) {
      gemm.count *= size;
    } else {
      for (int64_t i = 0; i < size; ++i) {
        MultiplyBatch(a.Slice(axis, i, 1), b.Slice(axis, i, 1),
                      out.Slice(axis, i, 1), options);
      }
      return;
    }
  }
  Multiply(out.place(), gemm);
}

void MatMulInFloat32(const Tensor& a, const Tensor& b, Tensor& out,
                     const MatMulOptions& options) {
  const Tensor sums = options.accumulates
                          ? Widened(out)
                          : Tensor(DataType::kFloat32, out.dims());
  if (platform::ActiveIsa() == platform::Isa::kScalar) {
    MatMul(Widened(a), Widened(b), sums, options);
  } else {
    MatMul(a, b, sums, options);
  }
  Tensor rounded = out.is_contiguous() ? out : Tensor(out.dtype(), out.dims());
  Narrow(sums, rounded);
  if (!out.is_contiguous()) out.CopyFrom(rounded);
}

}  // namespace

void MatMul(const Tensor& a, const Tensor& b, Tensor out,
            MatMulOptions options) {
  if (out.numel() == 0) return;
  if (a.numel() == 0) {
    if (options.accumulates) return;
    Tensor zero(out.dtype(), {}, out.place());
    Fill(zero, 0);
    return out.CopyFrom(zero);
  }
  if (out.place().is_cpu() && IsHalf(out.dtype()))
    return MatMulInFloat32(a, b, out, options);
  const Dims batch = Splice(out.dims(), out.rank() - 2, out.rank(), {});
  MultiplyBatch(Operand(a, batch), Operand(b, batch), out, options);
}

Tensor Transposed(const Tensor& matrices) {
  Dims axes;
  for (int axis = 0; axis < matrices.rank(); ++axis) axes.push_back(axis);
  std::swap(axes[axes.rank() - 2], axes[axes.rank() - 1]);
  return matrices.Transpose(axes);
}

}  // namespace paddle::operators

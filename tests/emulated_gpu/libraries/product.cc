#include "tests/emulated_gpu/libraries/product.h"

#include <cmath>
#include <string>
#include <utility>

#include "tests/emulated_gpu/device/fault.h"
#include "tests/emulated_gpu/device/machine.h"
#include "tests/emulated_gpu/device/memory.h"

namespace paddle::emulator {
namespace {

Type ElementType(cudaDataType type) {
  return type == CUDA_R_16F    ? kHalf
         : type == CUDA_R_16BF ? kBFloat
         : type == CUDA_R_32F  ? kSingle
                               : kDouble;
}

// [count, columns, rows], or with the last two exchanged.
Array AsArray(const Matrices& matrices, bool has_rows_outermost) {
  Array array = {matrices.data,
                 ElementType(matrices.type),
                 {matrices.count, matrices.columns, matrices.rows},
                 {matrices.step, matrices.leading, 1}};
  if (has_rows_outermost) {
    std::swap(array.sizes[1], array.sizes[2]);
    std::swap(array.strides[1], array.strides[2]);
  }
  return array;
}

// Both have the depth innermost.
Array Left(const MatrixProduct& product) {
  return AsArray(product.a, product.operation_a == CUBLAS_OP_N);
}
Array Right(const MatrixProduct& product) {
  return AsArray(product.b, product.operation_b != CUBLAS_OP_N);
}

cublasStatus_t Validate(const MatrixProduct& product) {
  const Matrices& d = product.d;
  for (const Matrices& one : {product.a, product.b, product.c, d}) {
    if (one.leading < one.rows || one.rows < 1 || one.columns < 1 ||
        one.count != d.count)
      return CUBLAS_STATUS_INVALID_VALUE;
    if (one.type != d.type) return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  const Sizes left = Left(product).sizes;
  const Sizes right = Right(product).sizes;
  if (left[1] != d.rows || right[1] != d.columns || left[2] != right[2] ||
      reinterpret_cast<uintptr_t>(product.workspace) % 256 != 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (d.count > 1 && d.step == 0) Fault("a batch's results overlap");
  const bool suits_type =
      product.compute ==
          (d.type == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F) ||
      (product.compute == CUBLAS_COMPUTE_32F_FAST_TF32 && d.type == CUDA_R_32F);
  return suits_type ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

void Multiply(const MatrixProduct& product, double alpha, double beta,
              int device) {
  const Matrices& d = product.d;
  Numbers a = Left(product).Load(device);
  Numbers b = Right(product).Load(device);
  if (product.compute == CUBLAS_COMPUTE_32F_FAST_TF32) {
    RoundAllToTf32(a);
    RoundAllToTf32(b);
  }
  Numbers results = beta == 0 ? Numbers(d.count * d.columns * d.rows)
                              : AsArray(product.c, false).Load(device);
  const Numbers bias =
      product.bias == nullptr
          ? Numbers(d.rows)
          : Array{product.bias, ElementType(d.type), {d.rows}, {1}}.Load(
                device);
  const int64_t depth = Left(product).sizes[2];
  for (int64_t i = 0; i < std::ssize(results); ++i) {
    const int64_t row = i % d.rows;
    const double* left = &a[(i / d.rows / d.columns * d.rows + row) * depth];
    const double* right = &b[i / d.rows * depth];
    double sum = 0;
    for (int64_t k = 0; k < depth; ++k) sum += left[k] * right[k];
    double& result = results[i];
    result = alpha * sum + beta * result + bias[row];
    const bool is_cut =
        std::isnan(result) ? !GetOptions().relu_epilogue_keeps_nan : result < 0;
    if (product.has_relu && is_cut) result = 0;
  }
  AsArray(d, false).Store(device, results);
}

}  // namespace

cublasStatus_t MatrixProduct::Launch(const char* function,
                                     cudaStream_t handle) const {
  static uint64_t calls = 0;
  Machine& machine = Machine::Get();
  std::unique_lock lock(machine.mutex);
  Stream* stream = machine.Find(handle);
  if (stream == nullptr || stream->device() != CurrentDevice())
    return CUBLAS_STATUS_EXECUTION_FAILED;
  const auto status =
      Call<cublasStatus_t>(function, [&] { return Validate(*this); });
  if (status != CUBLAS_STATUS_SUCCESS) return status;
  if (workspace == nullptr && stream->capture)
    Fault("cuBLAS would allocate its own workspace in a graph");

  const int device = stream->device();
  const auto user = [*this, device]() -> uint64_t& {
    return Memory::Get()
        .Require(reinterpret_cast<uint64_t>(workspace), workspace_size, device)
        .workspace_user;
  };
  const uint64_t call = ++calls;
  if (workspace != nullptr)
    machine.Submit(*stream, {function, [=] { user() = call; }});

  lock.unlock();
  if (const auto& hook = GetOptions().during_product) hook();
  lock.lock();

  const auto scalar = [this](const void* value) {
    return compute == CUBLAS_COMPUTE_64F ? *static_cast<const double*>(value)
                                         : *static_cast<const float*>(value);
  };
  machine.Launch(*stream, function, 0,
                 [=, *this, factor = scalar(alpha), kept = scalar(beta)] {
                   if (workspace != nullptr && user() != call)
                     Fault("another call has overwritten the workspace");
                   Multiply(*this, factor, kept, device);
                   return 0;
                 });
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace paddle::emulator

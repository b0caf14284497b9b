#include "operators/engines/conv/cuda/cublas_lt.h"

#include <cublasLt.h>

#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <tuple>

#include "operators/creation/fill.h"
#include "operators/engines/conv/cuda/library_plans.h"
#include "operators/engines/gemm/cublas.h"
#include "platform/base/logging.h"
#include "platform/cuda/library.h"
#include "platform/device_context.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace cublas_lt {
namespace {

using framework::Tensor;

void* Library() {
  static void* const library =
      platform::cuda::OpenLibrary(StrCat("libcublasLt.so.", CUBLAS_VER_MAJOR));
  return library;
}

#define PADDLET_LT_FUNCTION(function) PADDLET_IMPORTED(Library, function)
#define PADDLET_LT(function, ...) \
  cublas::Require(PADDLET_LT_FUNCTION(function)(__VA_ARGS__), #function)

template <typename Struct>
using Owned = std::unique_ptr<Struct, cublasStatus_t (*)(Struct*)>;

// Threads may share it.
cublasLtHandle_t HandleOf(Place place) {
  static auto* const handles = new std::map<int, cublasLtHandle_t>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  cublasLtHandle_t& handle = (*handles)[place.index];
  if (handle == nullptr) PADDLET_LT(cublasLtCreate, &handle);
  return handle;
}

// cuBLASLt is column-major, so to it a dense matrix is the transpose.
Owned<cublasLtMatrixLayoutOpaque_t> LayoutOf(const Tensor& matrix) {
  cublasLtMatrixLayout_t layout = nullptr;
  PADDLET_LT(cublasLtMatrixLayoutCreate, &layout,
             cublas::ElementType(matrix.dtype()), matrix.dims()[1],
             matrix.dims()[0], matrix.dims()[1]);
  return {layout, PADDLET_LT_FUNCTION(cublasLtMatrixLayoutDestroy)};
}

// out' = relu(weights x' + residual' + bias)
struct Product {
  using Algorithm = const cublasLtMatmulHeuristicResult_t;

  const Tensor& addend() const { return residual.defined() ? residual : out; }

  std::array<uint32_t, 4> Alignments() const {
    const auto of = [](const Tensor& matrix) {
      const int64_t line = matrix.dims()[1] * SizeOf(matrix.dtype()) | 256;
      return static_cast<uint32_t>(
          AlignmentOf(matrix.raw_data(), line & -line));
    };
    return {of(weights), of(x), of(addend()), of(out)};
  }

  std::vector<int64_t> Key() const {
    const auto [a, b, c, d] = Alignments();
    return {out.place().index,
            static_cast<int64_t>(out.dtype()),
            cublas::ComputeTypeFor(out.dtype()),
            out.dims()[0],
            out.dims()[1],
            x.dims()[1],
            has_relu,
            a,
            b,
            c,
            d};
  }

  Owned<cublasLtMatmulDescOpaque_t> Describe() const {
    cublasLtMatmulDesc_t made = nullptr;
    PADDLET_LT(cublasLtMatmulDescCreate, &made,
               cublas::ComputeTypeFor(out.dtype()), CUDA_R_32F);
    Owned<cublasLtMatmulDescOpaque_t> description(
        made, PADDLET_LT_FUNCTION(cublasLtMatmulDescDestroy));
    const auto set = [made](cublasLtMatmulDescAttributes_t name, auto value) {
      PADDLET_LT(cublasLtMatmulDescSetAttribute, made, name, &value,
                 sizeof(value));
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE,
        has_relu ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_BIAS);
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.raw_data());
    return description;
  }

  // Null if there is none.
  std::shared_ptr<Algorithm> Choose() const {
    cublasLtMatmulPreference_t made = nullptr;
    PADDLET_LT(cublasLtMatmulPreferenceCreate, &made);
    const Owned<cublasLtMatmulPreferenceOpaque_t> preference(
        made, PADDLET_LT_FUNCTION(cublasLtMatmulPreferenceDestroy));
    const auto set = [made](cublasLtMatmulPreferenceAttributes_t name,
                            auto value) {
      PADDLET_LT(cublasLtMatmulPreferenceSetAttribute, made, name, &value,
                 sizeof(value));
    };
    const auto [a, b, c, d] = Alignments();
    set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
        uint64_t{cublas::kWorkspaceBytes});
    // Partial sums are added in float32, and in a fixed order.
    set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
        uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, a);
    set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, b);
    set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, c);
    set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, d);
    cublasLtMatmulHeuristicResult_t best = {};
    int count = 0;
    const auto results = LayoutOf(out);
    const cublasStatus_t status =
        PADDLET_LT_FUNCTION(cublasLtMatmulAlgoGetHeuristic)(
            HandleOf(out.place()), Describe().get(), LayoutOf(weights).get(),
            LayoutOf(x).get(), results.get(), results.get(), made, 1, &best,
            &count);
    if (status != CUBLAS_STATUS_SUCCESS || count == 0 ||
        (has_relu && !KeepsNan(best)))
      return nullptr;
    return std::make_shared<Algorithm>(best);
  }

  // NVIDIA does not say, so each of its algorithms is tried once on a NaN bias.
  // The caller holds the lock of the plans.
  bool KeepsNan(Algorithm& algorithm) const {
    static auto* const known =
        new std::map<std::tuple<int, framework::DataType, int32_t>, bool>;
    int32_t id = 0;
    size_t written = 0;
    PADDLET_LT(cublasLtMatmulAlgoConfigGetAttribute, &algorithm.algo,
               CUBLASLT_ALGO_CONFIG_ID, &id, sizeof(id), &written);
    const std::tuple key = {out.place().index, out.dtype(), id};
    if (!known->contains(key)) {
      Product trial = *this;
      trial.bias = Tensor(bias.dtype(), bias.dims(), bias.place());
      Fill(trial.bias, NAN);
      trial.Run(algorithm);
      known->emplace(key, std::isnan(out.At(0).To<float>()));
    }
    return known->at(key);
  }

  void Run(Algorithm& algorithm) const {
    const auto& device = static_cast<const platform::CUDADeviceContext&>(
        platform::DeviceContext::Get(out.place()));
    const auto workspace =
        platform::Allocate(out.place(), algorithm.workspaceSize);
    const float one = 1;
    const float beta = residual.defined() ? 1 : 0;
    const auto results = LayoutOf(out);
    PADDLET_LT(cublasLtMatmul, HandleOf(out.place()), Describe().get(), &one,
               weights.raw_data(), LayoutOf(weights).get(), x.raw_data(),
               LayoutOf(x).get(), &beta, addend().raw_data(), results.get(),
               const_cast<std::byte*>(out.raw_data()), results.get(),
               &algorithm.algo, workspace->data(), algorithm.workspaceSize,
               device.stream());
  }

  Tensor x;
  Tensor weights;
  Tensor out;
  Tensor residual;
  Tensor bias;
  bool has_relu;
};

}  // namespace
}  // namespace cublas_lt

bool TryCublasLt(const framework::Tensor& x, const framework::Tensor& weights,
                 const framework::Tensor& out, const Finishing& finishing) {
  using cublas_lt::Product;
  static auto* const plans = new LibraryPlans<Product::Algorithm>;
  const std::span steps = finishing.epilogue->steps();
  const Product product = {x,
                           weights,
                           out,
                           finishing.residual,
                           steps.front().as_bias,
                           steps.back().is_relu()};
  if (!product.bias.defined() || cublas_lt::Library() == nullptr ||
      steps.size() != 1U + product.residual.defined() + product.has_relu)
    return false;
  const auto algorithm =
      plans->Find(product.Key(), [&] { return product.Choose(); });
  if (!algorithm) return false;
  try {
    product.Run(*algorithm);
    return true;
  } catch (const DeviceError& error) {
    platform::LogVerbose("Multiplying without cuBLASLt: ", error.what());
    return false;
  }
}

}  // namespace paddle::operators

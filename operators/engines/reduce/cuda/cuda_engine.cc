#include "framework/op/op_kernel.h"
#include "operators/engines/reduce/compute.h"
#include "operators/engines/reduce/cuda/reduce_kernels.h"
#include "operators/engines/reduce/cuda/scan_kernels.h"
#include "platform/for_range.h"

namespace paddle::operators::reduce {

#ifdef __CUDACC__

namespace {

using framework::Tensor;
using platform::CUDADeviceContext;

// One kernel for every pair of types: few runs need it.
struct CastFunctor {
  // In the widest type of its kind, which loses nothing.
  template <typename T>
  __device__ auto Load(int64_t i) const {
    if constexpr (std::is_same_v<T, bool>) {
      return Widen<uint64_t>(static_cast<const BoolByte*>(from)[i]);
    } else if constexpr (platform::UnsignedInteger<T>) {
      return Widen<uint64_t>(static_cast<const T*>(from)[i]);
    } else if constexpr (platform::SignedInteger<T>) {
      return Widen<int64_t>(static_cast<const T*>(from)[i]);
    } else {
      return Widen<double>(static_cast<const T*>(from)[i]);
    }
  }

  template <typename Wide>
  __device__ __noinline__ void Store(int64_t i, Wide value) const {
    switch (to_type) {
#define PADDLET_CASE(dtype, Type, name)                         \
  case DataType::dtype:                                         \
    static_cast<Type*>(to)[i] = platform::Convert<Type>(value); \
    return;
      PADDLET_FOR_EACH_DATA_TYPE(PADDLET_CASE)
#undef PADDLET_CASE
    }
  }

  __device__ void operator()(int64_t i) const {
    switch (from_type) {
#define PADDLET_CASE(dtype, Type, name) \
  case DataType::dtype:                 \
    return Store(i, Load<Type>(i));
      PADDLET_FOR_EACH_DATA_TYPE(PADDLET_CASE)
#undef PADDLET_CASE
    }
  }

  const void* from;
  void* to;
  DataType from_type;
  DataType to_type;
};

template <typename R>
constexpr int kPackOf = PackSize(sizeof(typename R::Input));

class CudaEngine final : public Engine {
 public:
  explicit CudaEngine(const CUDADeviceContext& device) : device_(device) {}

  Pass Plan(const Extent& extent, const Method& method,
            Purpose purpose) const override {
    int pack = 0;
    VisitReducer(method, [&]<typename R>(R) { pack = kPackOf<R>; });
    return PlanForGpu(extent, pack, purpose, device_.resident_threads());
  }

  void Reduce(const Pass& pass, const Job& job) const override {
    VisitReducer(job.method, [&]<typename R>(R reducer) {
      Launch(pass.inner == 1 ? ReduceRows<R> : ReduceColumns<R>, reducer, pass,
             job, Purpose::kReduce);
    });
  }

  void Scan(const Pass& pass, const Job& job) const override {
    VisitSum(job.method, [&]<typename R>(R reducer) {
      Launch(pass.inner == 1 ? ScanRows<R> : ScanColumns<R>, reducer, pass, job,
             Purpose::kScan);
    });
  }

  void Cast(const Tensor& from, Tensor& to) const override {
    platform::ForRange<CUDADeviceContext>(device_, from.numel())(
        CastFunctor{from.raw_data(), to.raw_data(), from.dtype(), to.dtype()});
  }

 private:
  template <typename R>
  void Launch(void (*kernel)(R, Pass, Team, Job), R reducer, const Pass& pass,
              const Job& job, Purpose purpose) const {
    const Team team = TeamFor(pass, kPackOf<R>, purpose);
    // A block has a hundred elements or more, so no memory holds 2^31 blocks'.
    const auto blocks = static_cast<unsigned>(team.BlocksFor(pass));
    device_.MakeCurrent();
    kernel<<<blocks, kBlockThreads, 0, device_.stream()>>>(reducer, pass, team,
                                                           job);
    device_.CheckLaunch(cudaGetLastError());
  }

  const CUDADeviceContext& device_;
};

class CudaKernel : public framework::OpKernel<CUDADeviceContext> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    reduce::Compute(ctx, CudaEngine(ctx.device_context<CUDADeviceContext>()));
  }
};

}  // namespace

void AddCudaKernel(framework::OpDef& op) { op.Kernel<CudaKernel>(); }

#else

void AddCudaKernel(framework::OpDef& /*op*/) {}

#endif  // __CUDACC__

}  // namespace paddle::operators::reduce

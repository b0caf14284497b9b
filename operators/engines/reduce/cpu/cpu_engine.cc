#include <algorithm>

#include "framework/op/op_kernel.h"
#include "operators/engines/elementwise/cpu/cast.h"
#include "operators/engines/reduce/compute.h"
#include "operators/engines/reduce/cpu/isa_passes.h"
#include "platform/cpu/dispatch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

PADDLET_DECLARE_IN_EACH_ISA(extern const reduce::CpuPass kReducePass)
PADDLET_DECLARE_IN_EACH_ISA(extern const reduce::CpuPass kScanPass)

namespace reduce {
namespace {

using framework::Tensor;
using platform::Isa;

// Rough costs, in nanoseconds.
constexpr double kTaskNs = 1;
constexpr double kReduceNs = 0.06;
constexpr double kScanNs = 0.4;

struct CpuPasses {
  CpuPass reduce;
  CpuPass scan;
};

CpuPasses PassesFor(Isa isa) {
  return {PADDLET_IN_ISA(isa, kReducePass), PADDLET_IN_ISA(isa, kScanPass)};
}

void RunTasks(CpuPass function, const Pass& pass, const Job& job,
              double element_ns) {
  const auto elements = static_cast<double>(pass.chunk * pass.tile);
  platform::ParallelFor(
      pass.tasks(), kTaskNs + elements * element_ns,
      [&](int64_t begin, int64_t end) { function(pass, job, begin, end); });
}

class CpuEngine final : public Engine {
 public:
  Pass Plan(const Extent& extent, const Method& /*method*/,
            Purpose purpose) const override {
    // With fewer rows, a chunk's totals would cost as much as its elements.
    constexpr int64_t kFewestRows = 64;
    constexpr int64_t kFewestElements = 1 << 15;
    const int64_t tile = std::min<int64_t>(extent.inner, kCpuTile);
    // Spare tasks even out the threads, but cutting a scan reads it twice.
    const int64_t threads = platform::NumThreads();
    const bool has_spares = threads > 1 && purpose == Purpose::kReduce;
    return Cut(extent,
               {.tile = tile,
                .tasks = has_spares ? 4 * threads : threads,
                .shortest_chunk = std::max(kFewestRows, kFewestElements / tile),
                .chunk_multiple = kFewestRows});
  }

  void Reduce(const Pass& pass, const Job& job) const override {
    RunTasks(PassesFor(isa_).reduce, pass, job, kReduceNs);
  }

  void Scan(const Pass& pass, const Job& job) const override {
    RunTasks(PassesFor(isa_).scan, pass, job, kScanNs);
  }

  void Cast(const Tensor& from, Tensor& to) const override {
    CastOnCpu(isa_, from, to);
  }

 private:
  Isa isa_ = platform::ActiveIsa();
};

class CpuKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    reduce::Compute(ctx, engine_);
  }

 private:
  CpuEngine engine_;
};

}  // namespace

void AddCpuKernel(framework::OpDef& op) { op.Kernel<CpuKernel>(); }

}  // namespace reduce
}  // namespace paddle::operators

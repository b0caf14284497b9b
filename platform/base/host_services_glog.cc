#include <gflags/gflags.h>
#include <glog/logging.h>

#include "platform/base/host_services.h"

// scripts/generate writes docs/settings.md from these.
DEFINE_string(paddlet_num_threads, "",
              "The most threads that one op uses. Default: the CPUs that the "
              "process may use, within its cgroup's quota.");
DEFINE_string(paddlet_isa, "",
              "The instruction set of CPU kernels: `scalar`, `sse2`, `avx2`, "
              "`avx512`, `neon`, or `baseline` for the one that every CPU of "
              "this architecture has. Default: the best that the CPU has.");
DEFINE_string(paddlet_skip_passes, "",
              "The optimisation passes to turn off, separated by commas, or "
              "`all`. Default: none.");
DEFINE_string(
    paddlet_host_pool_mb, "",
    "How many MiB of idle memory are kept for later runs. Default: 512.");
DEFINE_string(
    paddlet_host_limit_mb, "",
    "How many MiB of host memory all tensors may take, idle memory included. "
    "Asking for more is an out-of-memory error. Default: no limit.");
DEFINE_string(
    paddlet_plan_cache_mb, "",
    "How many MiB the cached plans may hold together. Default: 1024.");
DEFINE_string(paddlet_cuda_pool_mb, "",
              "How many MiB of freed memory each GPU keeps for reuse. With 0, "
              "allocations have their exact sizes, as `compute-sanitizer` "
              "needs. Default: 512.");
DEFINE_string(paddlet_cuda_graph_mb, "",
              "How many MiB of temporaries a program's CUDA graphs may hold. 0 "
              "turns CUDA graphs off. Default: 256.");
DEFINE_string(
    paddlet_cuda_record_when_shared, "",
    "1 records CUDA graphs even if another library uses the GPU. Default: 0.");
DEFINE_string(
    paddlet_cuda_tf32, "",
    "1 lets a GPU multiply `float32` as TF32, on tensor cores. Default: 0.");
DEFINE_string(paddlet_cudnn, "",
              "0 runs convolutions without cuDNN. Default: 1.");
DEFINE_string(
    paddlet_collective_timeout_s, "",
    "How many seconds a rank waits for the other ranks. Default: 600.");
DEFINE_string(paddlet_kernel_cache, "",
              "The folder for compiled GPU kernels, or `none`. Default: "
              "`paddlet/kernels` in `XDG_CACHE_HOME` or `~/.cache`.");

namespace paddle::platform {

// Looked up by name: a host's static initialiser may get here before FLAGS_*
// are constructed.
std::string FlagValue(const char* name) {
  std::string value;
  gflags::GetCommandLineOption(name, &value);
  return value;
}

bool IsVerbose() { return VLOG_IS_ON(1); }

void WriteLog(std::string_view message) { LOG(INFO) << message; }

void Abort(std::string_view message, std::source_location where) {
  google::LogMessageFatal(where.file_name(), static_cast<int>(where.line()))
          .stream()
      << message;
}

}  // namespace paddle::platform

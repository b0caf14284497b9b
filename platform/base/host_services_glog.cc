#include <gflags/gflags.h>
#include <glog/logging.h>

#include "platform/base/host_services.h"

DEFINE_string(paddlet_num_threads, "",
              "Threads for CPU kernels. Default: the CPUs available.");
DEFINE_string(paddlet_isa, "",
              "Instruction set for CPU kernels. Default: the best supported.");
DEFINE_string(paddlet_skip_passes, "",
              "Passes to turn off, with commas between them, or \"all\".");
DEFINE_string(paddlet_host_pool_mb, "",
              "MiB of freed host memory kept for reuse. Default: 512.");
DEFINE_string(
    paddlet_host_limit_mb, "",
    "MiB of host memory that tensors may take. Default: all there is.");
DEFINE_string(paddlet_plan_cache_mb, "",
              "MiB that cached plans may hold together. Default: 1024.");
DEFINE_string(paddlet_cuda_pool_mb, "",
              "MiB of freed memory kept at hand on each GPU. Default: 512.");
DEFINE_string(paddlet_cuda_graph_mb, "",
              "MiB that a program's CUDA graphs may hold; 0 for no graphs. "
              "Default: 256.");
DEFINE_string(paddlet_cuda_record_when_shared, "",
              "1 to record CUDA graphs even if another library uses the GPU.");
DEFINE_string(paddlet_cuda_tf32, "",
              "1 to let a GPU multiply float32 as TF32. Default: 0.");
DEFINE_string(paddlet_cudnn, "", "0 to convolve without cuDNN. Default: 1.");
DEFINE_string(paddlet_collective_timeout_s, "",
              "Seconds that a rank waits for the others. Default: 600.");
DEFINE_string(paddlet_kernel_cache, "",
              "The folder for compiled CUDA kernels, or \"none\".");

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

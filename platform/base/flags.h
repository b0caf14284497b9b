// The library's settings. Each is a gflags flag, for hosts that parse flags,
// and an environment variable. The flag wins.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace paddle::platform {

// --paddlet_num_threads, PADDLET_NUM_THREADS
std::optional<int> ConfiguredNumThreads();

// --paddlet_isa, PADDLET_ISA
std::optional<std::string> ConfiguredIsa();

// --paddlet_skip_passes, PADDLET_SKIP_PASSES
std::vector<std::string> ConfiguredSkippedPasses();

// --paddlet_host_pool_mb, PADDLET_HOST_POOL_MB
size_t ConfiguredHostPoolBytes();

// --paddlet_host_limit_mb, PADDLET_HOST_LIMIT_MB
size_t ConfiguredHostLimitBytes();

// --paddlet_plan_cache_mb, PADDLET_PLAN_CACHE_MB
size_t ConfiguredPlanCacheBytes();

// --paddlet_cuda_pool_mb, PADDLET_CUDA_POOL_MB
size_t ConfiguredCudaPoolBytes();

// --paddlet_cuda_graph_mb, PADDLET_CUDA_GRAPH_MB
size_t ConfiguredCudaGraphBytes();

// --paddlet_cuda_record_when_shared, PADDLET_CUDA_RECORD_WHEN_SHARED
bool ConfiguredRecordingWhenShared();
// --paddlet_cuda_tf32, PADDLET_CUDA_TF32
bool ConfiguredTf32();
// --paddlet_cudnn, PADDLET_CUDNN
bool ConfiguredCudnn();
// --paddlet_collective_timeout_s, PADDLET_COLLECTIVE_TIMEOUT_S
int ConfiguredCollectiveTimeout();

// --paddlet_kernel_cache, PADDLET_KERNEL_CACHE. A folder, or "" for none.
std::string ConfiguredKernelCache();

}  // namespace paddle::platform

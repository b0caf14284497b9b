#include "platform/base/flags.h"

#include <cstdlib>
#include <utility>

#include "platform/base/host_services.h"
#include "platform/base/parse_number.h"
#include "platform/base/text_internal.h"
#include "platform/errors.h"
#include "platform/threads/threads.h"

namespace paddle::platform {
namespace {

struct Setting {
  std::string source;  // As the user wrote it.
  std::string text;
};

std::optional<Setting> FindSetting(const char* flag, const char* variable) {
  if (const std::string given = FlagValue(flag); !given.empty()) {
    return Setting{StrCat("--", flag), given};
  }
  const char* text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return std::nullopt;
  return Setting{variable, text};
}

std::optional<int> IntegerSetting(const char* flag, const char* variable,
                                  int lowest, int highest) {
  const std::optional<Setting> setting = FindSetting(flag, variable);
  if (!setting) return std::nullopt;
  const std::optional<int> value = ParseNumber<int>(setting->text);
  if (!value || *value < lowest || *value > highest) {
    throw ValueError(setting->source, " is ", Quote(setting->text),
                     "; expected a whole number from ", lowest, " to ",
                     highest);
  }
  return value;
}

size_t Mebibytes(const char* flag, const char* variable, int otherwise) {
  const std::optional<int> megabytes =
      IntegerSetting(flag, variable, 0, 1 << 24);
  return static_cast<size_t>(megabytes.value_or(otherwise)) << 20;
}

bool Switch(const char* flag, const char* variable, bool otherwise) {
  return IntegerSetting(flag, variable, 0, 1).value_or(otherwise) == 1;
}

}  // namespace

std::optional<int> ConfiguredNumThreads() {
  return IntegerSetting("paddlet_num_threads", "PADDLET_NUM_THREADS", 1,
                        kMaxThreads);
}

std::optional<std::string> ConfiguredIsa() {
  const std::optional<Setting> setting =
      FindSetting("paddlet_isa", "PADDLET_ISA");
  return setting ? std::optional(setting->text) : std::nullopt;
}

std::vector<std::string> ConfiguredSkippedPasses() {
  const std::optional<Setting> setting =
      FindSetting("paddlet_skip_passes", "PADDLET_SKIP_PASSES");
  return Split(setting ? setting->text : "", ',');
}

size_t ConfiguredHostPoolBytes() {
  return Mebibytes("paddlet_host_pool_mb", "PADDLET_HOST_POOL_MB", 512);
}

size_t ConfiguredHostLimitBytes() {
  return Mebibytes("paddlet_host_limit_mb", "PADDLET_HOST_LIMIT_MB", 1 << 24);
}

size_t ConfiguredPlanCacheBytes() {
  return Mebibytes("paddlet_plan_cache_mb", "PADDLET_PLAN_CACHE_MB", 1024);
}

size_t ConfiguredCudaPoolBytes() {
  return Mebibytes("paddlet_cuda_pool_mb", "PADDLET_CUDA_POOL_MB", 512);
}

size_t ConfiguredCudaGraphBytes() {
  return Mebibytes("paddlet_cuda_graph_mb", "PADDLET_CUDA_GRAPH_MB", 256);
}

bool ConfiguredRecordingWhenShared() {
  return Switch("paddlet_cuda_record_when_shared",
                "PADDLET_CUDA_RECORD_WHEN_SHARED", false);
}

bool ConfiguredTf32() {
  return Switch("paddlet_cuda_tf32", "PADDLET_CUDA_TF32", false);
}

bool ConfiguredCudnn() {
  return Switch("paddlet_cudnn", "PADDLET_CUDNN", true);
}

int ConfiguredCollectiveTimeout() {
  return IntegerSetting("paddlet_collective_timeout_s",
                        "PADDLET_COLLECTIVE_TIMEOUT_S", 1, 1 << 24)
      .value_or(600);
}

std::string ConfiguredKernelCache() {
  if (const std::optional<Setting> setting =
          FindSetting("paddlet_kernel_cache", "PADDLET_KERNEL_CACHE")) {
    return setting->text == "none" ? "" : setting->text;
  }
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", ""), std::pair("HOME", "/.cache")}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder == '/')
      return StrCat(folder, below, "/paddlet/kernels");
  }
  return "";
}

}  // namespace paddle::platform

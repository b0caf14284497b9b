#include "platform/flags.h"

#include <gflags/gflags.h>

#include <cstdlib>

#include "platform/errors.h"
#include "platform/parse_number.h"
#include "platform/threads.h"

DEFINE_string(paddlet_num_threads, "",
              "Threads for CPU kernels. Default: the CPUs available.");
DEFINE_string(paddlet_isa, "",
              "Instruction set for CPU kernels. Default: the best supported.");
DEFINE_string(paddlet_host_pool_mb, "",
              "MiB of freed host memory kept for reuse. Default: 512.");

namespace paddle::platform {
namespace {

std::optional<std::string> Setting(const std::string& flag,
                                   const char* variable) {
  if (!flag.empty()) return flag;
  const char* text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return std::nullopt;
  return text;
}

std::optional<int> IntegerSetting(const std::string& flag, const char* variable,
                                  int lowest, int highest) {
  const std::optional<std::string> text = Setting(flag, variable);
  if (!text) return std::nullopt;
  const std::optional<int> value = ParseNumber<int>(*text);
  if (!value || *value < lowest || *value > highest) {
    throw ValueError(variable, flag.empty() ? "" : "'s flag", " is ",
                     Quote(*text), "; expected a whole number from ", lowest,
                     " to ", highest);
  }
  return value;
}

}  // namespace

std::optional<int> ConfiguredNumThreads() {
  return IntegerSetting(FLAGS_paddlet_num_threads, "PADDLET_NUM_THREADS", 1,
                        kMaxThreads);
}

std::optional<std::string> ConfiguredIsa() {
  return Setting(FLAGS_paddlet_isa, "PADDLET_ISA");
}

size_t ConfiguredHostPoolBytes() {
  const std::optional<int> megabytes = IntegerSetting(
      FLAGS_paddlet_host_pool_mb, "PADDLET_HOST_POOL_MB", 0, 1 << 24);
  return static_cast<size_t>(megabytes.value_or(512)) << 20;
}

}  // namespace paddle::platform

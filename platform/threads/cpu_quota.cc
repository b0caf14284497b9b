#include "platform/threads/cpu_quota.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace paddle::platform {
namespace {

double QuotaIn(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

// A quota binds all the groups below its own. In a container, the mount's root
// may be the process's group, and the rest of the path is then missing.
double LeastQuotaAlong(std::filesystem::path group,
                       const std::filesystem::path& path) {
  double least = QuotaIn(group);
  for (const std::filesystem::path& part : path.relative_path())
    least = std::min(least, QuotaIn(group /= part));
  return least;
}

}  // namespace

std::optional<int> CpuQuota(const std::filesystem::path& root) {
  const std::filesystem::path mount = root / "sys/fs/cgroup";
  double least = HUGE_VAL;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') &&
       std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (controllers.empty()) {
      least = std::min(least, LeastQuotaAlong(mount, path));
    } else if (("," + controllers + ",").find(",cpu,") != std::string::npos) {
      least = std::min(least, LeastQuotaAlong(mount / "cpu", path));
    }
  }
  if (least > 1 << 20) return std::nullopt;
  return static_cast<int>(std::ceil(least));
}

}  // namespace paddle::platform

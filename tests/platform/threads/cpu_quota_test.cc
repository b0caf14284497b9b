#include "platform/threads/cpu_quota.h"

#include <gtest/gtest.h>

#include "tests/scratch.h"

namespace paddle::platform {
namespace {

class CpuQuotaTest : public ::testing::Test {
 protected:
  static void Put(const std::filesystem::path& path, std::string_view text) {
    std::filesystem::create_directories(path.parent_path());
    WriteFile(path, text);
  }

 private:
  ScratchFolder folder_;
};

TEST_F(CpuQuotaTest, IsTheLeastOfTheGroupAndItsParents) {
  Put("proc/self/cgroup", "0::/system.slice/a:b.service\n");
  Put("sys/fs/cgroup/system.slice/a:b.service/cpu.max", "max 100000\n");
  EXPECT_EQ(CpuQuota("."), std::nullopt);
  Put("sys/fs/cgroup/system.slice/cpu.max", "250000 100000\n");
  EXPECT_EQ(CpuQuota("."), 3);
  Put("sys/fs/cgroup/system.slice/a:b.service/cpu.max", "50000 100000\n");
  EXPECT_EQ(CpuQuota("."), 1);
}

TEST_F(CpuQuotaTest, ReadsVersion1InAContainerThatSeesOnlyItsOwnGroup) {
  Put("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n");
  Put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  Put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(CpuQuota("."), std::nullopt);
  Put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(CpuQuota("."), 2);
}

}  // namespace
}  // namespace paddle::platform

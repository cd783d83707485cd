#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "blas/control_groups.hpp"
#include "blas/host_memory.hpp"

namespace oth::test {
namespace {

class HostMemory : public testing::Test {
 protected:
  void SetUp() override {
    write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable: 8000 kB\n");
  }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }

  std::filesystem::path root = testing::TempDir() + "oth-memory-" + std::to_string(getpid());
};

TEST_F(HostMemory, IsWhatTheMachineHasUnlessAGroupHasALimit) {
  write("proc/self/cgroup", "0::/user\n");
  write("sys/fs/cgroup/user/memory.max", "max\n");
  EXPECT_EQ(free_host_bytes(root), 8000 * 1024);
}

TEST_F(HostMemory, TakesTheLimitOfAnAncestorAndDiscountsCachedFiles) {
  write("proc/self/cgroup", "0::/job/step/task\n");
  write("sys/fs/cgroup/job/step/task/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "5000\n");
  write("sys/fs/cgroup/job/memory.current", "3000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 1000\ninactive_file 1500\nactive_file 500\n");
  EXPECT_EQ(free_host_bytes(root), 4000);
}

TEST_F(HostMemory, ReadsTheFirstVersionOfControlGroups) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job\n");
  write("sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "7000\n");
  write("sys/fs/cgroup/memory/slurm/job/memory.usage_in_bytes", "2500\n");
  write("sys/fs/cgroup/memory/slurm/job/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
  EXPECT_EQ(free_host_bytes(root), 5000);
}

TEST_F(HostMemory, EndsWhereAGroupIsThrottled) {
  write("proc/self/cgroup", "0::/job\n");
  write("sys/fs/cgroup/job/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.high", "5000\n");
  write("sys/fs/cgroup/job/memory.current", "3000\n");
  EXPECT_EQ(free_host_bytes(root), 2000);
  write("sys/fs/cgroup/job/memory.max", "4000\n");
  EXPECT_EQ(free_host_bytes(root), 1000);
}

using CpuQuota = HostMemory;

TEST_F(CpuQuota, OfAGroupOrAnAncestorLimitsTheThreadsOfAllItsProcesses) {
  write("proc/self/cgroup", "0::/pod/container\n");
  write("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
  EXPECT_EQ(threads_within_quota(64, 1, root), 64);
  write("sys/fs/cgroup/pod/cpu.max", "600000 100000\n");
  EXPECT_EQ(threads_within_quota(64, 1, root), 6);
  EXPECT_EQ(threads_within_quota(4, 1, root), 4);
  EXPECT_EQ(threads_within_quota(64, 2, root), 3);
  EXPECT_EQ(threads_within_quota(64, 20, root), 1);
}

TEST_F(CpuQuota, IsReadFromTheFirstVersionOfControlGroups) {
  // A container sees its own group at the top, under the host's name for it.
  write("proc/self/cgroup", "6:cpuset:/other\n5:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(threads_within_quota(64, 1, root), 64);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(threads_within_quota(64, 1, root), 2);
}

}  // namespace
}  // namespace oth::test

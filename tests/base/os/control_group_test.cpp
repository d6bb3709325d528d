// The files are laid out as cgroups(7) and the kernel's cgroup-v2 document give them.
#include "base/os/control_group.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace os;

namespace {

class ControlGroups : public ::testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) const {
    create_directories((root.path() / name).parent_path());
    root.write(name, text);
  }

  const ScratchFolder root;
};

TEST_F(ControlGroups, VersionTwoGivesTheTightestLimitOnTheWayUp) {
  write("proc/self/cgroup", "0::/jobs/7/step\n");
  write("proc/self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  write("sys/fs/cgroup/jobs/cpu.max", "800000 100000\n");
  write("sys/fs/cgroup/jobs/7/cpu.max", "150000 100000\n");
  write("sys/fs/cgroup/jobs/7/memory.max", "2000000000\n");
  write("sys/fs/cgroup/jobs/7/step/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/jobs/7/step/memory.max", "max\n");
  write("sys/fs/cgroup/jobs/7/step/memory.events", "low 0\noom 9\noom_kill 3\noom_group_kill 0\n");
  const ControlGroup group(root.path());
  EXPECT_EQ(group.cores(), 1.5);
  EXPECT_EQ(group.memory_bytes(), 2e9);
  EXPECT_EQ(group.memory_kills(), 3);
}

TEST_F(ControlGroups, VersionOneInAContainerIsMountedFromItsOwnGroup) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/docker/ab\n4:memory:/docker/ab\n1:name=systemd:/\n");
  write("proc/self/mountinfo",
        "31 30 0:27 /docker/ab /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "32 30 0:28 /docker/ab /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
  write("sys/fs/cgroup/memory/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n");
  const ControlGroup group(root.path());
  EXPECT_EQ(group.cores(), 3);
  EXPECT_EQ(group.memory_bytes(), 536870912);
  EXPECT_EQ(group.memory_kills(), 2);

  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(group.cores(), INFINITY);
}

TEST_F(ControlGroups, WithoutAnyThereIsNoLimitAndKillsAreTheMachines) {
  write("proc/vmstat", "pgfault 812\noom_kill 5\n");
  const ControlGroup group(root.path());
  EXPECT_EQ(group.cores(), INFINITY);
  EXPECT_EQ(group.memory_bytes(), INFINITY);
  EXPECT_EQ(group.memory_kills(), 5);
}

}  // namespace
}  // namespace thetahat::testing

#include "base/os/control_group.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <map>
#include <sstream>
#include <string>

namespace thetahat::os {
namespace {

namespace fs = std::filesystem;

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// The process's group, by controller. Version 2 has one hierarchy, whose controller is "".
std::map<std::string, fs::path> read_memberships(const fs::path& file) {
  std::map<std::string, fs::path> groups;
  std::ifstream lines(file);
  for (std::string id, controllers, group; std::getline(lines, id, ':') &&
                                           std::getline(lines, controllers, ':') &&
                                           std::getline(lines, group);) {
    std::istringstream names(controllers + ',');
    for (std::string name; std::getline(names, name, ',');) groups[name] = group;
  }
  return groups;
}

/// A line of mountinfo; see proc(5).
struct MountEntry {
  explicit MountEntry(const std::string& line) {
    std::istringstream fields(line);
    std::string other;
    fields >> other >> other >> other >> top >> point;
    while (fields >> other && other != "-") continue;
    fields >> type >> other >> options;
  }

  bool has(const std::string& controller) const {
    if (controller.empty()) return type == "cgroup2";
    return type == "cgroup" &&
           (',' + options + ',').find(',' + controller + ',') != std::string::npos;
  }

  std::string top;  ///< the group that is mounted, which in a container is not the root
  std::string point, type, options;
};

/// No limit is written as "max" or -1, or there is no such file.
double read_limit(std::istream&& file) {
  double limit = 0;
  return file >> limit && limit > 0 ? limit : no_limit;
}

/// CPU time is granted as a quota in each period.
double cores_granted(const fs::path& folder) {
  double quota = 0, period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : no_limit;
}

}  // namespace

ControlGroup::ControlGroup(const fs::path& root) : kill_counter_(root / "proc/vmstat") {
  const std::map<std::string, fs::path> groups = read_memberships(root / "proc/self/cgroup");
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find(" - cgroup") == std::string::npos) continue;
    const MountEntry mount(line);
    for (const char* controller : {"", "cpu", "memory"}) {
      if (!mount.has(controller) || !groups.contains(controller)) continue;
      const fs::path top = root / fs::path(mount.point).relative_path();
      fs::path group = groups.at(controller).lexically_relative(mount.top);
      for (; !group.empty(); group = group.parent_path()) folders_.push_back(top / group);
      folders_.push_back(top);
    }
  }
  for (const fs::path& folder : folders_) {
    for (const char* name : {"memory.events", "memory.oom_control"}) {
      if (!std::ifstream(folder / name)) continue;
      kill_counter_ = folder / name;
      return;
    }
  }
}

const ControlGroup& ControlGroup::own() {
  static const ControlGroup group("/");
  return group;
}

double ControlGroup::cores() const {
  double least = no_limit;
  for (const fs::path& folder : folders_) least = std::min(least, cores_granted(folder));
  return least;
}

double ControlGroup::memory_bytes() const {
  double least = no_limit;
  for (const fs::path& folder : folders_) {
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      least = std::min(least, read_limit(std::ifstream(folder / name)));
    }
  }
  return least;
}

std::uint64_t ControlGroup::memory_kills() const {
  std::ifstream counts(kill_counter_);
  std::uint64_t count = 0;
  for (std::string name; counts >> name >> count;) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

}  // namespace thetahat::os

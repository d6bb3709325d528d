// The limits that a container, systemd or a cluster puts on this process through Linux's control
// groups, of version 1 or 2. See cgroups(7).
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace thetahat::os {

class ControlGroup {
 public:
  /// `root` is the folder that holds proc and sys.
  explicit ControlGroup(const std::filesystem::path& root);
  static const ControlGroup& own();

  // Each limit is the tightest among the group and its ancestors, or infinity if none has one.
  double cores() const;
  double memory_bytes() const;

  /// How many of the group's processes the kernel has killed for lack of memory, so far.
  std::uint64_t memory_kills() const;

 private:
  std::vector<std::filesystem::path> folders_;  ///< in each hierarchy, from our own group upwards
  std::filesystem::path kill_counter_;
};

}  // namespace thetahat::os

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors/status.hpp"
#include "study/store/block.hpp"

namespace thetahat::measures {

/// Fits that failed in the same way.
struct FailureGroup {
  Status status;
  std::string message;
  std::uint64_t count;
  std::uint64_t first_replication;  ///< from 0
};

/// Counts unusable fits by status and message. A message may quote the data, and so differ every
/// time: once there are `most_messages` groups, a status's further messages share one group.
class FailureTally {
 public:
  static constexpr std::size_t most_messages = 20;
  static constexpr std::string_view other_messages = "(other messages)";

  void add(const store::Block& chunk);

  /// In the order in which they first occurred.
  const std::vector<FailureGroup>& groups() const { return groups_; }

 private:
  FailureGroup& group_of(Status status, std::string_view message, std::uint64_t replication);

  std::vector<FailureGroup> groups_;
};

}  // namespace thetahat::measures

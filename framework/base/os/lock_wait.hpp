#pragma once

#include <chrono>
#include <string>
#include <utility>

namespace thetahat::os {

/// A wait for a lock that another process holds. It has no limit, but is announced once it has
/// lasted a second, and can be interrupted.
class LockWait {
 public:
  /// `subject` completes "waiting for ...", and must be printable.
  explicit LockWait(std::string subject) : subject_(std::move(subject)) {}

  /// Starts another wait on the same subject.
  void restart() { *this = LockWait(std::move(subject_)); }

  /// Sleeps until the next try. Gives false if the wait is interrupted.
  bool pause();

 private:
  std::string subject_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool is_announced_ = false;
};

}  // namespace thetahat::os

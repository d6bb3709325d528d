// Fits that crash or hang, and the methods that do so too often.
#pragma once

#include <set>
#include <string>

#include "base/errors/status.hpp"
#include "study/store/block.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::runner {

inline constexpr std::size_t most_aborts_in_a_row = 20;

/// A fit that has crashed, or has been stopped at the time limit.
struct AbortedFit {
  std::size_t scenario;
  std::size_t method;
  std::uint64_t replication;
  Status status;
  std::string message;
};

/// A packed block of fits that all have this status and message, and no numbers.
std::string pack_failed_fits(const store::Cell& cell, store::Range range, Status status,
                             const std::string& message);

/// One method's aborted fits in one scenario. Workers find them in any order, so "in a row" goes by
/// the replications' numbers.
class AbortTally {
 public:
  void add(const AbortedFit& aborted);

  bool is_abandoned() const { return is_abandoned_; }
  bool has_timeouts() const { return has_timeouts_; }
  /// The status of the latest aborted fit, up to the one that led to abandonment.
  Status status() const { return status_; }

 private:
  std::set<std::uint64_t> replications_;
  Status status_ = Status::crashed;
  bool is_abandoned_ = false;
  bool has_timeouts_ = false;
};

}  // namespace thetahat::runner

// Fits that crash or hang, and the methods that do so too often.
#pragma once

#include <set>
#include <string>

#include "base/errors/status.hpp"
#include "study/store/block.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::runner {

inline constexpr std::size_t most_faults_in_a_row = 20;

struct Fault {
  std::size_t scenario;
  std::size_t method;
  std::uint64_t replication;
  Status status;
  std::string message;
};

/// Fits that have a status and a message, and no numbers.
std::string pack_failed_fits(const store::Cell& cell, store::Range range, Status status,
                             const std::string& message);

/// One method's faults in one scenario. Workers find them in any order, so "in a row" goes by the
/// replications' numbers.
class FaultTally {
 public:
  void add(const Fault& fault);

  bool is_abandoned() const { return is_abandoned_; }
  bool has_timeouts() const { return has_timeouts_; }
  /// That of the fault which ended the row.
  Status status() const { return status_; }

 private:
  std::set<std::uint64_t> replications_;
  Status status_ = Status::crashed;
  bool is_abandoned_ = false;
  bool has_timeouts_ = false;
};

}  // namespace thetahat::runner

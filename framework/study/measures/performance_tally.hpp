#pragma once

#include <vector>

#include "study/measures/estimand_tally.hpp"
#include "study/measures/performance.hpp"
#include "study/measures/usable_fits.hpp"

namespace thetahat::measures {

/// The running sums behind one cell's performance. Chunks must be added in order.
class PerformanceTally {
 public:
  /// The cell must outlive the tally.
  PerformanceTally(const store::Cell& cell, std::uint64_t replications);

  void add(const store::Block& chunk);

  /// Once every chunk is added. It may read them again, for the measures of order.
  Performance finish(const store::Store& store);

 private:
  void add_scores(const store::Block& chunk);

  const store::Cell& cell_;
  std::uint64_t replications_;
  std::size_t most_at_once_;  ///< how many estimands have their measures of order taken in one pass
  std::vector<EstimandTally> estimands_;
  std::vector<Moments> scores_;
  Moments rows_, iterations_, evaluations_;
  FailureTally failures_;
  std::uint64_t fits_ = 0, usable_fits_ = 0;
  UsableFits usable_;
  std::vector<double> score_values_;
};

}  // namespace thetahat::measures

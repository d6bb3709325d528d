#include "study/runner/aborted_fits.hpp"

#include <algorithm>
#include <limits>

namespace thetahat::runner {

std::string pack_failed_fits(const store::Cell& cell, store::Range range, Status status,
                             const std::string& message) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  store::Block block;
  block.reset(range, cell.estimands.size(), cell.scores.size());
  for (std::size_t field = 0; field < store::fit_field_count; ++field) {
    std::ranges::fill(block.column(static_cast<store::FitField>(field)), none);
  }
  for (std::size_t estimand = 0; estimand < block.estimands(); ++estimand) {
    for (std::size_t field = 0; field < store::estimand_field_count; ++field) {
      std::ranges::fill(block.column(estimand, static_cast<store::EstimandField>(field)), none);
    }
  }
  for (std::size_t k = 0; k < block.scores(); ++k) std::ranges::fill(block.score(k), none);
  std::ranges::fill(block.column(store::FitField::status), static_cast<double>(status));
  std::ranges::fill(block.column(store::FitField::message),
                    static_cast<double>(block.intern(message)));
  std::string bytes;
  block.pack(bytes);
  return bytes;
}

void AbortTally::add(const AbortedFit& aborted) {
  if (is_abandoned_) return;
  status_ = aborted.status;
  has_timeouts_ = has_timeouts_ || aborted.status == Status::timeout;
  replications_.insert(aborted.replication);
  std::uint64_t first = aborted.replication;
  std::uint64_t end = aborted.replication + 1;
  while (first > 0 && replications_.contains(first - 1)) --first;
  while (replications_.contains(end)) ++end;
  is_abandoned_ = end - first >= most_aborts_in_a_row;
}

}  // namespace thetahat::runner

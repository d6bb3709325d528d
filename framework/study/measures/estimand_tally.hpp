#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "study/measures/moments.hpp"
#include "study/measures/performance.hpp"
#include "study/measures/usable_fits.hpp"
#include "study/store/block.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::measures {

/// The running sums behind one estimand's measures. Each measure uses the usable fits that have the
/// fields it needs, so a missing standard error does not discard an estimate.
class EstimandTally {
 public:
  /// `place` is the estimand's place in the blocks.
  EstimandTally(const store::EstimandEntry& estimand, std::size_t place);

  void add(const store::Block& chunk, UsableFits& fits);

  EstimandPerformance performance() const;

 private:
  void note_truths(std::span<const double> truths);
  void add_checks(const store::Block& chunk, UsableFits& fits);
  void add_intervals(const store::Block& chunk, UsableFits& fits);

  std::optional<double> fixed_truth() const;
  void list_point_measures(std::vector<Measure>& measures) const;
  void list_interval_measures(std::vector<Measure>& measures) const;

  std::size_t place_;
  double null_value_;
  bool aims_at_interval_;
  bool is_check_;
  std::optional<double> least_variance_;

  std::optional<double> first_truth_;
  bool truth_varies_ = false;

  Moments estimates_;
  Moments errors_;
  Moments widths_;
  MeanSquare squared_errors_;
  MeanSquare squared_standard_errors_;

  std::uint64_t fits_ = 0;
  std::uint64_t fits_with_truth_ = 0;
  std::uint64_t covering_ = 0;
  std::uint64_t rejecting_ = 0;
};

}  // namespace thetahat::measures

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "study/measures/moments.hpp"
#include "study/measures/order_measures.hpp"
#include "study/measures/performance.hpp"
#include "study/measures/usable_fits.hpp"
#include "study/store/block.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::measures {

/// The running sums behind one estimand's measures. Each measure uses the usable fits that have the
/// fields it needs, so a missing standard error does not discard an estimate.
class EstimandTally {
 public:
  /// `place` is the estimand's place in the blocks, and the entry must outlive the tally. To save
  /// memory, the measures of order can be put off to a later pass.
  EstimandTally(const store::EstimandEntry& estimand, std::size_t place,
                bool puts_off_order = false);

  void add(const store::Block& chunk, UsableFits& fits);

  /// After a pass. If it gives true, each chunk's fits must go to `add_again`, and then it is asked
  /// again.
  bool begin_another_pass();
  void add_again(UsableFits& fits);

  EstimandPerformance performance() const;

 private:
  void note_truths(std::span<const double> truths);
  std::span<double> errors_of(UsableFits& fits) const;
  void add_checks(UsableFits& fits);
  void add_intervals(UsableFits& fits);

  std::optional<double> fixed_truth() const;
  void list_point_measures(std::vector<Measure>& measures) const;
  void list_interval_measures(std::vector<Measure>& measures) const;

  void add_tests(const store::Block& chunk);
  void add_ends(UsableFits& fits);
  /// The estimates, or their errors if the truth may vary: the intervals are measured likewise.
  const Moments& centred() const {
    return first_truth_ && !entry_.has_fixed_truth ? errors_ : estimates_;
  }

  const store::EstimandEntry& entry_;
  std::size_t place_;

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
  std::uint64_t with_p_value_ = 0;

  bool is_order_put_off_;
  MedianTally median_tally_;
  HoldingTally holding_tally_;
  std::optional<Figure> median_;
  std::optional<std::uint64_t> holding_mean_;
};

}  // namespace thetahat::measures

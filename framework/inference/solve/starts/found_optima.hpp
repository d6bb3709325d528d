// Where the searches on one data set have ended, and which of those ends is the fit. A *height* is
// the objective on the scale of a negative log likelihood, so the best end is the lowest.
#pragma once
#include <functional>
#include <vector>

#include "inference/solve/solver.hpp"

namespace thetahat::solve {

/// A search whose end has been checked.
struct Found {
  SearchEnd end;
  double end_height = infinity;  ///< where the optimizer stopped
  double height = infinity;      ///< after the check
  Reason reason = Reason::infeasible;
  std::vector<double> parameters;
  bool is_beside_best = false, wins_ties = false;  ///< see Start

  bool is_optimum() const { return reason <= Reason::optimum_on_bounds; }
};

class FoundOptima {
 public:
  /// Gives the log likelihood of each of some rows.
  using RowValues = std::function<std::vector<double>(std::span<const double> parameters)>;

  explicit FoundOptima(RowValues row_values) : row_values_(std::move(row_values)) {}

  void clear();
  /// Whether the end of a search is worth a check. If it is not, this counts it.
  bool needs_check(double height, std::span<const double> parameters);
  void add(Found found);
  /// Counts a start that would lead to the best optimum.
  void add_hit() { ++hits_; }

  const Found& first() const { return found_.front(); }
  /// The lowest optimum; or null.
  const Found* best_optimum() const { return best_ < found_.size() ? &found_[best_] : nullptr; }
  /// The end that the fit reports: the best optimum, unless a search went lower without finding one
  /// and was not on a spike.
  const Found& chosen() const;
  /// An optimum that is nearly as good as the best and no symmetric copy of it; or null.
  const Found* rival() const;
  /// All the optima but the best and its symmetric copies.
  std::vector<const Found*> others() const;

  std::size_t different_ends() const { return heights_.size(); }
  /// How often the best optimum has been replaced by a lower one, and how often it has been met.
  std::size_t improvements() const { return improvements_; }
  std::size_t hits() const { return hits_; }

 private:
  void count(double height);
  bool are_copies(std::span<const double> first, std::span<const double> second) const;
  bool is_spike(const Found& failure) const;

  RowValues row_values_;
  std::vector<Found> found_;
  std::vector<double> heights_;
  std::size_t best_ = SIZE_MAX, improvements_ = 0, hits_ = 0;
};

}  // namespace thetahat::solve

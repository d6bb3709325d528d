// One row's density given all other rows, by Pareto smoothed importance sampling (Vehtari, Gelman
// and Gabry 2017), with the steps and constants of R's loo at r_eff = 1.
#pragma once

#include <cstddef>
#include <vector>

#include "base/numerics/special.hpp"

namespace thetahat::posterior {

struct RowPrediction {
  double elpd_loo;
  double log_density;  ///< given all the rows
  double variance;     ///< of the log likelihood: WAIC's penalty
  double pareto_k;     ///< NaN if the largest ratios are all equal, or too few to smooth
};

/// Takes a row's log likelihood at one draw after another, and keeps only the least of them.
class LeftOutRow {
 public:
  explicit LeftOutRow(std::size_t draws);

  /// How many numbers it keeps.
  static std::size_t room_for(std::size_t draws);

  void add(double log_likelihood);
  /// To be called once, after the last draw.
  RowPrediction finish();

 private:
  /// The log of a sum of exponentials.
  struct LogSum {
    void add(double term);
    double value() const;

    double top = -infinity, scaled = 0;
  };

  std::size_t room_;
  double count_ = 0, mean_ = 0, squares_ = 0;  ///< Welford's running sums
  LogSum likelihoods_;
  LogSum other_ratios_;          ///< of the draws that are not in `largest_`
  std::vector<double> largest_;  ///< a heap of log ratios: the tail, and the cutoff below it
};

}  // namespace thetahat::posterior

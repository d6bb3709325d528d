// Whether Markov chains have converged (Vehtari, Gelman, Simpson, Carpenter and Buerkner 2021).
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace thetahat::posterior {

/// Each is NaN if the draws are all the same, or too few.
struct ChainFigures {
  double rhat;      ///< the greater of those of the ranks, and of the distances from the median
  double bulk_ess;  ///< of the ranks' normal scores
  double tail_ess;  ///< the lesser of those of being below the 5% and the 95% quantile
};

/// For many quantities of one sampler's run. Each chain is split in two.
class ChainChecker {
 public:
  ChainChecker(std::size_t chains, std::size_t length);

  /// `draws` has one chain after another, and no NaN.
  ChainFigures check(std::span<const double> draws);
  /// The draws last checked.
  const std::vector<double>& sorted() const { return sorted_; }

 private:
  void take_scores(bool is_folded);
  double rhat();
  double effective_size();
  double centre_halves();
  double autocovariance(std::size_t lag) const;

  std::size_t chains_, length_, half_;
  std::vector<double> scores_;  ///< by twice the rank, as ties share a mean rank
  std::vector<std::pair<double, std::size_t>> order_;  ///< the halves' draws, and their places
  std::vector<double> sorted_, halves_;
};

/// R's type 7, of sorted values.
double sample_quantile(std::span<const double> sorted, double p);

}  // namespace thetahat::posterior

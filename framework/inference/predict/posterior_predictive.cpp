// The posterior predictive: the mixture of the model's distributions over the posterior's points.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "inference/predict/predictive_distribution.hpp"

namespace thetahat::predict {
namespace {

/// The search for one row's quantile, which lies above `low` and at most at `high`.
struct Bracket {
  double low = infinity, high = -infinity;
  double guess = 0;
  bool is_done = false;

  /// Halfway on a scale that is the log's far from 0, so that a vast bracket soon shrinks.
  double middle() const {
    constexpr double far = 1e300;
    const double a = std::max(low, -far);
    const double b = std::min(high, far);
    const bool is_vast = b - a > 1e3 * (1 + std::min(std::abs(a), std::abs(b)));
    return is_vast ? std::sinh((std::asinh(a) + std::asinh(b)) / 2) : a + (b - a) / 2;
  }

  void step_count(double cdf, double p) {
    (cdf >= p ? high : low) = guess;
    is_done = high - low <= 1 || std::isnan(cdf);
    guess = std::isnan(cdf) ? cdf : is_done ? high : std::max(std::floor(middle()), low + 1);
  }

  /// Newton's method on the normal score of the cdf, which is nearly straight.
  void step(double cdf, double density, double p) {
    (cdf >= p ? high : low) = guess;
    const double score = numerics::normal_quantile(std::min(cdf, 1.0));
    const double miss = score - numerics::normal_quantile(p);
    const double next =
        guess - miss * std::exp(-score * score / 2) / (std::sqrt(2 * std::numbers::pi) * density);
    const bool is_inside = next >= low && next <= high;
    is_done = (is_inside && std::abs(miss) < 1e-4) || std::isnan(cdf) ||
              high - low <= 1e-12 * std::abs(guess);
    guess = std::isnan(cdf) ? cdf : is_inside ? next : middle();
  }
};

}  // namespace

void Forecast::go_to_point(std::size_t which) {
  std::copy_n((*points_)[which], points_->dimension, evaluator_.parameters().begin());
  if (std::ranges::none_of(prediction_.frozen, [](Node x) { return x->has_parameters(); })) return;
  std::ranges::copy(evaluator_.parameters(), fitted_.parameters().begin());
  frozen_.run();
  evaluator_.data_changed();
}

std::vector<Forecast::Numbers> Forecast::log_means(graph::Tape& tape, std::size_t results,
                                                   double sign) {
  std::vector<Numbers> tops(results, Numbers(rows(), -infinity));
  std::vector<Numbers> sums(results, Numbers(rows()));
  for (std::size_t which = 0; which < points_->size(); ++which) {
    go_to_point(which);
    tape.run();
    for (std::size_t k = 0; k < results; ++k) {
      for (std::size_t i = 0; i < rows(); ++i) {
        const double value = sign * tape.result(k)[i];
        double& top = tops[k][i];
        if (value > top) sums[k][i] *= std::exp(std::exchange(top, value) - value);
        if (value != -infinity) sums[k][i] += points_->weights[which] * std::exp(value - top);
      }
    }
  }
  for (std::size_t k = 0; k < results; ++k) {
    for (std::size_t i = 0; i < rows(); ++i) tops[k][i] += std::log(sums[k][i]);
  }
  return tops;
}

Forecast::Numbers Forecast::mean_of(Node node) {
  graph::Tape& tape = tape_of(node);
  Numbers means(rows());
  for (std::size_t which = 0; which < points_->size(); ++which) {
    go_to_point(which);
    tape.run();
    for (std::size_t i = 0; i < rows(); ++i)
      means[i] += points_->weights[which] * tape.result(0)[i];
  }
  return means;
}

/// The mean of the variances, and the variance of the means.
Forecast::Numbers Forecast::variances() {
  const Numbers means = mean_of(prediction_.mean);
  Numbers totals = mean_of(prediction_.variance);
  graph::Tape& mean = tape_of(prediction_.mean);
  for (std::size_t which = 0; which < points_->size(); ++which) {
    go_to_point(which);
    mean.run();
    for (std::size_t i = 0; i < rows(); ++i) {
      const double distance = mean.result(0)[i] - means[i];
      if (totals[i] != infinity) totals[i] += points_->weights[which] * distance * distance;
    }
  }
  return totals;
}

/// A mixture's quantile lies between the least and the greatest of its parts'.
Forecast::Numbers Forecast::quantiles(const double* probabilities) {
  std::vector<Bracket> brackets(rows());
  graph::Tape& quantile = tape_of(prediction_.quantile);
  for (std::size_t which = 0; which < points_->size(); ++which) {
    go_to_point(which);
    quantile.run();
    for (std::size_t i = 0; i < rows(); ++i) {
      const double own = quantile.result(0)[i];
      brackets[i].low = std::min(brackets[i].low, prediction_.is_count ? own - 1 : own);
      brackets[i].high = std::max(brackets[i].high, own);
      brackets[i].guess += points_->weights[which] * own;
    }
  }
  Numbers guesses(rows());
  for (Bracket& bracket : brackets) {
    if (std::isinf(bracket.guess)) bracket.guess = bracket.middle();
    if (prediction_.is_count) bracket.guess = std::round(bracket.guess);
  }
  for (int round = 0;; ++round) {
    std::ranges::transform(brackets, guesses.begin(), &Bracket::guess);
    if (round == 200 || std::ranges::all_of(brackets, &Bracket::is_done)) return guesses;
    set_at(guesses.data());
    const Numbers cdfs = mean_of(prediction_.cdf);
    const Numbers densities = prediction_.is_count ? Numbers() : mean_of(prediction_.density);
    for (std::size_t i = 0; i < rows(); ++i) {
      if (brackets[i].is_done) continue;
      prediction_.is_count ? brackets[i].step_count(cdfs[i], probabilities[i])
                           : brackets[i].step(cdfs[i], densities[i], probabilities[i]);
    }
  }
}

}  // namespace thetahat::predict

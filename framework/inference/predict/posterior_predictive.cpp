#include "inference/predict/posterior_predictive.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/numerics/special.hpp"

namespace thetahat::predict {
namespace {

constexpr int most_quantile_steps = 200;
/// A quantile's search ends after a step from within this of its normal score, or on a bracket of
/// this relative width.
constexpr double last_score_error = 1e-4, narrowest_bracket = 1e-12;
/// A bracket that is this many times as wide as its nearer end is far from 0 is halved as a log.
constexpr double vast_bracket = 1e3, farthest_end = 1e300;

/// The search for one row's quantile, which lies above `low` and at most at `high`.
struct Bracket {
  double low = infinity, high = -infinity;
  double guess = 0;
  bool is_done = false;

  double middle() const {
    const double a = std::max(low, -farthest_end);
    const double b = std::min(high, farthest_end);
    const bool is_vast = b - a > vast_bracket * (1 + std::min(std::abs(a), std::abs(b)));
    return is_vast ? std::sinh((std::asinh(a) + std::asinh(b)) / 2) : a + (b - a) / 2;
  }

  /// Bisection, among whole numbers.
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
    is_done = (is_inside && std::abs(miss) < last_score_error) || std::isnan(cdf) ||
              high - low <= narrowest_bracket * std::abs(guess);
    guess = std::isnan(cdf) ? cdf : is_inside ? next : middle();
  }
};

}  // namespace

template <class Visit>
void PosteriorPredictive::for_each_point(graph::Tape& tape, Visit visit) {
  for (std::size_t which = 0; which < points_.size(); ++which) {
    batch_.set_parameters({points_[which], points_.dimension});
    tape.run();
    visit(points_.weights[which]);
  }
}

std::vector<Numbers> PosteriorPredictive::log_means(graph::Tape& tape, std::size_t results,
                                                    double sign) {
  const std::size_t rows = batch_.rows();
  std::vector<Numbers> tops(results, Numbers(rows, -infinity));
  std::vector<Numbers> sums(results, Numbers(rows));
  for_each_point(tape, [&](double weight) {
    for (std::size_t k = 0; k < results; ++k) {
      for (std::size_t i = 0; i < rows; ++i) {
        const double value = sign * tape.result(k)[i];
        double& top = tops[k][i];
        if (value > top) sums[k][i] *= std::exp(std::exchange(top, value) - value);
        if (value != -infinity) sums[k][i] += weight * std::exp(value - top);
      }
    }
  });
  for (std::size_t k = 0; k < results; ++k) {
    for (std::size_t i = 0; i < rows; ++i) tops[k][i] += std::log(sums[k][i]);
  }
  return tops;
}

Numbers PosteriorPredictive::mean_of(Node node) {
  graph::Tape& tape = batch_.tape_of(node);
  Numbers means(batch_.rows());
  for_each_point(tape, [&](double weight) {
    for (std::size_t i = 0; i < means.size(); ++i) means[i] += weight * tape.result(0)[i];
  });
  return means;
}

/// The mean of the variances, and the variance of the means.
Numbers PosteriorPredictive::variances() {
  const Numbers means = mean_of(batch_.prediction().mean);
  Numbers totals = mean_of(batch_.prediction().variance);
  graph::Tape& mean = batch_.tape_of(batch_.prediction().mean);
  for_each_point(mean, [&](double weight) {
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const double distance = mean.result(0)[i] - means[i];
      if (totals[i] != infinity) totals[i] += weight * distance * distance;
    }
  });
  return totals;
}

/// A mixture's quantile lies between the least and the greatest of its parts'.
Numbers PosteriorPredictive::quantiles(const double* probabilities) {
  const model::Prediction& prediction = batch_.prediction();
  const std::size_t rows = batch_.rows();
  std::vector<Bracket> brackets(rows);
  batch_.set(model::Prediction::Extra::at, probabilities);
  graph::Tape& quantile = batch_.tape_of(prediction.quantile);
  for_each_point(quantile, [&](double weight) {
    for (std::size_t i = 0; i < rows; ++i) {
      const double own = quantile.result(0)[i];
      brackets[i].low = std::min(brackets[i].low, prediction.is_count ? own - 1 : own);
      brackets[i].high = std::max(brackets[i].high, own);
      brackets[i].guess += weight * own;
    }
  });
  for (Bracket& bracket : brackets) {
    if (std::isinf(bracket.guess)) bracket.guess = bracket.middle();
    if (prediction.is_count) bracket.guess = std::round(bracket.guess);
  }
  Numbers guesses(rows);
  for (int round = 0;; ++round) {
    std::ranges::transform(brackets, guesses.begin(), &Bracket::guess);
    if (round == most_quantile_steps || std::ranges::all_of(brackets, &Bracket::is_done))
      return guesses;
    batch_.set(model::Prediction::Extra::at, guesses.data());
    const Numbers cdfs = mean_of(prediction.cdf);
    const Numbers densities = prediction.is_count ? Numbers() : mean_of(prediction.density);
    for (std::size_t i = 0; i < rows; ++i) {
      if (brackets[i].is_done) continue;
      prediction.is_count ? brackets[i].step_count(cdfs[i], probabilities[i])
                          : brackets[i].step(cdfs[i], densities[i], probabilities[i]);
    }
  }
}

}  // namespace thetahat::predict

#include "app/plugin_check/sampling_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/plugin_check/check.hpp"
#include "base/numerics/special.hpp"

namespace thetahat::plugin_check {
namespace {

constexpr double monte_carlo_errors = 4, fewest_fits = 20;
constexpr double allowed_bias = 0.25;       ///< in standard deviations of the estimate
constexpr double allowed_log_ratio = 0.15;  ///< of the errors to that standard deviation
constexpr double allowed_undercoverage = 0.02;
constexpr double allowed_miscalibration = 0.03;  ///< in the mean or sd of the truths' normal scores

/// Each estimate, less its truth if there is one.
std::vector<double> deviations(const Sampled& sampled) {
  std::vector<double> all = sampled.estimates;
  for (std::size_t k = 0; k < all.size(); ++k)
    all[k] -= std::isnan(sampled.truths[k]) ? 0 : sampled.truths[k];
  return all;
}

double sample_quantile(std::vector<double> values, double p) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(p * static_cast<double>(values.size())));
}

}  // namespace

Moments::Moments(const std::vector<double>& values) {
  double squares = 0;
  for (const double x : values) {
    if (!std::isfinite(x)) continue;
    const double step = x - mean;
    mean += step / ++count;
    squares += step * (x - mean);
  }
  sd = std::sqrt(squares / (count - 1));
}

double Moments::error() const { return sd / std::sqrt(count); }

bool check_bias(const Sampled& sampled) {
  const Moments error(deviations(sampled)), truth(sampled.truths);
  if (std::min(error.count, truth.count) < fewest_fits) return false;
  const double rounding = 1e-8 * std::abs(truth.mean);
  if (std::abs(error.mean) <=
      allowed_bias * error.sd + monte_carlo_errors * error.error() + rounding)
    return true;
  throw CheckFailure(
      fmt::format("'{}' is biased by {:.3g}, which is {:.2g} of its standard deviations",
                  sampled.name, error.mean, std::abs(error.mean) / error.sd));
}

/// The spread of an estimate with heavy tails is better told by its quartiles, so either may agree.
bool check_errors(const Sampled& sampled, double rows) {
  const std::vector<double> all = deviations(sampled);
  const Moments estimate(all), error(sampled.errors);
  if (std::min(estimate.count, error.count) < fewest_fits || !(estimate.sd > 0)) return false;
  const double limit = allowed_log_ratio + monte_carlo_errors / std::sqrt(2 * estimate.count);
  const auto agree = [&](double a, double b) { return std::abs(std::log(a / b)) <= limit; };
  const double usual = sample_quantile(sampled.errors, 0.5);
  const double of_quartiles = (sample_quantile(all, 0.75) - sample_quantile(all, 0.25)) /
                              (2 * numerics::normal_quantile(0.75));
  if (agree(std::hypot(error.mean, error.sd), estimate.sd) || agree(usual, of_quartiles))
    return true;
  const char* const guess = agree(std::sqrt(usual), estimate.sd) ? "; is it a variance?"
                            : agree(usual / std::sqrt(rows), estimate.sd)
                                ? "; is it the sd of one row?"
                                : "";
  throw CheckFailure(
      fmt::format("the standard error of '{}' is about {:.3g}, but its estimates vary by {:.3g}{}",
                  sampled.name, usual, estimate.sd, guess));
}

bool check_coverage(const Sampled& sampled, double level) {
  std::vector<double> covers;
  for (std::size_t k = 0; k < sampled.truths.size(); ++k) {
    const double truth = sampled.truths[k], lower = sampled.lower_ends[k],
                 upper = sampled.upper_ends[k];
    if (!std::isnan(truth) && !(std::isnan(lower) && std::isnan(upper)))
      covers.push_back(truth < lower || truth > upper ? 0 : 1);
  }
  const Moments share(covers);
  if (share.count < fewest_fits) return false;
  if (share.mean >= level - allowed_undercoverage -
                        monte_carlo_errors * std::sqrt(level * (1 - level) / share.count))
    return true;
  throw CheckFailure(
      fmt::format("the {:g}% interval of '{}' covers the truth in {:.0f}% of the fits", 100 * level,
                  sampled.name, 100 * share.mean));
}

bool check_calibration(const Sampled& sampled) {
  constexpr double farthest_place = 1e-4;
  std::vector<double> scores;
  for (const double place : sampled.truth_places) {
    if (!std::isnan(place))
      scores.push_back(
          numerics::normal_quantile(std::clamp(place, farthest_place, 1 - farthest_place)));
  }
  const Moments score(scores);
  if (score.count < fewest_fits) return false;
  const double error = 1 / std::sqrt(score.count);
  if (std::abs(score.mean) > allowed_miscalibration + monte_carlo_errors * error) {
    throw CheckFailure(
        fmt::format("the posterior of '{}' lies {:.2g} of its standard deviations too {}",
                    sampled.name, std::abs(score.mean), score.mean > 0 ? "low" : "high"));
  }
  if (std::abs(score.sd - 1) <= allowed_miscalibration + monte_carlo_errors * error / std::sqrt(2))
    return true;
  throw CheckFailure(
      fmt::format("the posterior of '{}' is too {}: it has about {:.2g} times the right width",
                  sampled.name, score.sd > 1 ? "narrow" : "wide", 1 / score.sd));
}

}  // namespace thetahat::plugin_check

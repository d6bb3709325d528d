#include "inference/posterior/bridge.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/special.hpp"

namespace thetahat::posterior {
namespace {

using Numbers = std::vector<double>;
using Points = std::vector<const double*>;

/// Of the fixed-point iteration for the log of the integral.
constexpr int most_iterations = 1000;
constexpr double last_change = 1e-9;

/// mean + B'z, for an upper triangular B.
class Normal {
 public:
  Normal(const Points& points, std::size_t n) : mean_(n), root_(n * n), z_(n) {
    const auto count = static_cast<double>(points.size());
    for (const double* x : points) {
      for (std::size_t j = 0; j < n; ++j) mean_[j] += x[j] / count;
    }
    for (const double* x : points) {
      for (std::size_t j = 0; j < n; ++j) z_[j] = x[j] - mean_[j];
      for (std::size_t j = 0; j < n; ++j) {
        for (std::size_t k = j; k < n; ++k) root_[j * n + k] += z_[j] * z_[k] / (count - 1);
      }
    }
    sdk::take_root(root_.data(), n);
    for (std::size_t j = 0; j < n; ++j)
      log_peak_ -= std::log(root_[j * n + j]) + std::log(2 * std::numbers::pi) / 2;
  }

  bool is_singular() const { return !std::isfinite(log_peak_); }

  double log_density(const double* x) {
    const std::size_t n = mean_.size();
    for (std::size_t j = 0; j < n; ++j) z_[j] = x[j] - mean_[j];
    double squares = 0;
    for (std::size_t j = 0; j < n; ++j) {
      const double z = z_[j] / root_[j * n + j];
      for (std::size_t k = j + 1; k < n; ++k) z_[k] -= z * root_[j * n + k];
      squares += z * z;
    }
    return log_peak_ - squares / 2;
  }

  Numbers draw(numerics::RandomStream stream, std::uint32_t which) const {
    const std::size_t n = mean_.size();
    Numbers x = mean_;
    for (std::uint32_t j = 0; j < n; ++j) {
      const double z = numerics::normal_quantile(numerics::uniform_at(stream, 0, which, j));
      for (std::size_t k = j; k < n; ++k) x[k] += z * root_[j * n + k];
    }
    return x;
  }

 private:
  Numbers mean_, root_, z_;
  double log_peak_ = 0;
};

struct Average {
  double mean = 0;
  double relative_variance = 0;  ///< of the mean
};

/// Of 1 / (1 + exp(sign * (ratio - log_integral))).
Average average_bridge(const Numbers& log_ratios, double sign, double log_integral) {
  const auto count = static_cast<double>(log_ratios.size());
  double sum = 0;
  double squares = 0;
  for (const double ratio : log_ratios) {
    const double term = 1 / (1 + std::exp(sign * (ratio - log_integral)));
    sum += term;
    squares += term * term;
  }
  return {sum / count, squares / (sum * sum) - 1 / count};
}

}  // namespace

Bridged bridge_sample(const WeightedPoints& draws, std::size_t chains,
                      const std::function<double(const double*)>& log_density,
                      numerics::RandomStream stream) {
  const std::size_t length = draws.size() / chains;
  Points early, late;
  for (std::size_t i = 0; i < draws.size(); ++i)
    (i % length < length / 2 ? early : late).push_back(draws[i]);
  if (early.size() <= draws.dimension) return {not_a_number, not_a_number};
  Normal normal(early, draws.dimension);
  if (normal.is_singular()) return {not_a_number, not_a_number};

  Numbers of_posterior, of_normal;
  for (const double* x : late) {
    const Numbers y = normal.draw(stream, of_normal.size());
    of_posterior.push_back(log_density(x) - normal.log_density(x));
    of_normal.push_back(log_density(y.data()) - normal.log_density(y.data()));
  }

  // At the integral, the two ends give the bridge function the same mean.
  Numbers sorted = of_posterior;
  std::ranges::sort(sorted);
  Bridged bridged{sorted[sorted.size() / 2], infinity};
  for (int round = 0; round < most_iterations; ++round) {
    const Average toward = average_bridge(of_normal, -1, bridged.log_integral);
    const Average back = average_bridge(of_posterior, 1, bridged.log_integral);
    const double step = std::log(toward.mean / back.mean);
    bridged.log_integral += step;
    if (std::abs(step) > last_change) continue;
    bridged.error = std::sqrt(std::max(toward.relative_variance + back.relative_variance, 0.0));
    break;
  }
  return bridged;
}

}  // namespace thetahat::posterior

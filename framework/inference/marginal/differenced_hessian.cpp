#include "inference/marginal/differenced_hessian.hpp"

#include <algorithm>
#include <cmath>

#include "base/numerics/matrix.hpp"

namespace thetahat::marginal {
namespace {

/// In standard errors: the step that is aimed at, and the range that will do.
constexpr double aimed_step = 1e-3, shortest_step = 1e-5, longest_step = 1e-2;
constexpr double first_step = 1e-4;  ///< also the longest for a log or a logit
constexpr double least_relative_step = 1e-11, step_change = 1e3;
constexpr int most_step_trials = 12, most_step_growths = 6;
/// A point is near a stationary one if no coordinate alone has a greater decrement.
constexpr double near_decrement = 1e-4;
/// Eigenvalues of the differenced block, scaled to a diagonal of ones, that are only its error.
constexpr double central_noise = 1e-6, forward_noise = 1e-4;

}  // namespace

DifferencedHessian::DifferencedHessian(const model::Transform& transform,
                                       std::vector<std::size_t> coordinates)
    : transform_(transform),
      coordinates_(std::move(coordinates)),
      derivatives_(coordinates_.size()) {}

void DifferencedHessian::forget() { steps_.assign(coordinates_.size(), first_step); }

bool DifferencedHessian::difference(const Function& function, std::size_t k, double step,
                                    const std::vector<double>& values,
                                    std::vector<double>& quotients) {
  double& x = point_[coordinates_[k]];
  const double from = std::exchange(x, x + step);
  const double per_step = 1 / (x - from);
  const bool is_feasible = function(point_.data(), quotients);
  x = from;
  quotients.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    quotients[i] = is_feasible ? (quotients[i] - values[i]) * per_step : not_a_number;
  return std::isfinite(quotients[coordinates_[k]]);
}

/// The step is changed until it suits the curvature that it finds.
void DifferencedHessian::step_forward(const Function& function, std::size_t k,
                                      const std::vector<double>& values) {
  const std::size_t j = coordinates_[k];
  const double least = least_relative_step * std::abs(point_[j]);
  const double most = transform_.is_transformed(j) ? first_step : infinity;
  const double first = steps_[k] = std::max(steps_[k], least);
  bool has_shrunk = false;
  for (int trial = 0; trial < most_step_trials; ++trial) {
    const bool is_finite = difference(function, k, steps_[k], values, derivatives_[k]);
    const double size = is_finite ? steps_[k] * std::sqrt(std::abs(derivatives_[k][j])) : infinity;
    const bool is_long = size > longest_step && steps_[k] > least;
    const bool is_short =
        size < shortest_step && steps_[k] < most && !has_shrunk && trial < most_step_growths;
    if (size == 0 && (transform_.is_of_covariance(j) || !is_short)) steps_[k] = first;
    if ((!is_long && !is_short) || (size == 0 && transform_.is_of_covariance(j))) return;
    has_shrunk = is_long;
    steps_[k] = std::clamp(steps_[k] * std::clamp(aimed_step / size, 1 / step_change, step_change),
                           least, std::max(least, most));
  }
}

void DifferencedHessian::fill(const Function& function, const double* point,
                              const std::vector<double>& values, bool is_costly, double* hessian) {
  const std::size_t n = transform_.dimension();
  point_.assign(point, point + n);
  bool is_central = !is_costly;
  for (std::size_t k = 0; k < coordinates_.size(); ++k) {
    const std::size_t j = coordinates_[k];
    derivatives_[k].assign(values.size(), 0.0);
    if (std::isfinite(point[j])) step_forward(function, k, values);
    is_central =
        is_central && values[j] * values[j] <= near_decrement * std::abs(derivatives_[k][j]);
  }
  for (std::size_t k = 0; k < coordinates_.size() && is_central; ++k) {
    if (!std::isfinite(point[coordinates_[k]]) ||
        !difference(function, k, -steps_[k], values, backward_))
      continue;
    for (std::size_t i = 0; i < values.size(); ++i)
      derivatives_[k][i] = (derivatives_[k][i] + backward_[i]) / 2;
  }

  for (std::size_t k = 0; k < coordinates_.size(); ++k) {
    const std::size_t j = coordinates_[k];
    for (std::size_t i = 0; i < n; ++i)
      hessian[i * n + j] = hessian[j * n + i] = derivatives_[k][i];
    for (std::size_t l = 0; l < k; ++l) {
      const std::size_t i = coordinates_[l];
      hessian[i * n + j] = hessian[j * n + i] = (derivatives_[k][i] + derivatives_[l][j]) / 2;
    }
    // Where a variance is 0 its correlations mean nothing. They must not count as unidentified.
    if (hessian[j * n + j] == 0 && transform_.is_of_covariance(j) && std::isfinite(point[j]))
      hessian[j * n + j] = -1;
  }
  remove_noise(is_central ? central_noise : forward_noise, hessian);
}

/// So that a direction in which the likelihood is flat has a curvature of exactly 0.
void DifferencedHessian::remove_noise(double noise, double* hessian) const {
  const std::size_t n = transform_.dimension();
  std::vector<std::size_t> curved;
  for (const std::size_t j : coordinates_) {
    if (hessian[j * n + j] < 0) curved.push_back(j);
  }
  const std::size_t m = curved.size();
  if (m < 2) return;
  std::vector<double> scaled(3 * m * m), units(m);
  for (std::size_t a = 0; a < m; ++a) units[a] = std::sqrt(-hessian[curved[a] * (n + 1)]);
  for (std::size_t a = 0; a < m * m; ++a)
    scaled[a] = -hessian[curved[a / m] * n + curved[a % m]] / (units[a / m] * units[a % m]);
  if (!std::all_of(scaled.begin(), scaled.end(), [](double x) { return std::isfinite(x); }) ||
      numerics::invert_positive_definite(scaled.data(), m, &scaled[m * m], &scaled[2 * m * m]) >
          10 * noise)
    return;
  const numerics::Spectrum spectrum = numerics::symmetric_spectrum(scaled.data(), m);
  for (std::size_t k = 0; k < m; ++k) {
    const std::vector<double>& vector = spectrum.vectors[k];
    for (std::size_t a = 0; a < m * m && std::abs(spectrum.values[k]) < noise; ++a) {
      hessian[curved[a / m] * n + curved[a % m]] +=
          spectrum.values[k] * vector[a / m] * units[a / m] * vector[a % m] * units[a % m];
    }
  }
}

}  // namespace thetahat::marginal

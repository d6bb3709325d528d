#include "inference/marginal/differenced_hessian.hpp"

#include <algorithm>
#include <cmath>

#include "base/numerics/matrix.hpp"

namespace thetahat::marginal {
namespace {

/// In standard errors: the step that is aimed at, and the range that will do.
constexpr double aimed_step = 1e-5, shortest_step = 1e-6, longest_step = 5e-5;
/// Far from a stationary point a Hessian only steers, and this range will do.
constexpr double shortest_rough_step = 1e-8, longest_rough_step = 1e-2;
constexpr double first_step = 1e-6, longest_log_step = 1e-4;
constexpr double least_relative_step = 1e-11, step_change = 1e3;
constexpr int most_step_trials = 12, most_step_growths = 6;
/// A point is near a stationary one if no coordinate alone has a greater decrement.
constexpr double near_decrement = 1e-4;
/// Of the differenced block, scaled to a diagonal of ones: the independence under which differences
/// are central, and the eigenvalues that are only their error.
constexpr double nearly_flat = 1e-3, difference_noise = 1e-6;

}  // namespace

DifferencedHessian::DifferencedHessian(const model::Transform& transform,
                                       std::vector<std::size_t> coordinates)
    : transform_(transform),
      coordinates_(std::move(coordinates)),
      last_steps_(coordinates_.size()),
      derivatives_(coordinates_.size()) {}

void DifferencedHessian::forget() { steps_.assign(coordinates_.size(), first_step); }

void DifferencedHessian::expect_curvature(std::size_t k, double curvature) {
  if (!std::isnormal(curvature) || curvature < 0) return;
  steps_[k] = aimed_step / std::sqrt(curvature);
  if (transform_.is_transformed(coordinates_[k])) steps_[k] = std::min(steps_[k], longest_log_step);
}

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
  const double most = transform_.is_transformed(j) ? longest_log_step : infinity;
  const double first = steps_[k] = std::max(steps_[k], least);
  bool has_shrunk = false;
  for (int trial = 0; trial < most_step_trials; ++trial) {
    const bool is_finite =
        difference(function, k, last_steps_[k] = steps_[k], values, derivatives_[k]);
    const double size = is_finite ? steps_[k] * std::sqrt(std::abs(derivatives_[k][j])) : infinity;
    const bool is_near = values[j] * values[j] <= near_decrement * std::abs(derivatives_[k][j]);
    const bool is_long = size > (is_near ? longest_step : longest_rough_step) && steps_[k] > least;
    const bool is_short = size < (is_near ? shortest_step : shortest_rough_step) &&
                          steps_[k] < most && !has_shrunk && trial < most_step_growths;
    if (size == 0 && (transform_.is_of_covariance(j) || !is_short)) {
      steps_[k] = first;
      return;
    }
    steps_[k] = std::clamp(steps_[k] * std::clamp(aimed_step / size, 1 / step_change, step_change),
                           least, std::max(least, most));
    if (!is_long && !is_short) return;
    has_shrunk = is_long;
  }
}

void DifferencedHessian::fill(const Function& function, const double* point,
                              const std::vector<double>& values, double* hessian) {
  point_.assign(point, point + transform_.dimension());
  bool is_near = true;
  for (std::size_t k = 0; k < coordinates_.size(); ++k) {
    const std::size_t j = coordinates_[k];
    derivatives_[k].assign(values.size(), 0.0);
    if (std::isfinite(point[j])) step_forward(function, k, values);
    is_near = is_near && values[j] * values[j] <= near_decrement * std::abs(derivatives_[k][j]);
  }
  copy_to(hessian);
  if (!(scaled(hessian).independence < nearly_flat)) return;
  for (std::size_t k = 0; k < coordinates_.size() && is_near; ++k) {
    if (!std::isfinite(point[coordinates_[k]]) ||
        !difference(function, k, -last_steps_[k], values, backward_))
      continue;
    for (std::size_t i = 0; i < values.size(); ++i)
      derivatives_[k][i] = (derivatives_[k][i] + backward_[i]) / 2;
  }
  copy_to(hessian);
  remove_noise(scaled(hessian), hessian);
}

void DifferencedHessian::copy_to(double* hessian) const {
  const std::size_t n = transform_.dimension();
  for (std::size_t k = 0; k < coordinates_.size(); ++k) {
    const std::size_t j = coordinates_[k];
    for (std::size_t i = 0; i < n; ++i)
      hessian[i * n + j] = hessian[j * n + i] = derivatives_[k][i];
    for (std::size_t l = 0; l < k; ++l) {
      const std::size_t i = coordinates_[l];
      hessian[i * n + j] = hessian[j * n + i] = (derivatives_[k][i] + derivatives_[l][j]) / 2;
    }
    // Where a variance is 0 its correlations mean nothing. They must not count as unidentified.
    if (hessian[j * n + j] == 0 && transform_.is_of_covariance(j) && std::isfinite(point_[j]))
      hessian[j * n + j] = -1;
  }
}

DifferencedHessian::Scaled DifferencedHessian::scaled(const double* hessian) const {
  const std::size_t n = transform_.dimension();
  Scaled block;
  for (const std::size_t j : coordinates_) {
    if (!(hessian[j * n + j] < 0)) continue;
    block.coordinates.push_back(j);
    block.units.push_back(std::sqrt(-hessian[j * n + j]));
  }
  const std::size_t m = block.units.size();
  if (m < 2) return block;
  block.matrix.resize(3 * m * m);
  for (std::size_t a = 0; a < m * m; ++a) {
    block.matrix[a] = -hessian[block.coordinates[a / m] * n + block.coordinates[a % m]] /
                      (block.units[a / m] * block.units[a % m]);
  }
  double* const matrix = block.matrix.data();
  if (std::ranges::all_of(block.matrix, [](double x) { return std::isfinite(x); })) {
    block.independence =
        numerics::invert_positive_definite(matrix, m, matrix + m * m, matrix + 2 * m * m);
  }
  return block;
}

/// So that a direction in which the likelihood is flat has a curvature of exactly 0.
void DifferencedHessian::remove_noise(const Scaled& block, double* hessian) const {
  if (block.independence > 10 * difference_noise) return;
  const std::size_t n = transform_.dimension(), m = block.units.size();
  const numerics::Spectrum spectrum = numerics::symmetric_spectrum(block.matrix.data(), m);
  for (std::size_t k = 0; k < spectrum.values.size(); ++k) {
    const std::vector<double>& vector = spectrum.vectors[k];
    for (std::size_t a = 0; a < m * m && std::abs(spectrum.values[k]) < difference_noise; ++a) {
      hessian[block.coordinates[a / m] * n + block.coordinates[a % m]] +=
          spectrum.values[k] * vector[a / m] * block.units[a / m] * vector[a % m] *
          block.units[a % m];
    }
  }
}

}  // namespace thetahat::marginal

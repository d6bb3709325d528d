#include "inference/solve/scaled_problem.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/sizes.hpp>
#include <utility>

#include "inference/solve/search.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

ScaledProblem::ScaledProblem(Search& search, std::size_t dimension)
    : search_(search), hessian_(dimension) {
  free_.reserve(dimension);
  for (auto* numbers : {&centre_, &scales_, &scaled_, &point_, &gradient_})
    numbers->resize(dimension);
}

std::size_t ScaledProblem::minimize(Optimizer& optimizer, std::uint64_t seed, Objective& objective,
                                    std::span<const double> units, double* point) {
  objective_ = &objective;
  is_in_cube_ = optimizer.searches_cube();
  search_.list_free(free_);
  sdk::copy_few(units.data(), units.size(), scales_.data());
  sdk::copy_few(point, centre_.size(), centre_.data());
  sdk::copy_few(point, point_.size(), point_.data());
  for (std::size_t k = 0; k < free_.size(); ++k)
    scaled_[k] = is_in_cube_ ? 1 / (1 + std::exp(-point[free_[k]])) : 0;
  if (objective.has_residuals() && !is_in_cube_) keep_zero();

  const std::size_t iterations = optimizer.minimize(table(), scaled_.data(), seed);
  unscale(scaled_.data());
  sdk::copy_few(point_.data(), point_.size(), point);
  return iterations;
}

th_objective ScaledProblem::table() {
  th_objective table{sizeof(th_objective), static_cast<std::uint32_t>(free_.size()), this,
                     [](void* self, const double* at, double* gradient, double* hessian) {
                       return static_cast<ScaledProblem*>(self)->evaluate(at, gradient, hessian);
                     }};
  if (!objective_->has_residuals()) return table;
  table.residual_count = objective_->residual_count();
  table.residuals = [](void* self, const double* at, double* values, double* jacobian) {
    return static_cast<ScaledProblem*>(self)->residuals(at, values, jacobian);
  };
  return table;
}

/// A curve's coefficient may pass through values 1e-50 times its start, which an offset from the
/// start could not hold. So for a sum of squares 0 stays 0, and the scales are exact powers of 2.
void ScaledProblem::keep_zero() {
  for (std::size_t k = 0; k < free_.size(); ++k) {
    const std::size_t j = free_[k];
    scales_[j] = std::ldexp(1.0, std::ilogb(scales_[j]));
    if (std::abs(centre_[j]) > tolerance::farthest_from_zero * scales_[j]) continue;
    scaled_[k] = std::exchange(centre_[j], 0) / scales_[j];
  }
}

/// Every coordinate of a search in the cube is a logit, so the cube holds their inverse logits.
void ScaledProblem::unscale(const double* scaled) {
  for (std::size_t k = 0; k < free_.size(); ++k) {
    const std::size_t j = free_[k];
    if (is_in_cube_) {
      const double p = std::clamp(scaled[k], tolerance::cube_margin, 1 - tolerance::cube_margin);
      point_[j] = std::log(p / (1 - p));
      scales_[j] = 1 / (p * (1 - p));
    } else {
      point_[j] = centre_[j] + scales_[j] * scaled[k];
    }
  }
}

/// The usual case of `evaluate`, where no coordinate is fixed.
void ScaledProblem::scale_all(auto n, const double* __restrict full, double* __restrict gradient,
                              double* __restrict hessian) const {
  for (std::size_t j = 0; j < n; ++j) {
    gradient[j] = gradient_[j] * scales_[j];
    for (std::size_t k = 0; k < n; ++k)
      hessian[j * n + k] = full[j * n + k] * scales_[j] * scales_[k];
  }
}

double ScaledProblem::evaluate(const double* scaled, double* gradient, double* hessian) {
  unscale(scaled);
  const double value =
      search_.evaluate(*objective_, point_.data(), gradient != nullptr ? gradient_.data() : nullptr,
                       hessian != nullptr ? &hessian_ : nullptr);
  search_.trace(point_.data(), value);
  const std::size_t n = point_.size();
  const std::size_t m = free_.size();
  const double* const full = hessian != nullptr ? hessian_.dense() : nullptr;
  if (m == n && hessian != nullptr && gradient != nullptr && !is_in_cube_) {
    sdk::with_size(n, [&](auto size) { scale_all(size, full, gradient, hessian); });
    return value;
  }
  for (std::size_t k = 0; k < m && gradient != nullptr; ++k) {
    const std::size_t j = free_[k];
    gradient[k] = gradient_[j] * scales_[j];
    if (hessian == nullptr) continue;
    for (std::size_t l = 0; l < m; ++l)
      hessian[k * m + l] = full[j * n + free_[l]] * scales_[j] * scales_[free_[l]];
    if (is_in_cube_) hessian[k * m + k] += gradient[k] * (2 * scaled[k] - 1) * scales_[j];
  }
  return value;
}

double ScaledProblem::residuals(const double* scaled, double* values, double* jacobian) {
  unscale(scaled);
  const double value = search_.residuals(*objective_, point_.data(), values, jacobian);
  search_.trace(point_.data(), value);
  const std::size_t count = objective_->residual_count();
  for (std::size_t k = 0; k < free_.size() && jacobian != nullptr; ++k) {
    std::for_each_n(jacobian + k * count, count,
                    [scale = scales_[free_[k]]](double& x) { x *= scale; });
  }
  return value;
}

}  // namespace thetahat::solve

#include "inference/solve/quadratic_model.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::solve {

Quadratic::Quadratic(std::size_t dimension)
    : gradient(dimension), step(dimension), units(dimension) {}

void Quadratic::take(const Search& search, const th_objective& objective, const double* point) {
  const std::size_t n = gradient.size();
  for (auto* matrix : {&hessian, &covariance, &scratch_}) matrix->resize(n * n);
  value = search.evaluate(objective, point, gradient.data(), hessian.data());
  independence =
      numerics::invert_positive_definite(hessian.data(), n, covariance.data(), scratch_.data());
  if (independence > 0) solve();
}

void Quadratic::solve() {
  const std::size_t n = gradient.size();
  decrement = 0;
  for (std::size_t i = 0; i < n; ++i) {
    step[i] = 0;
    for (std::size_t j = 0; j < n; ++j) step[i] -= covariance[i * n + j] * gradient[j];
    decrement -= step[i] * gradient[i];
  }
}

void Quadratic::decompose(const std::vector<double>& fallback_units) {
  const std::size_t n = gradient.size();
  for (std::size_t j = 0; j < n; ++j) {
    const double curvature = std::abs(hessian[j * n + j]);
    units[j] = curvature > 1e-290 ? 1 / std::sqrt(curvature) : fallback_units[j];
  }
  for (std::size_t i = 0; i < n * n; ++i) scratch_[i] = hessian[i] * units[i / n] * units[i % n];
  spectrum = numerics::symmetric_spectrum(scratch_.data(), n);

  std::ranges::fill(covariance, 0.0);
  for (std::size_t k = 0; k < n; ++k) {
    if (std::abs(spectrum.values[k]) < flat_curvature) continue;
    const std::vector<double> axis = standard_error_along(k);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) covariance[i * n + j] += axis[i] * axis[j];
    }
  }
  solve();
}

std::vector<double> Quadratic::standard_error_along(std::size_t eigenvector) const {
  const double curvature = std::max(std::abs(spectrum.values[eigenvector]), flat_curvature);
  std::vector<double> change = spectrum.vectors[eigenvector];
  for (std::size_t j = 0; j < change.size(); ++j) change[j] *= units[j] / std::sqrt(curvature);
  return change;
}

bool Quadratic::is_finite() const {
  const auto finite = [](double x) { return std::isfinite(x); };
  return finite(value) && std::ranges::all_of(gradient, finite) &&
         std::ranges::all_of(hessian, finite);
}

}  // namespace thetahat::solve

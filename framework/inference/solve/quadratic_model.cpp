#include "inference/solve/quadratic_model.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

void QuadraticModel::expand(const Search& search, Objective& objective, const double* point) {
  value = search.evaluate(objective, point, gradient.data(), &hessian);
  independence = hessian.invert(covariance);
  if (independence > 0) set_step();
}

void QuadraticModel::set_step() {
  const std::size_t n = gradient.size();
  decrement = 0;
  for (std::size_t i = 0; i < n; ++i) {
    step[i] = 0;
    for (std::size_t j = 0; j < n; ++j) step[i] -= covariance[i * n + j] * gradient[j];
    decrement -= step[i] * gradient[i];
  }
}

void QuadraticModel::decompose(const std::vector<double>& fallback_units) {
  const std::size_t n = gradient.size();
  for (std::size_t j = 0; j < n; ++j) {
    const double curvature = std::abs(hessian.diagonal(j));
    units[j] = curvature > tolerance::least_diagonal ? 1 / std::sqrt(curvature) : fallback_units[j];
  }
  spectrum = hessian.spectrum(units);
  if (spectrum.values.empty()) {
    const std::vector<double> unknown(n, not_a_number);
    spectrum = {unknown, std::vector(n, unknown)};
  }

  std::ranges::fill(covariance, 0.0);
  for (std::size_t k = 0; k < n; ++k) {
    if (std::abs(spectrum.values[k]) < tolerance::flat_curvature) continue;
    const std::vector<double> axis = standard_error_along(k);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) covariance[i * n + j] += axis[i] * axis[j];
    }
  }
  set_step();
}

std::vector<double> QuadraticModel::standard_error_along(std::size_t eigenvector) const {
  const double curvature =
      std::max(std::abs(spectrum.values[eigenvector]), tolerance::flat_curvature);
  std::vector<double> move = spectrum.vectors[eigenvector];
  for (std::size_t j = 0; j < move.size(); ++j) move[j] *= units[j] / std::sqrt(curvature);
  return move;
}

bool QuadraticModel::is_finite() const {
  const auto finite = [](double x) { return std::isfinite(x); };
  return finite(value) && std::ranges::all_of(gradient, finite) && hessian.is_finite();
}

}  // namespace thetahat::solve

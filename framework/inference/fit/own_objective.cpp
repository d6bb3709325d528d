#include "inference/fit/own_objective.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace thetahat::fit {
namespace {

/// In standard errors. The far ones show an objective that departs only in its tails, as Huber's.
constexpr std::array comparison_steps{-30.0, -5.0, -1.0, 1.0, 5.0, 30.0};
/// The two rises agree within the first fraction of the model's, and the second of its value.
constexpr double rise_tolerance = 1e-5, value_rounding = 1e-11;

}  // namespace

std::optional<bool> differs_from_model(solve::Objective& objective, std::span<const double> optimum,
                                       const ModelServices& services) {
  ModelFunctions& functions = services.functions;
  functions.load_bounds();
  const std::size_t n = optimum.size();
  std::vector<double> point(optimum.begin(), optimum.end()), gradient(n), hessian(n * n);
  const auto of_model = [&] {
    return -functions.log_likelihood().evaluate(point.data(), nullptr, nullptr) -
           functions.log_prior().evaluate(point.data(), nullptr, nullptr);
  };
  const double model_least = of_model();
  const double own_least = objective.evaluate(point.data(), nullptr, nullptr);
  if (!std::isfinite(model_least) || !std::isfinite(own_least)) return std::nullopt;
  functions.log_likelihood().evaluate(point.data(), gradient.data(), hessian.data());

  for (std::size_t j = 0; j < n; ++j) {
    if (std::ranges::count(services.solver.coordinates_set_aside(), j) > 0) continue;
    const double curvature = std::abs(hessian[j * n + j]);
    const double unit = std::isnormal(curvature) ? 1 / std::sqrt(curvature) : 1;
    for (const double step : comparison_steps) {
      point[j] = optimum[j] + step * unit;
      const double rise = of_model() - model_least;
      const double gap = objective.evaluate(point.data(), nullptr, nullptr) - own_least - rise;
      const double allowed =
          rise_tolerance * (1 + std::abs(rise)) + value_rounding * std::abs(model_least);
      if (std::isfinite(gap) && std::abs(gap) > allowed) return true;
    }
    point[j] = optimum[j];
  }
  return false;
}

}  // namespace thetahat::fit

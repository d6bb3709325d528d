#include "inference/solve/search.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>
#include <thetahat/sizes.hpp>
#include <utility>

#include "inference/solve/quasi_newton.hpp"

namespace thetahat::solve {

Search::Search(model::Transform& transform, OptimizerChoice optimizer, const Trace* trace)
    : transform_(transform),
      optimizer_(std::move(optimizer), transform.dimension()),
      trace_(trace),
      scaled_(*this, transform.dimension()),
      hessian_(transform.dimension()) {
  state_.is_fixed.resize(transform.dimension());
  state_.is_held.resize(transform.dimension());
  for (auto* numbers : {&state_.origin, &state_.units, &local_units_, &gradient_})
    numbers->resize(transform.dimension());
}

void Search::begin(std::uint64_t seed, double objective_scale) {
  seed_ = seed;
  state_.objective_scale = objective_scale;
  iterations_ = 0;
  std::ranges::fill(state_.is_held, 0);
  restart();
}

void Search::restart() {
  state_.is_anchored = false;
  std::ranges::copy(state_.is_held, state_.is_fixed.begin());
}

bool Search::restart_at(Objective& objective, const double* parameters, double* point) {
  restart();
  transform_.from_parameters(parameters, point);
  for (std::size_t j = 0; j < state_.origin.size(); ++j) {
    if (is_held(j)) point[j] = state_.origin[j];
  }
  if (evaluate(objective, point) == infinity) return false;
  anchor(objective, point);
  return true;
}

void Search::list_free(std::vector<std::size_t>& coordinates) const {
  coordinates.clear();
  for (std::size_t j = 0; j < state_.is_fixed.size(); ++j) {
    if (!is_fixed(j)) coordinates.push_back(j);
  }
}

double Search::evaluate(Objective& objective, const double* point, double* gradient,
                        Hessian* hessian) const {
  const double value = objective.evaluate(point, gradient, hessian);
  const std::size_t n = state_.is_fixed.size();
  if (state_.objective_scale != 1 && gradient != nullptr)
    std::for_each_n(gradient, n, [&](double& x) { x *= state_.objective_scale; });
  if (state_.objective_scale != 1 && hessian != nullptr) hessian->scale(state_.objective_scale);
  for (std::size_t j = 0; j < n && gradient != nullptr; ++j) {
    if (!is_fixed(j)) continue;
    gradient[j] = 0;
    if (hessian != nullptr) hessian->fix(j);
  }
  return std::isnan(value) ? infinity : value * state_.objective_scale;
}

double Search::residuals(Objective& objective, const double* point, double* values,
                         double* jacobian) {
  const std::size_t count = objective.residual_count();
  jacobian_.resize(state_.is_fixed.size() * count);
  const double value =
      objective.residuals(point, values, jacobian != nullptr ? jacobian_.data() : nullptr);
  const auto scaled = [root = std::sqrt(state_.objective_scale)](double x) { return root * x; };
  if (state_.objective_scale != 1) std::transform(values, values + count, values, scaled);
  for (std::size_t j = 0; j < state_.is_fixed.size() && jacobian != nullptr; ++j) {
    const double* const row = jacobian_.data() + j * count;
    if (!is_fixed(j)) jacobian = std::transform(row, row + count, jacobian, scaled);
  }
  return std::isnan(value) ? infinity : value * state_.objective_scale;
}

/// For a sum of squares the curvature is that of J'J, which no far start can make negative.
void Search::measure_units(Objective& objective, const double* point, std::vector<double>& units) {
  const bool has_residuals = objective.has_residuals();
  const std::size_t count = has_residuals ? objective.residual_count() : 0;
  if (has_residuals) {
    residuals_.resize(count);
    jacobian_.resize(units.size() * count);
    objective.residuals(point, residuals_.data(), jacobian_.data());
  } else {
    evaluate(objective, point, gradient_.data(), &hessian_);
  }
  for (std::size_t j = 0; j < units.size(); ++j) {
    const double* const row = jacobian_.data() + j * count;
    const double curvature =
        has_residuals ? state_.objective_scale * sdk::dot(row, row, count) : hessian_.diagonal(j);
    double unit = 1 / std::sqrt(std::abs(curvature));
    if (!std::isnormal(unit) && !has_residuals) unit = 1 / std::abs(gradient_[j]);
    if (!std::isnormal(unit)) unit = std::max(std::abs(point[j]), 1.0);
    units[j] = transform_.is_transformed(j) ? std::min(unit, 1.0) : unit;
  }
}

void Search::anchor(Objective& objective, const double* point) {
  if (state_.is_anchored) return;
  measure_units(objective, point, state_.units);
  sdk::copy_few(point, state_.origin.size(), state_.origin.data());
  state_.is_anchored = true;
}

void Search::minimize(Objective& objective, double* point) {
  if (!optimizer_.exists() || std::ranges::find(state_.is_fixed, 0) == state_.is_fixed.end())
    return;
  const bool is_first = !state_.is_anchored;
  const bool is_hessian_cheap = allow_rough_ && allow_rough_(true);
  is_first ? anchor(objective, point) : measure_units(objective, point, local_units_);
  if (allow_rough_) {
    iterations_ +=
        descend_by_gradients({*this, objective, {point, state_.origin.size()}}, is_hessian_cheap);
    allow_rough_(false);
  }
  iterations_ +=
      scaled_.minimize(optimizer_, seed_, objective, is_first ? state_.units : local_units_, point);
}

}  // namespace thetahat::solve

#include "inference/solve/search.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>
#include <thetahat/sizes.hpp>
#include <utility>

namespace thetahat::solve {

Search::Search(model::Transform& transform, OptimizerChoice optimizer, const Trace* trace)
    : transform_(transform),
      optimizer_(std::move(optimizer), transform.dimension()),
      trace_(trace),
      scaled_(*this, transform.dimension()),
      is_fixed_(transform.dimension()),
      hessian_(transform.dimension()) {
  for (auto* numbers : {&origin_, &units_, &local_units_, &gradient_})
    numbers->resize(transform.dimension());
}

void Search::begin(std::uint64_t seed, double objective_scale) {
  seed_ = seed;
  objective_scale_ = objective_scale;
  iterations_ = 0;
  restart();
}

void Search::restart() {
  is_anchored_ = false;
  std::ranges::fill(is_fixed_, 0);
}

bool Search::restart_at(Objective& objective, const double* parameters, double* point) {
  restart();
  transform_.from_parameters(parameters, point);
  if (evaluate(objective, point) == infinity) return false;
  anchor(objective, point);
  return true;
}

void Search::list_free(std::vector<std::size_t>& coordinates) const {
  coordinates.clear();
  for (std::size_t j = 0; j < is_fixed_.size(); ++j) {
    if (!is_fixed(j)) coordinates.push_back(j);
  }
}

double Search::evaluate(Objective& objective, const double* point, double* gradient,
                        Hessian* hessian) const {
  const double value = objective.evaluate(point, gradient, hessian);
  const std::size_t n = is_fixed_.size();
  if (objective_scale_ != 1 && gradient != nullptr)
    std::for_each_n(gradient, n, [&](double& x) { x *= objective_scale_; });
  if (objective_scale_ != 1 && hessian != nullptr) hessian->scale(objective_scale_);
  for (std::size_t j = 0; j < n && gradient != nullptr; ++j) {
    if (!is_fixed(j)) continue;
    gradient[j] = 0;
    if (hessian != nullptr) hessian->fix(j);
  }
  return std::isnan(value) ? infinity : value * objective_scale_;
}

double Search::residuals(Objective& objective, const double* point, double* values,
                         double* jacobian) {
  const std::size_t count = objective.residual_count();
  jacobian_.resize(is_fixed_.size() * count);
  const double value =
      objective.residuals(point, values, jacobian != nullptr ? jacobian_.data() : nullptr);
  const auto scaled = [root = std::sqrt(objective_scale_)](double x) { return root * x; };
  if (objective_scale_ != 1) std::transform(values, values + count, values, scaled);
  for (std::size_t j = 0; j < is_fixed_.size() && jacobian != nullptr; ++j) {
    const double* const row = jacobian_.data() + j * count;
    if (!is_fixed(j)) jacobian = std::transform(row, row + count, jacobian, scaled);
  }
  return std::isnan(value) ? infinity : value * objective_scale_;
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
        has_residuals ? objective_scale_ * sdk::dot(row, row, count) : hessian_.diagonal(j);
    double unit = 1 / std::sqrt(std::abs(curvature));
    if (!std::isnormal(unit) && !has_residuals) unit = 1 / std::abs(gradient_[j]);
    if (!std::isnormal(unit)) unit = std::max(std::abs(point[j]), 1.0);
    units[j] = transform_.is_transformed(j) ? std::min(unit, 1.0) : unit;
  }
}

void Search::anchor(Objective& objective, const double* point) {
  if (is_anchored_) return;
  measure_units(objective, point, units_);
  sdk::copy_few(point, origin_.size(), origin_.data());
  is_anchored_ = true;
}

void Search::minimize(Objective& objective, double* point) {
  if (!optimizer_.exists() || std::ranges::find(is_fixed_, 0) == is_fixed_.end()) return;
  const bool is_first = !is_anchored_;
  is_first ? anchor(objective, point) : measure_units(objective, point, local_units_);
  iterations_ +=
      scaled_.minimize(optimizer_, seed_, objective, is_first ? units_ : local_units_, point);
}

}  // namespace thetahat::solve

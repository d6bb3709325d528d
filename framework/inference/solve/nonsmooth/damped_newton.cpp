#include "inference/solve/nonsmooth/damped_newton.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

DampedNewton::DampedNewton(const Iterate& at)
    : at_(at),
      gradient_(at.point.size()),
      step_(gradient_),
      units_(gradient_),
      hessian_(at.point.size()),
      ridged_(hessian_) {
  at.search.evaluate(at.objective, at.point.data(), gradient_.data(), &hessian_);
  for (std::size_t j = 0; j < units_.size(); ++j) {
    const double unit = 1 / std::sqrt(std::abs(hessian_.diagonal(j)));
    units_[j] = std::isnormal(unit) ? unit : at.search.units()[j];
  }
}

double DampedNewton::resolution() const {
  double sum = 0;
  for (std::size_t j = 0; j < at_.point.size(); ++j) {
    const double error = 2 * std::numeric_limits<double>::epsilon() * at_.point[j];
    if (!at_.search.is_fixed(j)) sum += error * std::abs(hessian_.diagonal(j)) * error;
  }
  return sum;
}

/// The quadratic model holds only within a width of a kink, over which the objective changes by
/// about the gap. So the decrement must be far smaller than the gap.
bool DampedNewton::descend(const StageScales& stage) {
  const double wanted =
      std::max(tolerance::stage::decrement_of_gap * std::min(stage.gap, stage.size),
               tolerance::stage::decrement_of_size * stage.size);
  for (int round = 0; round < tolerance::stage::most_steps; ++round) {
    const std::optional<Step> step = find_step(stage.width);
    if (!step) return false;
    if (step->decrement <= wanted + resolution()) {
      for (std::size_t j = 0; j < step_.size() && step->is_convex; ++j) at_.point[j] += step_[j];
      return step->is_convex;
    }
    if (!search_line(*step, stage.gap)) return false;
  }
  return false;
}

/// Between kinks there may be no curvature at all, so a slight ridge is always added.
std::optional<DampedNewton::Step> DampedNewton::find_step(double width) {
  namespace limits = tolerance::stage;
  const std::size_t n = step_.size();
  const double value =
      at_.search.evaluate(at_.objective, at_.point.data(), gradient_.data(), &hessian_);
  for (int growths = 0; growths < limits::most_ridge_growths && std::isfinite(value); ++growths) {
    const double growth = std::pow(limits::ridge_growth, growths);
    ridged_ = hessian_;
    for (std::size_t j = 0; j < n; ++j) {
      const double ridge = limits::ridge_of_diagonal * std::abs(hessian_.diagonal(j)) +
                           limits::ridge_of_width * width / (units_[j] * units_[j]);
      ridged_.add_to_diagonal(j, growth * ridge);
    }
    if (ridged_.invert(inverse_) == 0) continue;
    for (std::size_t i = 0; i < n; ++i)
      step_[i] = -std::inner_product(gradient_.begin(), gradient_.end(), &inverse_[i * n], 0.0);
    const double decrement =
        -std::inner_product(gradient_.begin(), gradient_.end(), step_.begin(), 0.0);
    if (!std::isfinite(decrement)) break;
    return Step{value, decrement, growths <= limits::convex_ridge_growths};
  }
  return std::nullopt;
}

/// Halves the step until the objective falls. A fall that is too small to see in the values is
/// judged by the derivative.
bool DampedNewton::search_line(const Step& step, double gap) {
  namespace limits = tolerance::stage;
  const double error = tolerance::rounding_error(step.value);
  std::vector<double> trial(step_.size());
  for (int halvings = 0; halvings < limits::most_halvings; ++halvings) {
    const double length = std::ldexp(1.0, -halvings);
    for (std::size_t j = 0; j < trial.size(); ++j) trial[j] = at_.point[j] + length * step_[j];
    const double fall = step.value - at_.value_at(trial);
    bool is_better = fall > limits::armijo * length * step.decrement;
    if (std::abs(fall) <= limits::unseen_errors * error + limits::unseen_gap * gap &&
        length * step.decrement < limits::predicted_errors * error + limits::predicted_gap * gap) {
      at_.search.evaluate(at_.objective, trial.data(), gradient_.data());
      is_better = std::inner_product(gradient_.begin(), gradient_.end(), step_.begin(), 0.0) <=
                  step.decrement / 2;
    }
    if (!is_better) continue;
    const bool has_moved = !std::ranges::equal(trial, at_.point);
    at_.move_to(trial);
    return has_moved;
  }
  return false;
}

}  // namespace thetahat::solve

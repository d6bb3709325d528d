#include "inference/solve/gauss_newton_check.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/active_bounds.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

Termination GaussNewtonCheck::check(const Iterate& at, QuadraticModel& local) {
  at.search.anchor(at.objective, at.point.data());
  polish(at);
  ActiveBounds bounds(at);
  bool is_converged = has_converged(at);
  if (!is_converged && last_.value < infinity) {
    while (bounds.update()) at.minimize();
    polish(at);
    is_converged = has_converged(at);
  }
  if (needs_root_ && last_.is_finite && last_.value > tolerance::gauss_newton::solved &&
      (is_converged || is_stationary(at))) {
    return failure_on(Reason::no_root, bounds.active(), at.transform());
  }
  if (!is_converged) return failure(at);

  // A longer step is one that `polish` found to be no help.
  const bool keeps_step = last_.decrement <= tolerance::gauss_newton::exact_decrement;
  local.value = last_.value;
  local.decrement = keeps_step ? last_.decrement : 0;
  std::ranges::fill(local.step, 0.0);
  for (std::size_t k = 0; k < last_.free.size() && keeps_step; ++k)
    local.step[last_.free[k]] = last_.step[k];
  return optimum_on(bounds.active(), at.transform());
}

bool GaussNewtonCheck::has_full_rank_at(const Iterate& at) {
  linearise(at, at.point.data());
  return last_.is_finite && last_.has_full_rank();
}

void GaussNewtonCheck::covariance_root(std::size_t dimension, std::vector<double>& root) {
  const std::vector<std::size_t>& free = last_.free;
  free_root_.resize(free.size() * free.size());
  last_.qr.inverse_root(free_root_.data());
  root.assign(dimension * dimension, 0.0);
  for (std::size_t k = 0; k < free.size(); ++k) {
    for (std::size_t l = 0; l < free.size(); ++l)
      root[free[k] * dimension + free[l]] = free_root_[k * free.size() + l];
  }
}

void GaussNewtonCheck::linearise(const Iterate& at, const double* point) {
  const std::size_t count = at.objective.residual_count();
  at.search.list_free(last_.free);
  const std::size_t m = last_.free.size();
  residuals_.resize(count);
  double* const jacobian = last_.qr.matrix(count, m);
  last_.value = at.search.residuals(at.objective, point, residuals_.data(), jacobian);
  last_.gradient.resize(m);
  for (std::size_t k = 0; k < m; ++k)
    last_.gradient[k] = sdk::dot(jacobian + k * count, residuals_.data(), count);
  last_.step.assign(m, 0.0);
  last_.decrement = infinity;
  last_.is_finite = std::isfinite(last_.value) && last_.qr.factor();
  if (!last_.is_finite) return;

  last_.qr.rotate(residuals_.data());
  last_.decrement = sdk::dot(residuals_.data(), residuals_.data(), last_.qr.rank());
  last_.qr.solve(residuals_.data(), last_.step.data());
  for (double& move : last_.step) move = -move;
}

/// Linearises at the end of the last step, which it leaves in `moved_`.
void GaussNewtonCheck::step_from(const Iterate& at) {
  moved_.assign(at.point.begin(), at.point.end());
  for (std::size_t k = 0; k < last_.free.size(); ++k) moved_[last_.free[k]] += last_.step[k];
  linearise(at, moved_.data());
}

/// Gauss-Newton steps, for as long as each is shorter than the last. An optimizer cannot come this
/// close, as it compares values, and those lose half of the digits.
void GaussNewtonCheck::polish(const Iterate& at) {
  namespace limits = tolerance::gauss_newton;
  linearise(at, at.point.data());
  for (int round = 0; round < limits::most_steps && last_.decrement <= limits::safe_decrement &&
                      last_.decrement > limits::exact_decrement;
       ++round) {
    const double value = last_.value;
    const double decrement = last_.decrement;
    step_from(at);
    if (!(last_.decrement < decrement && last_.value < value + limits::safe_decrement))
      return linearise(at, at.point.data());
    at.move_to(moved_);
  }
}

bool GaussNewtonCheck::has_converged(const Iterate& at) {
  return last_.decrement <= tolerance::converged_decrement && last_.has_full_rank() &&
         !is_fading(at);
}

std::vector<std::size_t> GaussNewtonCheck::moving_coordinates(const Iterate& at) const {
  std::vector<std::size_t> moving;
  for (std::size_t k = 0; k < last_.free.size(); ++k) {
    const std::size_t j = last_.free[k];
    if (!(std::abs(last_.step[k]) <= tolerance::gauss_newton::slight_step * std::abs(at.point[j])))
      moving.push_back(j);
  }
  return moving;
}

/// Where the residuals only fade away, the step is short in standard errors but not in effect: the
/// Jacobian at its end is another.
bool GaussNewtonCheck::is_fading(const Iterate& at) {
  if (moving_coordinates(at).empty()) return false;
  const double log_volume = last_.qr.log_volume();
  step_from(at);
  const bool is_another =
      !last_.is_finite || !last_.has_full_rank() ||
      std::abs(last_.qr.log_volume() - log_volume) > tolerance::gauss_newton::fading_volume;
  linearise(at, at.point.data());
  return is_another;
}

/// Whether the objective is level, in the units that the coordinates had at the start.
bool GaussNewtonCheck::is_stationary(const Iterate& at) const {
  const double level = tolerance::gauss_newton::stationary * std::sqrt(2 * last_.value);
  for (std::size_t k = 0; k < last_.free.size(); ++k) {
    if (!(std::abs(last_.gradient[k]) * at.search.units()[last_.free[k]] <= level)) return false;
  }
  return true;
}

Termination GaussNewtonCheck::failure(const Iterate& at) {
  if (!last_.is_finite) return {Reason::residuals_not_finite};
  if (!(last_.decrement <= tolerance::converged_decrement)) return {Reason::stopped_on_plateau};
  if (!last_.has_full_rank()) return rank_deficiency(at);
  return failure_in(Reason::residuals_fade, moving_coordinates(at), at.transform());
}

/// A dependence that is in the model holds everywhere. Any other is only where the search went.
Termination GaussNewtonCheck::rank_deficiency(const Iterate& at) {
  std::vector<std::size_t> dependent = last_.qr.entangled();
  for (std::size_t& k : dependent) k = last_.free[k];
  moved_.assign(at.point.begin(), at.point.end());
  for (const std::size_t j : last_.free) {
    const double start = at.search.origin()[j];
    moved_[j] = start + (start != 0 ? start : at.search.units()[j]) *
                            tolerance::gauss_newton::rank_probe *
                            std::sin(static_cast<double>(j + 1));
  }
  linearise(at, moved_.data());
  const bool is_local = last_.is_finite && last_.has_full_rank();
  return failure_in(is_local ? Reason::rank_deficient_here : Reason::rank_deficient, dependent,
                    at.transform());
}

}  // namespace thetahat::solve

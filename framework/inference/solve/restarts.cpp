#include "inference/solve/restarts.hpp"

#include <utility>

#include "inference/solve/optimality_check.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {
namespace {

template <class Predicate>
void minimize_with_fixed(const Iterate& at, Predicate is_fixed) {
  for (std::size_t j = 0; j < at.point.size(); ++j) {
    if (is_fixed(j)) at.search.fix(j);
  }
  at.minimize();
  for (std::size_t j = 0; j < at.point.size(); ++j) at.search.release(j);
}

/// Coefficients start at 0, so a family's shape starts out describing the covariates' effect, and
/// can lead a search astray. Here the coefficients go first, then scales, and shapes last.
Termination in_stages(const Iterate& at, QuadraticModel& local) {
  const model::Transform& transform = at.transform();
  const auto is_argument = [&](std::size_t j) { return transform.parameter_at(j).is_argument; };
  minimize_with_fixed(at, is_argument);
  minimize_with_fixed(
      at, [&](std::size_t j) { return is_argument(j) && !transform.is_transformed(j); });
  at.minimize();
  return check_optimality(at, local);
}

}  // namespace

Termination Restarts::recover(Termination first, const Iterate& at, QuadraticModel& local,
                              bool tries_own_start) {
  std::vector<double> start(at.transform().parameters().size());
  at.transform().to_parameters(at.search.origin().data(), start.data());
  const auto restart = [&] {
    return at.search.restart_at(at.objective, start.data(), at.point.data());
  };

  Termination best = std::move(first);
  if (tries_own_start && structure_ != nullptr && !structure_->model.own_start.empty())
    best = from_own_start(std::move(best), start, at, local);
  // Against a constraint, a search can seem to have found anything but an optimum.
  const bool is_stuck =
      best.status() == Status::not_converged || (!best.is_optimum() && has_constraints());
  if (!is_stuck || !restart()) return best;

  Termination staged = in_stages(at, local);
  if (staged.is_optimum()) return staged;
  if (best.status() == Status::not_converged) best = std::move(staged);
  if (!has_constraints() || !restart()) return best;

  Termination constrained = within_constraints(at, local);
  return constrained.status() == Status::not_converged ? best : constrained;
}

/// A poor start can lead to a plateau, which looks like separation or a flat direction.
Termination Restarts::from_own_start(Termination first, std::vector<double>& start,
                                     const Iterate& at, QuadraticModel& local) {
  const double reached = at.value();
  if (own_start_ == nullptr)
    own_start_ = &structure_->evaluator.compile(structure_->model.own_start);
  own_start_->run();
  std::vector<double> own(start.size());
  for (std::size_t i = 0; i < own.size(); ++i) own[i] = own_start_->number(i);
  if (!at.search.restart_at(at.objective, own.data(), at.point.data())) return first;
  start = std::move(own);

  at.minimize();
  Termination second = check_optimality(at, local);
  const double value = at.value();
  if (first.status() != Status::not_converged && !(value < reached - tolerance::same_height(value)))
    return first;
  second.used_own_start = second.is_optimum();
  return second;
}

Termination Restarts::within_constraints(const Iterate& at, QuadraticModel& local) {
  if (!barrier_) barrier_ = std::make_unique<LogBarrier>(*structure_, at.transform());
  return barrier_->search(at, local);
}

}  // namespace thetahat::solve

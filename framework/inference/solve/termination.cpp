#include "inference/solve/termination.hpp"

#include <utility>

namespace thetahat::solve {

ParameterBound::ParameterBound(ActiveBound bound, const model::Transform& transform)
    : parameter(transform.parameter_of(bound.coordinate)),
      side(bound.side),
      value(side < 0 ? transform.bounds(parameter).lower : transform.bounds(parameter).upper),
      is_of_covariance(transform.is_of_covariance(bound.coordinate)) {
  const compiler::Parameter& own = transform.parameters()[parameter];
  if (side < 0 ? own.dependent_lower : own.dependent_upper) value = not_a_number;
}

Status Termination::status() const {
  switch (reason) {
    case Reason::interior_optimum: return Status::ok;
    case Reason::optimum_on_bounds: return Status::boundary;
    case Reason::infeasible:
    case Reason::stopped_short:
    case Reason::stopped_on_plateau:
    case Reason::stopped_among_kinks:
    case Reason::residuals_not_finite:
    case Reason::rank_deficient_here: return Status::not_converged;
    case Reason::unbounded:
    case Reason::unbounded_at_support:
    case Reason::unbounded_at_exact_fit:
    case Reason::infinite_objective:
    case Reason::running_off:
    case Reason::residuals_fade:
    case Reason::certain_in_limit:
    case Reason::no_root:
    case Reason::component_collapsed: return Status::no_maximum;
    case Reason::flat:
    case Reason::rank_deficient:
    case Reason::flat_among_kinks:
    case Reason::component_not_needed: return Status::not_identified;
  }
  return Status::error;
}

Termination optimum_on(std::vector<ActiveBound> bounds, const model::Transform& transform) {
  if (bounds.empty()) return {};
  Termination termination = failure_on(Reason::optimum_on_bounds, bounds, transform);
  termination.active_bounds = std::move(bounds);
  return termination;
}

Termination failure_on(Reason reason, std::span<const ActiveBound> bounds,
                       const model::Transform& transform) {
  Termination termination{reason};
  for (const ActiveBound bound : bounds) termination.bounds.emplace_back(bound, transform);
  return termination;
}

Termination failure_in(Reason reason, std::span<const std::size_t> coordinates,
                       const model::Transform& transform) {
  Termination termination{reason};
  for (const std::size_t j : coordinates)
    termination.parameters.push_back(transform.parameter_of(j));
  return termination;
}

}  // namespace thetahat::solve

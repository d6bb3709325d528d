#include "inference/solve/log_barrier.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/optimality_check.hpp"
#include "inference/solve/tolerances.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::solve {
namespace {

std::vector<model::SupportConstraint> constraints_of(const model::Model& model) {
  std::vector<model::SupportConstraint> all = model.support_constraints;
  all.insert(all.end(), model.domain_constraints.begin(), model.domain_constraints.end());
  return all;
}

/// False for a row that the parameters cannot move, such as one whose rate has an exposure of 0.
Node is_constrained(const model::SupportConstraint& constraint) {
  const Node is_in_reach = is_finite(constraint.gap);
  return constraint.argument.empty() ? is_in_reach : both(is_in_reach, less(0, constraint.gap));
}

/// Each is like log(gap) near its constraint, and goes smoothly to 0 as the gap grows.
std::vector<graph::Summation> clearances(const ModelStructure& structure) {
  std::vector<graph::Summation> terms;
  for (const model::SupportConstraint& constraint : constraints_of(structure.model)) {
    const Node nearness = 1 / constraint.gap;
    terms.push_back({select(is_constrained(constraint), -0.5 * log1p(nearness * nearness), 0),
                     structure.weights});
  }
  return terms;
}

/// objective - height * clearance.
class WithBarrier final : public Objective {
 public:
  WithBarrier(const Iterate& at, model::LogDensity& clearance, double height)
      : objective_(at.objective),
        clearance_(clearance),
        height_(height),
        gradient_(at.point.size()),
        hessian_(at.point.size()) {}

  double evaluate(const double* point, double* gradient, Hessian* hessian) override {
    const double value = objective_.evaluate(point, gradient, hessian);
    const double clearance =
        clearance_.evaluate(point, gradient != nullptr ? gradient_.data() : nullptr,
                            hessian != nullptr ? hessian_.dense() : nullptr);
    for (std::size_t i = 0; i < gradient_.size() && gradient != nullptr; ++i)
      gradient[i] -= height_ * gradient_[i];
    if (hessian != nullptr) hessian->add(-height_, hessian_);
    return value - height_ * clearance;
  }

 private:
  Objective& objective_;
  model::LogDensity& clearance_;
  double height_;
  std::vector<double> gradient_;
  Hessian hessian_;
};

}  // namespace

LogBarrier::LogBarrier(const ModelStructure& structure, model::Transform& transform)
    : evaluator_(structure.evaluator),
      constraints_(constraints_of(structure.model)),
      clearance_(structure.graph, evaluator_, transform, clearances(structure), false) {
  Nodes gaps;
  for (const model::SupportConstraint& constraint : constraints_) {
    gaps.push_back(graph::Rows(structure.graph, structure.weights)
                       .least(select(is_constrained(constraint), constraint.gap, infinity)));
  }
  gaps_ = &evaluator_.compile(gaps);
}

/// Where the optimum is on a constraint, the gap shrinks in step with the barrier, and one more
/// step like the last would cross it. A link that only tends to an end of its domain never does.
/// Where the objective falls like a log(gap), the gap closes all at once as the height passes a.
LogBarrier::Outcome LogBarrier::minimize(const Iterate& at) {
  namespace limits = tolerance::barrier;
  double gap = limits::closed_gap;
  bool can_be_crossed = false;
  QuadraticModel local(at.point.size());
  for (int decade = 0; decade <= limits::decades; ++decade) {
    WithBarrier objective(at, clearance_, std::pow(10.0, -decade));
    std::vector<double> onward = at.copy();
    at.search.minimize(objective, at.point.data());
    if (decade == limits::checked_decade) checked_point_ = at.copy();
    if (decade == limits::decades) local.expand(at.search, objective, at.point.data());
    for (std::size_t j = 0; j < onward.size(); ++j) {
      if (!at.search.is_fixed(j)) onward[j] = 2 * at.point[j] - onward[j];
    }
    can_be_crossed |= decade > 0 && at.value_at(onward) == infinity;
    const double before = std::min(gap, 1.0);
    gap = least_gap(at);
    if (decade <= limits::collapse_decades && gap < limits::collapse * before &&
        gap < limits::closed_gap) {
      Outcome outcome = closed_constraints(at.transform(), can_be_crossed || decade == 0);
      outcome.is_unbounded = !outcome.pinned.empty();
      if (outcome.is_unbounded) return outcome;
    }
  }
  Outcome outcome = closed_constraints(at.transform(), can_be_crossed);
  if (!local.is_finite()) return outcome;
  local.decompose(at.search.units());
  outcome.has_converged = local.decrement <= tolerance::converged_decrement;
  return outcome;
}

Termination LogBarrier::search(const Iterate& at, QuadraticModel& local) {
  const Outcome outcome = minimize(at);
  Termination termination;
  if (outcome.is_unbounded) {
    termination = failure_in(Reason::unbounded_at_support, outcome.pinned, at.transform());
  } else {
    if (!outcome.argument.empty()) {
      if (std::optional<Termination> fault = fault_behind_barrier(at, local)) return *fault;
    }
    for (const std::size_t j : outcome.pinned) at.search.fix(j);
    at.minimize();
    termination = check_optimality(at, local);
    if (!termination.is_optimum()) return termination;
    for (const std::size_t j : outcome.pinned) termination.active_bounds.push_back({j, 0});
    termination = optimum_on(std::move(termination.active_bounds), at.transform());
  }
  termination.argument = outcome.argument;
  return termination;
}

/// Pinning all the coefficients of an argument would hide one that is not identified, or runs off.
std::optional<Termination> LogBarrier::fault_behind_barrier(const Iterate& at,
                                                            QuadraticModel& local) {
  WithBarrier objective(at, clearance_, std::pow(10.0, -tolerance::barrier::checked_decade));
  Termination termination = check_optimality({at.search, objective, checked_point_}, local);
  if (termination.reason == Reason::flat || termination.reason == Reason::running_off) {
    at.move_to(checked_point_);
    return termination;
  }
  for (std::size_t j = 0; j < at.point.size(); ++j) at.search.release(j);
  return std::nullopt;
}

double LogBarrier::least_gap(const Iterate& at) {
  at.transform().to_parameters(at.point.data(), evaluator_.parameters().data());
  gaps_->run();
  double least = infinity;
  for (std::size_t k = 0; k < constraints_.size(); ++k) least = std::min(least, gaps_->number(k));
  return least;
}

LogBarrier::Outcome LogBarrier::closed_constraints(const model::Transform& transform,
                                                   bool can_be_crossed) const {
  Outcome outcome;
  Nodes ends;
  for (std::size_t k = 0; k < constraints_.size(); ++k) {
    const model::SupportConstraint& constraint = constraints_[k];
    if (!(gaps_->number(k) < tolerance::barrier::closed_gap) ||
        (!constraint.argument.empty() && !can_be_crossed)) {
      continue;
    }
    ends.push_back(constraint.end);
    outcome.argument = constraint.argument;
  }
  const std::vector<std::uint32_t> parameters = graph::parameters_of(ends);
  for (std::size_t j = 0; j < transform.dimension(); ++j) {
    if (std::ranges::binary_search(parameters, transform.parameter_of(j)))
      outcome.pinned.push_back(j);
  }
  return outcome;
}

}  // namespace thetahat::solve

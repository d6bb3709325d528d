#include "inference/solve/log_barrier.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/tolerances.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::solve {
namespace {

/// Each is like log(gap) near its constraint, and goes smoothly to 0 as the gap grows.
std::vector<graph::Summation> clearances(const ModelStructure& structure) {
  std::vector<graph::Summation> terms;
  for (const model::SupportConstraint& constraint : structure.model.support_constraints) {
    const Node nearness = 1 / constraint.gap;
    terms.push_back({select(is_finite(constraint.gap), -0.5 * log1p(nearness * nearness), 0),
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
      constraints_(structure.model.support_constraints),
      clearance_(structure.graph, evaluator_, transform, clearances(structure), false) {
  Nodes gaps;
  for (const model::SupportConstraint& constraint : constraints_) {
    gaps.push_back(graph::Rows(structure.graph, structure.weights)
                       .least(select(is_finite(constraint.gap), constraint.gap, infinity)));
  }
  gaps_ = &evaluator_.compile(gaps);
}

/// Where the optimum is on a constraint, the gap shrinks in step with the barrier. Where the
/// objective falls like a log(gap), the gap closes all at once as the height passes a.
LogBarrier::Outcome LogBarrier::minimize(const Iterate& at) {
  namespace limits = tolerance::barrier;
  double gap = limits::closed_gap;
  for (int decade = 0; decade <= limits::decades; ++decade) {
    WithBarrier objective(at, clearance_, std::pow(10.0, -decade));
    at.search.minimize(objective, at.point.data());
    const double before = std::min(gap, 1.0);
    gap = least_gap(at);
    if (decade <= limits::collapse_decades && gap < limits::collapse * before &&
        gap < limits::closed_gap)
      return {true, pinned_coordinates(at.transform())};
  }
  return {false, pinned_coordinates(at.transform())};
}

double LogBarrier::least_gap(const Iterate& at) {
  at.transform().to_parameters(at.point.data(), evaluator_.parameters().data());
  gaps_->run();
  double least = infinity;
  for (std::size_t k = 0; k < constraints_.size(); ++k) least = std::min(least, gaps_->number(k));
  return least;
}

std::vector<std::size_t> LogBarrier::pinned_coordinates(const model::Transform& transform) const {
  Nodes ends;
  for (std::size_t k = 0; k < constraints_.size(); ++k) {
    if (gaps_->number(k) < tolerance::barrier::closed_gap) ends.push_back(constraints_[k].end);
  }
  const std::vector<std::uint32_t> parameters = graph::parameters_of(ends);
  std::vector<std::size_t> found;
  for (std::size_t j = 0; j < transform.dimension(); ++j) {
    if (std::ranges::binary_search(parameters, transform.parameter_of(j))) found.push_back(j);
  }
  return found;
}

}  // namespace thetahat::solve

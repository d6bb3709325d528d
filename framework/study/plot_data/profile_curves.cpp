#include "study/plot_data/profile_curves.hpp"

#include "inference/intervals/delta_method.hpp"
#include "inference/intervals/profile.hpp"
#include "inference/solve/solver.hpp"

namespace thetahat::plot_data {
namespace {

/// The method's own objective may have a prior in it, or be none.
class NegativeLogLikelihood final : public solve::Objective {
 public:
  NegativeLogLikelihood(Graph& graph, graph::Evaluator& evaluator, model::Transform& transform,
                        const model::Model& model)
      : log_likelihood_(graph, evaluator, transform, model.likelihood, model.is_fast),
        dimension_(transform.dimension()) {}

  double evaluate(const double* point, double* gradient, solve::Hessian* hessian) override {
    const double value = log_likelihood_.evaluate(point, gradient, dense_or_null(hessian));
    for (std::size_t j = 0; j < dimension_ && gradient != nullptr; ++j) gradient[j] = -gradient[j];
    if (hessian != nullptr) hessian->scale(-1);
    return -value;
  }

 private:
  model::LogDensity log_likelihood_;
  std::size_t dimension_;
};

}  // namespace

std::vector<graph::Bounds> parameter_bounds(graph::Evaluator& evaluator,
                                            const model::Model& model) {
  Nodes ends = model.lower;
  ends.insert(ends.end(), model.upper.begin(), model.upper.end());
  graph::Tape& tape = evaluator.compile(ends);
  tape.run();
  std::vector<graph::Bounds> bounds(model.parameters.size());
  for (std::size_t i = 0; i < bounds.size(); ++i)
    bounds[i] = {tape.number(i), tape.number(bounds.size() + i)};
  return bounds;
}

void add_profiles(std::span<store::EstimandPlot> plots, const plan::MethodPlan& plan,
                  graph::Evaluator& evaluator, const Numbers& start, double depth) {
  const model::Model& model = plan.method.model;
  model::Transform transform(model.parameters, model.simplexes, model.covariances);
  if (!kinks_of(plan.method).empty() || transform.dimension() == 0) return;
  for (store::EstimandPlot& plot : plots) plot.is_profile = true;
  const std::vector<graph::Bounds> bounds = parameter_bounds(evaluator, model);
  for (std::size_t i = 0; i < bounds.size(); ++i) transform.set_bounds(i, bounds[i]);
  Numbers point(transform.dimension());
  transform.from_parameters(start.data(), point.data());

  NegativeLogLikelihood objective(*plan.graph, evaluator, transform, model);
  const solve::Solution maximum = solve::solve(objective, point, {transform, plan.plot_optimizer});
  if (maximum.termination.status() != Status::ok) return;

  std::vector<model::Estimand> estimands;
  for (const store::EstimandPlot& plot : plots) {
    const model::Estimand& estimand = plan.method.estimands[plot.estimand];
    estimands.push_back({.value = estimand.value, .domain = estimand.domain});
  }
  std::vector<intervals::Estimate> estimates(estimands.size());
  intervals::DeltaMethod(evaluator, estimands)
      .compute(maximum.parameters, maximum.covariance, estimates.data());

  solve::Search search(transform, plan.plot_optimizer);
  intervals::Profile profile(*plan.graph, evaluator, search, estimands);
  profile.begin(objective, maximum.point, maximum.value, {});
  for (std::size_t i = 0; i < plots.size(); ++i) {
    for (const auto [value, rise] : profile.trace(i, estimates[i], depth))
      plots[i].log_likelihood.add(value, 0 - rise);
  }
}

}  // namespace thetahat::plot_data

#include "inference/fit/optimum.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/sizes.hpp>

#include "inference/solve/messages.hpp"

namespace thetahat::fit {
namespace {

std::string describe(const solve::Termination& termination, const Method& method) {
  const bool has_prior = !method.model.prior.empty() || method.traits.gives_posterior;
  const solve::Criterion criterion = method.traits.minimises_loss ? solve::Criterion::loss
                                     : has_prior                  ? solve::Criterion::posterior
                                     : method.has_own_objective   ? solve::Criterion::own
                                                                  : solve::Criterion::likelihood;
  return describe(termination, method.model.parameters, criterion);
}

void take_closed_form(Answer& answer, const ModelServices& services, Optimum& optimum, Fit& fit) {
  services.closed_form.copy_to(fit);
  if (!uses_scores(fit.method->se) || !services.functions.kinks().has_any_by_row()) return;
  // The formula's covariance is not the inverse Hessian, which a sandwich needs.
  fit.covariance.set_to_none();
  if (!answer.objective) return;
  services.functions.load_bounds();
  services.functions.transform().from_parameters(fit.finite_parameters.data(),
                                                 optimum.point.data());
  const solve::Solution& solution =
      services.solver.take_curvature(*answer.objective, optimum.point);
  fit.covariance = solution.covariance;
  fit.note(describe(solution.covariance_source, fit.method->model.parameters));
}

/// For a model without a free parameter. It may still have a simplex of one element.
void take_evaluation(solve::Objective& objective, ModelFunctions& functions, Fit& fit) {
  fit.objective = objective.evaluate(nullptr, nullptr, nullptr);
  fit.log_likelihood = fit.method->traits.has_own_likelihood
                           ? -fit.objective
                           : functions.log_likelihood().evaluate(nullptr, nullptr, nullptr);
  functions.transform().to_parameters(nullptr, fit.finite_parameters.data());
  fit.covariance.matrix.resize(fit.parameters.size() * fit.parameters.size());
  fit.covariance.set_to_none();
}

/// To first order, from the point that the solver checked, whose evaluation is still remembered.
double log_likelihood_at(const solve::Solution& solution, model::LogDensity& log_likelihood) {
  const std::span<const double> gradient =
      log_likelihood.gradient_at(solution.checked_point.data());
  double value = log_likelihood.evaluate(solution.checked_point.data(), nullptr, nullptr);
  for (std::size_t j = 0; j < gradient.size(); ++j) {
    if (solution.last_step[j] != 0) value += gradient[j] * solution.last_step[j];
  }
  return value;
}

/// The estimator's last word: see th_conclusion.
void conclude(const ModelServices& services, Estimator& estimator, Optimum& optimum, Fit& fit) {
  std::vector<double>& point_root = optimum.point_root;
  th_conclusion table{sizeof table, optimum.point.data(), point_root.data(),
                      infinity,     fit.log_likelihood,   fit.objective};
  if (fit.method->traits.concludes) estimator.conclude(table);
  fit.log_likelihood = table.log_likelihood;
  fit.objective = table.objective;
  fit.degrees_of_freedom = table.degrees_of_freedom;
  model::Transform& transform = services.functions.transform();
  transform.to_parameters(optimum.point.data(), fit.finite_parameters.data());
  fit.covariance.set_from_root(point_root, transform);

  const std::size_t before = optimum.active_bounds.size();
  for (const std::size_t j : services.solver.coordinates_set_aside()) {
    services.solver.search().set_held(j, false);
    if (std::isinf(optimum.point[j]))
      optimum.active_bounds.push_back({j, optimum.point[j] < 0 ? -1 : 1});
  }
  if (optimum.active_bounds.size() == before) return;
  fit.status = Status::boundary;
  fit.message = describe(optimum_on(optimum.active_bounds, transform), *fit.method);
}

void restrict_covariance(const solve::Solution& solution, const ModelServices& services, Fit& fit) {
  const std::vector<double>& point = solution.checked_point;
  std::vector<double> gradient(point.size()), hessian(point.size() * point.size());
  services.functions.log_likelihood().evaluate(point.data(), gradient.data(), hessian.data());
  if (fit.marginal->restrict_covariance(point, std::move(hessian), services.solver.search(),
                                        fit.covariance.matrix))
    return;
  fit.covariance.set_to_none();
  fit.note(
      "the variances are too poorly determined for degrees of freedom, so there are no errors");
}

void take_solution(const solve::Solution& solution, const ModelServices& services,
                   Estimator& estimator, Optimum& optimum, Fit& fit) {
  const Method& method = *fit.method;
  const solve::Termination& termination = solution.termination;
  sdk::copy_few(solution.point.data(), optimum.point.size(), optimum.point.data());
  optimum.is_loose = termination.reason == solve::Reason::flat ||
                     termination.reason == solve::Reason::rank_deficient ||
                     termination.reason == solve::Reason::running_off;
  optimum.levels_off = termination.reason == solve::Reason::running_off ||
                       termination.reason == solve::Reason::certain_in_limit;
  if (!termination.is_optimum()) {
    return fit.fail(
        termination.status(),
        describe(services.functions.running_off().in_users_parameters(termination), method));
  }

  fit.status = termination.status();
  if (!termination.is_plain()) fit.message = describe(termination, method);
  if (solution.covariance_source.kind != solve::CovarianceSource::Kind::curvature &&
      method.se != experiment::ErrorKind::none && !is_bootstrap(method.interval))
    fit.note(describe(solution.covariance_source, method.model.parameters));
  fit.objective = solution.value;
  fit.log_likelihood = (method.traits.has_own_likelihood
                            ? -solution.value
                            : log_likelihood_at(solution, services.functions.log_likelihood())) +
                       termination.further_fall;
  optimum.active_bounds = termination.active_bounds;
  optimum.others = termination.other_optima;
  if (method.traits.concludes || method.traits.has_own_likelihood) {
    optimum.point_root = solution.point_root;
    return conclude(services, estimator, optimum, fit);
  }
  fit.finite_parameters = solution.parameters;
  fit.covariance = solution.covariance;
  if (method.traits.restricts_likelihood) restrict_covariance(solution, services, fit);
}

}  // namespace

void check_optimum(Answer& answer, const ModelServices& services, Estimator& estimator,
                   Optimum& optimum, Fit& fit) {
  optimum.active_bounds.clear();
  optimum.others.clear();
  if (answer.kind == Answer::Kind::closed_form) {
    take_closed_form(answer, services, optimum, fit);
  } else if (optimum.point.empty()) {
    take_evaluation(answer.objective.value(), services.functions, fit);
  } else {
    take_solution(services.global_search.finish(answer.objective.value(), optimum.point), services,
                  estimator, optimum, fit);
  }
  estimator.rethrow();
  fit.has_optimum = usable(fit.status);
  if (!fit.method->model.loss) return;
  fit.objective /= fit.weight;
  fit.log_likelihood = not_a_number;
}

void place_on_bounds(const Optimum& optimum, model::Transform& transform, Fit& fit) {
  const std::size_t size = fit.parameters.size();
  if (optimum.active_bounds.empty())
    return sdk::copy_few(fit.finite_parameters.data(), size, fit.parameters.data());

  std::vector<double> point = optimum.point;
  std::vector<double>& covariance = fit.covariance.matrix;
  const auto withhold_error = [&](std::size_t i) {
    for (std::size_t j = 0; j < size; ++j) covariance[i * size + j] = covariance[j * size + i] = 0;
    covariance[i * size + i] = not_a_number;
  };
  for (const solve::ActiveBound bound : optimum.active_bounds) {
    if (bound.side != 0) point[bound.coordinate] = bound.side * infinity;
  }
  transform.to_parameters(point.data(), fit.parameters.data());
  for (const solve::ActiveBound bound : optimum.active_bounds) {
    if (transform.is_of_simplex(bound.coordinate)) continue;
    const std::uint32_t own = transform.parameter_of(bound.coordinate);
    withhold_error(own);
    for (const compiler::Covariance& members : fit.method->model.covariances) {
      if (std::ranges::count(members, own) > 0) std::ranges::for_each(members, withhold_error);
    }
    // Both sides of a tie are on its edge.
    if (std::isfinite(fit.parameters[own]))
      std::ranges::for_each(transform.parameters_followed(bound.coordinate), withhold_error);
  }
  for (std::size_t i = 0; i < size; ++i) {
    const graph::Bounds bounds = transform.bounds(i);
    if (fit.parameters[i] == bounds.lower || fit.parameters[i] == bounds.upper)
      covariance[i * size + i] = not_a_number;
  }
}

}  // namespace thetahat::fit

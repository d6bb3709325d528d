#include "inference/fit/uncertainty.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/loader/plugin_call.hpp"
#include "inference/intervals/sandwich.hpp"

namespace thetahat::fit {

Uncertainty::Uncertainty(const Method& method, const ModelServices& services)
    : method_(method),
      functions_(services.functions),
      solver_(services.solver),
      scores_(functions_.evaluator(), method.model.likelihood,
              {method.weights, method.cluster, method.model.penalty}),
      critical_value_(method.level) {}

void Uncertainty::adjust_covariance(const Answer& answer, Fit& fit) {
  fit.scores = &scores_;
  if (method_.se == experiment::ErrorKind::sandwich &&
      !intervals::make_sandwich(scores_, fit.finite_parameters, fit.covariance)) {
    fit.covariance.set_to_none();
    fit.note("sandwich errors need at least two clusters");
  }
  if (answer.kind == Answer::Kind::optimum && fit.free_parameters > 0 &&
      is_spoilt_by_rounding(fit)) {
    fit.covariance.set_to_none();
    fit.note("the covariance is so nearly singular that rounding spoils the standard errors");
  }
}

bool Uncertainty::is_spoilt_by_rounding(const Fit& fit) {
  const Nodes& fractions = method_.model.unexplained_fractions;
  if (fractions.empty()) return false;
  graph::Evaluator& evaluator = functions_.evaluator();
  if (unexplained_fractions_ == nullptr) unexplained_fractions_ = &evaluator.compile(fractions);
  std::ranges::copy(fit.finite_parameters, evaluator.parameters().begin());
  unexplained_fractions_->run();
  for (std::size_t k = 0; k < fractions.size(); ++k) {
    if (!(unexplained_fractions_->number(k) >= distributions::nearly_singular)) return true;
  }
  return false;
}

void Uncertainty::estimate(Fit& fit) {
  if (!delta_method_) delta_method_.emplace(functions_.evaluator(), method_.estimands);
  delta_method_->compute(fit.parameters, fit.covariance, critical_value(fit), fit.estimates.data());
}

void Uncertainty::profile(Answer& answer, const Optimum& optimum, Fit& fit) {
  if (!answer.objective) {
    throw loader::PluginError(
        fmt::format("{} gave no objective to profile", method_.estimator->name));
  }
  std::vector<double> point = optimum.point;
  if (answer.kind == Answer::Kind::closed_form) {
    functions_.load_bounds();
    functions_.transform().from_parameters(fit.parameters.data(), point.data());
  }
  if (!profile_) {
    profile_.emplace(functions_.structure().graph, functions_.evaluator(), solver_.search(),
                     method_.estimands);
  }
  // A conclusion may have changed the objective, and need not report its value.
  const double least = method_.traits.concludes
                           ? answer.objective->evaluate(point.data(), nullptr, nullptr)
                           : fit.objective;
  profile_->begin(*answer.objective, point, least, optimum.active_bounds);
  for (std::size_t i = 0; i < method_.estimands.size(); ++i) {
    const model::Estimand& estimand = method_.estimands[i];
    const bool is_users = estimand.se || estimand.lower || estimand.upper;
    if (is_users || !estimand.value->has_parameters() || std::isnan(fit.estimates[i].value))
      continue;
    if (!profile_->set_interval(i, critical_value(fit), fit.estimates[i]))
      fit.note(fmt::format("the profile of {} could not be followed to its ends", estimand.name));
  }
}

}  // namespace thetahat::fit

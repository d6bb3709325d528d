#include "inference/fit/closed_form_shortcut.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::fit {
namespace {

bool is_bare_parameter(const model::Estimand& estimand) {
  return estimand.value->kind == graph::Kind::parameter && !estimand.se && !estimand.lower &&
         !estimand.upper && !estimand.df && !estimand.p_value;
}

/// The closed form, and then whether the data are valid and the sample's size.
Nodes shortcut_results(const Method& method, Graph& graph) {
  Nodes results = method.model.closed_form.results;
  results.push_back(screen_all(graph, method.model.checks));
  results.push_back(method.rows(graph).sample_size());
  return results;
}

}  // namespace

bool ClosedFormShortcut::serves(const Method& method, const Context& context) {
  return (method.estimator->flags & TH_ESTIMATOR_CLOSED_FORM) != 0 &&
         !method.model.closed_form.empty() && method.model.prior.empty() && !context.is_lone_fit &&
         method.se == experiment::ErrorKind::observed &&
         method.interval != experiment::IntervalKind::profile && !method.is_stacked &&
         !method.keeps_bread && !method.prediction && method.restrictions.empty() &&
         std::ranges::all_of(method.estimands, is_bare_parameter);
}

ClosedFormShortcut::ClosedFormShortcut(const Context& context, Fit blank)
    : method_(*blank.method),
      evaluator_(context.data, method_.model.parameters.size()),
      tape_(evaluator_.compile(shortcut_results(method_, context.graph))),
      critical_value_(method_.level),
      fit_(std::move(blank)) {
  fit_.has_optimum = true;
  fit_.iterations = fit_.evaluations = 0;
  fit_.covariance.matrix.resize(fit_.parameters.size() * fit_.parameters.size());
}

const Fit* ClosedFormShortcut::fit() {
  evaluator_.data_changed();
  tape_.run();
  const model::ClosedForm& form = method_.model.closed_form;
  const std::size_t size = fit_.parameters.size(), last = form.results.size();
  copy_closed_form(form, tape_, fit_);
  if (tape_.number(last) == 0 || !(fit_.weight > 0) || !is_regular(method_.model, fit_))
    return nullptr;
  fit_.rows = static_cast<double>(evaluator_.data().rows);
  fit_.sample_size = tape_.number(last + 1);
  for (std::size_t j = 0; j < size; ++j)
    fit_.evaluator->parameters()[j] = fit_.parameters[j] = fit_.finite_parameters[j];
  for (std::size_t i = 0; i < method_.estimands.size(); ++i) {
    const model::Estimand& estimand = method_.estimands[i];
    const std::size_t j = estimand.value->index;
    intervals::Estimate& estimate = fit_.estimates[i];
    estimate.value = fit_.parameters[j];
    estimate.se = std::sqrt(fit_.covariance.matrix[j * size + j]);
    set_wald_interval(estimate, estimand.domain, infinity, critical_value_);
  }
  return &fit_;
}

}  // namespace thetahat::fit

#include "study/runner/records.hpp"

#include <algorithm>
#include <cmath>

#include "inference/fit/goodness_of_fit.hpp"
#include "inference/posterior/posterior.hpp"
#include "study/plot_data/fit_plots.hpp"
#include "study/plot_data/learned.hpp"
#include "study/store/effects.hpp"

namespace thetahat::runner {
namespace {

/// A fit that was abandoned may have fewer estimates than the block has columns.
void record_fields(const fit::Fit& fit, store::Block& block, std::size_t place) {
  store::Block::Row row = block.row(place);
  const auto set = [&](store::FitField field, double value) { row[field] = value; };
  set(store::FitField::status, static_cast<double>(fit.status));
  set(store::FitField::message,
      fit.message.empty() ? 0 : static_cast<double>(block.intern(fit.message)));
  set(store::FitField::rows, fit.sample_size);
  set(store::FitField::weight, fit.sample_size);
  // Without this count there is no AIC or BIC.
  const bool has_own_objective = fit.method != nullptr && fit.method->has_own_objective;
  set(store::FitField::free_parameters, has_own_objective ? not_a_number : fit.free_parameters);
  set(store::FitField::log_likelihood, fit.log_likelihood);
  set(store::FitField::objective, fit.objective);
  set(store::FitField::iterations, fit.iterations);
  set(store::FitField::evaluations, fit.evaluations);
  // Sorting the rows would cost a study more than its fits do.
  const bool is_first = block.range().first + place == 0;
  const fit::GoodnessOfFit distances = is_first ? goodness_of_fit(fit) : fit::GoodnessOfFit();
  set(store::FitField::kolmogorov_smirnov, distances.kolmogorov_smirnov);
  set(store::FitField::anderson_darling, distances.anderson_darling);
  set(store::FitField::log_evidence, fit.log_evidence);
  set(store::FitField::max_rhat, fit.sampling.max_rhat);
  set(store::FitField::min_ess, fit.sampling.min_ess);
  set(store::FitField::divergences, fit.sampling.divergences);
  for (std::size_t i = 0; i < block.estimands(); ++i) {
    static constexpr intervals::Estimate none;
    const intervals::Estimate& own = i < fit.estimates.size() ? fit.estimates[i] : none;
    using enum store::EstimandField;
    const auto put = [&](store::EstimandField field, double value) { row.of(i, field) = value; };
    put(estimate, own.value);
    put(se, own.se);
    put(lower, own.lower);
    put(upper, own.upper);
    put(truth_cdf, own.truth_cdf);
    put(degrees_of_freedom, own.degrees_of_freedom);
    put(p_value, own.p_value);
    put(denominator, own.denominator);
  }
}

/// After the losses come the estimator's diagnostics, then any `loo_scores`, then the risks of
/// predictions.
void record_scores(const plan::MethodPlan& plan, const fit::Fit& fit, store::Block& block,
                   std::size_t place) {
  std::size_t next = plan.losses.list.size();
  for (std::size_t k = 0; k < plan.diagnostics.size(); ++k)
    block.score(next++)[place] = k < fit.diagnostics.size() ? fit.diagnostics[k] : not_a_number;
  if (plan.method.leaves_one_out) {
    const posterior::PredictiveDensity& loo = fit.predictive_density;
    for (const double value :
         {loo.elpd_loo, loo.elpd_loo_se, loo.p_loo, loo.max_pareto_k, loo.elpd_waic})
      block.score(next++)[place] = usable(fit.status) ? value : not_a_number;
  }
  for (const double risk : fit.risks) block.score(next++)[place] = risk;
}

void attach_predictions(const std::vector<predict::Line>& lines, store::Attachments& attachments) {
  if (lines.empty()) return;
  std::vector<double>& own = attachments[store::predictions_attachment] = {};
  std::vector<double>& errors = attachments[store::mean_errors_attachment] = {};
  for (const predict::Line& line : lines) {
    own.insert(own.end(), {line.row, line.outcome, line.probability, line.estimate, line.sd,
                           line.lower, line.upper});
    errors.insert(errors.end(), {line.se, line.mean_lower, line.mean_upper});
  }
}

/// It takes the fit's correlations and its standard errors, which may be more exact, or withheld.
void attach_covariance(const fit::Fit& fit, store::Attachments& attachments) {
  if (fit.parameter_covariance.empty() || !usable(fit.status)) return;
  const std::size_t count = parameter_estimand_count(*fit.method);
  const auto scale = [&](std::size_t i) {
    const double se = fit.estimates[i].se;
    return se == 0 ? 0 : se / std::sqrt(fit.parameter_covariance[i * count + i]);
  };
  std::vector<double>& triangle = attachments[store::covariance_attachment] = {};
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      triangle.push_back(fit.parameter_covariance[i * count + j] * scale(i) * scale(j));
  }
}

void attach_effects(const marginal::FittedEffects& fitted, store::Attachments& attachments) {
  if (fitted.effects.empty()) return;
  store::StoredEffects stored{.residual_variance = fitted.residual_variance};
  for (const marginal::EffectEstimates& effect : fitted.effects)
    stored.effects.push_back({effect.variance, effect.keys, effect.estimates, effect.sds});
  attachments[store::effects_attachment] = store::pack_effects(stored);
}

}  // namespace

void record_fit(const plan::MethodPlan& plan, const fit::Fit& fit,
                const scenario::ScenarioData* plotted, store::Block& block, std::size_t place) {
  record_fields(fit, block, place);
  record_scores(plan, fit, block, place);
  store::Attachments& attachments = block.attachments();
  attach_predictions(fit.predictions, attachments);
  attach_covariance(fit, attachments);
  if (plan.keeps_covariance) attach_effects(fit.effects, attachments);
  if (plan.keeps_draws && fit.posterior != nullptr) {
    std::vector<double> draws = fit.posterior->draws();
    if (!draws.empty()) attachments[store::draws_attachment] = std::move(draws);
  }
  if (plan.keeps_draws && plan.method.leaves_one_out && usable(fit.status))
    attachments[store::row_elpd_attachment] = fit.predictive_density.by_row;
  if (plotted == nullptr) return;
  if (!fit.replicates.empty() && usable(fit.status))
    attachments[store::replicates_attachment] = fit.replicates;
  if (!plan.is_plain) return;
  plot_data::attach_plot_data(plan, *plotted, fit, attachments);
  plot_data::attach_learned_plot_data(plan, *plotted, fit, attachments);
}

void record_batch(const fit::Method& method, const fit::BatchFit& batch, store::Block& block,
                  std::size_t first, std::size_t end) {
  const auto at = [&](auto... field) { return block.column(field...).subspan(first, end - first); };
  const auto copy = [&](const double* values, auto... field) {
    std::copy_n(values, end - first, at(field...).begin());
  };
  {
    using enum store::FitField;
    store::fill(at(status), static_cast<double>(Status::ok));
    store::fill(at(message), 0);
    store::fill(at(free_parameters), static_cast<double>(method.model.parameters.size()));
    for (const auto field : {rows, weight}) copy(batch.sample_size(), field);
    copy(batch.log_likelihood(), log_likelihood);
    copy(batch.objective(), objective);
    copy(batch.iterations(), iterations);
    copy(batch.evaluations(), evaluations);
    for (const auto field :
         {kolmogorov_smirnov, anderson_darling, log_evidence, max_rhat, min_ess, divergences})
      store::fill(at(field), not_a_number);
  }
  intervals::CriticalValue critical_value(method.level);
  for (std::size_t i = 0; i < block.estimands(); ++i) {
    using enum store::EstimandField;
    copy(batch.estimate(i), i, estimate);
    copy(batch.se(i), i, se);
    set_wald_intervals(at(i, estimate), batch.se(i), method.estimands[i].domain, critical_value,
                       at(i, lower).data(), at(i, upper).data());
    store::fill(at(i, degrees_of_freedom), infinity);
    for (const auto field : {truth_cdf, p_value, denominator})
      store::fill(at(i, field), not_a_number);
  }
}

}  // namespace thetahat::runner

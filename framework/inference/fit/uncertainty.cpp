#include "inference/fit/uncertainty.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/loader/plugin_call.hpp"
#include "base/numerics/matrix.hpp"

namespace thetahat::fit {
namespace {

using Aggregates = model::Estimand::Aggregates;
using experiment::ErrorKind;

constexpr std::size_t most_named_estimands = 3;
/// An estimand is identified if less than this part of its squared gradient is in loose directions.
constexpr double loose_share = 1e-8;

bool has_own_ends(const model::Estimand& estimand) { return estimand.lower || estimand.upper; }

}  // namespace

void Uncertainty::Remarked::add(const std::string& name) {
  if (!first.empty() && first.back() == name) return;
  if (++count <= most_named_estimands) first.push_back(name);
}

std::string Uncertainty::Remarked::names() const {
  std::vector<std::string> shown = first;
  if (count > first.size()) shown.push_back(fmt::format("{} more", count - first.size()));
  return text::list_of(shown);
}

Uncertainty::Uncertainty(const Method& method, const ModelServices& services,
                         StackedErrors* stacked)
    : method_(method),
      functions_(services.functions),
      solver_(services.solver),
      stacked_(stacked),
      scores_(
          functions_.evaluator(), functions_.kinks().smoothed(method.model.likelihood),
          {method.weights, uses_scores(method.se) ? method.cluster : Node(), method.model.penalty,
           method.are_weights_counts, method.are_weights_counts ? Node() : method.frequencies}),
      critical_value_(method.level),
      reads_aggregates_(std::ranges::any_of(method.estimands,
                                            [](const auto& each) {
                                              return each.aggregates != Aggregates::none ||
                                                     each.reads_results;
                                            })),
      gradient_(method.model.parameters.size()) {}

intervals::WorkingRows* Uncertainty::working_rows() {
  if (!working_rows_) {
    const std::optional<model::OutcomeMoments> moments = outcome_moments(method_.model);
    if (!moments) return nullptr;
    working_rows_.emplace(functions_.evaluator(), *moments);
  }
  return &*working_rows_;
}

void Uncertainty::adjust_covariance(const Answer& answer, Fit& fit) {
  fit.covariance_degrees_of_freedom = fit.degrees_of_freedom;
  fit.dispersion = method_.se == ErrorKind::dispersion ? std::optional(not_a_number) : std::nullopt;
  has_sandwich_ = false;
  unsupported_.clear();
  if (method_.keeps_bread) fit.bread = fit.covariance;
  if (method_.se == ErrorKind::none) {
    fit.covariance.set_to_none();
    return fit.note(method_.why_no_errors);
  }
  if (answer.kind == Answer::Kind::optimum && fit.free_parameters > 0 &&
      is_spoilt_by_rounding(fit)) {
    fit.covariance.set_to_none();
    return fit.note(
        "the covariance is so nearly singular that rounding spoils the standard errors");
  }
  if (method_.se != ErrorKind::observed) model_covariance_ = fit.covariance;
  if (method_.traits.has_own_likelihood) return;  // See OwnSandwich.
  if (method_.is_stacked) {
    fit.covariance = {stacked_->of_parameters(fit)};
    fit.covariance_degrees_of_freedom = infinity;
    return;
  }
  if (fit.marginal != nullptr)
    return uses_scores(method_.se) ? take_sandwich_of_groups(fit) : void();
  if (uses_scores(method_.se)) return take_sandwich(fit);
  if (reads_aggregates_) has_sandwich_ = begin_sandwich(fit);
  if (method_.se == ErrorKind::dispersion) take_dispersion(fit);
}

bool Uncertainty::begin_sandwich(const Fit& fit) {
  const bool is_robust = method_.se == ErrorKind::robust;
  if (!sandwich_) {
    sandwich_.emplace(
        scores_, intervals::Sandwich::Options{is_robust, is_robust ? working_rows() : nullptr});
  }
  // A penalty is no knowledge of the parameters, and "sandwich" is of the estimator's spread alone.
  const bool counts_prior =
      !method_.model.prior.empty() && !method_.model.loss && method_.se != ErrorKind::sandwich;
  return sandwich_->begin(
      fit.finite_parameters, fit.covariance,
      counts_prior ? functions_.prior_precision(fit.finite_parameters) : std::vector<double>());
}

void Uncertainty::take_sandwich(Fit& fit) {
  has_sandwich_ = begin_sandwich(fit);
  if (!has_sandwich_) {
    fit.covariance.set_to_none();
    return fit.note(
        fmt::format("sandwich errors need at least two {}", method_.cluster ? "clusters" : "rows"));
  }
  const intervals::Sandwich& sandwich = sandwich_.value();
  fit.covariance = sandwich.covariance();
  const std::size_t size = fit.parameters.size();
  double least = method_.se == ErrorKind::robust ? scores_.unit_count() - 1 : infinity;
  for (std::uint32_t j = 0; j < size; ++j) {
    gradient_.clear();
    gradient_.add(j, 1);
    const std::optional<double> own =
        sandwich.degrees_of_freedom(gradient_, fit.covariance.matrix[j * size + j]);
    if (own) least = std::min(least, *own);
    if (!own) unsupported_.push_back(j);
  }
  if (method_.se == ErrorKind::robust) fit.covariance_degrees_of_freedom = least;
}

/// A marginal likelihood has a score only for whole groups, and no leverages. So "robust" is the
/// sandwich times G / (G - 1), on G - 1 degrees of freedom.
void Uncertainty::take_sandwich_of_groups(Fit& fit) {
  const std::vector<std::vector<double>> scores =
      fit.marginal->cluster_scores(fit.finite_parameters, method_.cluster);
  const std::size_t size = fit.parameters.size();
  const auto count = static_cast<double>(scores.size());
  if (scores.size() < 2) {
    fit.covariance.set_to_none();
    return fit.note("sandwich errors need at least two groups");
  }
  const bool is_robust = method_.se == ErrorKind::robust;
  std::vector<double> influences;
  for (const std::vector<double>& score : scores) {
    for (std::size_t i = 0; i < size; ++i) {
      double influence = 0;
      for (std::size_t j = 0; j < size; ++j) {
        const double entry = fit.covariance.matrix[i * size + j];
        if (entry != 0) influence += entry * score[j];
      }
      influences.push_back(influence * (is_robust ? std::sqrt(count / (count - 1)) : 1));
    }
  }
  numerics::cross_product(influences, size, fit.covariance.matrix.data());
  fit.covariance.root.clear();
  fit.covariance_degrees_of_freedom = is_robust ? count - 1 : infinity;
}

/// Quasi-likelihood (Wedderburn 1974).
void Uncertainty::take_dispersion(Fit& fit) {
  intervals::WorkingRows& rows = *working_rows();
  scores_.load(fit.finite_parameters);
  rows.load(fit.finite_parameters, scores_, fit.covariance);
  const double residual_rows = fit.sample_size - static_cast<double>(rows.mean_parameter_count());
  const double dispersion = rows.pearson_statistic() / residual_rows;
  if (!(residual_rows > 0 && std::isnormal(dispersion))) {
    fit.covariance.set_to_none();
    return fit.note("the dispersion cannot be estimated from these rows, so there are no errors");
  }
  for (double& entry : fit.covariance.matrix) entry *= dispersion;
  for (double& entry : fit.covariance.root) entry *= std::sqrt(dispersion);
  fit.covariance_degrees_of_freedom = residual_rows;
  // Under weights that are no counts, it is that of a row of the mean weight.
  fit.dispersion = dispersion * fit.sample_size / fit.weight;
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
  delta_method_->compute(fit.parameters, fit.covariance, fit.estimates.data());
  const bool is_plain = !fit.has_optimum || (!has_sandwich_ && !reads_aggregates_);
  Remarks remarks;
  for (std::size_t i = 0; i < method_.estimands.size(); ++i) {
    const model::Estimand& estimand = method_.estimands[i];
    double degrees_of_freedom = estimand.se              ? fit.degrees_of_freedom
                                : is_plain               ? fit.covariance_degrees_of_freedom
                                : estimand.reads_results ? stack_error(i, fit, remarks)
                                                         : refine_error(i, fit, remarks);
    const double se = fit.estimates[i].se;
    if (method_.traits.restricts_likelihood && method_.se == ErrorKind::observed && !estimand.se &&
        se > 0) {
      delta_method_->copy_gradient(i, gradient_);
      degrees_of_freedom = fit.marginal->degrees_of_freedom(gradient_, se * se);
    }
    if (!has_own_ends(estimand))
      set_wald_interval(fit.estimates[i], estimand.domain,
                        delta_method_->degrees_of_freedom(i, degrees_of_freedom), critical_value_);
  }
  if (!method_.restrictions.empty()) estimate_restrictions(fit);
  if (is_plain) return;
  if (!is_bootstrap(method_.interval)) note(remarks, fit);
  for (const std::uint32_t j : unsupported_)
    fit.covariance.matrix[j * (fit.parameters.size() + 1)] = not_a_number;
}

void Uncertainty::estimate_restrictions(Fit& fit) {
  if (!restrictions_) restrictions_.emplace(method_, functions_.evaluator(), stacked_);
  restrictions_->compute(has_sandwich_ && uses_scores(method_.se) ? &sandwich_.value() : nullptr,
                         fit);
}

/// As `refine_error`, for an estimand that reads an earlier fit.
double Uncertainty::stack_error(std::size_t estimand, Fit& fit, Remarks& remarks) {
  const model::Estimand& which = method_.estimands[estimand];
  double& se = fit.estimates[estimand].se = not_a_number;
  if (method_.se == ErrorKind::none) return not_a_number;
  if (which.aggregates == Aggregates::irregular || which.value->is_vector() ||
      !has_influences(method_)) {
    if (!has_own_ends(which)) remarks.irregular.add(which.group);
    return not_a_number;
  }
  se = std::sqrt(stacked_->of_estimands(fit, {&which, 1})[0]);
  return infinity;
}

void Uncertainty::estimate_identified(const solve::LooseDirections& directions, Fit& fit) {
  if (!delta_method_) delta_method_.emplace(functions_.evaluator(), method_.estimands);
  delta_method_->compute(fit.parameters, directions.all, fit.estimates.data());
  for (std::size_t i = 0; i < method_.estimands.size(); ++i) {
    const bool is_identified = !method_.estimands[i].value->has_parameters() ||
                               delta_method_->variance_of(i, directions.loose) <
                                   loose_share * delta_method_->variance_of(i, directions.all);
    fit.estimates[i] = {is_identified ? fit.estimates[i].value : not_a_number};
  }
}

/// Allows for the estimand's aggregates and for the units of a sandwich, and gives its degrees of
/// freedom.
double Uncertainty::refine_error(std::size_t estimand, Fit& fit, Remarks& remarks) {
  const model::Estimand& which = method_.estimands[estimand];
  double& se = fit.estimates[estimand].se;
  const auto withhold = [&](Remarked& remarked, const std::string& name) {
    if (!has_own_ends(which)) remarked.add(name);
    return se = not_a_number;
  };
  delta_method_.value().copy_gradient(estimand, gradient_);
  const bool has_parameters = !gradient_.places().empty();
  if (method_.se == ErrorKind::none || (has_parameters && std::isnan(se))) return not_a_number;
  if (which.aggregates == Aggregates::fixed && has_parameters) remarks.fixed.add(which.group);

  const bool has_scores = !method_.has_own_objective && !method_.traits.solves_equations;
  if (which.aggregates == Aggregates::varying && has_sandwich_ && (has_scores || !has_parameters)) {
    se = std::sqrt(
        sandwich_.value().variance_with(gradient_, delta_method_->influence_of(estimand)));
  } else if (which.aggregates >= Aggregates::varying) {
    return withhold(remarks.irregular, which.group);
  }
  if (!uses_scores(method_.se) || !has_sandwich_ || std::isnan(se))
    return fit.covariance_degrees_of_freedom;

  // A column of estimands is too long for each to have degrees of freedom of its own.
  if (which.value->is_vector()) {
    const auto is_read = [&](std::uint32_t j) { return gradient_[j] != 0; };
    return std::ranges::any_of(unsupported_, is_read) ? withhold(remarks.unsupported, which.group)
                                                      : fit.covariance_degrees_of_freedom;
  }
  const std::optional<double> own = sandwich_.value().degrees_of_freedom(gradient_, se * se);
  if (!own) return withhold(remarks.unsupported, which.name);
  return method_.se == ErrorKind::robust ? *own : fit.covariance_degrees_of_freedom;
}

void Uncertainty::note(const Remarks& remarks, Fit& fit) const {
  if (remarks.unsupported.count > 0) {
    fit.note(fmt::format(
        "there is no error for {}, which {} on a single {}, whose residuals "
        "cancel whatever the data",
        remarks.unsupported.names(), remarks.unsupported.count == 1 ? "rests" : "each rest",
        method_.cluster ? "cluster" : "row"));
  }
  if (remarks.irregular.count > 0) {
    fit.note(fmt::format(
        "no formula gives the error of {} from the data that {}; the bootstrap "
        R"(does, with interval = "percentile")",
        remarks.irregular.names(), remarks.irregular.count == 1 ? "it reads" : "they read"));
  }
  if (remarks.fixed.count > 0) {
    fit.note(fmt::format(R"(the error of {} holds these rows' covariates fixed; se = "robust" )"
                         "gives that for the population",
                         remarks.fixed.names()));
  }
}

std::vector<double> Uncertainty::parameter_covariance(const Fit& fit) const {
  const bool is_sandwich = has_sandwich_ && uses_scores(method_.se);
  return delta_method_.value().covariance_of(
      parameter_estimand_count(method_),
      is_sandwich ? sandwich_.value().covariance() : fit.covariance);
}

void Uncertainty::profile(Answer& answer, const Optimum& optimum,
                          std::span<const double> null_values, Fit& fit) {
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
                     method_.estimands, &functions_.structure());
  }
  // A conclusion may have changed the objective, and need not report its value.
  const double least = method_.traits.concludes
                           ? answer.objective->evaluate(point.data(), nullptr, nullptr)
                           : fit.objective;
  profile_->begin(*answer.objective, point, least, optimum.active_bounds);
  for (const std::vector<double>& other : optimum.others) profile_->add_optimum(other);
  const bool is_observed = method_.se == ErrorKind::observed;
  Remarked unprofiled;
  for (std::size_t i = 0; i < method_.estimands.size(); ++i) {
    const model::Estimand& estimand = method_.estimands[i];
    intervals::Estimate& estimate = fit.estimates[i];
    if ((estimand.aggregates == Aggregates::varying || estimand.reads_results) &&
        !has_own_ends(estimand))
      unprofiled.add(estimand.group);
    if (estimand.se || has_own_ends(estimand) || !estimand.value->has_parameters() ||
        estimand.aggregates >= Aggregates::varying || estimand.reads_results || estimand.df ||
        std::isnan(estimate.value))
      continue;
    const double ratio = is_observed ? 1
                                     : estimate.se * estimate.se /
                                           delta_method_.value().variance_of(i, model_covariance_);
    if (!std::isnormal(ratio)) continue;
    estimate.p_value = not_a_number;
    if (is_observed) estimate.degrees_of_freedom = fit.degrees_of_freedom;
    const intervals::Profile::Request request{
        critical_value_.on(estimate.degrees_of_freedom), ratio,
        null_values.empty() ? not_a_number : null_values[i], method_.level};
    if (!profile_->set_interval(i, request, estimate)) {
      fit.note(fmt::format("the profile of {} could not be followed to its ends", estimand.name));
    } else if (profile_->has_gap()) {
      fit.note(fmt::format("the profile set of {} is in pieces, and its interval holds them all",
                           estimand.name));
    }
  }
  if (unprofiled.count > 0) {
    fit.note(fmt::format("the interval of {} is Wald's, as a profile would hold the data fixed",
                         unprofiled.names()));
  }
}

}  // namespace thetahat::fit

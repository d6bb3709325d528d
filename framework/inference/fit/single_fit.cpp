#include "inference/fit/single_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/loader/plugin_call.hpp"
#include "inference/posterior/posterior.hpp"
#include "inference/predict/predictive_distribution.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::fit {
namespace {

solve::AllowRoughHessian rough_hessian_switch(const Method& method, ModelFunctions& functions) {
  // Whoever names an optimizer wants to see what that one does.
  if (!method.model.marginal || !method.traits.uses_optimizer ||
      method.optimizer.optimizer->name != std::string_view(method.estimator->optimizer))
    return {};
  return [marginal = functions.marginal()](bool is_allowed) {
    return marginal->allow_rough_hessian(is_allowed);
  };
}

solve::Options solver_options(const Method& method, ModelFunctions& functions,
                              const Context& context) {
  return {.transform = functions.transform(),
          .optimizer = method.optimizer,
          .structure = &functions.structure(),
          .trace = context.trace,
          .needs_root = method.traits.solves_equations,
          .keeps_point_root = method.traits.concludes || method.traits.has_own_likelihood,
          .needs_hessian = uses_scores(method.se) || method.traits.minimises_loss,
          .allow_rough_hessian = rough_hessian_switch(method, functions),
          .starts = method.starts};
}

solve::GlobalSearch::Options search_options(const Method& method, const Context& context) {
  return {.is_wanted = method.traits.seeks_best_optimum(),
          .starts = method.starts,
          // Any root of estimating equations is as good as another.
          .has_one_optimum = method.traits.solves_equations ||
                             (method.model.has_one_optimum &&
                              (method.traits.has_one_optimum ||
                               !(method.has_own_objective || method.traits.has_own_likelihood))),
          // A study counts equal messages, so only those of a lone fit have numbers.
          .quotes_values = context.is_lone_fit};
}

/// The multiplier is 2^64 over the golden ratio, which spreads successive replications evenly.
std::uint64_t optimizer_seed(numerics::RandomStream stream) {
  return stream.key + 0x9E3779B97F4A7C15 * (stream.replication + 1ULL);
}

}  // namespace

SingleFit::SingleFit(const Method& method, const Context& context)
    : method_(method),
      context_(context),
      evaluator_(context.data, method.model.parameters.size()),
      checker_(context.graph, evaluator_, method.model.checks, method.weights, method.describe_row),
      total_weight_(evaluator_.compile(Nodes{method.rows(context.graph).total_weight(),
                                             method.rows(context.graph).sample_size()})),
      functions_(context.graph, evaluator_, method),
      closed_form_(evaluator_, method.model),
      solver_(solver_options(method, functions_, context)),
      global_search_(solver_, functions_.structure(), search_options(method, context)),
      services_{functions_, closed_form_, solver_, global_search_},
      estimator_(method, services_, context.null_values),
      uncertainty_(method, services_, context.stacked),
      optimum_{std::vector<double>(functions_.transform().dimension())},
      fit_{.free_parameters = static_cast<double>(optimum_.point.size()),
           .method = &method,
           .evaluator = &evaluator_} {
  fit_.marginal = functions_.marginal();
  fit_.estimates.resize(method.estimands.size() + declared().estimands.size() +
                        method.late_estimands.size());
  fit_.parameters.resize(method.model.parameters.size());
  fit_.finite_parameters.resize(method.model.parameters.size());
}

SingleFit::~SingleFit() = default;

const Fit& SingleFit::fit() {
  evaluator_.data_changed();
  reset();
  try {
    if (has_valid_data()) {
      attempt(solve::tolerance::kink::first_widths[0]);
      if (!usable(fit_.status) && !functions_.kinks().empty()) attempt_with_less_smoothing();
    }
  } catch (const loader::PluginError& error) {
    fit_.fail(usable(fit_.status) ? Status::error : fit_.status, error.what());
  }
  if (context_.is_lone_fit && usable(fit_.status)) keep_covariance();
  if ((context_.is_lone_fit || method_.prediction) && usable(fit_.status) && fit_.has_optimum &&
      model::has_effects(method_.model))
    fit_.effects = fit_.marginal->effects(fit_.finite_parameters);
  if (method_.prediction) prepare_to_predict();
  return fit_;
}

Answer SingleFit::search(double smoothing) {
  solver_.begin({optimizer_seed(context_.data.stream),
                 method_.are_weights_counts ? fit_.rows : fit_.sample_size, fit_.weight, smoothing,
                 method_.are_weights_counts});
  global_search_.begin();
  Answer answer = estimator_.fit(optimum_.point, fit_);
  if (answer.has_optimum()) check_optimum(answer, services_, estimator_, optimum_, fit_);
  return answer;
}

/// The order of a fit.
void SingleFit::attempt(double smoothing) {
  // 1. The estimator answers. If it optimises, it does so through the solver, which then checks the
  //    optimum and looks for a better one, and so decides the status.
  Answer answer = search(smoothing);

  // 2. If quadrature needs more points at that optimum, the search is repeated from there.
  while (fit_.has_optimum && fit_.marginal != nullptr &&
         fit_.marginal->add_points(fit_.finite_parameters)) {
    reset();
    answer = search(smoothing);
  }
  if (fit_.has_optimum && fit_.marginal != nullptr) fit_.note(fit_.marginal->remark());

  // 3. The covariance becomes the one that the method asks for, given the active bounds.
  if (fit_.has_optimum) {
    uncertainty_.adjust_covariance(answer, fit_);
    if (method_.traits.gives_scores && uses_scores(method_.se)) {
      if (!own_sandwich_) own_sandwich_ = std::make_unique<OwnSandwich>(method_, functions_);
      own_sandwich_->take(estimator_, optimum_, fit_);
    }
    place_on_bounds(optimum_, functions_.transform(), fit_);
  }

  // 4. Each estimand gets its estimate, error and interval.
  if (usable(fit_.status) && answer.posterior != nullptr) summarise_posterior(answer);
  if (answer.kind != Answer::Kind::values) {
    fit_.iterations = static_cast<double>(solver_.search().iterations());
    fit_.evaluations = static_cast<double>(estimator_.evaluations());
  }
  if (optimum_.levels_off)
    fit_.supremum =
        method_.traits.has_own_likelihood
            ? -answer.objective.value().evaluate(optimum_.point.data(), nullptr, nullptr)
            : functions_.log_likelihood().evaluate(optimum_.point.data(), nullptr, nullptr);
  if (!usable(fit_.status)) return estimate_what_is_identified(answer);
  if (answer.posterior == nullptr) uncertainty_.estimate(fit_);
  estimate_declared();
  require_numbers();

  // 5. Profiles replace the intervals.
  if (usable(fit_.status) && method_.interval == experiment::IntervalKind::profile &&
      !optimum_.point.empty()) {
    test_wald_intervals();
    uncertainty_.profile(answer, optimum_, context_.null_values, fit_);
    estimator_.rethrow();
  }
  if (usable(fit_.status) && answer.posterior == nullptr) uncertainty_.copy_own_p_values(fit_);
}

void SingleFit::estimate_declared() {
  const std::size_t count = declared().estimands.size();
  if (count == 0) return;
  estimator_.copy_declared(fit_.degrees_of_freedom, uncertainty_.critical_value(),
                           std::span(fit_.estimates).subspan(method_.estimands.size(), count));
  if (method_.late_estimands.empty()) return;
  if (!late_) late_ = std::make_unique<LateEstimates>(method_, context_.data, count);
  late_->compute(uncertainty_.critical_value(), fit_);
}

void SingleFit::estimate_what_is_identified(Answer& answer) {
  if (!method_.keeps_identified_estimands || !answer.objective || !optimum_.is_loose) return;
  const solve::Iterate at{solver_.search(), *answer.objective, optimum_.point};
  if (const auto directions = loose_directions(at, solver_.coordinates_set_aside())) {
    functions_.transform().to_parameters(optimum_.point.data(), fit_.parameters.data());
    uncertainty_.estimate_identified(*directions, fit_);
  }
  estimator_.rethrow();
}

/// A method with profiles stores all its p-values, also those of the intervals that stay Wald's.
void SingleFit::test_wald_intervals() {
  for (std::size_t i = 0; i < std::min(fit_.estimates.size(), context_.null_values.size()); ++i) {
    const model::Estimand* const estimand = estimand_at(i);
    intervals::Estimate& estimate = fit_.estimates[i];
    if (std::isnan(estimate.p_value))
      estimate.p_value =
          wald_p_value(estimate, estimand != nullptr ? estimand->domain : graph::Bounds(),
                       context_.null_values[i]);
  }
}

const model::Estimand* SingleFit::estimand_at(std::size_t place) const {
  const std::size_t first_late = fit_.estimates.size() - method_.late_estimands.size();
  if (place >= first_late) return &method_.late_estimands[place - first_late];
  return place < method_.estimands.size() ? &method_.estimands[place] : nullptr;
}

void SingleFit::keep_covariance() {
  const std::size_t count = parameter_estimand_count(method_);
  fit_.parameter_covariance = fit_.posterior != nullptr ? fit_.posterior->covariance_of(count)
                                                        : uncertainty_.parameter_covariance(fit_);
}

void SingleFit::reset() {
  fit_.status = Status::ok;
  fit_.message.clear();
  fit_.rows = static_cast<double>(context_.data.rows);
  fit_.log_likelihood = fit_.objective = fit_.iterations = fit_.evaluations = not_a_number;
  fit_.log_evidence = fit_.supremum = not_a_number;
  fit_.sampling = {};
  fit_.diagnostics.assign(declared().diagnostics.size(), not_a_number);
  fit_.has_optimum = false;
  fit_.degrees_of_freedom = fit_.covariance_degrees_of_freedom = infinity;
  fit_.parameter_covariance.clear();
  fit_.effects.effects.clear();
  optimum_.is_loose = optimum_.levels_off = false;
  fit_.posterior = nullptr;
}

bool SingleFit::has_valid_data() {
  total_weight_.run();
  fit_.weight = total_weight_.number(0);
  fit_.sample_size = total_weight_.number(1);
  std::optional<std::string> fault = checker_.first_fault();
  if (!fault && !(fit_.weight > 0))
    fault = fit_.rows == 0 ? "there are no rows to fit" : "every weight is 0";
  if (!fault && fit_.marginal != nullptr) fault = fit_.marginal->load();
  if (fault) fit_.fail(Status::invalid_data, std::move(*fault));
  return usable(fit_.status);
}

/// If these attempts fail too, the first failure is the one to report.
void SingleFit::attempt_with_less_smoothing() {
  const Fit first = fit_;
  for (const double width : std::span(solve::tolerance::kink::first_widths).subspan(1)) {
    reset();
    attempt(width);
    if (usable(fit_.status)) return;
  }
  fit_ = first;
}

void SingleFit::summarise_posterior(const Answer& answer) {
  if (fit_.status == Status::boundary)
    return fit_.fail(Status::no_maximum, fit_.message + "; so the posterior has no mode");
  posterior::PosteriorDensity* const density = functions_.log_posterior();
  if (density == nullptr)
    throw loader::PluginError("a posterior needs the flag TH_ESTIMATOR_POSTERIOR");
  if (!posterior_) {
    posterior_ = std::make_unique<posterior::Posterior>(
        evaluator_, method_.model, method_.estimands, *density, context_.is_lone_fit);
  }
  functions_.load_bounds();
  fit_.log_likelihood = fit_.objective = not_a_number;
  const bool is_one_mode = answer.kind != Answer::Kind::posterior;
  const posterior::Findings findings = posterior_->summarise(
      *answer.posterior, method_.level, context_.truths, is_one_mode, fit_.estimates);
  fit_.posterior = posterior_.get();
  fit_.sampling = findings.sampling;
  fit_.log_evidence = findings.log_evidence;
  fit_.note(findings.remarks);
  if (!findings.has_converged) return fit_.fail(Status::not_converged, fit_.message);
  if (method_.leaves_one_out || method_.checks) assess_posterior();
}

void SingleFit::assess_posterior() {
  const posterior::WeightedPoints& draws = posterior_->unweighted_points();
  if (method_.leaves_one_out) {
    if (!leave_one_out_) {
      leave_one_out_ =
          std::make_unique<posterior::LeaveOneOut>(evaluator_, method_.model, method_.weights);
    }
    fit_.predictive_density = leave_one_out_->over(draws, fit_.message);
  }
  if (!method_.checks) return;
  if (!checks_)
    checks_ = std::make_unique<posterior::PredictiveChecks>(evaluator_, *method_.checks);
  const std::span own = std::span(fit_.estimates).first(method_.estimands.size());
  fit_.replicates =
      checks_->run(draws, method_.level, own.last(method_.checks->observed.size()), fit_.message);
}

/// A fit fails if no estimate is a number, and says so if some are not.
void SingleFit::require_numbers() {
  const auto is_none = [](const intervals::Estimate& estimate) {
    return std::isnan(estimate.value) && std::isnan(estimate.p_value);
  };
  const auto first = std::ranges::find_if(fit_.estimates, is_none);
  if (first == fit_.estimates.end()) return;
  const std::size_t i = first - fit_.estimates.begin();
  const std::size_t own = method_.estimands.size();
  const std::string message =
      fmt::format("{} is not a number for these data",
                  estimand_at(i) != nullptr ? estimand_at(i)->name : declared().estimands[i - own]);
  if (std::ranges::all_of(fit_.estimates, is_none)) return fit_.fail(Status::error, message);
  fit_.note(message);
}

void SingleFit::prepare_to_predict() {
  fit_.predictive = nullptr;
  if (fit_.status == Status::no_maximum && method_.prediction->survives_separation) {
    functions_.transform().to_parameters(optimum_.point.data(), fit_.finite_parameters.data());
  } else if (!usable(fit_.status)) {
    return;
  }
  if (fit_.effects.effects.size() < method_.prediction->effect_keys.size()) return;
  if (!predictive_) {
    const auto answer = [this](const th_query& query) { estimator_.predict(query); };
    predictive_ = std::make_unique<predict::PredictiveDistribution>(
        *method_.prediction, evaluator_, predict::OwnPredictions{declared().questions, answer});
  }
  predictive_->begin(
      {method_.model.parameters, fit_.finite_parameters,
       fit_.has_optimum && method_.has_prediction_errors ? &fit_.covariance : nullptr,
       fit_.status == Status::boundary, fit_.covariance_degrees_of_freedom, fit_.degrees_of_freedom,
       fit_.has_optimum ? fit_.dispersion : std::nullopt},
      fit_.posterior != nullptr ? &fit_.posterior->points() : nullptr, fit_.effects);
  fit_.predictive = predictive_.get();
  if (fit_.has_optimum && fit_.dispersion && method_.prediction->averaged &&
      !method_.prediction->is_normal) {
    fit_.note(
        "a dispersion gives a new outcome an sd but no distribution, and so no interval; for one, "
        "fit a family with a spread of its own");
  }
}

ProcedureMaker single_fits_of(const Method& method) {
  return [&method](const Context& context) { return std::make_unique<SingleFit>(method, context); };
}

}  // namespace thetahat::fit

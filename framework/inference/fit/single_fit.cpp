#include "inference/fit/single_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/loader/abi_growth.hpp"
#include "base/loader/plugin_call.hpp"
#include "inference/intervals/profile.hpp"
#include "inference/intervals/sandwich.hpp"
#include "inference/posterior/posterior.hpp"
#include "inference/procedures/bootstrapped.hpp"
#include "modelling/model/prediction.hpp"

namespace thetahat::fit {
namespace {

std::unique_ptr<void, void (*)(void*)> prepare(const Method& method, const th_model& model,
                                               const th_data& data, Declarations& declared) {
  th_estimator_setup setup{sizeof(th_estimator_setup), &model, &data,
                           method.estimator_options.pointers(), &declared};
  setup.declare = [](void* all, const char* name) {
    static_cast<Declarations*>(all)->estimands.emplace_back(name);
  };
  setup.declare_answers = [](void* all, std::uint32_t questions) {
    static_cast<Declarations*>(all)->answers = questions;
  };
  setup.declare_diagnostic = [](void* all, const char* name) {
    static_cast<Declarations*>(all)->diagnostics.emplace_back(name);
  };
  void* state = nullptr;
  loader::call_plugin(
      [&](th_error* error) { return method.estimator->prepare(&setup, &state, error); });
  return {state, method.estimator->destroy};
}

Status status_of_failure(std::uint32_t failure) {
  switch (failure) {
    case TH_FAILURE_CRASHED: return Status::crashed;
    case TH_FAILURE_NOT_CONVERGED: return Status::not_converged;
    case TH_FAILURE_NO_MAXIMUM: return Status::no_maximum;
    case TH_FAILURE_NOT_IDENTIFIED: return Status::not_identified;
    default: return Status::error;
  }
}

}  // namespace

Fitter::Fitter(Graph& graph, graph::Evaluator& evaluator, Method method)
    : graph_(graph),
      evaluator_(evaluator),
      method_(std::move(method)),
      checker_(graph, evaluator, method_.model.checks, method_.weights, method_.describe_row),
      total_weight_(evaluator.compile(Nodes{graph::Rows(graph, method_.weights).total_weight()})),
      lent_(graph, evaluator, method_),
      lent_data_(evaluator, method_.lending, method_.level),
      state_(prepare(method_, lent_.table(), lent_data_.table(), declared_)),
      conclusion_(*method_.estimator, state_.get(), method_.level),
      point_(lent_.coordinates.dimension()),
      gradient_(point_.size()),
      plain_values_(declared_.estimands.size()) {
  fit_.estimates.resize(method_.estimands.size() + declared().size());
}

Fitter::~Fitter() = default;

const Fit& Fitter::fit() {
  fit_.status = Status::ok;
  fit_.message.clear();
  fit_.statistics = {};
  fit_.sampling = {};
  fit_.diagnostics.assign(declared_.diagnostics.size(), not_a_number);
  fit_.log_evidence = not_a_number;
  has_posterior_ = false;
  edges_.clear();
  root_.clear();
  fit_.log_likelihood = fit_.objective = fit_.iterations = fit_.evaluations = not_a_number;
  fit_.rows = static_cast<double>(evaluator_.data().rows);
  fit_.free_parameters = static_cast<double>(point_.size());
  try {
    total_weight_.run();
    fit_.weight = total_weight_.number(0);
    if (auto fault = checker_.first_fault()) {
      fail(Status::invalid_data, std::move(*fault));
    } else if (!(fit_.weight > 0)) {
      fail(Status::invalid_data, fit_.rows == 0 ? "there are no rows to fit" : "every weight is 0");
    } else {
      run_estimator(0.3);
      if (!usable(fit_.status) && !lent_.corners.empty()) retry_with_sharper_corners();
    }
  } catch (const loader::PluginError& error) {
    fail(usable(fit_.status) ? Status::error : fit_.status, error.what());
  }
  if (method_.prediction) prepare_to_predict();
  return fit_;
}

/// Wide rounding shows a model's faults best, but it can also give it some that it does not have.
void Fitter::retry_with_sharper_corners() {
  const Fit first = fit_;
  for (const double share : {1e-2, 1e-4}) {
    fit_.status = Status::ok;
    fit_.message.clear();
    run_estimator(share);
    if (usable(fit_.status)) return;
  }
  fit_ = first;
}

void Fitter::prepare_to_predict() {
  can_predict_ = usable(fit_.status);
  if (fit_.status != Status::no_maximum || !method_.prediction->survives_separation) return;
  fitted_parameters_.resize(evaluator_.parameters().size());
  lent_.coordinates.to_parameters(point_.data(), fitted_parameters_.data());
  can_predict_ = true;
}

void Fitter::predict(const th_query& query) {
  loader::call_plugin(
      [&](th_error* error) { return method_.estimator->predict(state_.get(), &query, error); });
}

void Fitter::run_estimator(double rounding_share) {
  lent_.begin(fit_.weight, rounding_share);
  const std::size_t evaluations_before = lent_.evaluations();
  lent_data_.load();
  th_result result{.size = sizeof(th_result), .kind = TH_RESULT_VALUES, .point = point_.data()};
  plain_values_.lend(result);
  result.diagnostics = fit_.diagnostics.data();
  loader::call_plugin([&](th_error* error) {
    const th_status status = method_.estimator->fit(state_.get(), &result, error);
    lent_.rethrow();
    if (status != TH_OK) fit_.status = status_of_failure(result.failure);
    return status;
  });

  take(result);
  if (result.kind != TH_RESULT_VALUES) {
    fit_.iterations = static_cast<double>(lent_.search.iterations());
    fit_.evaluations = static_cast<double>(lent_.evaluations() - evaluations_before);
  }
  if (usable(fit_.status)) estimate();
  if (!usable(fit_.status)) return;
  if (method_.interval == experiment::IntervalKind::profile && !point_.empty()) profile(result);
  if (method_.resampling) {
    if (!bootstrap_)
      bootstrap_ = std::make_unique<procedures::Bootstrap>(graph_, evaluator_, method_);
    fit_.note(bootstrap_->set_intervals(fit_.estimates));
  }
}

void Fitter::take(const th_result& result) {
  if (result.objective != nullptr) loader::require_size(*result.objective, "th_objective");
  if (result.posterior != nullptr) loader::require_size(*result.posterior, "th_posterior");
  if (result.kind == TH_RESULT_POSTERIOR && result.posterior != nullptr)
    return take_posterior(*result.posterior, false);
  covariance_.resize(evaluator_.parameters().size() * evaluator_.parameters().size());
  if (result.kind == TH_RESULT_CLOSED_FORM && lent_.has_closed_form()) {
    take_closed_form();
  } else if (result.kind == TH_RESULT_OPTIMUM && result.objective != nullptr) {
    point_.empty() ? take_evaluation(*result.objective) : take_optimum(*result.objective);
    lent_.rethrow();
  } else if (result.kind != TH_RESULT_VALUES || !evaluator_.parameters().empty()) {
    throw loader::PluginError(
        fmt::format("{} gave no optimum for the parameters", method_.estimator->name));
  }
  if (method_.model.loss) {
    fit_.objective /= fit_.weight;
    fit_.log_likelihood = not_a_number;
  }
  if (result.posterior == nullptr || !usable(fit_.status)) return;
  if (fit_.status == Status::boundary)
    return fail(Status::no_maximum, fit_.message + "; so the posterior has no mode");
  take_posterior(*result.posterior, true);
}

void Fitter::take_posterior(const th_posterior& posterior, bool is_one_mode) {
  if (!lent_.posterior)
    throw loader::PluginError("a posterior needs the flag TH_ESTIMATOR_POSTERIOR");
  if (!posterior_)
    posterior_ = std::make_unique<posterior::Posterior>(evaluator_, method_, *lent_.posterior,
                                                        point_.size());
  lent_.load_bounds();
  posterior_->summarise(posterior, truths_, is_one_mode, fit_);
  has_posterior_ = true;
  if (!usable(fit_.status)) fail(fit_.status, fit_.message);
}

void Fitter::estimate() {
  if (!has_posterior_) {
    if (!delta_method_)
      delta_method_ = std::make_unique<intervals::DeltaMethod>(evaluator_, method_.estimands);
    delta_method_->compute(covariance_, root_, conclusion_.reach(), fit_.estimates.data());
  }
  const std::size_t first_declared = method_.estimands.size();
  for (std::size_t i = 0; i < declared().size(); ++i) {
    fit_.estimates[first_declared + i] = plain_values_.estimate(i, conclusion_.reach());
  }
  const auto is_none = [](const intervals::Estimate& estimate) {
    return std::isnan(estimate.value);
  };
  const auto first = std::ranges::find_if(fit_.estimates, is_none);
  if (first == fit_.estimates.end()) return;
  const std::size_t i = first - fit_.estimates.begin();
  const std::string& name =
      i < first_declared ? method_.estimands[i].name : declared()[i - first_declared];
  const std::string message = fmt::format("{} is not a number for these data", name);
  if (std::ranges::all_of(fit_.estimates, is_none)) return fail(Status::error, message);
  fit_.note(message);
}

void Fitter::fail(Status status, std::string message) {
  fit_.status = status;
  fit_.message = std::move(message);
  fit_.log_evidence = not_a_number;
  std::ranges::fill(fit_.estimates, intervals::Estimate());
}

}  // namespace thetahat::fit

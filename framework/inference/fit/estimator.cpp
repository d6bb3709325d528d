#include "inference/fit/estimator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/loader/plugin_call.hpp"
#include "inference/fit/own_objective.hpp"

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
    static_cast<Declarations*>(all)->questions = questions;
  };
  setup.declare_diagnostic = [](void* all, const char* name) {
    static_cast<Declarations*>(all)->diagnostics.emplace_back(name);
  };
  setup.declare_test = [](void* all, const char* name) {
    auto& own = *static_cast<Declarations*>(all);
    own.tests.insert(own.estimands.size());
    own.estimands.emplace_back(name);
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

Estimator::Estimator(const Method& method, ModelServices services,
                     std::span<const double> null_values)
    : method_(method),
      services_(services),
      rows_(services.functions.evaluator(), method.writes_rows_out ? method.frequencies : Node()),
      model_(method, services, rows_, error_),
      data_(services.functions.evaluator(), rows_, method.inputs, method.level),
      state_(prepare(method, model_.table(), data_.table(), declared_)),
      values_(6 * declared_.estimands.size()),
      null_values_(declared_.estimands.size()) {
  for (std::size_t i = 0; i < null_values_.size() && !null_values.empty(); ++i) {
    if (!declared_.tests.contains(i)) null_values_[i] = null_values[method.estimands.size() + i];
  }
}

Answer Estimator::fit(std::span<double> point, Fit& fit) {
  services_.functions.begin();
  services_.closed_form.forget();
  error_.clear();
  evaluations_before_ = model_.evaluations();
  rows_.load();
  if (data_.load()) {
    // The plugin may have kept the addresses of the columns' values.
    Declarations again;
    state_ = prepare(method_, model_.table(), data_.table(), again);
  }
  std::ranges::fill(values_, not_a_number);

  const std::size_t count = declared_.estimands.size();
  th_result result{.size = sizeof(th_result),
                   .kind = TH_RESULT_VALUES,
                   .point = point.data(),
                   .estimates = values_.data(),
                   .errors = values_.data() + count,
                   .lower_ends = values_.data() + 2 * count,
                   .upper_ends = values_.data() + 3 * count,
                   .diagnostics = fit.diagnostics.data(),
                   .degrees_of_freedom = values_.data() + 4 * count,
                   .p_values = values_.data() + 5 * count,
                   .null_values = null_values_.data()};
  loader::call_plugin([&](th_error* error) {
    const th_status status = method_.estimator->fit(state_.get(), &result, error);
    error_.rethrow();
    if (status != TH_OK) fit.status = status_of_failure(result.failure);
    return status;
  });
  last_objective_ = result.kind == TH_RESULT_OPTIMUM ? result.objective : nullptr;
  last_point_ = point;
  return answer_in(result);
}

std::optional<bool> Estimator::has_own_objective() {
  if (last_objective_ == nullptr) return false;
  PluginObjective objective(*last_objective_);
  return differs_from_model(objective, last_point_, services_);
}

Answer Estimator::answer_in(const th_result& result) const {
  Answer answer{.posterior = result.posterior};
  if (result.objective != nullptr) answer.objective.emplace(*result.objective);
  if (result.posterior != nullptr) loader::require_size(*result.posterior, "th_posterior");
  if (result.kind == TH_RESULT_POSTERIOR && result.posterior != nullptr) {
    answer.kind = Answer::Kind::posterior;
  } else if (result.kind == TH_RESULT_CLOSED_FORM && services_.closed_form.is_solved()) {
    answer.kind = Answer::Kind::closed_form;
  } else if (result.kind == TH_RESULT_OPTIMUM && answer.objective) {
    answer.kind = Answer::Kind::optimum;
  } else if (result.kind != TH_RESULT_VALUES || !method_.model.parameters.empty()) {
    throw loader::PluginError(
        fmt::format("{} gave no optimum for the parameters", method_.estimator->name));
  }
  return answer;
}

void Estimator::copy_declared(double degrees_of_freedom, intervals::CriticalValue& critical_value,
                              std::span<intervals::Estimate> estimates) const {
  const std::size_t count = estimates.size();
  for (std::size_t i = 0; i < count; ++i) {
    intervals::Estimate& estimate = estimates[i];
    estimate = {values_[i], values_[count + i], values_[2 * count + i], values_[3 * count + i]};
    const double own = values_[4 * count + i], p_value = values_[5 * count + i];
    estimate.p_value = p_value >= 0 ? std::min(p_value, 1.0) : not_a_number;
    if (declared_.tests.contains(i)) {
      estimate = {.value = estimate.value, .degrees_of_freedom = own, .p_value = estimate.p_value};
    } else if (std::isnan(estimate.lower) && std::isnan(estimate.upper)) {
      set_wald_interval(estimate, {}, std::isnan(own) ? degrees_of_freedom : own, critical_value);
    } else if (!std::isnan(estimate.p_value)) {
      estimate.degrees_of_freedom = own;
    }
  }
}

void Estimator::conclude(th_conclusion& conclusion) {
  loader::call_plugin([&](th_error* error) {
    const th_status status = method_.estimator->conclude(state_.get(), &conclusion, error);
    error_.rethrow();
    return status;
  });
}

std::vector<double> Estimator::scores(std::span<const double> point) {
  std::vector<double> all(rows_.size() * point.size());
  loader::call_plugin([&](th_error* error) {
    const th_status status =
        method_.estimator->scores(state_.get(), point.data(), all.data(), error);
    error_.rethrow();
    return status;
  });
  return all;
}

void Estimator::predict(const th_query& query) {
  loader::call_plugin(
      [&](th_error* error) { return method_.estimator->predict(state_.get(), &query, error); });
}

}  // namespace thetahat::fit

// The part of a Fitter that takes an optimum: its status, covariance and profile.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/loader/plugin_call.hpp"
#include "inference/fit/single_fit.hpp"
#include "inference/intervals/profile.hpp"
#include "inference/intervals/sandwich.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::fit {

void Fitter::take_closed_form() {
  const graph::Tape& closed_form = lent_.closed_form();
  const std::span parameters = evaluator_.parameters();
  std::size_t next = 0;
  for (double& value : parameters) value = closed_form.number(next++);
  for (double& value : covariance_) value = closed_form.number(next++);
  fit_.log_likelihood = closed_form.number(next);
  fit_.objective = -fit_.log_likelihood;
  if (method_.se == experiment::ErrorKind::sandwich && lent_.corners.has_any_by_row()) {
    std::ranges::fill(covariance_, not_a_number);
    fit_.note(solve::no_sandwich_at_corners);
  }
  examine_rows();
}

void Fitter::take_evaluation(const th_objective& objective) {
  fit_.objective = objective.evaluate(objective.context, point_.data(), nullptr, nullptr);
  fit_.log_likelihood = lent_.likelihood.evaluate(point_.data(), nullptr, nullptr);
  // A simplex of one share has no coordinate.
  lent_.coordinates.to_parameters(point_.data(), evaluator_.parameters().data());
  examine_rows();
  std::ranges::fill(covariance_, not_a_number);
}

void Fitter::take_optimum(const th_objective& objective) {
  if (!judge_) judge_ = std::make_unique<solve::Judge>(graph_, evaluator_, method_, lent_);
  solve::Verdict verdict = judge_->examine(objective, point_.data(), fit_.weight);
  if (!usable(verdict.status)) return fail(verdict.status, std::move(verdict.message));
  fit_.status = verdict.status;
  fit_.message = std::move(verdict.message);

  // The last Newton step is too short to need another evaluation: first order is exact enough.
  const solve::Quadratic& local = judge_->local();
  const double gain = lent_.search.gain();
  fit_.objective = (local.value - local.decrement / 2) / gain;
  fit_.log_likelihood = lent_.likelihood.evaluate(point_.data(), gradient_.data(), nullptr);
  for (std::size_t j = 0; j < point_.size(); ++j) {
    if (lent_.search.is_held(j)) continue;
    fit_.log_likelihood += gradient_[j] * local.step[j];
    point_[j] += local.step[j];
  }
  edges_ = std::move(verdict.edges);
  if (objective.residuals != nullptr || method_.estimator->conclude != nullptr) {
    conclude();
  } else {
    lent_.coordinates.to_parameters(point_.data(), evaluator_.parameters().data());
    lent_.coordinates.push_forward(local.covariance.data(), covariance_.data());
    for (double& entry : covariance_) entry *= gain;
  }
  examine_rows();
  withhold_spoilt_errors();
  optimum_ = point_;
  if (!edges_.empty()) go_to_edges();
}

void Fitter::withhold_spoilt_errors() {
  const Nodes& shares = method_.model.unexplained_shares;
  if (shares.empty()) return;
  if (unexplained_shares_ == nullptr) unexplained_shares_ = &evaluator_.compile(shares);
  unexplained_shares_->run();
  for (std::size_t k = 0; k < shares.size(); ++k) {
    if (unexplained_shares_->number(k) >= distributions::nearly_singular) continue;
    std::ranges::fill(covariance_, not_a_number);
    return fit_.note(
        "the covariance is so nearly singular that rounding spoils the standard errors");
  }
}

void Fitter::conclude() {
  judge_->copy_covariance_root(point_root_);
  for (double& entry : point_root_) entry *= std::sqrt(lent_.search.gain());
  th_conclusion table{sizeof table, point_.data(),       point_root_.data(),
                      infinity,     fit_.log_likelihood, fit_.objective};
  const std::vector<solve::Edge> edges = conclusion_.draw(table, lent_);
  fit_.log_likelihood = table.log_likelihood;
  fit_.objective = table.objective;

  const std::size_t size = evaluator_.parameters().size();
  lent_.coordinates.to_parameters(point_.data(), evaluator_.parameters().data());
  root_.resize(point_.size() * size);
  for (std::size_t k = 0; k < point_.size(); ++k) {
    lent_.coordinates.push_change(&point_root_[k * point_.size()], &root_[k * size]);
  }
  numerics::cross_product(root_, size, covariance_.data());
  if (edges.empty()) return;
  edges_.insert(edges_.end(), edges.begin(), edges.end());
  fit_.status = Status::boundary;
  fit_.message = judge_->describe_edges(edges_);
}

/// What needs each row at the evaluator's parameters, which are not yet on an infinite edge.
void Fitter::examine_rows() {
  if (method_.prediction)
    fitted_parameters_.assign(evaluator_.parameters().begin(), evaluator_.parameters().end());
  if (method_.se == experiment::ErrorKind::sandwich) {
    if (!sandwich_) {
      // With its share of the penalty, a row's score has a mean of 0 at the optimum.
      std::vector<graph::Summation> terms = method_.model.likelihood;
      if (const Node penalty = method_.model.penalty) terms[0].summand = terms[0].summand - penalty;
      sandwich_ = std::make_unique<intervals::Sandwich>(evaluator_, terms, method_.weights,
                                                        method_.cluster);
    }
    if (!sandwich_->replace(covariance_, root_)) {
      std::ranges::fill(covariance_, not_a_number);
      fit_.note("sandwich errors need at least two clusters");
    }
  }
  if (evaluator_.data().stream.replication > 0 || method_.tails.empty()) return;
  if (tails_ == nullptr) {
    Nodes columns = method_.tails;
    if (method_.weights) columns.push_back(method_.weights);
    tails_ = &evaluator_.compile(columns);
  }
  tails_->run();
  fit_.statistics =
      fit_statistics(tails_->result(0), tails_->result(1),
                     method_.weights ? tails_->result(2) : nullptr, evaluator_.data().rows);
}

/// A parameter on an edge has no error. The others keep theirs, given it.
void Fitter::go_to_edges() {
  const std::span parameters = evaluator_.parameters();
  for (const solve::Edge edge : edges_) {
    if (edge.side != 0) point_[edge.coordinate] = edge.side * infinity;
    if (lent_.coordinates.is_share(edge.coordinate)) continue;
    const std::size_t i = lent_.coordinates.parameter_of(edge.coordinate);
    for (std::size_t j = 0; j < parameters.size(); ++j) {
      covariance_[i * parameters.size() + j] = covariance_[j * parameters.size() + i] = 0;
    }
    covariance_[i * parameters.size() + i] = not_a_number;
  }
  lent_.coordinates.to_parameters(point_.data(), parameters.data());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const graph::Bounds bounds = lent_.coordinates.bounds(i);
    if (parameters[i] == bounds.lower || parameters[i] == bounds.upper) {
      covariance_[i * parameters.size() + i] = not_a_number;
    }
  }
}

void Fitter::profile(const th_result& result) {
  if (result.objective == nullptr) {
    throw loader::PluginError(
        fmt::format("{} gave no objective to profile", method_.estimator->name));
  }
  if (result.kind == TH_RESULT_CLOSED_FORM) {
    const std::vector<double> estimates(evaluator_.parameters().begin(),
                                        evaluator_.parameters().end());
    optimum_.resize(point_.size());
    lent_.table().start(lent_.table().context, optimum_.data());  // It loads the bounds.
    lent_.coordinates.from_parameters(estimates.data(), optimum_.data());
    lent_.forget_evaluations();
  }
  if (!profiler_) {
    profiler_ = std::make_unique<intervals::Profiler>(graph_, evaluator_, lent_.coordinates,
                                                      lent_.search, method_.estimands);
  }
  const th_objective& objective = *result.objective;
  const double least =
      method_.estimator->conclude == nullptr
          ? fit_.objective
          : objective.evaluate(objective.context, optimum_.data(), nullptr, nullptr);
  profiler_->begin(objective, optimum_, least, edges_);
  for (std::size_t i = 0; i < method_.estimands.size(); ++i) {
    const model::Estimand& estimand = method_.estimands[i];
    const bool is_users = estimand.se || estimand.lower || estimand.upper;
    if (is_users || !estimand.value->has_parameters() || std::isnan(fit_.estimates[i].value))
      continue;
    if (!profiler_->set_interval(i, conclusion_.reach(), fit_.estimates[i])) {
      fit_.note(fmt::format("the profile of {} could not be followed to its ends", estimand.name));
    }
  }
  lent_.rethrow();
}

}  // namespace thetahat::fit

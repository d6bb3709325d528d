#include "inference/procedures/staged.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <thetahat/linear_algebra.hpp>

namespace thetahat::procedures {
namespace {

graph::DataSet with_results(graph::DataSet data, const std::vector<double>& results) {
  for (const double& result : results) data.drawn.push_back(&result);
  return data;
}

/// Sums each column within clusters, and gives how many there are. A row without one is its own.
std::size_t sum_by_cluster(const double* clusters, const double* frequencies,
                           std::vector<Influences::Column>& columns) {
  std::map<double, std::size_t> places;
  std::size_t count = 0;
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    if (frequencies[row] == 0) continue;
    const std::size_t place =
        std::isnan(clusters[row]) ? count : places.try_emplace(clusters[row], count).first->second;
    for (Influences::Column& column : columns)
      column[place] = (place < count ? column[place] : 0) + column[row];
    count = std::max(count, place + 1);
  }
  for (Influences::Column& column : columns) column.resize(count);
  return count;
}

}  // namespace

Staged::Staged(Stage stage, const fit::ProcedureMaker& make, const fit::Context& context,
               Stages* earlier)
    : stage_(std::move(stage)),
      context_(context),
      earlier_(earlier),
      results_(stage_.results.size()),
      all_rows_(with_results(context.data, results_)),
      rows_(all_rows_, stage_.rows),
      inner_(make({context.graph, rows_.data(), context.trace, context.truths, context.null_values,
                   context.is_lone_fit, this})) {}

void Staged::load_rows() {
  all_rows_.rows = context_.data.rows;
  all_rows_.stream = context_.data.stream;
  rows_.load();
}

const fit::Fit& Staged::fit() {
  has_influences_ = false;
  if (!results_.empty() && !read_results()) return failure_;
  load_rows();
  if (evaluator_) evaluator_->data_changed();
  return inner_->fit();
}

bool Staged::read_results() {
  const auto fail = [this](Status status, std::string message) {
    failure_ = {.status = status, .message = std::move(message), .sample_size = not_a_number};
    return false;
  };
  for (std::size_t k = 0; k < results_.size(); ++k) {
    const EarlierResult& result = stage_.results[k];
    const fit::Fit& fit = earlier_->fit(result.method);
    if (!usable(fit.status))
      return fail(fit.status, fmt::format("it reads '{}', which has no usable fit: {}",
                                          result.method_name, fit.message));
    results_[k] = earlier_->staged(result.method).value_of(result, fit);
    if (result.is_used && std::isnan(results_[k]))
      return fail(Status::error,
                  fmt::format("it reads {}, which has no value for these data", result.name));
  }
  return true;
}

double Staged::value_of(const EarlierResult& result, const fit::Fit& fit) {
  using Part = EarlierResult::Part;
  const auto estimate = [&]() -> const intervals::Estimate& {
    return fit.estimates[result.estimand];
  };
  switch (result.part) {
    case Part::estimate: return estimate().value;
    case Part::se: return estimate().se;
    case Part::lower: return estimate().lower;
    case Part::upper: return estimate().upper;
    case Part::p_value:
      return std::isnan(estimate().p_value) && result.wald_scale
                 ? wald_p_value(estimate(), *result.wald_scale, result.null_value)
                 : estimate().p_value;
    case Part::log_likelihood: return fit.log_likelihood;
    case Part::aic: return 2 * (fit.free_parameters - fit.log_likelihood);
    case Part::node: break;
  }
  if (!evaluator_) evaluator_.emplace(rows(), stage_.parameter_places.size());
  graph::Tape*& tape = nodes_[result.node];
  if (tape == nullptr) tape = &evaluator_->compile({&result.node, 1});
  for (std::size_t j = 0; j < stage_.parameter_places.size(); ++j)
    evaluator_->parameters()[j] = fit.estimates[stage_.parameter_places[j]].value;
  tape->run();
  return tape->number(0);
}

Influences& Staged::influences(const fit::Fit& fit) {
  if (!influences_) influences_.emplace(*stage_.method, rows_, results_);
  if (std::exchange(has_influences_, true)) return *influences_;
  std::vector<Influences::Column> on_results(results_.size());
  for (std::size_t k = 0; k < results_.size(); ++k) {
    const EarlierResult& result = stage_.results[k];
    if (!result.is_used || !result.linearised) continue;
    on_results[k] = earlier_->staged(result.method)
                        .influences(earlier_->fit(result.method))
                        .on(*result.linearised);
  }
  influences_->begin(fit, std::move(on_results), context_.data.rows);
  return *influences_;
}

/// The number of units is fixed, so only departures from their mean influence count. A row of
/// frequency f is f units, which share its influence.
std::vector<double> Staged::covariance_of(std::vector<Influences::Column> columns) {
  if (columns.empty()) return {};
  if (!units_) units_.emplace(context_, stage_.all_rows);
  units_->load();
  std::vector<double> counts(units_->frequencies(), units_->frequencies() + context_.data.rows);
  if (units_->clusters() != nullptr)
    counts.assign(sum_by_cluster(units_->clusters(), counts.data(), columns), 1);
  const double units = std::accumulate(counts.begin(), counts.end(), 0.0);
  std::vector<double> scales(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i)
    scales[i] = counts[i] == 1 || counts[i] == 0 ? counts[i] : 1 / std::sqrt(counts[i]);
  const std::size_t size = columns.size();
  std::vector<double> covariance(size * size, not_a_number);
  for (std::size_t j = 0; j < size && units >= 2; ++j) {
    Influences::Column& column = columns[j];
    const double mean = std::accumulate(column.begin(), column.end(), 0.0) / units;
    for (std::size_t i = 0; i < counts.size(); ++i)
      column[i] = (column[i] - counts[i] * mean) * scales[i];
    for (std::size_t k = 0; k <= j; ++k)
      covariance[j * size + k] = covariance[k * size + j] =
          sdk::dot(column.data(), columns[k].data(), column.size());
  }
  return covariance;
}

std::vector<double> Staged::of_parameters(const fit::Fit& fit) {
  return covariance_of(influences(fit).on_parameters());
}

std::vector<double> Staged::of_estimands(const fit::Fit& fit,
                                         std::span<const model::Estimand> estimands) {
  std::vector<Influences::Column> columns;
  for (const model::Estimand& estimand : estimands) columns.push_back(influences(fit).on(estimand));
  return covariance_of(std::move(columns));
}

}  // namespace thetahat::procedures

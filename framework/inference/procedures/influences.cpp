#include "inference/procedures/influences.hpp"

#include <cmath>
#include <thetahat/linear_algebra.hpp>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::procedures {
namespace {

/// Derivatives by the earlier results are central differences over this part of an error.
constexpr double results_step = 1e-4;
/// A result with less than this part of its influence to itself adds no direction.
constexpr double least_own_influence = 1e-10;

/// A factor of 0 masks anything: a parameter on a bound may have an infinite score.
void add_multiple(double factor, const Influences::Column& column, Influences::Column& sum) {
  for (std::size_t i = 0; i < sum.size() && factor != 0; ++i) sum[i] += factor * column[i];
}

double length_of(const Influences::Column& column) {
  return std::sqrt(sdk::dot(column.data(), column.data(), column.size()));
}

}  // namespace

Influences::Influences(const fit::Method& method, const graph::RowSelection& rows,
                       std::span<double> results)
    : rows_(rows), results_(results), evaluator_(rows.data(), method.model.parameters.size()) {
  Nodes terms, scores, sums;
  for (const graph::Summation& term : method.model.likelihood) terms.push_back(term.summand);
  if (method.model.penalty) terms.push_back(-method.model.penalty);
  if (!terms.empty()) {
    const Node row = add_all(terms);
    scores.assign(method.model.parameters.size(), row->graph->constant(0));
    for (const auto& [parameter, score] : graph::Differentiator().by_parameter(row))
      scores[parameter->index] = method.weights ? weigh(method.weights, score) : score;
  }
  for (Node& score : scores)
    sums.push_back(reduce(graph::Kind::sum, score = broadcast(score, per_row)));
  scores_ = &evaluator_.compile(scores);
  summed_scores_ = &evaluator_.compile(results.empty() ? Nodes() : sums);
}

/// The modified Gram-Schmidt method.
void Influences::find_directions(std::vector<Column> on_results) {
  directions_.clear();
  for (std::size_t k = 0; k < on_results.size(); ++k) {
    Column& column = on_results[k];
    if (column.empty()) continue;
    const double whole = length_of(column);
    for (Direction& direction : directions_) {
      direction.change[k] = sdk::dot(direction.rows.data(), column.data(), column.size());
      add_multiple(-direction.change[k], direction.rows, column);
    }
    const double rest = length_of(column);
    if (rest <= least_own_influence * whole) continue;
    for (double& entry : column) entry /= rest;
    directions_.push_back({std::move(column), std::vector<double>(on_results.size())});
    directions_.back().change[k] = rest;
  }
}

void Influences::add_through_results(graph::Tape& tape, std::span<Column> columns) {
  if (directions_.empty()) return;
  const std::vector<double> centre(results_.begin(), results_.end());
  std::vector<double> slopes;
  for (const Direction& direction : directions_) {
    slopes.assign(columns.size(), 0);
    for (const double step : {-results_step, results_step}) {
      for (std::size_t k = 0; k < centre.size(); ++k)
        results_[k] = centre[k] + step * direction.change[k];
      evaluator_.data_changed();
      tape.run();
      for (std::size_t j = 0; j < columns.size(); ++j) slopes[j] += tape.number(j) / (2 * step);
    }
    for (std::size_t j = 0; j < columns.size(); ++j)
      add_multiple(slopes[j], direction.rows, columns[j]);
  }
  std::ranges::copy(centre, results_.begin());
  evaluator_.data_changed();
}

void Influences::begin(const fit::Fit& fit, std::vector<Column> on_results, std::size_t all_rows) {
  all_rows_ = all_rows;
  find_directions(std::move(on_results));
  std::ranges::copy(fit.finite_parameters, evaluator_.parameters().begin());
  evaluator_.data_changed();
  const std::size_t size = fit.finite_parameters.size();
  on_parameters_.assign(size, Column(all_rows));
  if (size == 0) return;
  std::vector<Column> scores = on_parameters_;
  scores_->run();
  for (std::size_t j = 0; j < size; ++j) {
    const double* const score = scores_->result(j);
    for (std::size_t row = 0; row < rows_.data().rows; ++row)
      scores[j][rows_.origin(row)] = score[row];
  }
  add_through_results(*summed_scores_, scores);
  for (std::size_t k = 0; k < size * size; ++k)
    add_multiple(fit.bread.matrix[k], scores[k % size], on_parameters_[k / size]);
}

Influences::Column Influences::on(const model::Estimand& estimand) {
  if (!estimands_.contains(&estimand)) {
    Nodes terms{estimand.influence ? estimand.influence : estimand.value};
    std::vector<std::uint32_t> parameters;
    for (const auto& [parameter, derivative] :
         graph::Differentiator().by_parameter(estimand.value)) {
      parameters.push_back(parameter->index);
      terms.push_back(derivative);
    }
    estimands_[&estimand] = {&evaluator_.compile({&estimand.value, 1}), &evaluator_.compile(terms),
                             parameters};
  }
  const auto& [value, terms, parameters] = estimands_.at(&estimand);
  Column column(all_rows_);
  terms->run();
  for (std::size_t row = 0; row < rows_.data().rows && estimand.influence; ++row)
    column[rows_.origin(row)] = terms->result(0)[row];
  for (std::size_t k = 0; k < parameters.size(); ++k)
    add_multiple(terms->number(k + 1), on_parameters_[parameters[k]], column);
  if (estimand.reads_results) add_through_results(*value, {&column, 1});
  return column;
}

}  // namespace thetahat::procedures

// A fitted model's nodes, evaluated on a few of the data's rows or on rows that are made up.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::plot_data {

using Numbers = std::vector<double>;

/// Rows of the columns that a model reads, by slot.
struct RowSet {
  std::size_t count = 0;
  std::map<std::size_t, numerics::Buffer> columns;

  /// These of its rows, which may repeat.
  RowSet pick(const std::vector<std::size_t>& rows) const;
};

class FittedModel {
 public:
  static constexpr std::size_t most_rows = 5000;

  /// `evaluator` has the data that were fitted. `points` are working parameters of equal weight: an
  /// estimate, or draws from a posterior.
  FittedModel(Graph& graph, graph::Evaluator& evaluator, std::vector<Numbers> points);

  bool is_predictive() const { return points_.size() > 1; }

  /// The columns behind `nodes`, on the `sampled_rows`.
  /// What a row takes from other rows counts as a column, at the mean of the points.
  RowSet sample(NodeSpan nodes);

  /// Gives the evaluator of the fitted data the mean of the points.
  void set_mean_point();

  /// A column of the caller's own, which `with_values` fills.
  Node value_column() const { return graph_.column(value_slot()); }
  RowSet with_values(RowSet rows, const Numbers& values) const;

  /// The slots of the data's columns that the nodes read row by row. `row` counts as `row_slot`.
  std::vector<std::size_t> covariates(NodeSpan nodes);
  std::size_t row_slot() const { return evaluator_.data().columns.size(); }

  /// Shows the node's values on the rows at each point, or at fewer of them if there are many rows.
  /// An aggregate keeps its value from the data that were fitted.
  void evaluate(Node node, const RowSet& rows, const std::function<void(const double*)>& visit);
  /// Their mean over those points.
  Numbers average(Node node, const RowSet& rows);

 private:
  std::size_t value_slot() const { return row_slot() + 1; }
  /// Aggregates are added to `frozen`, and read as the drawn values after the data's own.
  Nodes detached(NodeSpan nodes, Nodes& frozen);

  Graph& graph_;
  graph::Evaluator& evaluator_;
  std::vector<Numbers> points_;
  Nodes across_rows_;  ///< in the slots after `value_slot`
};

/// All of so many rows, or one from each of `FittedModel::most_rows` stretches of them.
std::vector<std::size_t> sampled_rows(std::size_t rows);

/// `count` numbers at even steps, with both ends.
Numbers evenly_spaced(double from, double to, std::size_t count);

}  // namespace thetahat::plot_data

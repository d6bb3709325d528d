// A batch of new rows, on which the nodes of a prediction are evaluated.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "inference/marginal/fitted_effects.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/prediction.hpp"

namespace thetahat::predict {

class RowBatch {
 public:
  static constexpr std::size_t most_rows = 2048;

  /// `fitted` has the rows that were fitted, from which aggregates keep their values.
  RowBatch(const model::Prediction& prediction, graph::Evaluator& fitted);

  const model::Prediction& prediction() const { return prediction_; }
  std::size_t rows() const { return data_.rows; }

  /// For a new fit, with these working parameters.
  void begin(std::span<const double> parameters);
  /// Other parameters of the same fit, such as a point of its posterior.
  void set_parameters(std::span<const double> parameters);

  /// Takes these rows of `data`. A column that `data` lacks must not be asked about.
  void load(const graph::DataSet& data, std::span<const std::uint32_t> rows);
  /// After `load`, for a prediction with `effect_keys`. Gives whether any level is new.
  bool load_effects(const marginal::FittedEffects& fitted);
  /// Leaves out all rows but the first `count`, or takes them back.
  void set_rows(std::size_t count);
  /// Fills one of the columns that the prediction adds, with a value for each row.
  void set(model::Prediction::Extra column, const double* values);

  graph::Evaluator& evaluator() { return evaluator_; }
  graph::Tape& compile(NodeSpan nodes) { return evaluator_.compile(nodes); }
  /// Compiled once.
  graph::Tape& tape_of(Node node);

 private:
  void load_frozen_columns();

  const model::Prediction& prediction_;
  graph::Evaluator& fitted_;
  graph::Tape& aggregates_;
  bool have_aggregates_parameters_;
  std::size_t loaded_ = 0;
  std::vector<numerics::Buffer> buffers_;  ///< by slot; empty for one that is not read
  graph::DataSet data_;
  graph::Evaluator evaluator_;
  std::map<Node, graph::Tape*, graph::ById> tapes_;
};

}  // namespace thetahat::predict

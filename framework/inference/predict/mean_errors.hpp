// The standard error and the interval of a row's predicted mean, or of each outcome's probability.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "inference/intervals/estimate.hpp"
#include "inference/posterior/normal_points.hpp"
#include "inference/predict/normal_approximation.hpp"
#include "inference/predict/row_batch.hpp"

namespace thetahat::predict {

/// Both functions take at most a batch of rows, and give a result for each row and outcome in turn.
class MeanErrors {
 public:
  MeanErrors(const model::Prediction& prediction, graph::Evaluator& fitted);

  /// By the delta method. The ends are the values at the parameters that raise or lower the mean
  /// most for a move of t standard errors. For any link of a linear predictor, that carries the
  /// predictor's interval back from the link.
  std::vector<intervals::Estimate> of(const NormalApproximation& approximation,
                                      const graph::DataSet& data,
                                      std::span<const std::uint32_t> rows, double level);

  /// The sd and the quantiles over a posterior's points.
  std::vector<intervals::Estimate> of(const posterior::WeightedPoints& points,
                                      const graph::DataSet& data,
                                      std::span<const std::uint32_t> rows, double level);

 private:
  /// The mean or the probabilities of a row that is loaded, after a run of the tape.
  std::vector<double> values_in(const graph::Tape& tape, std::size_t row) const;
  void find_gradient(std::size_t row, std::size_t outcome, const std::vector<double>& values);
  void carry_back(const NormalApproximation& approximation, std::size_t outcome, double t,
                  intervals::Estimate& estimate);

  const model::Prediction& prediction_;
  Nodes nodes_;  ///< the mean, or the log probabilities
  RowBatch batch_, single_;
  graph::Tape &batch_tape_, &single_tape_;
  std::deque<model::RowGradients> gradients_;  ///< of each node; made when they are first needed
  model::SparseVector gradient_, shared_, direction_;
};

}  // namespace thetahat::predict

// The interval of a new outcome that allows for the error in the estimates: the quantiles of its
// distribution, averaged over their normal approximation.
//
// However many parameters there are, they reach a row only through its family's few arguments. On
// their unconstrained scales those are normal to first order, and exactly so under a log or logit
// link. So the average is an integral in that few dimensions.
#pragma once

#include <array>
#include <deque>
#include <span>
#include <vector>

#include "inference/predict/normal_approximation.hpp"
#include "inference/predict/posterior_predictive.hpp"

namespace thetahat::predict {

class PredictionIntervals {
 public:
  /// The prediction must have `averaged`.
  PredictionIntervals(const model::Prediction& prediction, graph::Evaluator& fitted);

  /// The lower and the upper ends, for at most a batch of rows.
  std::array<Numbers, 2> of(const NormalApproximation& approximation, const graph::DataSet& data,
                            std::span<const std::uint32_t> rows, double level);

 private:
  void fill_columns(const NormalApproximation& approximation, double inflation);
  /// How far one standard error of the arguments moves each row's ends, in its own sds.
  Numbers reaches(double tail);

  const model::Prediction& prediction_;
  std::size_t dimension_;
  RowBatch batch_;
  graph::Tape& operands_;
  std::deque<model::RowGradients> gradients_;  ///< of the operands that have parameters

  // For the `averaged` prediction.
  std::vector<Numbers> columns_;
  graph::DataSet data_;
  graph::Evaluator standard_normals_;
  RowBatch averaged_;
  std::vector<posterior::WeightedPoints> rules_;  ///< ever finer
};

}  // namespace thetahat::predict

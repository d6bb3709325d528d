// Makes the lines of predictions.csv from a predictive distribution.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inference/predict/line.hpp"
#include "inference/predict/mean_errors.hpp"
#include "inference/predict/prediction_intervals.hpp"

namespace thetahat::predict {

class PredictiveDistribution;

class Describer {
 public:
  Describer(PredictiveDistribution& predictive, graph::Evaluator& fitted);

  /// Appends the lines of at most a batch of rows.
  void describe(const graph::DataSet& data, std::span<const std::uint32_t> rows, double level,
                std::vector<Line>& lines);

 private:
  std::vector<Line> decisions();
  std::vector<Line> outcomes();
  std::vector<Line> numbers(double level, bool with_ends);
  void add_errors(const graph::DataSet& data, std::span<const std::uint32_t> rows, double level,
                  std::vector<Line>& lines);

  PredictiveDistribution& predictive_;
  std::optional<MeanErrors> mean_errors_;
  std::optional<PredictionIntervals> intervals_;
};

}  // namespace thetahat::predict

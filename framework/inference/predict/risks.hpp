// What a fit predicts for any number of rows, and what it loses on them.
#pragma once

#include <span>
#include <vector>

#include "inference/predict/line.hpp"
#include "inference/predict/predictive_distribution.hpp"

namespace thetahat::predict {

/// Rows of a data set. `weights` is null, or has one for each of the data set's rows.
struct Cases {
  const graph::DataSet& data;
  std::span<const std::uint32_t> rows;
  const double* weights;
};

struct WeightedMean {
  double sum = 0;
  double weight = 0;

  double value() const { return sum / weight; }
};

/// Adds the rows' losses, from the prediction's `first_loss` on, one to each of `risks`.
void add_losses(PredictiveDistribution& predictive, const Cases& cases, std::size_t first_loss,
                std::span<WeightedMean> risks);

/// The mean of the prediction's `divergence`.
double mean_divergence(PredictiveDistribution& predictive, const Cases& cases);

/// Appends the rows' lines of predictions.csv.
void describe_predictions(PredictiveDistribution& predictive, const Cases& cases, double level,
                          std::vector<Line>& lines);

}  // namespace thetahat::predict

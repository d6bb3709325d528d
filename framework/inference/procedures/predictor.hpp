// One fitted method, asked about rows: what it predicts, and what it loses.
#pragma once

#include <span>
#include <vector>

#include "inference/predict/predictive_distribution.hpp"

namespace thetahat::procedures {

/// Rows of a data set. `weights` is null, or has one for each of the data set's rows.
struct Cases {
  const graph::DataSet& data;
  std::span<const std::uint32_t> rows;
  const double* weights;
};

struct WeightedMean {
  double sum = 0;
  double weight = 0;

  void add(const Cases& cases, std::span<const std::uint32_t> rows, const double* values);
  double value() const { return sum / weight; }
};

class Predictor {
 public:
  Predictor(Graph& graph, const fit::Method& method, const graph::DataSet& data);

  graph::Evaluator& evaluator() { return evaluator_; }
  fit::Fitter& fitter() { return fitter_; }
  predict::Forecast& forecast() { return forecast_; }

  /// To the data as they are now.
  const fit::Fit& fit();
  /// Whether the last fit predicts.
  bool stands() const { return fitter_.can_predict(); }

  /// Adds the rows' losses, from the prediction's `first_loss` on, one to each of `risks`.
  void add_losses(const Cases& cases, std::size_t first_loss, std::span<WeightedMean> risks);
  double divergence(const Cases& cases);
  /// Appends the rows' lines of predictions.csv: see predictions_attachment.
  void describe(const Cases& cases, std::vector<double>& lines);

 private:
  template <class Visitor>
  void for_each_batch(const Cases& cases, Visitor visit);
  void describe_numbers(std::span<const std::uint32_t> rows, std::vector<double>& lines);

  graph::Evaluator evaluator_;
  fit::Fitter fitter_;
  predict::Forecast forecast_;
};

}  // namespace thetahat::procedures

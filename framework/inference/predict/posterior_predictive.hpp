// The posterior predictive of a batch of rows: the mixture of the model's distributions over the
// posterior's points.
#pragma once

#include <vector>

#include "inference/posterior/normal_points.hpp"
#include "inference/predict/row_batch.hpp"

namespace thetahat::predict {

/// A number for each row of a batch.
using Numbers = std::vector<double>;

class PosteriorPredictive {
 public:
  PosteriorPredictive(RowBatch& batch, const posterior::WeightedPoints& points)
      : batch_(batch), points_(points) {}

  /// The posterior mean of a node.
  Numbers mean_of(Node node);
  /// For each of the tape's first results, the log of the posterior mean of exp(sign * result).
  std::vector<Numbers> log_means(graph::Tape& tape, std::size_t results, double sign = 1);

  Numbers variances();
  Numbers quantiles(const double* probabilities);

 private:
  /// Runs the tape at each point, and calls visit(that point's weight).
  template <class Visit>
  void for_each_point(graph::Tape& tape, Visit visit);

  RowBatch& batch_;
  const posterior::WeightedPoints& points_;
};

}  // namespace thetahat::predict

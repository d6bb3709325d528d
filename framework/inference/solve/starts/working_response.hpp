// A model's *curve* is the expression that its outcome follows: a mean, a location, or the
// predictor inside a link. The *working response* is the value that the curve would need, on each
// row, for the family's mean to be that row's outcome. Least squares on it gives starts for any
// family, as it does for a GLM (McCullagh and Nelder 1989, section 2.5).
#pragma once
#include <vector>

#include "inference/solve/starts/row_sample.hpp"

namespace thetahat::solve {

struct Curve {
  Node value;
  /// With RowSample::variable in place of the curve: the family's mean or median, and its variance.
  Node centre, variance;
  Node outcome;
  bool is_concave = false;  ///< whether the log density is concave in the curve
};

/// At most one for each statement. That of a loss is the residual in it, whose outcome is 0.
std::vector<Curve> find_curves(const model::Model& model, Node variable);

class WorkingResponse {
 public:
  WorkingResponse(const Curve& curve, RowSample& sample);

  /// For the sample's rows, with the family's other arguments as these parameters make them.
  void load(std::span<const double> parameters);

  double value(std::size_t row) const { return values_[row]; }
  /// The root of a row's weight in a least-squares fit. It is 0 if no curve reaches its outcome.
  double root_weight(std::size_t row) const { return root_weights_[row]; }

 private:
  void invert(const double* outcomes);

  RowSample& sample_;
  graph::Tape& known_;   ///< the curve and the outcome
  graph::Tape& family_;  ///< the centre, its derivative and the variance
  bool is_identity_;
  std::vector<double> values_, root_weights_, trials_, steps_, misses_;
};

}  // namespace thetahat::solve

// Least squares in a curve's nonlinear parameters alone, with the linear ones solved for at each
// step (Golub and Pereyra 1973; Kaufman 1975). That takes a few steps along a valley such as that
// of a*exp(b*year), in which a search of all the parameters takes thousands.
#pragma once
#include "inference/solve/starts/linear_part.hpp"

namespace thetahat::solve {

class VariableProjection {
 public:
  /// All three must outlive it.
  VariableProjection(LinearPart& part, RowSample& sample, const model::Transform& transform);

  /// The linear parameters must be solved for already.
  void descend(std::vector<double>& parameters);

 private:
  /// The weighted sum of squares, which leaves the tape at these parameters.
  double squares_at(const std::vector<double>& parameters);
  bool take_step(const std::vector<double>& parameters, double damping);

  LinearPart& part_;
  RowSample& sample_;
  const model::Transform& transform_;
  std::vector<std::uint32_t> parameters_;  ///< all that the curve has derivatives by
  graph::Tape* tape_ = nullptr;            ///< the curve, then those derivatives
  std::vector<double> residuals_, step_, trial_;
  sdk::Qr qr_;
};

}  // namespace thetahat::solve

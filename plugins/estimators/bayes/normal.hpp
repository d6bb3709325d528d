// A multivariate normal, as mean + B'z for standard normals z.
#pragma once

#include "common.hpp"

namespace thetahat::bayes {

struct Normal {
  /// Becomes the normal whose log density has this gradient and Hessian at `point`. Returns the
  /// dimension or, if the Hessian is not negative definite, the first coordinate whose pivot shows
  /// that.
  std::size_t match(const Numbers& point, const Numbers& gradient, Numbers hessian);

  void transport(const double* normals, double* point) const;
  double sd(std::size_t j) const;
  /// From the mean, in sds. B must be lower triangular, as `match` leaves it.
  double squared_distance(const double* point) const;
  /// Answers a TH_MARGINAL question about coordinate j.
  double marginal(std::size_t j, std::uint32_t question, double at) const;

  Numbers mean;
  Numbers root;          ///< B
  double log_peak = 0;   ///< the log density at the mean
  double decrement = 0;  ///< the square of the distance from `point` to the mean, in sds
};

}  // namespace thetahat::bayes

// One set of test problems for all optimizers.
#pragma once

#include <string>
#include <vector>

#include "plugins/optimizers/harness.hpp"

namespace thetahat::testing {

struct Problem {
  std::string name;
  Function function;
  Vector start;
  Vector optimum;
  double reach = 5;  ///< bounds this far from the start, in each coordinate, hold the optimum

  /// sqrt(d'Hd), for the distance d from the optimum and the Hessian H there.
  double standard_errors_off(const Vector& point) const;

  /// As the host gives it to a local optimizer: from 0, where the Hessian has a unit diagonal.
  Problem scaled() const;
  /// As the host gives it to a global one.
  Problem in_unit_cube() const;
  /// With a constant added to the objective.
  Problem raised_by(double offset) const;
};

/// All pairs of coordinates are equally correlated, so that scaling cannot help the conditioning.
Problem quadratic(std::size_t dimension, double correlation, double distance);
Problem rosenbrock();
/// In the mean and the log of the standard deviation, from a start that may be poor.
Problem normal_likelihood(double start_mean, double start_log_sd);
/// In the log of the rate: exponential on one side and linear on the other.
Problem poisson_likelihood(double start);
/// x - log(x) in each coordinate: infeasible below 0, where the first Newton step lands.
Problem barrier(std::size_t dimension);
/// x^2/2 + (y^2 - 1)^2/4, from (x, y): a saddle at the origin, between minima at y = 1 and -1.
Problem saddle(double x, double y);

Evaluation infeasible(std::size_t dimension);

/// A number between -1 and 1 that depends erratically on the point, as rounding error does.
double jitter(const Vector& point);

}  // namespace thetahat::testing

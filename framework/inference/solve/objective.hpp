// What the solver minimises: a function of unconstrained coordinates (see model::Transform).
#pragma once

#include <cstddef>

#include "base/numerics/special.hpp"
#include "inference/solve/hessian.hpp"

namespace thetahat::solve {

/// It should rise by 0.5 in about one standard error, as a negative log likelihood does.
class Objective {
 public:
  virtual ~Objective() = default;

  /// The value at `point`, which is +infinity if that is infeasible. It fills the derivatives that
  /// are not null. A Hessian is asked for only with a gradient.
  virtual double evaluate(const double* point, double* gradient, Hessian* hessian) = 0;

  /// Whether the value is half the sum of squares of `residual_count` residuals.
  virtual bool has_residuals() const { return false; }
  virtual std::size_t residual_count() const { return 0; }
  /// Fills the residuals, and gives the value. Unless it is null, `jacobian` gets a row of their
  /// derivatives for each coordinate.
  virtual double residuals(const double* /*point*/, double* /*values*/, double* /*jacobian*/) {
    return not_a_number;
  }
};

}  // namespace thetahat::solve

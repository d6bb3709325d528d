// The check of optimality for a sum of squares (Bates and Watts 1988, chapter 2). The rank, the
// step and the covariance come from the QR of the Jacobian J, which loses half as many digits as
// J'J.
#pragma once

#include <thetahat/qr.hpp>

#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

class GaussNewtonCheck {
 public:
  /// With `needs_root`, only a point at which the residuals are 0 will do.
  explicit GaussNewtonCheck(bool needs_root) : needs_root_(needs_root) {}

  /// As check_optimality, but `local` gets no Hessian and no covariance.
  Termination check(const Iterate& at, QuadraticModel& local);

  /// Linearises the residuals at another point. False unless J has full rank there.
  bool has_full_rank_at(const Iterate& at);

  /// At the last point checked: a square B for which B'B is (J'J)^-1, with zeros for coordinates
  /// that are fixed.
  void covariance_root(std::size_t dimension, std::vector<double>& root);

 private:
  /// The Gauss-Newton model, in which the columns of J are those of the free coordinates.
  struct Linearisation {
    double value = 0, decrement = 0;
    bool is_finite = false;
    std::vector<std::size_t> free;
    std::vector<double> gradient, step;  ///< by the free coordinates
    sdk::Qr qr;

    bool has_full_rank() const { return qr.rank() == free.size(); }
  };

  void linearise(const Iterate& at, const double* point);
  void step_from(const Iterate& at);
  void polish(const Iterate& at);
  bool has_converged(const Iterate& at);
  bool is_fading(const Iterate& at);
  bool is_stationary(const Iterate& at) const;
  std::vector<std::size_t> moving_coordinates(const Iterate& at) const;
  Termination failure(const Iterate& at);
  Termination rank_deficiency(const Iterate& at);

  bool needs_root_;
  Linearisation last_;
  std::vector<double> residuals_, moved_, free_root_;
};

}  // namespace thetahat::solve

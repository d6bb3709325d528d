// What a solve gives.
#pragma once

#include <span>
#include <vector>

#include "inference/solve/termination.hpp"

namespace thetahat::solve {

/// Of a model's parameters. A parameter that has no standard error has a variance of NaN.
struct Covariance {
  std::vector<double> matrix;
  /// Empty, or a B for which B'B is the matrix. A variance taken from B loses half as many digits
  /// where the parameters are nearly collinear.
  std::vector<double> root;

  /// By the delta method from such a root for the coordinates, at the transform's last point.
  void set_from_root(std::span<const double> point_root, const model::Transform& transform);
  void set_to_none();
};

/// Where the covariance of an optimum among kinks is from, or why there is none.
struct CovarianceSource {
  enum class Kind {
    curvature,  ///< the inverse of the Hessian, or of J'J
    score_products,
    kernel,  ///< the inverse of the Hessian with the density of the rows at their kinks
    none_on_kink,
    none_without_curvature,
  };

  Kind kind = Kind::curvature;
  std::vector<std::uint32_t> parameters;  ///< those that move the kinks which the optimum is on

  bool exists() const { return kind <= Kind::kernel; }
};

/// Unless the termination is an optimum, only `point` is set besides.
struct Solution {
  Termination termination;
  std::vector<double> point;
  double value = not_a_number;  ///< of the objective
  /// `point` is `checked_point` plus Newton's `last_step`, which is too short to need another
  /// evaluation: first order is exact enough.
  std::vector<double> checked_point, last_step;

  std::vector<double> parameters;  ///< at `point`
  Covariance covariance;           ///< given the active bounds
  CovarianceSource covariance_source;
  /// With Options::keeps_point_root, in place of `covariance`: a square root of the coordinates'.
  std::vector<double> point_root;
};

}  // namespace thetahat::solve

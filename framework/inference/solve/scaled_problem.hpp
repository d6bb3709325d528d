// The problem that an optimizer plugin sees: the free coordinates of an objective, centred on the
// start and scaled so that the Hessian's diagonal is about 1. See th_search.
#pragma once

#include <thetahat/abi.h>

#include <cstdint>
#include <span>
#include <vector>

#include "inference/solve/objective.hpp"
#include "inference/solve/optimizer.hpp"

namespace thetahat::solve {

class Search;

class ScaledProblem {
 public:
  ScaledProblem(Search& search, std::size_t dimension);

  /// Moves the coordinates of `point` that the search has not fixed. Gives the optimizer's number
  /// of iterations.
  std::size_t minimize(Optimizer& optimizer, std::uint64_t seed, Objective& objective,
                       std::span<const double> units, double* point);

 private:
  th_objective table();
  void keep_zero();
  void unscale(const double* scaled);
  void scale_all(auto n, const double* full, double* gradient, double* hessian) const;
  double evaluate(const double* scaled, double* gradient, double* hessian);
  double residuals(const double* scaled, double* values, double* jacobian);

  Search& search_;
  Objective* objective_ = nullptr;
  bool is_in_cube_ = false;
  std::vector<std::size_t> free_;
  /// point = centre + scale * scaled. In the cube, a scale is the derivative at the last point.
  std::vector<double> centre_, scales_, scaled_, point_;
  std::vector<double> gradient_;
  Hessian hessian_;
};

}  // namespace thetahat::solve

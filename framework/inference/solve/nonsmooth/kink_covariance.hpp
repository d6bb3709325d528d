// The standard errors that mean something at the optimum of a model with kinks.
//
// Where each row has a kink, as in a Laplace likelihood, the curvature is all in the kinks and the
// Hessian misses it. The information is then the outer product of the rows' scores (Berndt, Hall,
// Hall and Hausman 1974). A sandwich or a loss needs the Hessian's expectation, which has the
// density of the rows at their kinks; a kernel estimates that (Powell 1991). An estimate on a lone
// kink, as under a Laplace prior, is far from normal, and gets no errors.
#pragma once

#include <optional>

#include "inference/solve/model_structure.hpp"
#include "inference/solve/nonsmooth/smoothing.hpp"
#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/solution.hpp"
#include "modelling/model/row_scores.hpp"

namespace thetahat::solve {

class KinkCovariance {
 public:
  KinkCovariance(const ModelStructure& structure, Smoothing& smoothing)
      : structure_(structure), smoothing_(smoothing) {}

  /// At an optimum of the exact objective, whose kinks are placed to within `last_width`. `local`
  /// gets the value, no step, and the covariance or NaN.
  CovarianceSource find(const Iterate& at, double last_width, bool needs_hessian,
                        QuadraticModel& local);

 private:
  CovarianceSource choose(const Iterate& at, double on_kink, bool needs_hessian,
                          QuadraticModel& local);
  bool has_own_curvature(const Iterate& at, const QuadraticModel& local);
  bool invert_kernel_hessian(const Iterate& at, std::vector<double>& covariance);
  bool invert_score_products(const Iterate& at, double on_kink, std::vector<double>& covariance);

  const ModelStructure& structure_;
  Smoothing& smoothing_;
  std::optional<model::RowScores> scores_;
};

}  // namespace thetahat::solve

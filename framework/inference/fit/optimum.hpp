// From the optimum that an estimator claims to the one that a fit reports.
#pragma once

#include <vector>

#include "inference/fit/estimator.hpp"

namespace thetahat::fit {

/// In the coordinates of the model's transform.
struct Optimum {
  std::vector<double> point;  ///< short of any infinite bound that was reached only in the limit
  std::vector<solve::ActiveBound> active_bounds;
  std::vector<std::vector<double>> others;  ///< the poorer local optima that the search found
  /// A square root of the coordinates' covariance, if the estimator concludes or has its own
  /// likelihood.
  std::vector<double> point_root;
  bool is_loose = false;    ///< there is none, as some direction is flat or levels off
  bool levels_off = false;  ///< there is none, but the objective has a limit near `point`
};

/// Has the solver check the claim, and the estimator conclude. It sets the fit's status and
/// message; and for a usable fit its finite parameters, covariance, log likelihood and objective.
/// Otherwise the optimum's point is the last that was tried. A closed form gives no point.
void check_optimum(Answer& answer, const ModelServices& services, Estimator& estimator,
                   Optimum& optimum, Fit& fit);

/// Sets the fit's parameters, with those on the active bounds exactly there. These have no error.
/// The others keep theirs, given them.
void place_on_bounds(const Optimum& optimum, model::Transform& transform, Fit& fit);

}  // namespace thetahat::fit

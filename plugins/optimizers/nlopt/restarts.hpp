// Driving NLopt to the accuracy that a statistical fit needs.
//
// NLopt's local algorithms can stop early: a simplex collapses, a line search drowns in rounding
// error, the scale was wrong. So they run in rounds, each from the best point so far and with each
// axis measured anew in standard errors, until a round gains nothing.
#pragma once

#include <nlopt.h>

#include "progress.hpp"

namespace thetahat {

struct LocalMethod {
  nlopt_algorithm algorithm;
  /// Whether the method fits curves through the values, which one infinite value would ruin.
  bool interpolates = false;
};

void minimize_with_restarts(const LocalMethod& method, Progress& progress);

}  // namespace thetahat

// The maximum of a likelihood, as nodes that a batch evaluates.
#pragma once

#include "inference/fit/batch/node_matrices.hpp"

namespace thetahat::fit {

struct Maximum {
  Nodes parameters;
  NodeMatrix covariance;
  Node log_likelihood;
  Node iterations, evaluations;
  /// If not, the rest has no meaning, and the data set needs a fit of its own.
  Node is_regular;
};

}  // namespace thetahat::fit

// The Hessian of log S is that of S over S, less g g' for the gradient g of log S. In a mixture the
// first part has only each component's own block, and the second is one product of matrices.
// Written out entry by entry, it would take some steps for every pair of parameters.
#pragma once

#include <optional>

#include "modelling/graph/derivatives.hpp"

namespace thetahat::graph {

/// A summand's Hessian is that of `rest`, plus `factor` g g'.
struct WideLogarithm {
  Node rest;  ///< with the summand's value and gradient
  Node factor;
  Node gradient;  ///< a linear node whose columns are g, or 0 in a row that does not count
};

/// None unless the summand has the logarithm of a sum that reads many single parameters. `weights`
/// may be none.
std::optional<WideLogarithm> find_wide_logarithm(Node summand, Node weights,
                                                 Differentiator& differentiator);

}  // namespace thetahat::graph

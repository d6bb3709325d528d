// The components of a mixture that could swap, and the order in which they are reported.
#pragma once

#include <vector>

#include "modelling/distributions/mixture.hpp"
#include "modelling/model/linear_predictors.hpp"
#include "modelling/model/statements.hpp"

namespace thetahat::model {

/// Two components that differ only in the names of their parameters.
struct LabelSwitch {
  Node is_out_of_order;
  Nodes parameters;  ///< each parameter's value after the swap
  /// The earlier of the two. If it can swap with m later ones, that makes m + 1 times as many
  /// orders.
  distributions::DistributionPointer component;
};

/// As nodes of the working parameters, and in the order in which a selection sort would try them.
std::vector<LabelSwitch> swaps_in(const distributions::Mixture& mixture,
                                  const ModelStatements& model, const Centring& centring,
                                  const graph::Rows& rows);

/// Those that `nodes` depend on and `others` do not, in order.
std::vector<std::uint32_t> parameters_only_in(NodeSpan nodes, NodeSpan others);

}  // namespace thetahat::model

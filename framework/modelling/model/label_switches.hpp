// Label switching (Stephens 2000): the components of a mixture that are exchangeable, and the order
// in which components are reported.
#pragma once

#include <vector>

#include "modelling/distributions/mixture.hpp"
#include "modelling/model/linear_predictors.hpp"
#include "modelling/model/statements.hpp"

namespace thetahat::model {

/// Two components that differ only in the names of their parameters.
struct LabelSwitch {
  Node is_out_of_order;
  Nodes parameters;  ///< each parameter's value after the switch
  /// The earlier of the two components. If it is exchangeable with m later components, there are m
  /// + 1 times as many orders.
  distributions::DistributionPointer component;
};

/// The mixture's switches, as nodes of the working parameters, in the order in which a selection
/// sort would try them.
std::vector<LabelSwitch> label_switches_in(const distributions::Mixture& mixture,
                                           const ModelStatements& model, const Centring& centring,
                                           const graph::Rows& rows);

/// The parameters that `nodes` depend on and `others` do not, in order.
std::vector<std::uint32_t> parameters_only_in(NodeSpan nodes, NodeSpan others);

}  // namespace thetahat::model

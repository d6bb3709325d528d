// Finds sums such as a + b*x + c*z, and gives them their fast form.
#pragma once

#include <utility>
#include <vector>

#include "modelling/graph/graph.hpp"
#include "modelling/model/centring.hpp"

namespace thetahat::model {

/// The inputs that `node` is linear in, each with its factor, which is free of parameters.
std::vector<std::pair<Node, Node>> linear_inputs(Node node);

/// `roots` with each sum of two or more parameters as one Kind::linear node.
Nodes with_linear_nodes(NodeSpan roots);
/// `roots` with each such node written out as a sum of parameters times data.
Nodes without_linear_nodes(NodeSpan roots);

}  // namespace thetahat::model

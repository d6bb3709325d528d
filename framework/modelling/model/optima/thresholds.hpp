// Parameters that a model compares with a column, as k in t > k or in max(x - k, 0). The likelihood
// has a jump or a kink wherever such a parameter passes a row.
#pragma once
#include "modelling/model/model.hpp"

namespace thetahat::model {

struct Threshold {
  Node leaf;        ///< a parameter, or a pick of parameters
  Node difference;  ///< by row: it changes its sign where the parameter passes that row
  bool is_jump;
};

/// What the user has written for each row: the families' arguments and outcomes, or the loss.
Nodes row_expressions(const Model& model);

/// The inputs with parameters that a node's value comes from. An alias's formula is not among them.
Nodes parametric_inputs(Node node);
/// The nodes that `roots` reach by those inputs, inputs first.
Nodes parametric_parts(NodeSpan roots);

std::vector<Threshold> find_thresholds(const Model& model);

/// See Model::change_points.
std::vector<std::uint32_t> find_change_points(const Model& model);

}  // namespace thetahat::model

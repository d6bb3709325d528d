// Putting nodes in the place of others, throughout a method's code.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include <utility>
#include "modelling/model/estimands.hpp"

namespace thetahat::plan {

/// A node that stands for itself is kept whole, whatever would replace its inputs.
using Replacements = std::map<Node, Node, graph::ById>;

Nodes replaced(NodeSpan nodes, const Replacements& replacements);

/// The estimands, with all their nodes passed through `rewrite`.
std::vector<model::Estimand> rewritten(std::vector<model::Estimand> estimands,
                                       const std::function<Nodes(NodeSpan)>& rewrite);

/// If `outcome` is made from one column by logarithms and by arithmetic with constants: that
/// column, and its value where the outcome's is `value`. Otherwise none.
std::pair<Node, Node> solve_for_column(Node outcome, Node value);

}  // namespace thetahat::plan

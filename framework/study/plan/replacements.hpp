// Putting nodes in the place of others, throughout a method's code.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "modelling/model/estimands.hpp"

namespace thetahat::plan {

/// A node that stands for itself is kept whole, whatever would replace its inputs.
using Replacements = std::map<Node, Node, graph::ById>;

Nodes replaced(NodeSpan nodes, const Replacements& replacements);

/// The estimands, with all their nodes passed through `rewrite`.
std::vector<model::Estimand> rewritten(std::vector<model::Estimand> estimands,
                                       const std::function<Nodes(NodeSpan)>& rewrite);

}  // namespace thetahat::plan

// The th_builder through which a plugin writes a formula into a graph.
#pragma once

#include <thetahat/abi.h>

#include <vector>

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

struct FormulaRequest {
  std::vector<Nodes> arguments;
  Nodes inputs;
  std::size_t output_count = 1;
  Draws* draws = nullptr;             ///< for a sampler
  const graph::Rows* rows = nullptr;  ///< for an estimate from the data
  /// So many outputs, from the first one named, come as one vector in their place.
  std::size_t first_joined = 0, joined_count = 0;
};

/// Throws a PluginError if the formula fails or misuses the builder.
Nodes build_formula(Graph& graph, const th_formula& formula, const FormulaRequest& request);

}  // namespace thetahat::distributions

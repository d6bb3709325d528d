// What a search must know of a model's mixtures (McLachlan and Peel 2000): the likelihood has
// several optima, components may switch labels, and a component may not be needed, or may shrink
// onto a few rows.
#pragma once

#include <vector>

#include "modelling/model/label_switches.hpp"

namespace thetahat::model {

/// The handing of one component's weight to another. If the cost is 0, the two components coincide
/// or the first has no weight, and the data say nothing of the first's own `parameters`.
struct ComponentMerger {
  Node cost;  ///< in log likelihood
  std::vector<std::uint32_t> parameters;
};

/// All nodes are functions of the working parameters.
struct Mixtures {
  std::vector<Nodes> starts;  ///< the model's own start comes first; empty without a mixture
  std::vector<LabelSwitch> label_switches;
  std::vector<ComponentMerger> mergers;
  /// The sum over continuous mixtures of the greatest log density at any row.
  Node peak;
  /// The least expected number of rows for each own parameter, among components that are much
  /// narrower than another; infinite if no component is that narrow.
  Node fewest_rows;
  /// Whether a mixture's weights or components differ from row to row.
  bool has_covariates = false;
};

Mixtures find_mixtures(const ModelStatements& model, const Centring& centring,
                       const graph::Rows& rows);

}  // namespace thetahat::model

// What a search must know of a model's mixtures: their likelihood has several optima, their
// components may swap, and one of them may not be needed, or may shrink onto a few rows.
#pragma once

#include <vector>

#include "modelling/model/label_switches.hpp"

namespace thetahat::model {

/// A component whose weight is handed to another. If that costs nothing, the two coincide or the
/// one has no weight, and the data say nothing of its own parameters.
struct ComponentMerger {
  Node cost;  ///< in log likelihood
  std::vector<std::uint32_t> parameters;
};

/// All its nodes are of the working parameters.
struct Mixtures {
  std::vector<Nodes> starts;  ///< the first is the model's own; none if it has no mixture to fit
  std::vector<LabelSwitch> swaps;
  std::vector<ComponentMerger> mergers;
  /// The sum over continuous mixtures of the greatest log density at any row.
  Node peak;
  /// Among components that are much narrower than another, the fewest rows for each parameter of
  /// its own that one of them expects; infinite if there is none.
  Node thinnest;
  /// Whether a mixture's weights or components differ from row to row.
  bool has_covariates = false;
};

Mixtures find_mixtures(const ModelStatements& model, const Centring& centring,
                       const graph::Rows& rows);

}  // namespace thetahat::model

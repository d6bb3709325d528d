// What a posterior must know of a prior beyond its density.
#pragma once

#include <vector>

#include "modelling/model/statements.hpp"

namespace thetahat::model {

struct Model;

/// A parameter whose prior has a spread that is itself estimated. Half of that prior lies below
/// `location`, and 68% within about `scale` of it.
struct Nested {
  std::uint32_t parameter;
  bool is_log;  ///< `location` and `scale` describe the log of a positive parameter
  Node location, scale;
};

/// All nodes are functions of the working parameters.
struct PriorOutline {
  /// The log of the prior's probability within the parameters' bounds, by which the evidence is
  /// divided. None unless that is known, as it is not for a flat prior.
  Node log_mass;
  /// Each level's locations and scales read no parameter of that level or a later one.
  std::vector<std::vector<Nested>> hierarchy;
  /// The TH_FORM of each parameter's posterior.
  std::vector<std::uint32_t> forms;
};

/// For each statement of the likelihood, the number of its factor, from 0. Statements in different
/// factors share no parameter, not even through the prior, so their parameters' posteriors are
/// independent.
std::vector<std::size_t> independent_factors(const ModelStatements& statements);

/// `model` must have its bounds and its centring.
PriorOutline outline_prior(const ModelStatements& statements, const Model& model);

}  // namespace thetahat::model

// What a posterior must know of a prior beyond its density.
#pragma once

#include <optional>
#include <set>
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

/// Parameters on the whole line with a joint prior, whose covariance is itself estimated.
struct NestedVector {
  std::vector<std::uint32_t> parameters;
  Nodes location;
  Nodes covariance;  ///< a triangle: see triangle.hpp
  /// If the prior is normal, its place in the model's `prior`.
  std::optional<std::size_t> normal_term;
};

struct HierarchyLevel {
  std::vector<Nested> singles;
  std::vector<NestedVector> vectors;
};

/// All nodes are functions of the working parameters.
struct PriorOutline {
  /// The log of the prior's probability within the parameters' bounds, by which the evidence is
  /// divided. None unless that is known, as it is not for a flat prior.
  Node log_mass;
  /// Each level's locations and scales read no parameter of that level or a later one.
  std::vector<HierarchyLevel> hierarchy;
  /// The TH_FORM of each parameter's posterior.
  std::vector<std::uint32_t> forms;
};

/// For each statement of the likelihood, the number of its factor, from 0. Statements in different
/// factors share no parameter, not even through the prior, so their parameters' posteriors are
/// independent.
std::vector<std::size_t> independent_factors(const ModelStatements& statements);

/// The parameters that may be in a NestedVector, and so must not be changed by centring.
std::set<std::uint32_t> in_nested_vectors(const ModelStatements& statements);

/// `model` must have its bounds and its centring.
PriorOutline outline_prior(const ModelStatements& statements, const Model& model);

}  // namespace thetahat::model

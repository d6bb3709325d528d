// A model with random effects, in the form in which they are integrated out.
//
// Each continuous effect is a function of one *variable* for each level. A normal effect is its
// mean plus a variable, and the variables of one grouping have a covariance. Any other effect is a
// transform of a variable on the whole line. Variable k is the node parameter(first_variable + k).
#pragma once
#include <optional>

#include "modelling/model/model.hpp"

namespace thetahat::model {

/// The columns whose combinations are the levels of some effects.
struct Grouping {
  Nodes by;
  std::vector<std::string> names;
  std::vector<compiler::LevelsPointer> labels;  ///< null for a column of numbers
  std::size_t first_variable = 0, width = 0;
  Nodes covariance;  ///< a triangle; 1 on the diagonal for a variable that is not normal
  /// What its effects' distributions read of the data, which must be the same within a level.
  Nodes level_data;
};

struct EffectVariable {
  std::size_t grouping;
  Node log_prior;  ///< of a variable that is not normal, with its Jacobian; else none
  Node start;
};

struct LatentClass {
  Node column;  ///< it stays in the nodes, for each class to take its place
  std::vector<double> values;
  Node log_prior;
};

struct NamedEffect {
  std::string name;
  std::size_t grouping;
  Node value;
  Node variance;  ///< NaN if its family gives none
};

/// y - offset = X b + Z variables + errors, whose variance is scale / precision.
struct LinearForm {
  Node response;
  std::vector<std::uint32_t> coefficients;
  Nodes x, z;
  Node scale;      ///< one number
  Node precision;  ///< it has parameters only if the sd is no multiple of a column
};

struct MarginalModel {
  std::uint32_t first_variable = 0;
  Location where;  ///< of the first effect
  std::vector<Grouping> groupings;
  std::vector<EffectVariable> variables;  ///< grouping after grouping
  std::vector<LatentClass> classes;
  std::vector<NamedEffect> effects;
  std::vector<Observation> likelihood;  ///< given the variables, and of the working parameters
  /// If the model is normal and linear, and the effects' covariances are the same for all levels.
  std::optional<LinearForm> linear;

  Node weights, copies;  ///< see ModelOptions; each may be none
  bool is_restricted = false;
  std::size_t points = 0;  ///< of quadrature for each variable; 0 to find how many are needed
};

/// Marks the effects' parameters in `model`, and adds to its centring.
MarginalModel build_marginal_model(const ModelStatements& statements, Model& model,
                                   const graph::Rows& rows, const ModelOptions& options);

/// For a model that has a marginal one: whether its effects are normal, and enter with the
/// coefficients a family that is concave in them.
bool needs_one_search(const Model& model);

}  // namespace thetahat::model

// A method's `model` and `prior`, compiled: which outcomes follow which distributions.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/experiment/experiment.hpp"
#include "modelling/compiler/compiler.hpp"

namespace thetahat::model {

/// `outcome ~ distribution`, for each of `extent` values.
struct Observation {
  distributions::DistributionPointer distribution;
  Node outcome;      ///< of a vector, its first element
  std::string name;  ///< the outcome's name, for messages
  graph::Extent extent = per_row;
  Nodes further_outcomes;  ///< of a vector, its other elements

  Nodes outcomes() const;
  /// The distribution's operands, then the outcomes.
  Nodes nodes() const;
};

/// A statement such as u[g] ~ normal(0, tau) in a model, whose effects are to be integrated out.
struct EffectTerm {
  Location where;
  std::vector<std::string> names;  ///< of its effects: several, if they are a vector
  Nodes by;                        ///< the columns in the brackets
  std::vector<std::string> by_names;
  std::vector<compiler::LevelsPointer>
      labels;  ///< for each of those columns; null unless it is text
  /// Its operands may read the columns of earlier terms.
  distributions::DistributionPointer distribution;
  Nodes columns;  ///< that stand for its effects, in slots that no data set has
};

/// Likewise under a sampler, for which each level's effects are parameters.
struct SampledEffects {
  Nodes by;
  Node is_seen;  ///< whether a row's level has parameters
  distributions::DistributionPointer distribution;
  std::vector<Nodes> parameters;  ///< for each of its effects, those of all levels
};

struct ModelStatements {
  std::unique_ptr<compiler::Parameters> parameters;
  compiler::Compiler compiler;  ///< with the parameters and the statements' definitions
  std::vector<Observation> likelihood, prior;
  std::vector<Observation> prior_terms;  ///< the prior again, with an array's elements apart
  Node loss, penalty;                    ///< or none
  std::map<std::string, Node> expression_options;  ///< the estimator's, by name
  /// With effects, `likelihood` is that of a typical level, for starts and checks of the data, and
  /// `conditional` is the one that reads the effects.
  std::vector<EffectTerm> effects;
  std::vector<Observation> conditional;
  std::vector<SampledEffects> sampled_effects;
  /// Under a sampler effects are parameters. These must hold on every row for their priors to
  /// apply.
  std::vector<std::pair<Node, std::string>> level_conditions;
};

/// `blank` has the method's scope and rows, and learns the labels of the parameters' truths. Throws
/// an InputError.
ModelStatements compile_statements(const compiler::Compiler& blank,
                                   const experiment::MethodEntry& method);

}  // namespace thetahat::model

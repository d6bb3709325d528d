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

struct ModelStatements {
  std::unique_ptr<compiler::Parameters> parameters;
  compiler::Compiler compiler;  ///< with the parameters and the statements' definitions
  std::vector<Observation> likelihood, prior;
  std::vector<Observation> prior_terms;  ///< the prior again, with an array's elements apart
  Node loss, penalty;                    ///< or none
};

/// `blank` has the method's scope and rows, and learns the labels of the parameters' truths. Throws
/// an InputError.
ModelStatements compile_statements(const compiler::Compiler& blank,
                                   const experiment::MethodEntry& method);

}  // namespace thetahat::model

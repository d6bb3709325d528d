// What later methods can read of a method, besides its estimands.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "inference/procedures/staged.hpp"
#include "modelling/model/statements.hpp"

namespace thetahat::plan {

/// A method on the data, or on a resample of them. Its nodes are of the user's parameters.
struct Form {
  graph::RowChoice rows{};  ///< its `kept` is null, as the plan that has those may move
  std::vector<procedures::EarlierResult> results;

  // These are set only if a later method may read it.
  std::map<std::string, compiler::Value> parameters, definitions;
  std::vector<std::size_t> parameter_places;
  /// Its estimands and the aggregates in its definitions, with what each row adds to them, if that
  /// is known.
  std::map<Node, model::Estimand, graph::ById> linearised;
};

/// The places among a form's results of those that `nodes` read. The data have `slots` of their
/// own.
std::vector<std::size_t> results_in(NodeSpan nodes, std::size_t slots);

/// Whether a node of a definition is one number that only the method's own rows give.
bool is_of_fitted_rows(Node node, std::size_t slots);

void add_definitions(Form& form, const model::ModelStatements& statements,
                     const std::vector<model::Estimand>& estimands);

void add_linearised(Form& form, const fit::Method& method, const model::ModelStatements& statements,
                    const std::vector<model::Estimand>& estimands, std::size_t slots);

}  // namespace thetahat::plan

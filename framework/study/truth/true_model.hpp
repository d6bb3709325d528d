// The simulator read as a model: the distribution of each simulated column, given earlier columns.
#pragma once

#include <map>
#include <optional>

#include "modelling/model/statements.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::truth {

struct TrueModel {
  /// One for each column that `simulate` draws with `~`. An outcome is the node that reads a slot.
  std::vector<model::Observation> conditionals;
  std::map<std::size_t, Node> defined;  ///< the columns that `=` defines, by slot
  bool shares_draws = false;            ///< whether a draw is made once for each level of a column
};

/// Compiles the true model in `graph`, with `stand_ins` in place of the scenario's values of the
/// same names. Gives nothing if rows are sampled, are filtered by `where` or share draws, or if a
/// stand-in is read where a constant is needed.
std::optional<TrueModel> true_model(const scenario::ScenarioData& data, Graph& graph,
                                    const loader::Registry& registry,
                                    const std::map<std::string, compiler::Value>& stand_ins = {});

/// The same, but also where rows are filtered or share draws. The conditionals then show how each
/// column is drawn, but their product is not the density of the rows.
std::optional<TrueModel> simulator_statements(
    const scenario::ScenarioData& data, Graph& graph, const loader::Registry& registry,
    const std::map<std::string, compiler::Value>& stand_ins);

}  // namespace thetahat::truth

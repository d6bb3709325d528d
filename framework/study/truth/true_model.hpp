// The simulator read as a model: the distribution of each simulated column, given those before it.
#pragma once

#include <map>
#include <optional>

#include "modelling/model/statements.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::truth {

struct TrueModel {
  std::vector<model::Observation> laws;  ///< their outcomes are the slots' columns
  std::map<std::size_t, Node> defined;   ///< what `=` makes, by slot
};

/// Compiles it in `graph`, with `stand_ins` in place of the scenario's values of those names. Gives
/// nothing if its rows are filtered or share draws, or if a stand-in is where a constant must be.
std::optional<TrueModel> true_model(const scenario::ScenarioData& data, Graph& graph,
                                    const loader::Registry& registry,
                                    const std::map<std::string, compiler::Value>& stand_ins = {});

/// The slots that nodes of a method's graph read.
scenario::Slots slots_in(NodeSpan nodes);

/// Whether a slot differs at random from row to row.
bool is_random_by_row(const scenario::ScenarioData& data, std::size_t slot);

}  // namespace thetahat::truth

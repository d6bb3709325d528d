// The ends of intervals that a row may miss and still be scored, as a missing end is an open one.
#pragma once

#include <string>
#include <vector>

#include "modelling/model/statements.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::scenario {

class OpenEnds {
 public:
  /// `others` are what else each row must have, such as its weight; some may be no node.
  OpenEnds(const ScenarioData& data, const std::vector<model::Observation>& likelihood,
           Nodes others);

  /// Whether the fit reads the slot only for the end of an interval.
  bool may_miss(std::size_t slot) const { return optional_.contains(slot); }
  /// For each interval whose ends are missing at random: true in the rows that miss both.
  Nodes without_ends(Graph& graph) const;

  /// Drops those of the scenario's `rows` that miss both ends of an interval, and adds the
  /// interval's name to `lacking` if there are any.
  void drop_rows_without_ends(RowList& rows, std::vector<std::string>& lacking) const;

 private:
  struct Interval {
    std::string name;
    Slots lower, upper;  ///< the slots that each end reads
  };

  const ScenarioData& data_;
  std::vector<Interval> intervals_;
  Slots optional_;
};

}  // namespace thetahat::scenario

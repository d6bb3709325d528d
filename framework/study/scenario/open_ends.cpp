#include "study/scenario/open_ends.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/distributions/censored.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::scenario {

OpenEnds::OpenEnds(const ScenarioData& data, const std::vector<model::Observation>& likelihood,
                   Nodes others)
    : data_(data) {
  std::erase(others, Node());
  // What an aggregate or the simulator reads is needed in every row.
  const auto columns_of = [&](Node end) {
    Slots columns;
    for (const Node part : graph::reachable({&end, 1})) {
      const bool is_column = part->kind == graph::Kind::column;
      if (is_column &&
          (part->index < data.table().columns().size() || data.may_miss(part->index))) {
        columns.insert(part->index);
      } else if (is_column || is_reduction(part->kind)) {
        others.push_back(part);
      }
    }
    optional_.insert(columns.begin(), columns.end());
    return columns;
  };
  for (const model::Observation& observation : likelihood) {
    const bool is_interval = is_interval_censored(*observation.distribution);
    const Nodes needed = is_interval ? observation.distribution->operands() : observation.nodes();
    others.insert(others.end(), needed.begin(), needed.end());
    if (!is_interval) continue;
    intervals_.push_back({observation.name, columns_of(observation.outcome),
                          columns_of(observation.further_outcomes[0])});
  }
  if (intervals_.empty()) return;
  Slots needed = slots_in(others);
  std::erase_if(needed, [&](std::size_t slot) { return slot >= data.slots().size(); });
  needed.merge(data.given_behind(needed));
  for (const std::size_t slot : needed) optional_.erase(slot);
}

Nodes OpenEnds::without_ends(Graph& graph) const {
  const auto misses = [&](const Slots& slots) {
    Node any = graph.constant(0);
    for (const std::size_t slot : slots) {
      if (const Node is_missing = data_.missing_in(slot, graph)) any = either(any, is_missing);
    }
    return any;
  };
  const auto is_early = [&](std::size_t slot) { return data_.misses_with_table(slot); };
  Nodes conditions;
  for (const Interval& interval : intervals_) {
    if (!std::ranges::all_of(interval.lower, is_early) ||
        !std::ranges::all_of(interval.upper, is_early))
      conditions.push_back(both(misses(interval.lower), misses(interval.upper)));
  }
  return conditions;
}

void OpenEnds::drop_rows_without_ends(RowList& rows, std::vector<std::string>& lacking) const {
  const auto misses = [&](const Slots& columns, std::size_t row) {
    return std::ranges::any_of(columns, [&](std::size_t column) {
      return column < data_.table().columns().size() && data_.population() == nullptr &&
             std::isnan(data_.table().columns()[column].values[data_.table_rows()[row]]);
    });
  };
  for (const Interval& interval : intervals_) {
    const std::size_t before = rows.size();
    rows.keep_if([&](std::size_t row) {
      return !misses(interval.lower, row) || !misses(interval.upper, row);
    });
    if (rows.size() < before) lacking.push_back("each end of " + interval.name);
  }
}

}  // namespace thetahat::scenario

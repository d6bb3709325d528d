#include "study/scenario/open_ends.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/distributions/censored.hpp"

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
      if (is_column && part->index < data.table().columns().size()) {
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
  for (const std::size_t column : data.given_behind(slots_in(others))) optional_.erase(column);
}

void OpenEnds::drop_rows_without_ends(RowList& rows, std::vector<std::string>& lacking) const {
  const auto misses = [&](const Slots& columns, std::size_t row) {
    return std::ranges::any_of(columns, [&](std::size_t column) {
      return std::isnan(data_.table().columns()[column].values[data_.table_rows()[row]]);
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

#include "app/services/compute/solving.hpp"

#include "base/errors/input_error.hpp"

namespace thetahat::services {

plan::Plan::Levels LevelChooser::next(const store::Catalogue& catalogue,
                                      const store::Store& store) {
  measures::LevelSearches searches;
  for (std::size_t scenario = 0; scenario < catalogue.scenarios.size(); ++scenario) {
    const std::vector<store::Cell>& cells = catalogue.scenarios[scenario].cells;
    for (std::size_t m = 0; m < cells.size(); ++m) {
      if (!measures::LevelSearches::takes(catalogue.goal, cells[m])) continue;
      if (!measured_.contains(cells[m].key))
        measured_[cells[m].key] =
            measures::measure_performance(store, cells[m], catalogue.replications);
      searches.add(catalogue, scenario, m, measured_.at(cells[m].key));
    }
  }
  plan::Plan::Levels levels;
  for (const auto& [place, search] : searches) {
    if (const std::optional<std::size_t> level = search.next()) levels.emplace(place.first, *level);
  }
  if (!levels.empty() || catalogue.goal.measure != "rejection") return levels;
  for (const auto& [place, search] : searches) {
    if (search.solution()) continue;
    for (const auto& [other, solved] : searches) {
      const std::optional<measures::Solution> solution = solved.solution();
      if (solution && other.second == place.second && !search.tried().contains(solution->level) &&
          measures::factors_apart(catalogue, search, solved) == 1)
        levels.emplace(place.first, solution->level);
    }
  }
  return levels;
}

void refuse_shards_of_search(const experiment::Experiment& experiment) {
  if (!experiment.solve) return;
  throw InputError(
      experiment.grid.back().name.where,
      "[solve] cannot be run in shards, as each level depends on all the results before it",
      "run it on one machine with --jobs, or give the levels in [grid]");
}

}  // namespace thetahat::services

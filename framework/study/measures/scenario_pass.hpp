// All of a scenario's measures, from one reading of its results.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "study/measures/comparisons.hpp"
#include "study/measures/performance.hpp"

namespace thetahat::measures {

struct CellMeasures {
  Performance performance;
  std::vector<Comparison>
      comparisons;  ///< with the scenario's baseline; none for that, or if hidden
};

/// Called with each chunk of each cell, in order, with the cell's place in its scenario.
using ChunkVisitor = std::function<void(std::size_t method, const store::Block& chunk)>;

/// The measures of each cell. Throws an InputError if the store lacks any of the `replications`.
std::vector<CellMeasures> measure_scenario(const store::Store& store,
                                           const store::ScenarioEntry& scenario,
                                           std::uint64_t replications,
                                           const ChunkVisitor& visit = {});

}  // namespace thetahat::measures

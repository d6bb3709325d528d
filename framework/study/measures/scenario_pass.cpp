#include "study/measures/scenario_pass.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "study/measures/performance_tally.hpp"
#include "study/store/block_reader.hpp"

namespace thetahat::measures {
namespace {

struct CellPass {
  CellPass(const store::Store& store, const store::Cell& cell, const store::Cell& baseline,
           std::uint64_t replications)
      : reader(store, cell, replications), tally(cell, replications) {
    if (&cell != &baseline && !cell.is_hidden) comparison.emplace(cell, baseline);
  }

  store::BlockReader reader;
  PerformanceTally tally;
  std::optional<ComparisonTally> comparison;
  const store::Block* chunk = nullptr;
};

}  // namespace

// The cells' chunks differ in length but nest, so the readers advance together.
std::vector<CellMeasures> measure_scenario(const store::Store& store,
                                           const store::ScenarioEntry& scenario,
                                           std::uint64_t replications, const ChunkVisitor& visit) {
  std::deque<CellPass> passes;
  for (const store::Cell& cell : scenario.cells)
    passes.emplace_back(store, cell, scenario.cells[scenario.baseline()], replications);

  for (std::uint64_t at = 0, next = replications; at < replications;
       at = std::exchange(next, replications)) {
    for (std::size_t method = 0; method < passes.size(); ++method) {
      CellPass& pass = passes[method];
      if (pass.chunk == nullptr || pass.chunk->range().end() == at) {
        pass.chunk = pass.reader.next();
        pass.tally.add(*pass.chunk);
        if (visit) visit(method, *pass.chunk);
      }
      next = std::min(next, pass.chunk->range().end());
      if (!pass.comparison) continue;
      const store::Block& baseline = *passes[scenario.baseline()].chunk;
      if (pass.chunk->range().first == at || baseline.range().first == at)
        pass.comparison->add(*pass.chunk, baseline);
    }
  }

  std::vector<CellMeasures> measures;
  for (CellPass& pass : passes) {
    measures.push_back({pass.tally.finish(store)});
    if (pass.comparison) measures.back().comparisons = pass.comparison->comparisons();
  }
  return measures;
}

}  // namespace thetahat::measures

#include "study/measures/performance.hpp"

#include <algorithm>

#include "study/measures/performance_tally.hpp"
#include "study/store/block_reader.hpp"

namespace thetahat::measures {

const Figure* EstimandPerformance::find(std::string_view name) const {
  const auto found = std::ranges::find(measures, name, &Measure::name);
  return found == measures.end() ? nullptr : &found->figure;
}

Performance measure_performance(const store::Store& store, const store::Cell& cell,
                                std::uint64_t replications) {
  PerformanceTally tally(cell, replications);
  store::BlockReader reader(store, cell, replications);
  while (const store::Block* chunk = reader.next()) tally.add(*chunk);
  return tally.finish(store);
}

}  // namespace thetahat::measures

#include "study/measures/scenario_pass.hpp"

#include <gtest/gtest.h>

#include "study/store/sample_results.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace measures;

namespace {

/// Replication i estimates each of its estimands as `factor` times i.
SampleFits counting(std::size_t estimands, double factor) {
  SampleFits fits(3000);
  for (std::size_t i = 0; i < fits.size(); ++i) fits[i].estimates.assign(estimands, {factor * i});
  return fits;
}

// The baseline's chunks are 512 long, and the others' 1024 and 256.
TEST(ScenarioPass, PairsReplicationsWhateverTheLengthsOfTheChunks) {
  const ScratchFolder folder;
  store::Store store = store::Store::open_to_write(folder.path(), false);
  store::ScenarioEntry scenario;
  for (const std::size_t estimands : {20, 1, 40}) {
    store::Cell& cell = scenario.cells.emplace_back(store::Cell{.key = std::to_string(estimands)});
    for (std::size_t i = 0; i < estimands; ++i) cell.estimands.push_back({std::to_string(i)});
    add_cut_at_random(store, cell.key, counting(estimands, std::ssize(scenario.cells)), estimands);
  }
  const std::vector<CellMeasures> cells = measure_scenario(store, scenario, 3000);
  EXPECT_TRUE(cells[0].comparisons.empty());
  for (const std::size_t method : {1, 2}) {
    // 0 to R - 1 have the mean (R - 1)/2 and the variance R (R + 1)/12.
    const Figure difference = cells[method].comparisons.at(0).difference;
    EXPECT_EQ(difference.replications, 3000);
    EXPECT_NEAR(difference.value, method * 1499.5, 1e-9);
    EXPECT_NEAR(difference.mcse, method * std::sqrt(3001 / 12.0), 1e-9);
    EXPECT_NEAR(cells[method].performance.estimands[0].find("mean")->value, (method + 1) * 1499.5,
                1e-9);
  }
}

}  // namespace
}  // namespace thetahat::testing

// The catalogue that a plan makes of an experiment.
#include <gmock/gmock.h>

#include "study/plan/planning.hpp"

namespace thetahat::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Scenarios, AreTheGroupsThatWhereLeavesAtEachGridPoint) {
  const store::Catalogue catalogue = catalogue_of(R"toml(
grid.least = [1, 2, 3]
data = { file = "plots.csv", where = "dose >= least", by = "soil" }
method = [{ estimator = "statistic", derive.m = "mean(yield)" }])toml",
                                                  field_trial);
  std::vector<std::string> levels;
  for (const store::ScenarioEntry& entry : catalogue.scenarios)
    levels.push_back(entry.levels.at(0) + ' ' + entry.levels.at(1));
  EXPECT_THAT(catalogue.factors, ElementsAre("least", "soil"));
  ASSERT_THAT(levels, ElementsAre("1 clay", "1 loam", "1 sand", "2 clay", "2 loam", "2 sand",
                                  "3 loam", "3 sand"));

  // Loam has the same row at every point, and so is fitted once. Clay loses a row.
  const auto key = [&](std::size_t scenario) { return catalogue.scenarios[scenario].cells[0].key; };
  EXPECT_EQ(key(1), key(4));
  EXPECT_NE(key(0), key(3));
}

TEST(MissingValues, CostOnlyTheMethodsThatReadThemTheirRowsAndTheirRivals) {
  const store::Catalogue catalogue = catalogue_of(R"toml(
data.file = "plots.csv"
method = [{ name = "normal", model = "yield ~ normal" },
          { name = "wet", model = "yield ~ normal(b*rain, 1)", parameters = ["b"] },
          { name = "gamma", model = "yield ~ gamma" }])toml",
                                                  field_trial);
  EXPECT_THAT(catalogue.warnings,
              ElementsAre(HasSubstr("'normal' and 'wet' are fitted to different rows"),
                          "the method 'wet' leaves out 2 of 6 rows, where rain is missing"));
  const std::vector<store::Cell>& cells = catalogue.scenarios.at(0).cells;
  EXPECT_EQ(cells[0].aic_group, cells[2].aic_group);
  EXPECT_NE(cells[0].aic_group, cells[1].aic_group);
}

const std::string gamma_study = R"toml(
replications = 2
constants = { shape = 2, rate = 3 }
data = { rows = 20, simulate = "x ~ gamma(shape, rate)" }
[[method]]
)toml";

TEST(Warnings, NameTheEstimandsWithoutATruthUnlessTruthsAreOff) {
  const std::string study = gamma_study + "model = 'x ~ gamma'\nderive.middle = 'median(x)'\n";
  EXPECT_THAT(catalogue_of(study).warnings, ElementsAre(HasSubstr("no truth for middle")));
  EXPECT_THAT(catalogue_of(study + "truth = false").warnings, IsEmpty());
}

TEST(Warnings, QueryATruthTakenByNameFromAnotherFamily) {
  const std::string study = gamma_study + "model = 'x ~ weibull'\ntruth.scale = 1\n";
  EXPECT_THAT(catalogue_of(study).warnings,
              ElementsAre(AllOf(HasSubstr("truth of shape by name"), HasSubstr("another family"))));
  EXPECT_THAT(catalogue_of(study + "truth.shape = 'shape'").warnings, IsEmpty());
}

TEST(Warnings, QueryTheReplicationOfFixedData) {
  EXPECT_THAT(catalogue_of(R"toml(
replications = 5
data.columns.x = [1, 2]
method = [{ model = "x ~ normal" }])toml")
                  .warnings,
              Contains(HasSubstr("every replication has the same data")));
}

// The Cramér-Rao bound of a Poisson rate is rate/n.
TEST(Bounds, FollowTheGridAndLapseWhenAMethodDropsRows) {
  const store::Catalogue catalogue = catalogue_of(R"toml(
replications = 2
grid.rate = [3, 12]
data = { file = "plots.csv", simulate = "y ~ poisson(rate)" }
method = [{ name = "all", model = "y ~ poisson" },
          { name = "wet", model = "y ~ poisson", derive.wet = "mean(rain)" }])toml",
                                                  field_trial);
  const auto bound = [&](std::size_t scenario, std::size_t method) {
    return catalogue.scenarios.at(scenario).cells.at(method).estimands.at(0).least_variance;
  };
  EXPECT_NEAR(bound(0, 0).value(), 0.5, 1e-7);
  EXPECT_NEAR(bound(1, 0).value(), 2, 1e-7);
  EXPECT_EQ(bound(0, 1), std::nullopt);
}

}  // namespace
}  // namespace thetahat::testing

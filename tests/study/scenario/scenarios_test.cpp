// A scenario's values, rows and random numbers. The expected values can be read off the few numbers
// in each experiment.
#include <gmock/gmock.h>

#include "study/scenario/data_sets.hpp"
#include "support/experiments.hpp"

namespace thetahat::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string any_method = "\nmethod = [{ estimator = 'statistic', derive.n = 'rows' }]";

/// Each group as "label: rows", with the rows' places in the table.
std::vector<std::string> described(const scenario::RowGroups& groups) {
  std::vector<std::string> all;
  for (const auto& group : groups) {
    std::string& line = all.emplace_back(group->label + ":");
    for (std::size_t i = 0; i < group->rows.size(); ++i)
      line += ' ' + std::to_string(group->rows[i]);
  }
  return all;
}

std::vector<double> simulated(const scenario::ScenarioData& data, const std::string& name,
                              std::uint32_t replication = 0) {
  const std::size_t slot = data.made().at(name).first_slot;
  scenario::DataGenerator generator(data, {slot});
  generator.generate(replication);
  const double* column = generator.data().columns[slot];
  return {column, column + data.rows()};
}

TEST(Grid, TheLastFactorRunsFastest) {
  const ExperimentFolder study("grid = { a = [1, 2], b = [1, 2, 3] }\ndata.columns.x = [0]" +
                               any_method);
  const std::vector<experiment::Factor>& grid = study.experiment.grid;
  EXPECT_EQ(scenario::grid_size(grid), 6U);
  EXPECT_THAT(scenario::levels_at(grid, 1), ElementsAre(0, 1));
  EXPECT_THAT(scenario::levels_at(grid, 5), ElementsAre(1, 2));
}

TEST(Constants, MayUseFactorsAndOneAnotherInAnyOrder) {
  const ExperimentFolder study(R"toml(
constants = { total = "sum(parts)", parts = "[1, 2]*k", other = 5 }
grid.k = [1, 10]
data.columns.x = [0])toml" + any_method);
  const scenario::ScenarioValues values(study.experiment, bundled_plugins(), 1);
  EXPECT_EQ(values.canonical({"total", "k"}), "k=10;total=30;");
  EXPECT_THAT(values.with_dependencies({"total"}), ElementsAre("k", "parts", "total"));
  EXPECT_THAT(values.with_dependencies({"total"}, {"parts"}), ElementsAre("total"));
}

TEST(Where, MayFollowAFactor) {
  const Scenarios study(R"(
grid.least = [2, 3, 4]
data = { file = "plots.csv", where = "dose >= least and soil != 'loam'" })" +
                            any_method,
                        field_trial);
  EXPECT_THAT(described(study.groups_at(0)), ElementsAre(": 2 3 5"));
  EXPECT_THAT(described(study.groups_at(1)), ElementsAre(": 5"));
  EXPECT_THAT(input_error_of([&] { study.groups_at(2); }), HasSubstr("keeps no row at least=4"));
}

TEST(Where, DropsARowThatItCannotJudgeEvenIfNegated) {
  const Scenarios study("data = { file = 'plots.csv', where = 'not rain > 35' }" + any_method,
                        field_trial);
  EXPECT_THAT(described(study.groups_at(0)), ElementsAre(": 0 2"));
}

TEST(By, GivesTheGroupsInSortedOrListedOrder) {
  const std::string by_soil = "data.file = 'plots.csv'\ndata.by = 'soil'" + any_method;
  EXPECT_THAT(described(Scenarios(by_soil, field_trial).groups_at(0)),
              ElementsAre("clay: 1 3", "loam: 4", "sand: 0 2 5"));
  const Scenarios listed(by_soil + "\ndata.levels.soil = ['sand', 'peat', 'clay', 'loam']",
                         field_trial);
  EXPECT_THAT(described(listed.groups_at(0)), ElementsAre("sand: 0 2 5", "clay: 1 3", "loam: 4"));
}

TEST(By, DropsTheRowsThatHaveNoGroup) {
  const Scenarios study("data = { file = 'plots.csv', by = 'rain' }" + any_method, field_trial);
  EXPECT_THAT(described(study.groups_at(0)), ElementsAre("10: 0", "30: 2", "40: 3", "60: 5"));
}

TEST(RandomNumbers, AreSharedByScenariosThatDifferOnlyInWhatAMethodReads) {
  const Scenarios study(R"toml(
grid.shift = [0, 100]
data = { rows = 5, simulate = "x ~ normal(0, 1)" }
method = [{ estimator = "statistic", derive.v = "mean(x) + shift" }])toml");
  EXPECT_EQ(simulated(study.data_at(0), "x"), simulated(study.data_at(1), "x"));
}

TEST(RandomNumbers, DifferByReplicationAndByWhatTheSimulatorReads) {
  const Scenarios study(R"toml(
grid.m = [0, 100]
data = { rows = 5, simulate = "e ~ normal(0, 1); x = m + e" })toml" +
                        any_method);
  EXPECT_NE(simulated(study.data_at(0), "e"), simulated(study.data_at(1), "e"));
  EXPECT_NE(simulated(study.data_at(0), "e"), simulated(study.data_at(0), "e", 1));
}

TEST(RandomNumbers, IgnoreTheSpacingOfTheSimulator) {
  const auto draws_of = [](const std::string& simulate) {
    const Scenarios study("data = { rows = 9, simulate = '" + simulate + "' }" + any_method);
    return simulated(study.data_at(0), "x");
  };
  EXPECT_EQ(draws_of("x~normal(0,1)"), draws_of(" x ~ normal( 0.0, 1 )  # standard"));
}

TEST(RowChoice, IsOfTheKeptRowsThatASimulatedConditionLeaves) {
  const Scenarios study(R"toml(
[data]
columns.x = [1, 2, 3, 4, 5, 6]
simulate = "y = 10*x"
where = "y != 40"
[[method]]
model = "y ~ normal")toml");
  const scenario::ScenarioData data = study.data_at(0);
  const std::size_t y = data.made().at("y").first_slot;
  scenario::DataGenerator generator(data, {y});
  const RowList kept(std::vector<std::uint32_t>{0, 3, 5});
  graph::RowSelection rows(generator.data(), row_choice(data, {y}, kept));
  generator.generate(0);
  rows.load();
  const double* column = rows.data().columns[y];
  EXPECT_THAT(std::vector(column, column + rows.data().rows), ElementsAre(10, 60));
}

}  // namespace
}  // namespace thetahat::testing

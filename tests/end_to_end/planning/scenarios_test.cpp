// The grid, data sources and truths, seen through the program's tables. The expected
// values are arithmetic on the few numbers in each experiment.
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// For each line, its cells in these columns, joined by spaces.
Strings cells(const std::vector<Record>& lines, const Strings& columns) {
  Strings all;
  for (const Record& line : lines) {
    std::string joined;
    for (const std::string& column : columns) joined += ' ' + line.at(column);
    all.push_back(joined.substr(1));
  }
  return all;
}

/// A method with just these entries of `derive`.
std::string statistic(const std::string& entries) {
  return "\n[[method]]\nestimator = 'statistic'\nderive = { " + entries + " }\n";
}

TEST(Grid, TheLastFactorRunsFastestWithinEachSource) {
  const Trial trial(R"(
grid = { z = [2, 1], a = ["up", "down"] }
data = [{ name = "p", columns.x = [1] }, { name = "q", columns.x = [10] }])" +
                    statistic(R"-(v = "z*mean(x)*if(a == 'up', 1, -1)")-"));
  EXPECT_THAT(cells(trial.all("estimates"), {"scenario", "data", "z", "a", "estimate"}),
              ElementsAre("1 p 2 up 2", "2 p 2 down -2", "3 p 1 up 1", "4 p 1 down -1",
                          "5 q 2 up 20", "6 q 2 down -20", "7 q 1 up 10", "8 q 1 down -10"));
}

const std::map<std::string, std::string> plots{{"plots.csv",
                                                "soil,dose,yield,rain\n"
                                                "sand,1,2,10\n"
                                                "clay,1,5,NA\n"
                                                "sand,2,4,30\n"
                                                "clay,2,9,40\n"
                                                "loam,3,7,NA\n"
                                                "sand,3,9,60\n"}};

TEST(Sources, WhereOnSimulatedColumnsChoosesAnewInEachReplication) {
  const Trial trial(R"toml(
replications = 500
data = { rows = 40, simulate = "u ~ uniform(0, 1)", where = "u < 0.25" })toml" +
                    statistic("kept = 'rows', over = 'sum(u >= 0.25)'"));
  const auto measure = [&](const char* estimand, const char* name) {
    return trial.one("performance", {{"estimand", estimand}, {"measure", name}});
  };
  EXPECT_EQ(measure("over", "mean").number("value"), 0);
  for (const auto& [name, binomial] : {std::pair{"mean", 10.0}, {"variance", 7.5}}) {
    const Record line = measure("kept", name);
    EXPECT_NEAR(line.number("value"), binomial, 4 * line.number("mcse"));
  }
}

TEST(Sources, ByFitsEachGroupToItsOwnRows) {
  const Trial trial("data = { file = 'plots.csv', by = 'soil' }" + statistic("m = 'mean(yield)'"),
                    plots);
  EXPECT_THAT(cells(trial.all("estimates"), {"soil", "estimate"}),
              ElementsAre("clay 7", "loam 7", "sand 5"));
}

TEST(Sources, TheFirstLevelIsTheBaselineOfALinearPredictor) {
  const Trial trial(R"toml(
data = { file = "plots.csv", levels.soil = ["sand", "clay", "loam"] }
method = [{ model = "yield ~ normal(linear(b, soil), 1)", parameters = ["b"] }])toml",
                    plots);
  EXPECT_THAT(cells(trial.all("estimates"), {"estimand"}),
              ElementsAre("b[intercept]", "b[soil=clay]", "b[soil=loam]"));
  EXPECT_NEAR(trial.estimate("b[intercept]").number("estimate"), 5, 1e-9);
  EXPECT_NEAR(trial.estimate("b[soil=clay]").number("estimate"), 2, 1e-9);
}

TEST(Sources, ALevelThatWhereRemovesGetsNoParameter) {
  const Trial trial(R"toml(
data = { file = "plots.csv", where = "soil != 'clay'" }
method = [{ model = "yield ~ normal(m[soil], 1)", parameters = ["m"] }])toml",
                    plots);
  EXPECT_THAT(cells(trial.all("estimates"), {"estimand"}), ElementsAre("m[loam]", "m[sand]"));
  EXPECT_NEAR(trial.estimate("m[sand]").number("estimate"), 5, 1e-9);
}

TEST(Sources, EachMethodDropsOnlyTheRowsThatItCannotRead) {
  const Trial trial(R"toml(
data.file = "plots.csv"
method = [{ name = "all", model = "yield ~ normal" },
          { name = "wet", model = "yield ~ poisson(r*rain)", parameters = ["r"] }])toml",
                    plots);
  EXPECT_THAT(cells(trial.all("fits"), {"method", "rows"}), ElementsAre("all 6", "wet 4"));
  EXPECT_NEAR(trial.estimate("r").number("estimate"), 24.0 / 140, 1e-9);
  EXPECT_THAT(trial.outcome.err,
              AllOf(HasSubstr("'wet' leaves out 2 of 6 rows"), HasSubstr("AICs cannot be")));
}

TEST(Sources, ASimulatorAddsColumnsToAFilesRows) {
  const Trial trial(R"toml(
replications = 2000
constants.slope = 3
data = { file = "plots.csv", simulate = "y ~ normal(slope*dose, 1)" }
method = [{ model = "y ~ normal(slope*dose, 1)", parameters = ["slope"] }])toml",
                    plots);
  const Record bias = trial.one("performance", {{"measure", "bias"}});
  const Record variance = trial.one("performance", {{"measure", "variance"}});
  EXPECT_NEAR(bias.number("value"), 0, 4 * bias.number("mcse"));
  EXPECT_NEAR(variance.number("value"), 1.0 / 28, 4 * variance.number("mcse"));  // 1/sum(dose^2)
}

TEST(Sources, WeightsCountAsRepeatedRows) {
  const std::string methods = R"toml(
[[method]]
name = "gamma"
model = "y ~ gamma"
[[method]]
name = "poisson"
model = "y ~ poisson(exp(a + b*x))"
parameters = ["a", "b"]
[[method]]
name = "summary"
estimator = "statistic"
derive = { v = "var(y)", q = "quantile(y, 0.3)", top = "max(y)" })toml";
  const Trial weighted(
      "[data]\nweights = 'w'\n"
      "columns = { x = [0, 1, 2, 3, 4], y = [1, 4, 3, 8, 99], w = [3, 1, 2, 2, 0] }" +
      methods);
  const Trial repeated(
      "data.columns = { x = [0, 0, 0, 1, 2, 2, 3, 3], y = [1, 1, 1, 4, 3, 3, 8, 8] }" + methods);
  for (const char* name : {"shape", "rate", "a", "b", "v", "q", "top"}) {
    EXPECT_RELATIVE(weighted.estimate(name).number("estimate"),
                    repeated.estimate(name).number("estimate"), 1e-8);
  }
  for (const char* name : {"shape", "b"}) {
    EXPECT_RELATIVE(weighted.estimate(name).number("se"), repeated.estimate(name).number("se"),
                    1e-6);
  }
  EXPECT_RELATIVE(weighted.fit({{"method", "poisson"}}).number("bic"),
                  repeated.fit({{"method", "poisson"}}).number("bic"), 1e-10);
}

const std::string normal_study = R"toml(
replications = 2
constants = { mu = 3, sigma = 2 }
data = { rows = 20, simulate = "x ~ normal(mu, sigma)" }
[[method]]
)toml";

Strings first_truths(const Trial& trial) {
  return cells(trial.all("estimates", {{"replication", "1"}}), {"estimand", "truth"});
}

TEST(Truths, ReachTheTableOfEstimates) {
  const Trial trial(normal_study + R"toml(
model = "x ~ normal(mu, sigma)"
parameters = ["mu", "sigma"]
derive = { ratio = "mu/sigma", gap = "mu - median(x)" }
truth = { sigma = "2*sigma" })toml");
  EXPECT_THAT(first_truths(trial), ElementsAre("mu 3", "sigma 4", "ratio 0.75", "gap "));
}

TEST(Truths, ADrawnValueIsTheTruthOfItsOwnReplication) {
  const Trial trial(R"toml(
replications = 3
data = { rows = 4, draw = "theta ~ normal(0, 100)", simulate = "x ~ normal(theta, 1e-6)" })toml" +
                    statistic("theta = 'mean(x)'"));
  const auto lines = trial.all("estimates");
  EXPECT_GT(std::abs(lines.at(0).number("truth") - lines.at(1).number("truth")), 1e-3);
  for (const Record& line : lines) EXPECT_NEAR(line.number("estimate"), line.number("truth"), 1e-5);
}

TEST(Truths, AMethodMayReadWhatItListsAsKnown) {
  const Trial trial(normal_study +
                    "model = 'x ~ normal(mu, sigma)'\nparameters = ['mu']\nknown = ['sigma']");
  EXPECT_NEAR(trial.estimate("mu", {{"replication", "1"}}).number("se"), 2 / std::sqrt(20), 1e-9);
}

TEST(Truths, RejectionTestsTheNullValueWithoutRecomputing) {
  Trial trial(normal_study + "model = 'x ~ normal(mu, 2)'\nparameters = ['mu']", {},
              {"--set", "replications=2000"});
  EXPECT_EQ(trial.one("performance", {{"measure", "rejection"}}).number("value"), 1);
  trial.run({"--set", "replications=2000", "--set", "null.mu='mu'"});
  EXPECT_THAT(trial.outcome.err, HasSubstr("reusing 2,000 of 2,000"));
  const Record size = trial.one("performance", {{"measure", "rejection"}});
  EXPECT_NEAR(size.number("value"), 0.05, 4 * size.number("mcse"));
}

TEST(Studies, AnEstimatorThatGivesNoErrorsHasNoCoverage) {
  Trial trial(R"toml(
replications = 5
data = { rows = 1, simulate = "x ~ normal(0, 1)" }
method = [{ estimator = "monte_carlo", derive.m = "x", truth.m = 0 }])toml");
  EXPECT_EQ(trial.all("performance", {{"measure", "bias"}}).size(), 1U);
  EXPECT_EQ(trial.all("performance", {{"measure", "coverage"}}).size(), 0U);
  trial.run({"--set", "data.rows=2"});
  EXPECT_EQ(trial.all("performance", {{"measure", "coverage"}}).size(), 1U);
}

}  // namespace
}  // namespace thetahat::testing

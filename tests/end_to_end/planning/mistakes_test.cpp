// An experiment that cannot mean what its author wants is refused before any work.
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;

/// The experiment has « and » around the place that the message must point to.
void expect_refusal(std::string toml, const std::string& problem, const std::string& remedy) {
  const std::string open = "«", close = "»";
  const std::size_t place = toml.find(open);
  toml.erase(toml.find(close), close.size()).erase(place, open.size());
  const std::string before = '\n' + toml.substr(0, place);
  const std::size_t column = before.size() - before.rfind('\n');
  const std::string position =
      "experiment.toml:" + std::to_string(std::ranges::count(before, '\n')) + ':' +
      std::to_string(column) + ':';

  SCOPED_TRACE(toml);
  const Trial trial(toml, {{"d.csv", "g,height,w\na,1,1\nb,2,-1\nc,4,1\n"}});
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_FALSE(std::filesystem::exists(trial.results()));
  for (const std::string& part :
       {position, '|' + std::string(column, ' ') + '^', problem, remedy}) {
    EXPECT_THAT(trial.outcome.err, HasSubstr(part));
  }
}

const std::string some_data = "\ndata.columns.x = [1, 2, 4]\n";
const std::string normal_fit = "\nmethod = [{ model = 'x ~ normal' }]\n";
const std::string height_fit = "\nmethod = [{ model = 'height ~ normal' }]\n";

TEST(Mistakes, ConstantsInACircle) {
  expect_refusal("constants.a = '«a» + 1'" + some_data + normal_fit, "by itself", "a number");
  expect_refusal("constants = { a = 'b', b = '2*«a»' }" + some_data + normal_fit, "by each other",
                 "a number");
}

TEST(Mistakes, ASettingWrittenAmongTheConstants) {
  expect_refusal(some_data + normal_fit + "[constants]\n«replications» = 100", "only a constant",
                 "move it above");
}

TEST(Mistakes, AFactorThatNothingReads) {
  expect_refusal("grid.«n» = [1, 2]" + some_data + normal_fit, "nothing uses", "remove it");
  expect_refusal("grid.«n» = [1, 2]\nconstants.twice = '2*n'" + some_data + normal_fit,
                 "nothing uses", "remove it");
}

TEST(Mistakes, AMisspeltName) {
  expect_refusal("data.file = 'd.csv'\nmethod = [{ model = '«hieght» ~ normal' }]", "hieght",
                 "'height'");
  expect_refusal("null.«maen» = 1" + some_data + normal_fit, "no method estimates", "'mean'");
  expect_refusal(some_data + "method = [{ model = 'x ~ normal', truth.«maen» = 1 }]", "no estimand",
                 "'mean'");
  expect_refusal(some_data + "method = [{ model = 'x ~ normal', estimator = «'mel'» }]", "mel",
                 "'mle'");
  expect_refusal("constants.sigma = 1" + some_data +
                     "method = [{ model = 'x ~ normal', known = [«'sigam'»] }]",
                 "no constant", "'sigma'");
  expect_refusal("data = { file = 'd.csv', by = «'hieght'» }" + height_fit, "hieght", "'height'");
}

TEST(Mistakes, AMethodThatWouldSeeTheTruth) {
  const std::string study = R"(
constants.s = 2
data = { rows = 9, simulate = 'x ~ normal(0, s)' }
[[method]]
estimator = 'statistic'
derive.d = )";
  expect_refusal(study + "'mean(x)/«s»'", "sees the truth", R"(known = ["s"])");
}

TEST(Mistakes, AColumnAndAConstantWithOneName) {
  expect_refusal("constants.x = 1" + some_data + "method = [{ model = '«x» ~ normal' }]",
                 "both in the data and", "rename");
}

TEST(Mistakes, AKeyThatTheEstimatorWouldIgnore) {
  expect_refusal(some_data + "method = [{ model = 'x ~ normal', prior = '«sd» ~ gamma(2, 1)' }]",
                 "would ignore this prior", "\"map\"");
}

TEST(Mistakes, ATruthOfTheWrongShape) {
  expect_refusal(some_data + "method = [{ model = 'x ~ normal', truth.mean = '«[1, 2]»' }]",
                 "has 1 element", "one number for each");
}

TEST(Mistakes, RowsThatCannotBeUsed) {
  expect_refusal("data = { file = 'd.csv', where = '«height > 9»' }" + height_fit, "keeps no row",
                 "check the condition");
  expect_refusal("data = { file = 'd.csv', weights = «'w'» }" + height_fit, "line 3", "0 or more");
  expect_refusal("data = { file = 'd.csv', by = 'g', levels.«g» = ['a', 'b'] }" + height_fit,
                 "'c' on line 4", "add it to the list");
  expect_refusal("data = { rows = 9, simulate = 'x ~ poisson(1)', by = «'x'» }" + normal_fit,
                 "needs a given column", "a factor");
}

TEST(Mistakes, OneThatOnlyTheLastScenarioHas) {
  expect_refusal(
      "grid.n = [10, 2.5]\ndata = { rows = '«n»', simulate = 'x ~ normal(0, 1)' }" + normal_fit,
      "'rows' is 2.5", "whole number");
}

TEST(Mistakes, APlanBeyondTheLimits) {
  expect_refusal("data = { rows = '«10^9»', simulate = 'x ~ normal(0, 1)' }" + normal_fit, "'rows'",
                 "100000000");
  expect_refusal(R"(
data = { rows = «100_000_000», simulate = 'x[5000] ~ normal(0, 1)' }
method = [{ estimator = 'statistic', derive.m = 'mean(sum(x))' }])",
                 "GB of memory", "fewer rows");
  expect_refusal(R"(
data = { rows = 3000, simulate = 'x ~ normal(0, 1); g = row' }
method = [{ model = '«x ~ normal(m[g], 1)»', parameters = ['m'] }])",
                 "3000 parameters", "2,000");
  expect_refusal(R"(
grid.k = { from = 1, to = 40000, count = 40000 }
data = { file = 'd.csv', by = «'g'» })" +
                     height_fit,
                 "100,000 scenarios", "fewer levels");
}

}  // namespace
}  // namespace thetahat::testing

// Studies whose measures are known exactly.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numbers>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

using std::numbers::pi;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Record measure(const Trial& trial, const std::string& name, const std::string& estimand,
               Record wanted = {}) {
  wanted.insert({{"measure", name}, {"estimand", estimand}});
  return trial.one("performance", wanted);
}

void expect_within_four_errors(const Record& measure, double exact) {
  EXPECT_NEAR(measure.number("value"), exact, 4 * measure.number("mcse")) << measure.at("measure");
}

/// `simulate` may be followed by more lines of [data].
Trial study(const std::string& constants, const std::string& simulate, const std::string& method,
            int replications = 100) {
  return Trial(fmt::format(
      "replications = {}\nconstants = {{ {} }}\n[data]\nrows = 20\nsimulate = {}\n[[method]]\n{}",
      replications, constants, simulate, method));
}

Trial study_of_family(const std::string& constants, const std::string& call) {
  return study(constants, "'x ~ " + call + "'",
               "model = 'x ~ " + call.substr(0, call.find('(')) + "'");
}

// The Cramér-Rao bound of a normal mean is sd^2/n.
TEST(Efficiency, IsTheBoundOverTheMse) {
  const Trial trial = study("mean = 1, sd = 3", "'x ~ normal(mean, sd)'", "model = 'x ~ normal'");
  EXPECT_RELATIVE(measure(trial, "efficiency", "mean").number("value"),
                  9.0 / 20 / measure(trial, "mse", "mean").number("value"), 1e-7);
}

TEST(Efficiency, IsAbsentWithoutABound) {
  const Trial trial =
      study("m = 2", "'x ~ uniform(0, m)'", "estimator = 'statistic'\nderive.m = 'mean(x)'");
  EXPECT_GT(measure(trial, "mse", "m").number("value"), 0);
  EXPECT_THAT(trial.all("performance", {{"measure", "efficiency"}}), IsEmpty());
}

TEST(Losses, AreAveragedForScalarsAndArrays) {
  const Trial trial(R"-(
    replications = 4000
    constants = { mu = [1, 2, 3], cost = 3 }
    [losses]
    squared = "(estimate - truth)^2"
    total = "sum((estimate - truth)^2)"
    lopsided = "max(cost*(estimate - truth), truth - estimate)"
    [data]
    rows = 4
    simulate = "x ~ normal(mu, 2)"
    [[method]]
    estimator = "statistic"
    derive = { mu = "[mean(x[0]), mean(x[1]), mean(x[2])]", first = "mean(x[0])", free = "sd(x[0])" }
    truth = { first = "mu[0]" })-");
  double total = 0;
  for (const char* name : {"mu[0]", "mu[1]", "mu[2]"}) {
    const Record mse = measure(trial, "mse", name);
    EXPECT_NEAR(measure(trial, "squared", name).number("value"), mse.number("value"), 1e-12);
    EXPECT_NEAR(measure(trial, "squared", name).number("mcse"), mse.number("mcse"), 1e-12);
    total += mse.number("value");
  }
  EXPECT_NEAR(measure(trial, "total", "mu").number("value"), total, 1e-12);
  expect_within_four_errors(measure(trial, "total", "mu"), 3);
  expect_within_four_errors(measure(trial, "lopsided", "first"), 4 / std::sqrt(2 * pi));
  EXPECT_THAT(trial.all("performance", {{"estimand", "free"}, {"measure", "squared"}}), IsEmpty());
}

// The posterior variance is 1/(1 + n), and the posterior's interval covers a drawn truth exactly.
TEST(Losses, GiveTheBayesRiskForADrawnTruth) {
  const Trial trial(R"-(
    replications = 10_000
    losses.squared = "(estimate - truth)^2"
    [data]
    rows = 3
    draw = "mu ~ normal(0, 1)"
    simulate = "x ~ normal(mu, 1)"
    [[method]]
    model = "x ~ normal(mu, 1)"
    parameters = ["mu"]
    prior = "mu ~ normal(0, 1)"
    estimator = "map")-");
  expect_within_four_errors(measure(trial, "squared", "mu"), 0.25);
  expect_within_four_errors(measure(trial, "coverage", "mu"), 0.95);
  // The posterior mean is off by a normal with variance 1/4, and KL is half its square.
  expect_within_four_errors(measure(trial, "kl", ""), 0.125);
}

TEST(Divergence, IsThatOfEachFitFromTheTruth) {
  const Trial trial = study_of_family("mean = 1, sd = 2", "normal(mean, sd)");
  const std::vector<Record> means = trial.all("estimates", {{"estimand", "mean"}});
  const std::vector<Record> sds = trial.all("estimates", {{"estimand", "sd"}});
  double total = 0;
  for (std::size_t i = 0; i < means.size(); ++i) {
    const double s = sds[i].number("estimate");
    total +=
        std::log(s / 2) + (4 + std::pow(means[i].number("estimate") - 1, 2)) / (2 * s * s) - 0.5;
  }
  EXPECT_NEAR(measure(trial, "kl", "").number("value"), total / 100, 1e-12);
}

// The fitted values' squared errors sum to a chi-squared with 2 degrees of freedom.
TEST(Divergence, IsAveragedOverFixedCovariates) {
  const Trial trial = study("a = 1, b = 2", "'x = row; y ~ normal(a + b*x, 1)'",
                            "model = 'y ~ normal(a + b*x, 1)'\nparameters = ['a', 'b']", 4000);
  expect_within_four_errors(measure(trial, "kl", ""), 2.0 / 2 / 20);
}

TEST(Divergence, IsInfiniteIfAFitRulesOutWhatCanHappen) {
  EXPECT_EQ(measure(study_of_family("p = 0.05", "bernoulli(p)"), "kl", "").at("value"), "inf");
}

// The z test's power is pnorm(d - z) + pnorm(-d - z), here for d = 0 and 2.
TEST(Power, IsTheRejectionOfTheNullValue) {
  const Trial trial(R"-(
    replications = 10_000
    grid.mu = [5, 6]
    null.mu = 5
    data = { rows = 4, simulate = "x ~ normal(mu, 1)" }
    method = [{ model = "x ~ normal(mu, 1)", parameters = ["mu"] }])-");
  expect_within_four_errors(measure(trial, "rejection", "mu", {{"mu", "5"}}), 0.05);
  expect_within_four_errors(measure(trial, "rejection", "mu", {{"mu", "6"}}), 0.5160052740);
  EXPECT_THAT(trial.outcome.out, HasSubstr("rejection"));
}

// The mean of 5 groups of 4 has a variance of 4/5 + 1/20.
TEST(Simulation, DrawsOnceForEachGroup) {
  const Trial trial =
      study("m = 0", "'g = floor(row/4); u[g] ~ normal(0, 2); x ~ normal(m + u[g], 1)'",
            "estimator = 'statistic'\nderive.m = 'mean(x)'", 10'000);
  expect_within_four_errors(measure(trial, "variance", "m"), 0.85);
}

// The kept rows have sum(x^2) = 14, and the slope's variance and bound are 1 over that.
TEST(Simulation, AddsColumnsToAFile) {
  const Trial trial(R"-(
    replications = 10_000
    constants.b = 2
    data = { file = "d.csv", where = "g == 'in'", simulate = "y ~ normal(b*x, 1)" }
    method = [{ model = "y ~ normal(b*x, 1)", parameters = ["b"] }])-",
                    {{"d.csv", "x,g\n1,in\n50,out\n2,in\n3,in\n"}});
  expect_within_four_errors(measure(trial, "bias", "b"), 0);
  expect_within_four_errors(measure(trial, "variance", "b"), 1.0 / 14);
  EXPECT_RELATIVE(measure(trial, "efficiency", "b").number("value"),
                  1.0 / 14 / measure(trial, "mse", "b").number("value"), 0.01);
}

TEST(Comparisons, ArePairedOnTheReplicationsUsableForBoth) {
  const Trial trial(R"-(
    replications = 5000
    constants.mean = 1
    losses.absolute = "abs(estimate - truth)"
    data = { rows = 3, simulate = "x ~ poisson(mean)" }
    method = [
      { name = "first", model = "x ~ normal" },
      { name = "second", estimator = "statistic", derive = { mean = "median(x)" } },
    ])-");
  const auto firsts = trial.all("estimates", {{"method", "first"}, {"estimand", "mean"}});
  const auto seconds = trial.all("estimates", {{"method", "second"}});
  double count = 0, sum = 0, squares = 0, absolute = 0;
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (firsts[i].at("status") != "ok") continue;  // three equal counts
    const double first = firsts[i].number("estimate") - 1;
    const double second = seconds[i].number("estimate") - 1;
    count += 1;
    sum += second * second - first * first;
    squares += std::pow(second * second - first * first, 2);
    absolute += std::abs(second) - std::abs(first);
  }
  const auto compared = [&](const std::string& name) {
    return trial.one("comparisons",
                     {{"method", "second"}, {"baseline", "first"}, {"measure", name}});
  };
  ASSERT_LT(count, 4600);
  EXPECT_EQ(compared("mse").number("replications"), count);
  EXPECT_NEAR(compared("mse").number("difference"), sum / count, 1e-12);
  EXPECT_NEAR(compared("mse").number("mcse"),
              std::sqrt((squares - sum * sum / count) / (count - 1) / count), 1e-12);
  EXPECT_NEAR(compared("absolute").number("difference"), absolute / count, 1e-12);
  EXPECT_NEAR(compared("failure_rate").number("difference"), count / 5000 - 1, 1e-12);
  EXPECT_THAT(trial.all("comparisons", {{"measure", "coverage"}}), IsEmpty());
}

}  // namespace
}  // namespace thetahat::testing

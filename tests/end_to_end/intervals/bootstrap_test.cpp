// With 40,000 resamples an end has a Monte Carlo error of about 0.014 of the standard error, and
// the standard error one of 0.4%. The tolerances are some four times those.
#include <array>

#include "end_to_end/intervals/sample.hpp"

namespace thetahat::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

std::string by_bootstrap(const std::string& kind, const std::string& method) {
  return fmt::format("interval = {{ name = '{}', resamples = 40_000 }}\n{}", kind, method);
}

constexpr const char* mean_of_t = "estimator = 'statistic'\nderive = { mean = 'mean(t)' }";

void expect_near_ends(const Record& estimate, double lower, double upper) {
  EXPECT_NEAR(estimate.number("lower"), lower, 0.06 * estimate.number("se"));
  EXPECT_NEAR(estimate.number("upper"), upper, 0.09 * estimate.number("se"));  // the long tail
}

// scipy.stats.bootstrap with a million resamples. The ideal error is sqrt(sum((t - mean)^2))/n.
TEST(Bootstrap, OfAMeanMatchesScipy) {
  for (const char* method : {mean_of_t, "model = 't ~ normal'"}) {
    const Record percentile = fit_sample("", by_bootstrap("percentile", method)).estimate("mean");
    expect_near_ends(percentile, 1.5417, 4.775);
    EXPECT_RELATIVE(percentile.number("se"), std::sqrt(99.5825) / 12, 0.015);
    expect_near_ends(fit_sample("", by_bootstrap("bca", method)).estimate("mean"), 1.725, 5.125);
  }
}

// scipy.stats.bootstrap on the table written out.
TEST(Bootstrap, TreatsWeightsAsTheTableWrittenOut) {
  for (const auto& [keys, csv] :
       {std::pair<std::string, std::string>{"weights = 'w'", sample_csv}, {"", written_out()}}) {
    expect_near_ends(fit_sample(keys, by_bootstrap("percentile", mean_of_t), csv).estimate("mean"),
                     2.0684, 5.0947);
    expect_near_ends(fit_sample(keys, by_bootstrap("bca", mean_of_t), csv).estimate("mean"), 2.2105,
                     5.3158);
  }
}

// Each value is a cluster of three equal rows, so the answers are those for the values alone.
TEST(Bootstrap, KeepsClustersTogether) {
  const std::string rows = std::string(sample_csv).substr(std::string(sample_csv).find('\n') + 1);
  const std::string thrice = sample_csv + rows + rows;
  const auto interval = [&](const char* kind) {
    return fit_sample("cluster = 't'", by_bootstrap(kind, mean_of_t), thrice).estimate("mean");
  };
  expect_near_ends(interval("percentile"), 1.5417, 4.775);
  expect_near_ends(interval("bca"), 1.725, 5.125);
}

TEST(Bootstrap, DrawsTheSameClustersWhetherRowsAreWeightedOrRepeated) {
  const std::string method = by_bootstrap("bca", mean_of_t);
  const Record repeated = fit_sample("cluster = 'site'", method, written_out()).estimate("mean");
  const Record weighted = fit_sample("cluster = 'site'\nweights = 'w'", method).estimate("mean");
  EXPECT_RELATIVE(weighted.number("se"), repeated.number("se"), 0.015);
  expect_near_ends(weighted, repeated.number("lower"), repeated.number("upper"));
}

// The median of a resample of 5 is at most the k-th value with probability P(binomial(5, k/5) >=
// 3): 0.05792, 0.31744, 0.68256, 0.94208.
TEST(Bootstrap, OfAMedianHasItsExactDistribution) {
  const auto at_level = [](double level) {
    return Trial(fmt::format(
                     "level = {}\n[data]\ncolumns = {{ u = [3, 1, 5, 2, 4] }}\n[[method]]\n{}",
                     level,
                     by_bootstrap("percentile", "estimator = 'statistic'\nderive.m = 'median(u)'")))
        .estimate("m");
  };
  expect_ends(at_level(0.9), 1, 5, 0);
  expect_ends(at_level(0.87), 2, 4, 0);
  EXPECT_RELATIVE(at_level(0.9).number("se"), std::sqrt(2 * (4 * 0.05792 + 0.25952)), 0.015);
}

// The mean of 12 exponential draws is their true mean times a gamma(12, 12): scipy's gamma.ppf.
TEST(Bootstrap, ParametricDrawsFromTheFit) {
  const Trial trial = fit_sample(
      "", by_bootstrap("parametric", "model = 't ~ exponential'\nderive.mean = '1/rate'"));
  expect_near_ends(trial.estimate("mean"), 3.025 * 0.51671459, 3.025 * 1.64016988);
  EXPECT_RELATIVE(trial.estimate("mean").number("se"), 3.025 / std::sqrt(12), 0.015);
  expect_ends(trial.estimate("rate"), 1 / trial.estimate("mean").number("upper"),
              1 / trial.estimate("mean").number("lower"), 1e-6);
}

// With the sd known and x held fixed, the slope is normal with an error of 2/sqrt(sum(x^2)).
TEST(Bootstrap, ParametricKeepsTheCovariates) {
  const Record slope =
      fit_sample("", by_bootstrap("parametric", "model = 't ~ normal(b*x, 2)'\nparameters = ['b']"))
          .estimate("b");
  const double se = 2 / std::sqrt(41.87);
  EXPECT_RELATIVE(slope.number("se"), se, 0.015);
  expect_near_ends(slope, slope.number("estimate") - 1.96 * se,
                   slope.number("estimate") + 1.96 * se);
}

// A resample of n different values is constant with probability n^(1 - n): 1/64, then 1/2.
TEST(Bootstrap, CountsFailedResamplesAndWithholdsTheIntervalIfTheyAreMany) {
  const auto fit = [](const std::string& values) {
    return Trial(fmt::format("[data]\ncolumns.u = [{}]\n[[method]]\n{}", values,
                             by_bootstrap("percentile", "model = 'u ~ normal'")));
  };
  const Trial few = fit("1, 2, 4, 8");
  EXPECT_NEAR(few.fit().number("message"), 40'000 / 64.0, 100);
  EXPECT_THAT(few.fit().at("message"), ContainsRegex("of 40000 resamples .*no_maximum"));
  EXPECT_LT(few.estimate("mean").number("lower"), 3.75);

  const Trial many = fit("1, 2");
  EXPECT_EQ(many.fit().at("status"), "ok");
  EXPECT_THAT(many.fit().at("message"), HasSubstr("too many"));
  const Record mean = many.estimate("mean");
  EXPECT_EQ(mean.at("estimate"), "1.5");
  EXPECT_EQ(mean.at("se") + mean.at("lower") + mean.at("upper"), "");
}

TEST(Bootstrap, IsRefusedWhereItCannotWork) {
  const std::string censored =
      "model = 't ~ censored(exponential(r), right = y > 9)'\nparameters = ['r']";
  for (const auto& [keys, method, reason] : std::vector<std::array<std::string, 3>>{
           {"", mean_of_t, "needs a likelihood"},
           {"weights = 'w'", "model = 't ~ normal'", "cannot take weights"},
           {"", censored, "resample the rows"},
           {"", "model = 't ~ normal'\nse = 'sandwich'", "errors of its own"}}) {
    const Outcome outcome = fit_sample(keys, by_bootstrap("parametric", method)).outcome;
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
}

TEST(Intervals, HaveTheSameBytesForAnyJobs) {
  const std::string study = R"-(
    replications = 23
    method = [
      { name = "a", model = "x ~ gamma", interval = { name = "percentile", resamples = 100 } },
      { name = "b", model = "x ~ gamma", interval = { name = "bca", resamples = 100 } },
      { name = "c", model = "x ~ weibull", se = "observed", interval = { name = "parametric", resamples = 100 } },
      { name = "d", model = "x ~ weibull", interval = "profile" },
      { name = "e", model = "x ~ weibull", se = "sandwich" },
    ]
    [data]
    rows = 30
    simulate = "c = floor(row/2); x ~ gamma(2, 1)"
    where = "x > 0.3"
    cluster = "c")-";
  const Trial alone(study, {}, {"--jobs", "1"});
  const std::vector<Record> estimates = alone.all("estimates");
  ASSERT_EQ(estimates.size(), 23U * 5 * 2);
  for (const Record& each : estimates) EXPECT_LT(each.number("lower"), each.number("upper"));
  EXPECT_TRUE(Trial(study, {}, {"--jobs", "5"}).all("estimates") == estimates);
}

}  // namespace
}  // namespace thetahat::testing

// From its 257th replication on, a study of a small model fits many data sets at once.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "end_to_end/fast_paths/agreement.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;

struct Case {
  std::string simulate, method, data;
  int rows = 40;
};

/// The method "single" also has an estimand with an error of its own, which no batch serves.
std::string both_ways(const Case& study) {
  return fmt::format(R"toml(
    replications = 600
    [data]
    rows = {0}
    simulate = "{1}"
    {2}
    [[method]]
    name = "batch"
    {3}
    [[method]]
    name = "single"
    {3}
    derive.own = {{ estimate = "1", se = "1" }})toml",
                     study.rows, study.simulate, study.data, study.method);
}

void expect_single_fits(const Case& study) {
  SCOPED_TRACE(both_ways(study));
  const Trial trial(both_ways(study));
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  std::vector<Record> single = trial.all("estimates", {{"method", "single"}});
  std::erase_if(single, [](const Record& line) { return line.at("estimand") == "own"; });
  expect_alike(trial.all("estimates", {{"method", "batch"}}), single,
               {"estimate", "se", "lower", "upper", "df", "p_value", "truth", "status"}, 1e-6);
  expect_alike(trial.all("fits", {{"method", "batch"}}), trial.all("fits", {{"method", "single"}}),
               {"status", "message", "rows", "log_likelihood", "aic", "bic", "objective"}, 1e-9);
}

const std::string covariate = "x ~ normal(1, 1); ";
const std::string two_coefficients = "\nparameters = ['a', 'b']";
const std::string logistic = "model = 'y ~ bernoulli(inv_logit(a + b*x))'" + two_coefficients;
const std::string censored_lives = "life ~ weibull(1.5, 2); t = min(life, 3); alive = life > 3";
const std::string censored_weibull =
    "model = 't ~ censored(weibull(k, s), right = alive)'\nparameters = ['k', 's']";

/// Some of these have no rows, a single value, or one outside the support.
TEST(BatchFit, HasTheClosedFormsOfSingleFits) {
  for (const auto& [simulate, family] :
       std::map<std::string, std::string>{{"normal(1, 2)", "normal"},
                                          {"gamma(2, 1)", "gamma"},
                                          {"bernoulli(0.2)", "bernoulli"},
                                          {"normal(1.5, 1)", "exponential"}}) {
    expect_single_fits({"x ~ " + simulate + "; w ~ poisson(2); keep ~ bernoulli(0.7)",
                        "model = 'x ~ " + family + "'", "where = 'keep'\nweights = 'w'", 5});
  }
}

TEST(BatchFit, FindsTheMaximaOfSingleFits) {
  expect_single_fits({censored_lives, censored_weibull});
  expect_single_fits({covariate + "y ~ bernoulli(inv_logit(x - 1))", logistic});
  expect_single_fits({covariate + "y ~ gamma(100, 100*exp(-x))",
                      "model = 'y ~ gamma(k, k*exp(-a - b*x))'\nparameters = ['a', 'b', 'k']"});
  expect_single_fits({covariate + "g = floor(row/10); y ~ poisson(exp(x/2 + g/4))",
                      "model = 'y ~ poisson(exp(linear(b, x, factor(g))))'\nparameters = ['b']"});
  expect_single_fits({covariate + "g = floor(row/20); y ~ normal(g + x, 2)",
                      "model = 'y ~ normal(m[g] + b*x, s)'\nparameters = ['m', 'b', 's']"});
}

TEST(BatchFit, TakesWeightsAndLeavesOutMissingRows) {
  const std::string rows =
      "z ~ normal(1, 1); y ~ bernoulli(inv_logit(z - 1)); lost ~ bernoulli(0.2); "
      "x = if(lost, missing, z); count ~ poisson(2); share ~ uniform(0.1, 0.2)";
  for (const char* data : {"", "weights = 'count'", "weights = 'share'", "where = 'count > 0'"})
    expect_single_fits({rows, logistic, data});
  for (const std::string& model : {logistic, std::string("model = 'z ~ normal'")})
    expect_single_fits({rows, model + "\nse = 'observed'", "weights = 'share'"});
}

TEST(BatchFit, DerivesEstimandsAndTheirIntervals) {
  for (const char* interval : {"wald", "transformed"}) {
    expect_single_fits(
        {censored_lives,
         fmt::format("{}\ninterval = '{}'\nderive.median = 's*log(2)^(1/k)'\ntruth.median = 1.57",
                     censored_weibull, interval)});
  }
}

TEST(BatchFit, LeavesSeparationAndActiveBoundsToSingleFits) {
  const std::string rows = covariate + "y ~ bernoulli(inv_logit(2*x - 2))";
  expect_single_fits({rows, logistic, "", 9});
  for (const char* bounds : {"lower = 1.8", "upper = 2.2", "lower = 1.5, upper = 3"}) {
    expect_single_fits(
        {rows, fmt::format("model = 'y ~ bernoulli(inv_logit(a + b*x))'\nparameters = {{ a = {{}}, "
                           "b = {{ {} }} }}",
                           bounds)});
  }
  expect_single_fits({"x ~ bernoulli(0.1); y ~ bernoulli(0.5)", logistic, "", 12});
}

const std::string searched_study = both_ways({censored_lives, censored_weibull, "", 7});

/// Rounding tells the two paths apart. Without it, the tests above would compare one with itself.
TEST(BatchFit, BeginsAfterTheTimedReplications) {
  const Trial trial(searched_study);
  const auto errors = [&](const char* method, bool is_late) {
    Strings all;
    for (const Record& line : trial.all("estimates", {{"method", method}, {"estimand", "k"}})) {
      if ((line.number("replication") > 256) == is_late) all.push_back(line.at("se"));
    }
    return all;
  };
  EXPECT_EQ(errors("batch", false), errors("single", false));
  EXPECT_NE(errors("batch", true), errors("single", true));
}

TEST(BatchFit, HasTheSameBitsHoweverTheWorkIsCut) {
  // The first meets irregular data sets, and the second a guard that turns out both ways.
  for (const std::string& toml :
       {searched_study,
        both_ways({covariate + "y ~ gamma(100, 100*exp(-x))",
                   "model = 'y ~ gamma(k, k*exp(-a - b*x))'\nparameters = ['a', 'b', 'k']"})}) {
    const std::vector<Record> alone = Trial(toml, {}, {"--jobs", "1"}).all("estimates");
    EXPECT_TRUE(alone == Trial(toml, {}, {"--jobs", "3"}).all("estimates"));
    EXPECT_TRUE(alone == Trial(toml, {}, {}, {"THETAHAT_SIMD=avx2"}).all("estimates"));
    Trial extended(toml, {}, {"--set", "replications=301"});
    extended.run();
    EXPECT_TRUE(alone == extended.all("estimates"));
    EXPECT_THAT(run_program({"verify", extended.results(), "--sample", "100"}).out,
                HasSubstr("200 of 200 recomputed fits have the same bits"));
  }
}

TEST(BatchFit, IsReplayedWithItsSearch) {
  const Trial trial(both_ways({censored_lives, censored_weibull}));
  const Outcome outcome =
      run_program({"replay", trial.results(), "--replication", "400", "--method", "batch"});
  EXPECT_THAT(outcome.out, HasSubstr("point 2: objective"));
  EXPECT_THAT(outcome.out, HasSubstr("the store has the same bits"));
}

TEST(BatchFit, ChargesACrashToItsOwnDataSet) {
  const Trial trial(R"toml(
    replications = 700
    data = { rows = 4, simulate = "x ~ exponential(0.7)" }
    [[method]]
    name = "sound"
    model = "x ~ exponential"
    [[method]]
    name = "brittle"
    model = "x ~ brittle")toml",
                    {}, {"--plugins", BUILD_DIR "/tests/fixtures/brittle.so"});
  const std::vector<Record> sound = trial.all("estimates", {{"method", "sound"}}),
                            brittle = trial.all("estimates", {{"method", "brittle"}});
  ASSERT_EQ(brittle.size(), 700U);
  int late_crashes = 0;
  for (std::size_t i = 0; i < brittle.size(); ++i) {
    const bool crashes = sound[i].number("estimate") > 3;
    EXPECT_EQ(brittle[i].at("status"), crashes ? "crashed" : "ok") << i;
    late_crashes += crashes && i >= 256 ? 1 : 0;
  }
  EXPECT_GT(late_crashes, 0);
}

}  // namespace
}  // namespace thetahat::testing

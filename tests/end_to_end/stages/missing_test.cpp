// Values that are missing: dropped, kept or imputed.
#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {
namespace {

/// y is missing at random, given x, and its mean is 1.
const std::string gaps = R"toml(
[data]
rows = 120
simulate = "x ~ normal(0, 1); full ~ normal(1 + x, 1); seen ~ bernoulli(inv_logit(1 - x)); y = if(seen, full, missing)"
)toml";
const std::string least_squares = "estimator = 'least_squares'\n";
const std::string imputer = method(
    "imputer", "hidden = true\nmodel = 'y ~ normal(c + d*x, t)'\nparameters = ['c', 'd', 't']\n" +
                   least_squares);
const std::string level = "model = 'y ~ normal(mu, s)'\nparameters = ['mu', 's']\n" + least_squares;

TEST(Missing, IsDroppedWhereAFailureOfArithmeticIsNot) {
  const Trial trial(
      gaps + method("dropping", level) +
      method("counting", "model = 'gap = is_missing(y); gap ~ bernoulli(p)'\nparameters = ['p']"));
  EXPECT_NEAR(trial.fit({{"method", "dropping"}}).number("rows"),
              120 * (1 - figure(trial, "p", "estimate")), 1e-4);
  const Trial invalid("[data]\nrows = 30\nsimulate = 'x ~ normal(0, 1); y = sqrt(x)'" +
                      method("m", level));
  EXPECT_EQ(invalid.fit().at("status"), "invalid_data");
}

TEST(Missing, IsNoReasonToDropARowWhoseValueIsOnlyTestedOrReplaced) {
  const std::string filled = method("filled", "model = 'z = if(is_missing(y), 10, y); z ~ normal'");
  for (const std::string data : {"[data]\ncolumns.y = [1, nan, 3, 6]\n",
                                 "[data]\ncolumns.v = [1, 2, 3, 6]\nsimulate = 'k ~ uniform(0, 1); "
                                 "y = if(v == 2 and k > 0, missing, v)'\n"}) {
    EXPECT_NEAR(figure(Trial(data + filled), "mean", "estimate"), 5, 1e-9) << data;
    const Trial needed(data +
                       method("m", "model = 'y ~ normal'\nderive.gaps = 'sum(is_missing(y))'"));
    EXPECT_THAT(needed.outcome.err, ::testing::HasSubstr("never true"));
  }
}

TEST(Missing, IsWeightedForByAModelOfResponse) {
  const Trial trial("replications = 400" + gaps +
                    method("response",
                           "model = 'has = not is_missing(y); p = inv_logit(linear(g, x)); has ~ "
                           "bernoulli(p)'\nparameters = ['g']\nhidden = true") +
                    method("weighted", level + "weights = '1/response.p'\ntruth.mu = 1"));
  EXPECT_NEAR(trial.one("performance", {{"estimand", "mu"}, {"measure", "bias"}}).number("value"),
              0, 0.04);
}

TEST(Missing, KeptInAMultivariateNormalGivesAndersonsEstimate) {
  // Anderson (1957): the complete rows' line, at the mean of every x.
  const Trial trial(
      gaps + imputer +
      method("all", "model = 'x ~ normal'\nderive.line = 'imputer.c + imputer.d*mean'") +
      method("joint",
             "model = '(x, y) ~ multivariate_normal(m, S)'\nparameters = ['m', 'S']\nmissing = "
             "'keep'"));
  EXPECT_NEAR(figure(trial, "m[1]", "estimate"), figure(trial, "line", "estimate"), 1e-6);
  EXPECT_EQ(trial.fit({{"method", "joint"}}).number("rows"), 120);
}

TEST(Missing, KeptPassesOverTheStatementsThatLackAValue) {
  const Trial trial(gaps + imputer + method("all", "model = 'x ~ normal'") +
                    method("both",
                           "model = 'x ~ normal(m, u); y ~ normal(a + b*x, s)'\nparameters = ['m', "
                           "'u', 'a', 'b', 's']\nmissing = 'keep'"));
  EXPECT_NEAR(figure(trial, "m", "estimate"), figure(trial, "mean", "estimate"), 1e-6);
  EXPECT_NEAR(figure(trial, "b", "estimate"), figure(trial, "d", "estimate"), 1e-6);
}

TEST(Imputation, RemovesTheBiasOfCompleteCasesAndCovers) {
  const Trial trial(
      "replications = 1500" + gaps + imputer + method("complete", level + "truth.mu = 1") +
      method("imputed", level + "truth.mu = 1\nimpute = { from = 'imputer', times = 10 }"));
  const auto measure = [&](const char* of, const char* name) {
    return trial.one("performance", {{"method", of}, {"estimand", "mu"}, {"measure", name}})
        .number("value");
  };
  EXPECT_LT(measure("complete", "bias"), -0.2);
  EXPECT_NEAR(measure("imputed", "bias"), 0, 0.015);
  EXPECT_NEAR(measure("imputed", "coverage"), 0.95, 0.02);
}

TEST(Imputation, IsTheSameForAnyJobs) {
  const std::string study =
      "replications = 200" + gaps + imputer + method("imputed", level + "impute.from = 'imputer'");
  EXPECT_EQ(contents(Trial(study, {}, {"--jobs", "1"}).results() / "performance.csv"),
            contents(Trial(study, {}, {"--jobs", "3"}).results() / "performance.csv"));
}

TEST(Imputation, ByChainedEquationsFillsNumbersAndText) {
  std::string rows = "x,smokes,y\n";
  for (int i = 0; i < 90; ++i) {
    const bool smokes = i * 7 % 5 < 2;
    rows += i % 9 == 0 ? "" : std::to_string(i % 11);
    rows += i % 7 == 0 ? ",," : smokes ? ",yes," : ",no,";
    rows += std::to_string(i % 11 + (smokes ? 8 : 0) + i * 13 % 3) + "\n";
  }
  const Trial trial(
      "[data]\nfile = 'd.csv'" +
          method("for_x",
                 "model = 'x ~ normal(linear(g, smokes, y), s)'\nparameters = ['g', 's']\n" +
                     least_squares) +
          method("for_smokes",
                 "model = 'smokes ~ bernoulli(inv_logit(linear(g, y)))'\nparameters = ['g']") +
          method("line",
                 "model = 'y ~ normal(linear(b, x, smokes), s)'\nparameters = ['b', "
                 "'s']\ntest.slope = 'b[x]'\nimpute.from = ['for_smokes', 'for_x']\n" +
                     least_squares),
      {{"d.csv", rows}});
  EXPECT_NEAR(figure(trial, "b[x]", "estimate"), 1, 0.3);
  EXPECT_LT(figure(trial, "slope", "p_value"), 0.001);
  EXPECT_EQ(trial.fit({{"method", "line"}}).number("rows"), 90);
}

TEST(Imputation, IsRefusedWithWhatRubinsRulesDoNotPool) {
  const std::string imputed =
      gaps + imputer + method("imputed", "model = 'y ~ normal'\nimpute.from = 'imputer'");
  for (const char* more :
       {"interval = 'profile'", "interval = 'percentile'", "[predict]\ntarget = 'y'\nfolds = 2"})
    expect_refusal(imputed + more, "impute");
}

}  // namespace
}  // namespace thetahat::testing

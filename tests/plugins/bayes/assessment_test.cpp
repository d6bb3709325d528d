// The options `loo` and `prior_only`, and predictive checks.
#include "plugins/bayes/posteriors.hpp"

namespace thetahat::testing {
namespace {

const std::vector<double> five_values{1.2, -0.4, 2.9, 0.7, 1.6};
const Problem known_sd{"y ~ normal(m, 1)", "['m']", "m ~ normal(0, 2)",
                       "y = [1.2, -0.4, 2.9, 0.7, 1.6]",
                       "check = { spread = 'var(y)', misfit = 'sum((y - m)^2)' }"};

/// Given the other four rows, each is normal with the mean sum/4.25 and the variance 1 + 1/4.25.
double exact_elpd(double y) {
  const double variance = 1 + 1 / 4.25;
  return -std::pow(y - (6 - y) / 4.25, 2) / variance / 2 -
         std::log(2 * std::numbers::pi * variance) / 2;
}

/// Four times a replicate's variance is chi-squared on 4, whose survival function has a formula,
/// and whose quantiles are R's.
void expect_exact_assessment(const Trial& trial, double slack) {
  double elpd = 0;
  for (const double y : five_values) elpd += exact_elpd(y);
  EXPECT_NEAR(trial.fit().number("elpd_loo"), elpd, slack);
  const Record spread = trial.estimate("spread");
  EXPECT_RELATIVE(spread.number("estimate"), 5.86 / 4, 1e-12);
  EXPECT_EQ(spread.at("se"), "");
  EXPECT_NEAR(spread.number("p_value"), std::exp(-2.93) * 3.93, 0.025);
  EXPECT_RELATIVE(spread.number("lower"), 0.4844185571 / 4, 0.2);
  EXPECT_RELATIVE(spread.number("upper"), 11.14328678 / 4, 0.1);
  EXPECT_NEAR(trial.estimate("misfit").number("estimate"),
              5.86 + 5 * (std::pow(1.2 - 6 / 5.25, 2) + 1 / 5.25), slack);
}

TEST(Assessment, IsTheSameByEveryEstimator) {
  for (const char* estimator : {"conjugate", "quadrature", "laplace"})
    expect_exact_assessment(known_sd.by(estimator, "loo = true"), 0.02);
  expect_exact_assessment(known_sd.by("nuts", "loo = true"), 0.2);
  Trial own = known_sd.by("one_normal", "loo = true");
  run_with_users_plugins(own);
  expect_exact_assessment(own, 0.02);
}

TEST(Assessment, WholeWeightsAreRowsWrittenOut) {
  const auto on = [](const char* columns, const char* data) {
    return Problem{"x ~ poisson(r)",
                   "['r']",
                   "r ~ gamma(1, 1)",
                   columns,
                   "check = { zeros = 'sum(x == 0)' }",
                   data}
        .by("conjugate", "loo = true");
  };
  const Trial counted = on("x = [0, 9, 1, 4]\nw = [5, 0, 2, 1]", "weights = 'w'");
  const Trial written = on("x = [0, 0, 0, 0, 0, 1, 1, 4]", "");
  for (const char* column : {"elpd_loo", "elpd_loo_se", "p_loo", "max_pareto_k", "elpd_waic"})
    EXPECT_RELATIVE(counted.fit().number(column), written.fit().number(column), 1e-9) << column;
  EXPECT_EQ(counted.estimate("zeros").number("estimate"), 5);
  for (const char* column : {"lower", "upper", "p_value"})
    EXPECT_NEAR(counted.estimate("zeros").number(column), written.estimate("zeros").number(column),
                0.04);
}

// Both replicates are 0 with the chance 1/3 under a flat prior, and 3/5 after two zeros.
TEST(Assessment, AReplicateThatTiesReachesTheObservedValue) {
  const Problem problem{"x ~ bernoulli(p)", "['p']", "p ~ uniform(0, 1)", "x = [0, 0]",
                        "check = { zeros = 'sum(1 - x)' }"};
  EXPECT_NEAR(problem.by("conjugate").estimate("zeros").number("p_value"), 0.6, 0.03);
  EXPECT_NEAR(problem.by("conjugate", "prior_only = true").estimate("zeros").number("p_value"),
              1.0 / 3, 0.03);
}

TEST(Assessment, ThePriorAloneIsNotBoundedByTheData) {
  const Trial trial = Problem{"y ~ uniform(0, top)", "['top']", "top ~ gamma(2, 1)", line_data}.by(
      "quadrature", "prior_only = true");
  expect_estimate(trial, "top", 2, 1e-7);
  EXPECT_EQ(trial.fit().at("log_evidence"), "");
  Trial own = known_sd.by("one_normal", "prior_only = true");
  run_with_users_plugins(own);
  expect_error(own, "m", 2, 1e-6);
}

// The rival has no parameter, so its rows' densities are exact too.
TEST(Assessment, TheSummaryRanksWithPairedErrors) {
  Problem problem = known_sd;
  problem.more +=
      "\n[[method]]\nname = 'zero'\nmodel = 'y ~ normal(-1, 1)'\n"
      "estimator = { name = 'conjugate', loo = true }\n"
      "[[method]]\nname = 'plain'\nmodel = 'y ~ normal'";
  const Trial trial = problem.by("conjugate", "loo = true");
  double sum = 0, squares = 0;
  for (const double y : five_values) {
    const double gap = exact_elpd(y) + std::pow(y + 1, 2) / 2 + std::log(2 * std::numbers::pi) / 2;
    sum += gap;
    squares += gap * gap;
  }
  const double error = std::sqrt(5 * (squares - sum * sum / 5) / 4);
  EXPECT_THAT(trial.outcome.out,
              ::testing::ContainsRegex(fmt::format("zero .* 2 +{:.1f} +{:.1f} ", sum, error)));
  EXPECT_EQ(trial.fit({{"method", "plain"}}).at("elpd_loo"), "");
  const std::string page = contents(trial.results() / "report.html");
  for (const char* part : {"predicts best", "elpd_loo below the best", "Predictive checks"})
    EXPECT_THAT(page, HasSubstr(part));
  EXPECT_TRUE(std::filesystem::exists(trial.results() / "plots/checks.svg"));
}

TEST(Assessment, ARowThatDecidesAParameterIsFlagged) {
  const Problem problem{"y ~ normal(b*x, 1)", "['b']", "b ~ normal(0, 10)",
                        "x = [-1, 1, 30]\ny = [1, -1, 200]"};
  const Trial trial = problem.by("conjugate", "loo = true");
  EXPECT_GT(trial.fit().number("max_pareto_k"), 0.7);
  expect_status(trial, "ok", "Pareto k");
}

TEST(Assessment, AStudyCountsHowOftenACheckFails) {
  const Trial trial(R"toml(
    replications = 10
    data = { rows = 40, simulate = "y ~ normal(0, 3)" }
    [[method]]
    model = "y ~ normal(m, 1)"
    parameters = ["m"]
    truth = { m = 0 }
    estimator = { name = "conjugate", loo = true }
    check = { spread = "sd(y)", centre = "mean(y)" })toml");
  EXPECT_THAT(trial.outcome.err, ::testing::Not(HasSubstr("warning")));
  for (const auto& [name, share] : {std::pair("spread", 1), std::pair("centre", 0)}) {
    EXPECT_EQ(
        trial.one("performance", {{"estimand", name}, {"measure", "rejection"}}).number("value"),
        share);
  }
  EXPECT_LT(trial.fit({{"replication", "10"}}).number("elpd_loo"), -100);
}

TEST(Assessment, RefusesWhatHasNoAnswer) {
  const auto with = [](const char* more, const char* data = "") {
    return Problem{"y ~ normal(m, 1)", "['m']", "", line_data, more, data};
  };
  expect_refusal(with("check = { c = 'sd(y)' }").by("mle"), "would ignore this check");
  expect_refusal(with("check = { c = 'sd(x)' }").by("nuts"), "reads no outcome");
  expect_refusal(with("check = { c = 'y' }").by("nuts"), "a value for each row");
  expect_refusal(with("check = { m = 'sd(y)' }").by("nuts"), "an estimand already");
  expect_refusal(with("check = { c = 'sd(y)' }\n[null]\nc = 1").by("nuts"), "no null value");
  expect_refusal(with("check = { c = 'sum(row*y)' }", "weights = 'x'").by("nuts"), "'row'");
  expect_refusal(with("", "weights = 'y'").by("nuts", "loo = true"), "not whole");
  expect_refusal(with("").by("nuts", "prior_only = true"), "flat prior");
  expect_refusal(known_sd.by("nuts", "prior_only = true, loo = true"), "none can be left out");
  expect_refusal(Problem{"y ~ censored(exponential(r), right = x > 9)", "['r']", "", line_data,
                         "check = { c = 'sd(y)' }"}
                     .by("nuts"),
                 "remove 'check'");
}

}  // namespace
}  // namespace thetahat::testing

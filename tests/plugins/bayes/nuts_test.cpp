#include "plugins/bayes/posteriors.hpp"

namespace thetahat::testing {
namespace {

const Problem schools{"y ~ normal(theta[school], e)", "['theta', 'mu', 'tau']",
                      "theta ~ normal(mu, tau); mu ~ normal(0, 5); tau ~ half_cauchy(5)",
                      "y = [28, 8, -3, 7, -1, 1, 18, 12]\ne = [15, 10, 16, 11, 9, 11, 10, 18]\n"
                      "school = [1, 2, 3, 4, 5, 6, 7, 8]"};

/// 20,000 draws have errors of about 0.01 sds.
TEST(Nuts, AgreesWithQuadratureUnderEveryKindOfBound) {
  const std::vector<Problem> problems{
      {"y ~ weibull(k, s)", "['k', 's']", "k ~ gamma(2, 1); s ~ lognormal(1, 0.5)", line_data},
      {"y ~ normal(m, 9)", "{ m = { upper = 6 } }", "m ~ normal(0, 5)", line_data},
      {"y ~ uniform(0, top)", "['top']", "top ~ gamma(2, 0.1)", line_data},
      {"y ~ laplace(m, s)", "['m', 's']", "m ~ uniform(5, 8); s ~ exponential(1)", line_data},
      {"x ~ categorical(p)", "['p']", "p ~ dirichlet([1, 2, 3])", "x = [0, 2, 2, 1]"},
      {"x ~ poisson(r)", "['r', 's']", "r ~ lognormal(0, s); s ~ gamma(4, 4)", "x = [4, 2]"},
      {"x ~ normal(t, 1)", "['t', 's']", "t ~ student_t(5, 0, s); s ~ half_normal(1)", "x = [2]"},
      {"y ~ mixture(0.5, normal(a, 2), normal(b, 2))", "['a', 'b']",
       "a ~ normal(7, 5); b ~ normal(7, 5)", line_data}};
  for (const Problem& problem : problems) {
    SCOPED_TRACE(problem.model + problem.prior);
    const Trial sampled = problem.by("nuts", "draws = 5000, evidence = true, acceptance = 0.9");
    const Trial integrated = problem.by("quadrature");
    expect_alike(sampled, integrated, 0.06);
    EXPECT_NEAR(log_evidence(sampled), log_evidence(integrated), 0.03);
  }
}

// Given tau the effects are normal, which leaves one integral for R.
TEST(Nuts, SamplesAFunnelThatIsWrittenCentred) {
  const Trial trial = schools.by("nuts", "evidence = true, draws = 2000");
  expect_estimate(trial, "tau", 3.597705483959, 0.05);
  EXPECT_NEAR(log_evidence(trial), -31.31134735225, 0.05);
  EXPECT_GT(trial.fit().number("min_ess"), 2000);
  EXPECT_LT(schools.by("nuts", "centered = true, draws = 2000").fit().number("min_ess"), 1500);
}

/// The plain non-centred form has a funnel of its own where each group has many rows.
TEST(Nuts, SamplesAHierarchyOfWellMeasuredGroups) {
  Problem precise = schools;
  precise.model = "y ~ normal(theta[school], e/1000)";
  const Trial trial = precise.by("nuts");
  expect_error(trial, "theta[1]", 0.015, 0.1);
  EXPECT_GT(trial.fit().number("min_ess"), 1500);
}

/// One matrix over these parameters would take 800 MB, and a column for each group 80 GB.
TEST(Nuts, NeedsLittleMemoryForManyGroups) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer holds on to freed memory";
#endif
  const Trial trial(R"toml(
    replications = 1
    [data]
    rows = 1000000
    draw = "theta[10000] ~ normal(0, 1)"
    simulate = "g = floor(row/100); y ~ normal(theta[g], 1)"
    [[method]]
    model = "y ~ normal(theta[g], 1)"
    parameters = ["theta"]
    prior = "theta ~ normal(0, 1)"
    estimator = { name = "nuts", chains = 1, warmup = 0, draws = 6, max_depth = 1 })toml");
  EXPECT_LT(trial.outcome.peak_kilobytes, 400'000);
  EXPECT_EQ(trial.fit().at("status"), "not_converged");
}

// Under a flat prior the covariance is inverse Wishart, with the mean S/(n - 7): S is 143 for x.
TEST(Nuts, HasTheJacobianOfACovariance) {
  const Trial trial = Problem{"(x, y) ~ multivariate_normal(m, S)", "['m', 'S']", "", line_data}.by(
      "nuts", "draws = 10000");
  expect_estimate(trial, "S[0,0]", 143.0 / 5, 0.05);
}

TEST(Nuts, FollowsTheUnitsOfTheData) {
  for (const double unit : {1e-9, 1e9}) {
    Problem scaled = schools;
    scaled.model = fmt::format("z = y*{0}; z ~ normal(theta[school], e*{0})", unit);
    scaled.prior = fmt::format(
        "theta ~ normal(mu, tau); mu ~ normal(0, 5*{0}); tau ~ half_cauchy(5*{0})", unit);
    expect_estimate(scaled.by("nuts"), "tau", 3.597705483959 * unit, 0.08);
  }
}

TEST(Nuts, WritesTheSameDrawsOnAnyJobs) {
  Trial trial = schools.by("nuts", "chains = 3, draws = 200");
  const auto tables_with = [&](const char* jobs) {
    trial.run({"--fresh", "--jobs", jobs});
    return contents(trial.results() / "draws.csv") + contents(trial.results() / "fits.csv");
  };
  EXPECT_EQ(tables_with("1"), tables_with("3"));
  const std::vector<Record> draws = trial.all("draws", {{"estimand", "tau"}});
  ASSERT_EQ(draws.size(), 600);
  EXPECT_EQ(draws.back().at("chain") + ' ' + draws.back().at("draw"), "3 200");
  double mean = 0;
  for (const Record& draw : draws) mean += draw.number("value") / 600;
  expect_estimate(trial, "tau", mean, 1e-12);
}

TEST(Nuts, TooFewDrawsAreNotCalledConverged) {
  const Trial trial = schools.by("nuts", "chains = 2, draws = 20");
  expect_status(trial, "not_converged", "'draws'");
  EXPECT_EQ(trial.all("draws").size(), 400);
}

TEST(Posteriors, TheSummaryGivesBayesFactors) {
  const Trial trial(R"toml(
    [data]
    columns = { x = [1, 1, 1, 1, 1, 1, 1] }
    [[method]]
    name = "fair"
    model = "x ~ bernoulli(0.5)"
    estimator = "conjugate"
    [[method]]
    name = "any"
    model = "x ~ bernoulli(p)"
    parameters = ["p"]
    prior = "p ~ beta(1, 1)"
    estimator = "conjugate")toml");
  EXPECT_THAT(trial.outcome.out, HasSubstr("1 : 16"));  // 1/128 against 1/8
}

}  // namespace
}  // namespace thetahat::testing

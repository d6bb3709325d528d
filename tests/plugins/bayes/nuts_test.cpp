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

Problem lines_by_group(const std::string& sd, const std::string& family) {
  return {"y ~ normal(u[g, 0] + u[g, 1]*x, " + sd + ")", "['u[g, 2]', 't']",
          "u ~ " + family + "([0, 0], t^2*[[1, 0.5], [0.5, 2]]); t ~ lognormal(0, 1)",
          "y = [1, 2, 0.5, 3, -1, 0]\ng = [0, 0, 1, 1, 2, 2]\nx = [0, 1, 0, 1, 0, 1]"};
}

// Given t the rows are normal, which leaves one integral for R. The groups are measured badly, and
// then well.
TEST(Nuts, SamplesAHierarchyOfVectors) {
  for (const auto& [sd, evidence, mean] : {std::tuple("1", -11.008426743089, 0.893158711363),
                                           std::tuple("0.01", -10.894083021494, 1.172681359017)}) {
    const Trial trial = lines_by_group(sd, "multivariate_normal").by("nuts", "evidence = true");
    expect_estimate(trial, "t", mean, 0.05);
    EXPECT_NEAR(log_evidence(trial), evidence, 0.05);
    EXPECT_GT(trial.fit().number("min_ess"), 1000);
  }
}

// Without data t keeps its lognormal prior, which the plain form's funnel would hide.
TEST(Nuts, SamplesAHierarchyOfAUsersVectors) {
  Problem problem = lines_by_group("1e6", "pair_t");
  problem.more = "derive = { log_t = 'log(t)' }";
  Trial trial = problem.by("nuts", "acceptance = 0.9");
  run_with_users_plugins(trial);
  EXPECT_NEAR(trial.estimate("log_t").number("estimate"), 0, 0.08);
  expect_error(trial, "log_t", 1, 0.06);
  EXPECT_GT(trial.fit().number("min_ess"), 700);
}

// Likewise one integral for R. The covariance is singular but for 1e-10.
TEST(Nuts, SamplesAGaussianProcess) {
  std::string distances;
  for (int i = 0; i < 8; ++i) distances += fmt::format("([0, 1, 2, 3, 4, 5, 6, 7] - {})^2,", i);
  distances.pop_back();
  const Trial trial =
      Problem{"y ~ normal(f[x], 0.3)", "['f', 'l']",
              "D = [" + distances +
                  "]; l ~ gamma(9, 3); "
                  "f ~ multivariate_normal(0, exp(-D/(2*l^2)) + 1e-10*(D == 0))",
              "x = [0, 1, 2, 3, 4, 5, 6, 7]\ny = [0.2, 0.9, 1.4, 1.1, 0.3, -0.6, -1.2, -1]"}
          .by("nuts", "evidence = true");
  expect_estimate(trial, "l", 2.275609809145, 0.03);
  EXPECT_NEAR(log_evidence(trial), -6.682304992019, 0.05);
}

// By the trapezoid rule in R over log(k), given which the rows are normal.
TEST(Nuts, AVaguePriorNeedsNoStart) {
  Problem vague = schools;
  vague.model = "z = 2*y; z ~ normal(theta[school], e/2)";
  vague.parameters = "['theta', 'k']";
  vague.prior = "theta ~ normal(0, 1/sqrt(k)); k ~ gamma(0.001, 0.001)";
  vague.more = "derive = { tau = '1/sqrt(k)' }";
  expect_estimate(vague.by("nuts"), "tau", 27.69223167661, 0.04);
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

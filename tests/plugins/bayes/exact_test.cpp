// Conjugacy, quadrature and Laplace's approximation.
#include "plugins/bayes/posteriors.hpp"

namespace thetahat::testing {
namespace {

const std::string counts =
    "x = [2, 0, 3, 1, 0, 4]\nt = [1, 0.5, 2, 1, 1, 3]\nw = [1, 2, 0, 1, 0.5, 1]";

// gamma(12, 6.5), with its quantiles from R.
TEST(Conjugate, GivesTheTextbookPosterior) {
  const Trial trial =
      Problem{"x ~ poisson(r)", "['r']", "r ~ gamma(2, 0.5)", counts}.by("conjugate");
  expect_estimate(trial, "r", 12 / 6.5, 1e-13);
  expect_error(trial, "r", std::sqrt(12) / 6.5, 1e-13);
  EXPECT_RELATIVE(trial.estimate("r").number("upper"), 3.028005925123, 1e-11);
  EXPECT_RELATIVE(log_evidence(trial),
                  std::lgamma(12) - 12 * std::log(6.5) + 2 * std::log(0.5) - std::log(2 * 6 * 24),
                  1e-13);
}

/// Quadrature knows nothing of forms, so it checks each one that a family declares.
TEST(Conjugate, AgreesWithQuadratureOnEveryDeclaredForm) {
  const std::string flips = "x = [1, 0, 1, 1]\ng = ['a', 'a', 'b', 'b']";
  const std::vector<Problem> problems{
      {"x ~ bernoulli(p[g])", "['p']", "p ~ beta(2, 3)", flips},
      {"x ~ binomial(5, 1 - p)", "['p']", "p ~ uniform(0, 1)", counts},
      {"x ~ geometric(p)", "['p']", "p ~ beta(2, 2)", counts},
      {"x ~ poisson(r*t)", "['r']", "r ~ exponential(2)", counts, "", "weights = 'w'"},
      {"y ~ exponential(1/m)", "['m']", "m ~ inverse_gamma(3, 4)", line_data},
      {"y ~ gamma(2, r)", "['r']", "r ~ chi_squared(3)", line_data},
      {"y ~ inverse_gamma(3, s)", "['s']", "s ~ gamma(2, 1)", line_data},
      {"y ~ inverse_gaussian(7, k)", "['k']", "k ~ gamma(2, 1)", line_data},
      {"y ~ pareto(1, k)", "['k']", "k ~ gamma(2, 1)", line_data},
      {"y ~ laplace(x, s)", "['s']", "s ~ inverse_gamma(2, 1)", line_data},
      {"y ~ half_normal(sqrt(v))", "['v']", "v ~ inverse_gamma(2, 9)", line_data},
      {"y ~ normal(x, 1/sqrt(k))", "['k']", "k ~ gamma(2, 1)", line_data},
      {"y ~ normal(x, s)", "['s']", "", line_data},
      {"y ~ lognormal(2, s)", "['s']", "", line_data},
      {"y ~ lognormal(m, 1)", "['m']", "m ~ normal(0, 1)", line_data},
      {"y ~ normal(a + b*x, 2)", "['a', 'b']", "b ~ normal(0, 1); a ~ normal(b, 3)", line_data},
      {"(x, y) ~ multivariate_normal(m, [[9, 8], [8, 16]])", "['m']",
       "m ~ multivariate_normal([1, 2], [[4, 1], [1, 4]])", line_data}};
  for (const Problem& problem : problems) {
    SCOPED_TRACE(problem.model);
    const Trial exact = problem.by("conjugate");
    ASSERT_EQ(exact.outcome.status, 0) << exact.outcome.err;
    const Trial numerical = problem.by("quadrature");
    expect_alike(numerical, exact, 1e-6);
    if (problem.prior.empty()) continue;
    EXPECT_NEAR(log_evidence(numerical), log_evidence(exact), 1e-7);
  }
}

// The shares are dirichlet(3, 4, 4), so the sum of two is beta(7, 4).
TEST(Conjugate, SharesAreDirichlet) {
  const Problem problem{"(a, b, c) ~ multinomial(5, p)", "['p']", "p ~ dirichlet([1, 2, 3])",
                        "a = [2]\nb = [2]\nc = [1]", "derive = { two = 'p[0] + p[1]' }"};
  const Trial exact = problem.by("conjugate");
  expect_estimate(exact, "p[0]", 3.0 / 11, 1e-13);
  expect_estimate(exact, "two", 7.0 / 11, 1e-5);
  expect_error(exact, "two", std::sqrt(28.0 / 121 / 12), 1e-4);
  expect_alike(problem.by("quadrature"), exact, 1e-3);
}

TEST(Conjugate, RefusesOtherModels) {
  for (const Problem& problem : std::vector<Problem>{
           {"y ~ normal(m, s)", "['m', 's']", "", line_data},
           {"y ~ normal(exp(m), 1)", "['m']", "m ~ normal(0, 1)", line_data},
           {"y ~ normal(a*b*x, 1)", "['a', 'b']", "a ~ normal(0, 1); b ~ normal(0, 1)", line_data},
           {"y ~ normal(m, 1)", "{ m = { lower = 0 } }", "m ~ normal(0, 1)", line_data},
           {"x ~ poisson(r + t)", "['r']", "r ~ gamma(2, 1)", counts},
           {"x ~ truncated(poisson(r), upper = 9)", "['r']", "r ~ gamma(2, 1)", counts},
           {"x ~ binomial(5, p)", "['p']", "p ~ uniform(0.2, 1)", counts}}) {
    SCOPED_TRACE(problem.model);
    expect_refusal(problem.by("conjugate"), "not conjugate");
  }
}

TEST(Posteriors, AnImproperOneIsNotReported) {
  const Problem collinear{"y ~ normal(a*x + b*2*x, 1)", "['a', 'b']", "", line_data};
  expect_status(collinear.by("conjugate"), "not_identified", "improper");
  const Problem separated{"y ~ bernoulli(inv_logit(b*x))", "['b']", "",
                          "x = [-2, -1, 1, 2]\ny = [0, 0, 1, 1]"};
  const Problem spreadless{"y ~ normal(0, s)", "['s']", "", "y = [1]"};
  for (const Problem& problem : {collinear, separated, spreadless}) {
    for (const char* estimator : {"quadrature", "laplace", "nuts"}) {
      const Record fit = problem.by(estimator).fit();
      EXPECT_THAT(fit.at("status"),
                  ::testing::AnyOf("no_maximum", "not_identified", "not_converged"))
          << problem.model << " by " << estimator;
    }
  }
}

// Both by integrate() in R.
TEST(Quadrature, TakesHeavyTailsAndCorners) {
  const Trial heavy =
      Problem{"x ~ normal(t, 1)", "['t']", "t ~ cauchy(0, 1)", "x = [4]"}.by("quadrature");
  expect_estimate(heavy, "t", 3.435061555229, 1e-8);
  EXPECT_NEAR(log_evidence(heavy), -3.780396884112, 1e-8);
  const Trial cornered =
      Problem{"y ~ laplace(m, 1)", "['m']", "m ~ normal(0, 10)", line_data}.by("quadrature");
  expect_estimate(cornered, "m", 7.804805782491, 1e-7);
  EXPECT_NEAR(log_evidence(cornered), -50.65037954591, 1e-7);
}

// Under flat priors the mean of n values is t with n - 2 degrees of freedom.
TEST(Quadrature, KnowsWhichMomentsExist) {
  const Trial trial =
      Problem{"y ~ normal(m, s)", "['m', 's']", "", "y = [1, 2, 4, 5]"}.by("quadrature");
  expect_estimate(trial, "m", 3, 1e-7);
  EXPECT_EQ(trial.estimate("m").at("se"), "inf");
  EXPECT_RELATIVE(trial.estimate("m").number("upper"), 3 + 4.302652729750 * std::sqrt(10.0 / 8),
                  1e-6);
  EXPECT_EQ(trial.fit().at("log_evidence"), "");
}

// beta(10.5, 0.5), with its quantiles from R.
TEST(Quadrature, TakesADensityThatIsInfiniteAtItsEnd) {
  const Trial trial =
      Problem{"x ~ binomial(10, p)", "['p']", "p ~ beta(0.5, 0.5)", "x = [10]"}.by("quadrature");
  expect_estimate(trial, "p", 10.5 / 11, 1e-7);
  EXPECT_RELATIVE(trial.estimate("p").number("lower"), 0.7828037324908, 1e-6);
}

TEST(Posteriors, ASecondModeIsFound) {
  const Problem problem{"x ~ normal(t^2, 0.01)", "['t']", "t ~ normal(1, 3)", "x = [4]"};
  const double odds = std::exp(8.0 / 18);
  expect_estimate(problem.by("quadrature"), "t", 2 * (odds - 1) / (odds + 1), 1e-4);
  expect_status(problem.by("nuts"), "not_converged", "several modes");
}

TEST(Posteriors, APriorThatBoundsCutIsNormalisedForTheEvidence) {
  const auto under = [](const char* prior) {
    return log_evidence(Problem{"y ~ normal(x, s)", "['s']", prior, line_data}.by("quadrature"));
  };
  EXPECT_NEAR(under("s ~ normal(0, 2)"), under("s ~ half_normal(2)"), 1e-9);
}

// For beta(8, 4) against beta(4, 8), by integrate() in R.
TEST(Posteriors, EstimandsOfSeveralParametersHaveThreeDigits) {
  const Problem problem{
      "x ~ binomial(10, p[g])", "['p']", "p ~ beta(1, 1)", "x = [7, 3]\ng = ['a', 'b']",
      "derive = { wins = 'p[0] > p[1]', gap = 'p[0] - p[1]' }\ntruth = { gap = 0 }"};
  for (const char* estimator : {"conjugate", "quadrature"}) {
    const Trial trial = problem.by(estimator);
    expect_estimate(trial, "wins", 0.9569455312489, 5e-4);
    expect_estimate(trial, "gap", 1.0 / 3, 1e-5);
    EXPECT_NEAR(trial.estimate("gap").number("lower"), -0.04956971941942, 1e-3);
    EXPECT_NEAR(trial.estimate("gap").number("truth_cdf"), 1 - 0.9569455312489, 5e-4);
  }
}

// The posterior is standard normal, so the chance is R's pnorm(-4.5).
TEST(Posteriors, ARareConditionHasNoHeavyTail) {
  const Trial trial = Problem{"x ~ normal(t, 1)", "['t']", "", "x = [0]",
                              "derive = { rare = 't > 4.5', cost = '7*max(t - 4.5, 0)' }"}
                          .by("conjugate");
  expect_estimate(trial, "rare", 3.397673e-06, 0.05);
  EXPECT_EQ(trial.fit().at("message"), "");
}

// exp(b) is lognormal, whatever the other coefficients.
TEST(Laplace, IsExactForANormalPosterior) {
  const Problem problem{"y ~ normal(a + b*(x + 1e6) + c*sin(x), 2)", "['a', 'b', 'c']",
                        "a ~ normal(0, 1e7); b ~ normal(0, 1); c ~ normal(0, 1)", line_data,
                        "derive = { e = 'exp(b)' }"};
  const Trial exact = problem.by("conjugate");
  const Trial trial = problem.by("laplace");
  expect_alike(trial, exact, 1e-6);
  EXPECT_NEAR(log_evidence(trial), log_evidence(exact), 1e-7);
  const Record b = exact.estimate("b");
  expect_estimate(trial, "e", std::exp(b.number("estimate") + std::pow(b.number("se"), 2) / 2),
                  1e-7);
}

// A new count is negative binomial, with its quantiles from R.
TEST(PosteriorPredictive, OfCounts) {
  const Record line =
      Problem{"x ~ poisson(r)", "['r']", "r ~ gamma(2, 0.5)", counts, "[predict]\ntarget = 'x'"}
          .by("conjugate")
          .one("predictions");
  EXPECT_RELATIVE(line.number("estimate"), 12 / 6.5, 1e-5);
  EXPECT_RELATIVE(line.number("sd"), std::sqrt(12 * 7.5) / 6.5, 1e-5);
  EXPECT_EQ(line.at("lower") + ' ' + line.at("upper"), "0 5");
}

// The next value is normal(0.5, sqrt(1.5)), and this loss asks for its 80% quantile.
TEST(PosteriorPredictive, GivesTheBayesDecision) {
  const Trial trial =
      Problem{"x ~ normal(t, 1)", "['t']", "t ~ normal(0, 1)", "x = [1]",
              "[losses]\nshort = 'max(4*(truth - estimate), estimate - truth)'\n"
              "[predict]\ntarget = 'x'\nlosses = ['short', 'log']\ncolumns = { x = [0] }"}
          .by("conjugate");
  EXPECT_RELATIVE(trial.one("risk", {{"loss", "short"}}).number("test"),
                  0.5 + std::sqrt(1.5) * 0.8416212335729, 1e-4);
  EXPECT_RELATIVE(trial.one("risk", {{"loss", "log"}}).number("test"),
                  std::log(3 * std::numbers::pi) / 2 + 0.25 / 3, 1e-5);
}

// Each factor is Laplace's rule of succession: (count + 1)/(rows + 2).
TEST(PosteriorPredictive, OfNaiveBayes) {
  const Trial trial = Problem{"y ~ bernoulli(p); u ~ bernoulli(q[y]); v ~ bernoulli(r[y])",
                              "['p', 'q', 'r']", "p ~ beta(1, 1); q ~ beta(1, 1); r ~ beta(1, 1)",
                              "y = [0, 0, 1, 1, 1]\nu = [0, 1, 1, 1, 0]\nv = [0, 0, 1, 0, 1]",
                              "[predict]\ntarget = 'y'\ncolumns = { u = [1], v = [1] }"}
                          .by("conjugate");
  const double odds = (4.0 * 3 / 5 * 3 / 5) / (3.0 * 2 / 4 * 1 / 4);
  EXPECT_RELATIVE(trial.one("predictions", {{"outcome", "1"}}).number("probability"),
                  odds / (1 + odds), 5e-4);
}

TEST(Posteriors, RefuseWhatTheyWouldIgnore) {
  const auto with = [](const char* more) {
    return Problem{"x ~ poisson(r)", "['r']", "", counts, more};
  };
  expect_refusal(with("interval = 'profile'").by("laplace"), "from the posterior");
  expect_refusal(with("").by("nuts", "point = 'mode'"), "mean or median");
  expect_refusal(
      Problem{"y ~ normal(a + b*x, s)", "['a', 'b', 's']", "", line_data}.by("quadrature"),
      "one or two");
}

}  // namespace
}  // namespace thetahat::testing

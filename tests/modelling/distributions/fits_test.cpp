// Truncated, interval-censored and vector outcomes, fitted. Values that are not exact arithmetic
// are Newton's method in mpmath: make_reference.py --fits.
#include <numbers>

#include "modelling/distributions/fitting.hpp"

namespace thetahat::testing {
namespace {

TEST(IntervalFits, TakeOpenEndsAndExactRows) {
  const Trial trial =
      fitted("columns = { a = [0, 1, 2, 2, 3, 4, 1.5, 6], b = [1, 3, 2, 5, 4, -1, 1.5, -1] }",
             "end = if(b < 0, inf, b); (a, end) ~ interval_censored(weibull(k, s))", "['k', 's']");
  EXPECT_RELATIVE(trial.fit().number("log_likelihood"), -11.9627032055, 1e-10);
  expect_estimate(trial, "k", 1.341105003, 0.50590907);
  expect_estimate(trial, "s", 3.735953908, 1.1494222);
}

TEST(IntervalFits, RefuseEndsInTheWrongOrder) {
  expect_verdict(fitted("columns = { a = [1, 3], b = [2, 2] }",
                        "(a, b) ~ interval_censored(exponential(r))", "['r']"),
                 "invalid_data", "(a, b) is in the wrong order");
}

TEST(TruncatedFits, CombineWithCensoringEitherWayRound) {
  for (const std::string d : {"censored(truncated(weibull(k, s), lower = entry), right = alive)",
                              "truncated(censored(weibull(k, s), right = alive), lower = entry)"}) {
    const Trial trial = fitted(
        "columns = { entry = [0, 1, 0.5, 2, 3, 1, 0], t = [2, 3, 1, 5, 4, 6, 2.5], "
        "alive = [0, 0, 0, 1, 0, 1, 0] }",
        "t ~ " + d, "['k', 's']");
    EXPECT_RELATIVE(trial.fit().number("log_likelihood"), -10.7519836232, 1e-10);
    expect_estimate(trial, "k", 1.202951435, 0.59744101);
    expect_estimate(trial, "s", 3.483606762, 1.4700934);
  }
}

// The exponential has no memory, so the rate is 1/(mean - least).
TEST(TruncatedFits, PutAnEstimatedBoundOnTheLeastValue) {
  const Trial trial = fitted("columns = { x = [1000, 1001, 1003, 1004] }",
                             "x ~ truncated(exponential(r), lower = a)", "['r', 'a']");
  expect_verdict(trial, "boundary", "a is the least value observed");
  EXPECT_EQ(estimate_of(trial, "a"), 1000);
  expect_estimate(trial, "r", 0.5, 0.25);
}

TEST(TruncatedFits, RefuseARowBeyondABound) {
  expect_verdict(
      fitted("columns = { x = [1, 0, 3] }", "x ~ truncated(poisson(r), lower = 1)", "['r']"),
      "invalid_data", "x (0) is outside the support of truncated poisson");
}

// Within each group the deviations are the same: the covariance is [[0.5, 0.5], [0.5, 2.5]].
const std::string groups =
    "columns = { g = [0, 0, 0, 0, 1, 1, 1, 1], u = [2, 0, 1, 1, 6, 4, 5, 5], "
    "v = [3, 1, 4, 0, 8, 6, 9, 5] }";

/// var(S[i,j]) = (S[i,i] S[j,j] + S[i,j]^2)/n.
void expect_covariance(const Trial& trial, const std::string& prefix, double n, double u = 1,
                       double v = 1) {
  expect_estimate(trial, prefix + "0,0]", 0.5 * u * u, std::sqrt(0.5 / n) * u * u);
  expect_estimate(trial, prefix + "0,1]", 0.5 * u * v, std::sqrt(1.5 / n) * u * v);
  expect_estimate(trial, prefix + "1,0]", 0.5 * u * v, std::sqrt(1.5 / n) * u * v);
  expect_estimate(trial, prefix + "1,1]", 2.5 * v * v, std::sqrt(12.5 / n) * v * v);
}

TEST(VectorFits, HaveAClosedFormForOneNormal) {
  const Trial trial =
      fitted(groups + "\nwhere = 'g == 0'", "(u, v) ~ multivariate_normal(m, S)", "['m', 'S']");
  const double log_likelihood = -4 * (1 + std::log(2 * std::numbers::pi));
  EXPECT_EQ(trial.fit().number("iterations"), 0);
  EXPECT_RELATIVE(trial.fit().number("aic"), 2 * 5 - 2 * log_likelihood, 1e-12);
  expect_estimate(trial, "m[1]", 2, std::sqrt(2.5 / 4));
  expect_covariance(trial, "S[", 4);
}

TEST(VectorFits, FollowAChangeOfUnitsInARegression) {
  for (const auto& [u, v] : {std::pair(1.0, 1.0), {1e-9, 1e9}, {1e9, 1e9}}) {
    const Trial trial =
        fitted(groups, fmt::format("y = [{}*u, {}*v]; y ~ multivariate_normal(a + b*g, S)", u, v),
               "['a[2]', 'b[2]', 'S']");
    expect_estimate(trial, "b[1]", 5 * v, std::sqrt(2.5 / 2) * v);
    expect_covariance(trial, "S[", 8, u, v);
  }
}

TEST(VectorFits, GiveEachLevelAMeanAndACovariance) {
  const Trial trial = fitted(groups, "(u, v) ~ multivariate_normal(m[g], S[g])", "['m', 'S']");
  EXPECT_RELATIVE(trial.fit().number("aic") + 2 * trial.fit().number("log_likelihood"), 2 * 10,
                  1e-12);
  expect_estimate(trial, "m[1,0]", 5, std::sqrt(0.5 / 4));
  expect_covariance(trial, "S[1,", 4);
}

TEST(VectorFits, TakeACovarianceThatIsWrittenOut) {
  const Trial trial =
      fitted(groups, "(u, v) ~ multivariate_normal(m[g], [[s^2, r*s*t], [t*s*r, t^2]])",
             "['m', 's', 't', 'r']");
  expect_estimate(trial, "r", std::sqrt(0.2), 0.8 / std::sqrt(8));
  // With equal variances, each is the average of the two.
  const Trial shared =
      fitted(groups, "(u, v) ~ multivariate_normal(m[g], [[a, c], [c, a]])", "['m', 'a', 'c']");
  EXPECT_RELATIVE(estimate_of(shared, "a"), 1.5, 1e-7);
  EXPECT_RELATIVE(estimate_of(shared, "c"), 0.5, 1e-7);
}

TEST(VectorFits, HaveNoMaximumIfTheRowsLieInAPlane) {
  for (const std::string mean : {"m", "m[g]"}) {
    expect_verdict(
        fitted(groups, "w = 0.1*u + 0.3*v; (u, v, w) ~ multivariate_normal(" + mean + ", S)",
               "['m', 'S']"),
        "no_maximum", "the covariance S becomes singular");
  }
}

TEST(VectorFits, GiveNoErrorsThatRoundingHasSpoilt) {
  expect_verdict(
      fitted(groups, "w = u + 1e-4*v; (u, w) ~ multivariate_normal(m[g], S)", "['m', 'S']"),
      "no_maximum", "all but follows from the others");
  const Trial written_out = fitted(
      groups, "w = u + 4e-4*v; (u, w) ~ multivariate_normal(m[g], [[s^2, r*s*t], [r*s*t, t^2]])",
      "['m', 's', 't', 'r']");
  expect_verdict(written_out, "ok", "rounding spoils the standard errors");
  EXPECT_RELATIVE(estimate_of(written_out, "s"), std::sqrt(0.5), 1e-4);
  EXPECT_EQ(written_out.estimate("s").at("se"), "");
}

TEST(ArrayFits, ShareAParameterWithEmptyBrackets) {
  const Trial trial = fitted(groups, "y = [u, v]; y ~ normal(m[g], s)", "['m[g, 2]', 's[]']");
  expect_estimate(trial, "s", std::sqrt(1.5), std::sqrt(1.5 / 32));
}

TEST(VectorFits, FindTheShapesOfADirichlet) {
  const std::string shares =
      "columns = { a = [0.2, 0.1, 0.3, 0.25, 0.05], b = [0.3, 0.6, 0.3, 0.5, 0.35] }";
  const Trial trial = fitted(shares, "c = 1 - a - b; (a, b, c) ~ dirichlet", "[]");
  EXPECT_RELATIVE(trial.fit().number("log_likelihood"), 8.91772743454, 1e-10);
  expect_estimate(trial, "alpha[0]", 2.64816329, 1.205467);
  expect_estimate(trial, "alpha[2]", 6.137986962, 2.8162171);
  expect_verdict(fitted(shares, "(a, b) ~ dirichlet", "[]"), "invalid_data", "does not sum to 1");
}

const std::string counts = "columns = { a = [1, 3], b = [4, 2], c = [0, 10] }";

TEST(VectorFits, PoolMultinomialCountsOfUnequalTrials) {
  const Trial trial = fitted(counts, "(a, b, c) ~ multinomial(a + b + c, p)", "['p']");
  expect_estimate(trial, "p[1]", 0.3, std::sqrt(0.3 * 0.7 / 20));
  EXPECT_RELATIVE(trial.fit().number("aic") + 2 * trial.fit().number("log_likelihood"), 2 * 2,
                  1e-12);
}

// The mode of dirichlet([6, 9, 14]).
TEST(VectorPriors, AddADirichletToTheCounts) {
  const Trial trial = fitted(counts, "(a, b, c) ~ multinomial(a + b + c, p)", "['p']",
                             "estimator = 'map'\nprior = 'p ~ dirichlet([2, 3, 4])'");
  EXPECT_RELATIVE(estimate_of(trial, "p[0]"), 5. / 26, 1e-8);
  EXPECT_RELATIVE(estimate_of(trial, "p[2]"), 13. / 26, 1e-8);
}

// Here only the prior says that they are shares: the mode of beta(4 + 2, 6 + 3).
TEST(VectorPriors, MakeASimplexOfTheirParameters) {
  const Trial trial = fitted(counts, "a ~ poisson(p); b ~ poisson(q)", "['p', 'q']",
                             "estimator = 'map'\nprior = '(p, q) ~ dirichlet([2, 3])'");
  EXPECT_RELATIVE(estimate_of(trial, "p"), 5. / 13, 1e-8);
  EXPECT_RELATIVE(estimate_of(trial, "q"), 8. / 13, 1e-8);
}

// The posterior's precision is [[2, -1], [-1, 2]]/3 + 2 I, and its mean solves that = (4, 6).
TEST(VectorPriors, MayCorrelateParameters) {
  const Trial trial =
      fitted(counts, "a ~ normal(m[0], 1); b ~ normal(m[1], 1)", "['m']",
             "estimator = 'map'\nprior = 'm ~ multivariate_normal(0, [[2, 1], [1, 2]])'");
  expect_estimate(trial, "m[0]", 38. / 21, std::sqrt(8. / 21));
}

TEST(VectorModels, RefuseWhatDoesNotFit) {
  expect_refusal(fitted(groups, "u ~ multivariate_normal(m, S)", "['m', 'S']"), "several outcomes");
  expect_refusal(fitted(groups, "(u, v) ~ normal(m, 1)", "['m']"), "one outcome, not several");
  expect_refusal(fitted(groups, "(u, v) ~ multivariate_normal(a + b*g, S)", "['a', 'b', 'S']"),
                 "give the parameter a shape");
  expect_refusal(
      fitted(groups, "(u, v) ~ multivariate_normal(0, [[a, b], [c, a]])", "['a', 'b', 'c']"),
      "must be symmetric");
  expect_refusal(fitted(counts, "(a, b, c) ~ multinomial(a + b + c, p)", "{ p = { upper = 0.4 } }"),
                 "takes no bounds");
}

}  // namespace
}  // namespace thetahat::testing

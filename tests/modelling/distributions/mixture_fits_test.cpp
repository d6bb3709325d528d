// Mixtures, fitted with no starts from the user.
#include "modelling/distributions/fitting.hpp"

namespace thetahat::testing {
namespace {

const std::string two_normals = "x ~ mixture(w, normal(m1, s1), normal(m2, s2))";
const std::string their_parameters = "['w', 'm1', 's1', 'm2', 's2']";

/// Twenty quantiles of the standard normal.
const std::string cluster =
    "-1.96, -1.44, -1.15, -0.93, -0.76, -0.6, -0.45, -0.32, -0.19, -0.06, 0.06, 0.19, 0.32, 0.45, "
    "0.6, 0.76, 0.93, 1.15, 1.44, 1.96";

// Daily death notices in The Times (Hasselblad 1969). Values: make_reference.py --fits.
TEST(MixtureFits, FindTwoPoissonsInWeightedCounts) {
  const Trial trial = fitted(
      "columns = { x = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], "
      "days = [162, 267, 271, 185, 111, 61, 27, 8, 3, 1] }\nweights = 'days'",
      "x ~ mixture(w, poisson(a), poisson(b))", "['w', 'a', 'b']");
  EXPECT_RELATIVE(trial.fit().number("log_likelihood"), -1989.94585988, 1e-10);
  expect_estimate(trial, "w", 0.359885397, 0.1946843);
  expect_estimate(trial, "a", 1.256095101, 0.35002971);
  expect_estimate(trial, "b", 2.663404357, 0.25047827);
}

TEST(MixtureFits, FollowAChangeOfUnitsOrOrigin) {
  const std::string data = simulating("y ~ mixture(0.7, normal(3, 1), normal(0, 0.6))");
  const Trial plain = fitted(data, "x = y; " + two_normals, their_parameters);
  expect_recovered(plain, {{"w", 0.3}, {"m1", 0}, {"s1", 0.6}, {"m2", 3}, {"s2", 1}});
  for (const auto& [unit, origin] : {std::pair(1e-9, 0.0), {1e9, 0}, {1, 1e6}, {-1, 0}}) {
    const Trial moved =
        fitted(data, fmt::format("x = {}*y + {}; {}", unit, origin, two_normals), their_parameters);
    const std::string high = unit > 0 ? "2" : "1";
    EXPECT_RELATIVE((estimate_of(moved, "m" + high) - origin) / unit, estimate_of(plain, "m2"),
                    1e-7);
    expect_estimate(moved, "s" + high, std::abs(unit) * estimate_of(plain, "s2"),
                    std::abs(unit) * plain.estimate("s2").number("se"));
  }
}

TEST(MixtureFits, OrderComponentsByTheirMeans) {
  expect_recovered(
      fitted(simulating(
                 "x ~ mixture([0.1, 0.6, 0.05, 0.25], normal([20, 0, 9, 4], [1, 1, 0.5, 0.7]))"),
             "x ~ mixture(w, normal(m, s))", "['w', 'm[4]', 's[4]']"),
      {{"m[0]", 0}, {"m[1]", 4}, {"m[2]", 9}, {"m[3]", 20}, {"w[1]", 0.25}, {"s[2]", 0.5}});
  // A greater rate is a smaller mean, whatever the starts say.
  expect_recovered(fitted(simulating("x ~ mixture(0.3, exponential(2), exponential(0.01))"),
                          "x ~ mixture(w, exponential(a), exponential(b))",
                          "{ w = {}, a = { start = 0.01 }, b = { start = 2 } }"),
                   {{"w", 0.3}, {"a", 2}, {"b", 0.01}});
}

TEST(MixtureFits, OrderComponentsOfOneMeanByTheirArguments) {
  expect_recovered(fitted(simulating("x ~ mixture(0.3, normal(1, 5), normal(1, 1))"),
                          "x ~ mixture(w, normal(m, s1), normal(m, s2))", "['w', 'm', 's1', 's2']"),
                   {{"w", 0.7}, {"s1", 1}, {"s2", 5}});
}

TEST(MixtureFits, LeaveComponentsThatCannotSwap) {
  const std::string data = simulating("x ~ mixture(0.3, normal(5, 1), normal(0, 1))");
  expect_recovered(fitted(data, "x ~ mixture(0.3, normal(a, 1), normal(b, 1))", "['a', 'b']"),
                   {{"a", 5}, {"b", 0}});
  expect_recovered(fitted(data, two_normals, their_parameters,
                          "estimator = 'map'\nprior = 'm1 ~ normal(5, 1); m2 ~ normal(0, 1)'"),
                   {{"w", 0.3}, {"m1", 5}, {"m2", 0}});
  expect_recovered(fitted(simulating("x ~ mixture(0.6, exponential(0.2), normal(-2, 1))"),
                          "x ~ mixture(w, exponential(r), normal(m, s))", "['w', 'r', 'm', 's']"),
                   {{"w", 0.6}, {"r", 0.2}, {"m", -2}});
}

TEST(MixtureFits, SeparateLinesThatCross) {
  expect_recovered(
      fitted(simulating("x ~ normal(0, 1); y ~ mixture(inv_logit(0.5 - x), normal(1 + 2*x, 0.5), "
                        "normal(-2*x, 0.7))"),
             "y ~ mixture(inv_logit(c + d*x), normal(a1 + b1*x, s1), normal(a2 + b2*x, s2))",
             "['c', 'd', 'a1', 'b1', 's1', 'b2', 'a2', 's2']"),
      {{"c", -0.5}, {"d", 1}, {"a1", 0}, {"b1", -2}, {"s1", 0.7}, {"a2", 1}, {"b2", 2}});
}

TEST(MixtureFits, WorkUnderCensoringAndTruncation) {
  const std::string lives = "mixture(w, weibull(k1, s1), weibull(k2, s2))";
  const std::string names = "['w', 'k1', 's1', 'k2', 's2']";
  const std::string life = "mixture(0.4, weibull(3, 10), weibull(2, 1))";
  const std::map<std::string, double> truths{
      {"w", 0.6}, {"k1", 2}, {"s1", 1}, {"k2", 3}, {"s2", 10}};
  expect_recovered(fitted(simulating("t ~ " + life + "; x = min(t, 11); alive = t > 11"),
                          "x ~ censored(" + lives + ", right = alive)", names),
                   truths);
  expect_recovered(fitted(simulating("t ~ " + life + "; a = floor(2*t)/2; b = a + 0.5"),
                          "(a, b) ~ interval_censored(" + lives + ")", names),
                   truths);
  expect_recovered(fitted(simulating("x ~ truncated(" + life + ", lower = 0.5)"),
                          "x ~ truncated(" + lives + ", lower = 0.5)", names),
                   truths);
}

TEST(MixtureFits, ClusterVectors) {
  expect_recovered(
      fitted(simulating("x ~ mixture(0.6, multivariate_normal([1, -3], [[1, 0.8], [0.8, 1]]), "
                        "multivariate_normal([0, 0], [[1, 0.5], [0.5, 2]]))"),
             "x ~ mixture(w, multivariate_normal(a, A), multivariate_normal(b, B))",
             "['w', 'a', 'A', 'b', 'B']"),
      {{"w", 0.4}, {"a[1]", 0}, {"b[1]", -3}, {"A[1,1]", 2}, {"B[0,1]", 0.8}});
}

TEST(MixtureFits, NameTheParameterOfACollapse) {
  const std::string data = "columns = { y = [" + cluster + ", 30] }";
  for (const std::string x : {"x = y; ", "x = 1e-9*y; ", "x = y + 1e9; "}) {
    expect_verdict(fitted(data, x + two_normals, their_parameters), "no_maximum", "s2 goes to 0");
  }
  expect_verdict(fitted(data, "x = y + 3; x ~ mixture(w, weibull(a, b), weibull(c, d))",
                        "['w', 'a', 'b', 'c', 'd']"),
                 "no_maximum", "c goes to inf");
}

// The far point is a component to itself, and the variance pools the cluster's squares over 21
// rows.
TEST(MixtureFits, DoNotCollapseWithASharedScale) {
  const Trial trial =
      fitted("columns = { x = [" + cluster + ", 30] }",
             "x ~ mixture(w, normal(m1, s), normal(m2, s))", "['w', 'm1', 'm2', 's']");
  expect_estimate(trial, "w", 20. / 21, std::sqrt(20. / (21 * 21 * 21)));
  expect_estimate(trial, "m2", 30, std::sqrt(18.7696 / 21));
}

TEST(MixtureFits, ReportASmallFarClusterWithANote) {
  const Trial trial =
      fitted("columns = { x = [" + cluster + ", 29.9, 30, 30.1] }", two_normals, their_parameters);
  expect_verdict(trial, "ok", "very few rows");
  EXPECT_RELATIVE(estimate_of(trial, "s2"), std::sqrt(0.02 / 3), 1e-7);
}

TEST(MixtureFits, SayWhenAComponentIsNotNeeded) {
  const std::string data = "columns = { x = [2, 3, 2, 3, 4, 2, 3, 3] }";
  expect_verdict(fitted(data, "x ~ mixture(w, poisson(a), poisson(b))", "['w', 'a', 'b']"),
                 "not_identified", "use fewer components");
  expect_verdict(fitted(data, "x ~ mixture(w, poisson(a), poisson(a))", "['w', 'a']"),
                 "not_identified", "nothing of w");
  // A component without parameters can have a weight of 0.
  const Trial inflated = fitted(data, "x ~ mixture(w, poisson(0), poisson(b))", "['w', 'b']");
  expect_verdict(inflated, "boundary", "w is 0");
  expect_estimate(inflated, "b", 2.75, std::sqrt(2.75 / 8));
}

TEST(MixtureFits, OweNothingToAnEarlierReplication) {
  const std::string study = fmt::format(
      "replications = 16\n[data]\n{}\n[[method]]\nname = 'm'\nmodel = '{}'\nparameters = ['w', "
      "'m[3]', 's[3]']\ntruth = false",
      simulating("x ~ mixture(0.4, normal(0, 1), normal(3, 1))", 40),
      "x ~ mixture(w, normal(m, s))");
  const Trial alone(study, {}, {"--jobs", "1"});
  Trial resumed(study, {}, {"--set", "replications=7"});
  resumed.run();
  EXPECT_EQ(alone.all("estimates").size(), 16 * 9);
  EXPECT_EQ(alone.all("estimates"), resumed.all("estimates"));
}

}  // namespace
}  // namespace thetahat::testing

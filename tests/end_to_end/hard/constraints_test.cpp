// Orders, dependent bounds, correlation matrices and thresholds.
#include <limits>

#include "end_to_end/hard/fitting.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;

const std::string dipping_groups = columns(R"(
g = ["a", "a", "a", "b", "b", "b", "c", "c", "c", "d", "d", "d"]
y = [1, 0.5, 1.5, 4, 3, 3.5, 2, 3, 2.5, 6, 5, 5.5])");
const std::string ordered_means = "{ m = { ordered = true }, s = {} }";

// Pooling b and c leaves a sum of squares of 2 + 1.5.
TEST(Order, PoolsGroupsThatAreOutOfOrderInAnyUnits) {
  const Fits fits(dipping_groups,
                  {{"y ~ normal(m[g], s)", ordered_means},
                   {"z = (y - 3.125)*1e6; z ~ normal(m[g], s)", ordered_means},
                   {"z = 1 + y/1e6; z ~ normal(m[g], s)", ordered_means},
                   {"y ~ normal(m[g], s)", ordered_means, R"(estimator = "least_squares")"}});
  fits.expect_all("boundary");
  EXPECT_THAT(fits.message(0), HasSubstr("m[c] is equal to m[b]"));
  for (const char* tied : {"m[b]", "m[c]"}) {
    EXPECT_RELATIVE(fits.number(0, tied), 3, 1e-7);
    EXPECT_TRUE(std::isnan(fits.number(0, tied, "se")));
    EXPECT_RELATIVE(fits.number(1, tied), -125000, 1e-6);
    EXPECT_RELATIVE(fits.number(2, tied) - 1, 3e-6, 1e-6);
    EXPECT_RELATIVE(fits.number(3, tied), 3, 1e-7);
  }
  EXPECT_RELATIVE(fits.number(0, "m[d]", "se"), std::sqrt(3.5 / 12 / 3), 1e-6);
}

// At a fall of 1.9207, ten failures allow a chance of 1 - exp(-0.19207).
TEST(Order, HoldsWithinConstantBoundsAndUnderProfiles) {
  const Fits fits(columns("g = ['a', 'b', 'c', 'd', 'e']\nk = [0, 4, 2, 10, 10]"),
                  {{"k ~ binomial(10, p[g])", "{ p = { ordered = true } }", profiled}});
  fits.expect_all("boundary");
  EXPECT_RELATIVE(fits.number(0, "p[b]"), 0.3, 1e-7);
  EXPECT_EQ(fits.number(0, "p[e]"), 1);
  EXPECT_RELATIVE(fits.number(0, "p[a]", "upper"), 0.174753294, 1e-4);
  EXPECT_RELATIVE(fits.number(0, "p[d]", "lower"), 0.825246706, 1e-4);
  EXPECT_RELATIVE(fits.number(0, "p[e]", "lower"), 0.908430903, 1e-4);
}

// Each threshold is the least value of its own and all later groups.
TEST(Order, HoldsWithinTheBoundsThatASupportSets) {
  const Fits fits(dipping_groups,
                  {{"e = y - t[g]; e ~ exponential(r)", "{ t = { ordered = true }, r = {} }"}});
  fits.expect_all("boundary");
  EXPECT_EQ(fits.number(0, "t[b]"), 2);
  EXPECT_RELATIVE(fits.number(0, "r"), 12.0 / 9, 1e-7);
}

// R's integrate, nested.
TEST(Order, LeavesThePriorNormalised) {
  const auto under = [](const std::string& prior) {
    return fmt::format("estimator = 'quadrature'\nprior = '{}'", prior);
  };
  const std::string means = "y ~ normal(if(h, b, a), 1)", chances = "k ~ bernoulli(if(h, b, a))";
  const std::string b_above_a = R"({ a = {}, b = { lower = "a" } })";
  const Fits fits(
      columns("y = [0.3, -0.4, 0.9, 0.2, 0.5, -0.1, 0.8, 0.6]\nh = [0, 0, 0, 0, 1, 1, 1, 1]\n"
              "k = [1, 0, 1, 1, 0, 1, 0, 0]"),
      {{means, b_above_a, under("a ~ normal(0, 1); b ~ normal(0, 1)")},
       {means, a_b, under("a ~ normal(0, 1); b ~ truncated(normal(0, 1), lower = a)")},
       {chances, b_above_a, under("a ~ beta(1, 1); b ~ beta(1, 1)")},
       {chances, a_b, under("a ~ beta(1, 1); b ~ uniform(0, a)")},
       {means, b_above_a, under("a ~ normal(0, 1); b ~ normal(1, 1)")}});
  fits.expect_all("ok");
  const std::vector<double> evidence{-9.534859614, -9.442577691, -7.569649916, -5.66296048};
  for (std::size_t i = 0; i < evidence.size(); ++i)
    EXPECT_NEAR(fits.fit(i).number("log_evidence"), evidence[i], 1e-6) << i;
  EXPECT_NEAR(fits.number(0, "a"), -0.003687064, 1e-6);
  EXPECT_NEAR(fits.number(1, "a"), 0.1174876845, 1e-6);
  EXPECT_EQ(fits.fit(4).at("log_evidence"), "");
}

// R's cor, with the error (1 - r^2)/sqrt(n); and for lkj, a grid of 100^3 points in R.
TEST(Correlations, AreFittedAndTakeTheLkjPrior) {
  const Fits fits(
      columns("u = [1.1, -2.3, 0.4, 3, -0.8, 1.9, -1.2, 0.2]\n"
              "v = [0.2, -0.6, 0.5, 0.4, -0.1, 0.7, 0.1, -0.3]\n"
              "w = [1, 0.3, -2, 1.5, 0.2, -0.4, 0.9, -1.1]"),
      {{"(u, v, w) ~ multivariate_normal(m, covariance(s, R))", R"(["m", "s", "R"])"},
       {"(u, v, w) ~ multivariate_normal(0, covariance([2, 0.5, 1], R))", R"(["R"])",
        "prior = 'R ~ lkj(2)'\nestimator = { name = 'nuts', evidence = true }"},
       {"t = u + v; (u, v, t) ~ multivariate_normal(0, covariance(s, R))", R"(["s", "R"])"}});
  fits.expect(0, "ok");
  EXPECT_EQ(fits.number(0, "R[1,1]"), 1);
  for (const auto& [name, r] : {std::pair("R[0,1]", 0.76245167636), {"R[2,1]", -0.08631719217}}) {
    EXPECT_NEAR(fits.number(0, name), r, 1e-7);
    EXPECT_RELATIVE(fits.number(0, name, "se"), (1 - r * r) / std::sqrt(8), 1e-5);
  }
  fits.expect(1, "ok");
  EXPECT_NEAR(fits.number(1, "R[0,1]"), 0.56, 0.03);
  EXPECT_NEAR(fits.fit(1).number("log_evidence"), -31.94907, 0.05);
  fits.expect(2, "no_maximum");
}

// Each correlation is 2 B - 1, for a B that is beta(eta - 1 + K/2, the same).
TEST(Correlations, AreDrawnFromLkj) {
  const Trial trial(simulated(20000, "R[4, 4] ~ lkj(1.5); first = R[0, 1]; last = R[2, 3]") +
                    "[[method]]\nestimator = 'statistic'\n"
                    "derive = { a = 'var(first)', b = 'var(last)' }");
  for (const char* name : {"a", "b"})
    EXPECT_NEAR(trial.estimate(name).number("estimate"), 1.0 / 6, 0.006);
}

// With x centred, the slope's posterior precision is 10 + 1/0.5^2, and the sum of x y is 9.
TEST(Priors, MayBeOnTheSlopesAlone) {
  const Fits fits(columns("x = [8, 9, 10, 11, 12]\ny = [1, 3, 2, 4, 5]"),
                  {{"y ~ normal(linear(b, x), 1)", R"(["b"])",
                    "prior = 'slopes(b) ~ normal(0, 0.5)'\nestimator = 'conjugate'"}});
  EXPECT_RELATIVE(fits.number(0, "b[x]"), 9.0 / 14, 1e-9);
  EXPECT_RELATIVE(fits.number(0, "b[intercept]"), 3 - 90.0 / 14, 1e-6);
}

const std::string threshold_lifetimes = columns(
    "x = [112.1, 135.9, 121.4, 150.2, 128.8, 141.3, 117.6, 163.5, 125.0, 132.2, 108.9, 146.7, "
    "138.4, 123.1, 175.8, 130.5]");

// R's optim.
TEST(Thresholds, ShiftAnyContinuousFamily) {
  std::vector<Candidate> candidates;
  for (const char* family : {"weibull", "gamma", "lognormal", "exponential"})
    candidates.push_back({fmt::format("e = x - t; e ~ {}", family), R"(["t"])"});
  candidates.push_back({"e = t - x; e ~ gamma", R"(["t"])"});
  candidates.push_back({"x ~ normal"});
  const Fits fits(threshold_lifetimes, candidates);
  const std::vector<std::pair<double, double>> optima{
      {106.9803354, -66.99190711}, {103.3498644, -67.22859065}, {87.60274069, -67.37515284}};
  for (std::size_t i = 0; i < optima.size(); ++i) {
    fits.expect(i, "ok");
    EXPECT_RELATIVE(fits.number(i, "t"), optima[i].first, 1e-6);
    EXPECT_NEAR(fits.fit(i).number("log_likelihood"), optima[i].second, 1e-7);
  }
  fits.expect(3, "boundary");
  EXPECT_EQ(fits.number(3, "t"), 108.9);
  // Skewed the wrong way, a gamma does best as a normal.
  fits.expect(4, "boundary");
  EXPECT_EQ(fits.number(4, "t"), std::numeric_limits<double>::infinity());
  EXPECT_NEAR(fits.fit(4).number("log_likelihood"), fits.fit(5).number("log_likelihood"), 1e-4);
}

TEST(Thresholds, PredictTheColumn) {
  const Trial trial(threshold_lifetimes +
                    "[predict]\ntarget = 'x'\n[[method]]\nparameters = ['t']\n"
                    "model = 'e = x - t; e ~ gamma'");
  EXPECT_RELATIVE(trial.one("predictions").number("estimate"), 134.4625, 1e-6);  // the mean of x
}

TEST(Constraints, ThatCannotHoldAreRefused) {
  const std::string by_group = "model = 'y ~ normal(m[g], s)'\nparameters = ";
  for (const auto& [method, words] : std::vector<std::pair<std::string, std::string>>{
           {by_group + "{ m = {}, s = { ordered = true } }", "cannot be ordered"},
           {by_group + "{ m = { ordered = 1 }, s = {} }", "true or false"},
           {by_group + "{ m = { lower = 's' }, s = {} }", "not listed before it"},
           {by_group + "{ m = {}, s = { lower = 's/2' } }", "itself"},
           {by_group + "{ m = { ordered = true, start = [1, 3, 2, 4] }, s = {} }", "cannot start"},
           {"model = 'g ~ categorical(p)'\nparameters = { p = { ordered = true } }", "is a share"},
           {"model = 'e = y/s; e ~ normal(0, 1)'\nparameters = ['s']", "Jacobian"},
           {"model = 'e = y - a*y; e ~ normal(0, 1)'\nparameters = ['a']", "Jacobian"},
           {"model = 'e = y - a; e ~ poisson(2)'\nparameters = ['a']", "continuous"},
           {"model = 'y ~ lkj(2)'", "correlation matrix"},
           {"model = 'slopes(b) = y; y ~ normal'", "only in a prior"}}) {
    const Trial trial(fmt::format("{}[[method]]\n{}", dipping_groups, method));
    EXPECT_EQ(trial.outcome.status, 2) << method;
    EXPECT_THAT(trial.outcome.err, HasSubstr(words)) << method;
  }
}

}  // namespace
}  // namespace thetahat::testing

// The paths that only large or repeated fits take, against the general ones and exact arithmetic.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numbers>

#include "end_to_end/fast_paths/agreement.hpp"

namespace thetahat::testing {
namespace {

std::string with_factor(const std::string& method, const std::string& data = "") {
  return fmt::format(R"toml(
    [data]
    rows = 2800
    simulate = """
    g = row - 70*floor(row/70); h = floor(row/1400); x ~ normal(0, 1); w ~ poisson(3)
    y ~ poisson(exp(1 + 0.3*x + g/100))"""
    {}
    [[method]]
    {})toml",
                     data, method);
}

TEST(LargeFactor, FitsAsItsIndicatorsDo) {
  for (const char* terms : {"factor(g), x", "factor(g)", "~ 0 + factor(g)", "~ x*factor(g)",
                            "~ factor(h)*factor(g)", "factor(g + 1), x"})
    expect_general_result(with_factor(
        fmt::format("model = 'y ~ poisson(exp(linear(b, {})))'\nparameters = ['b']", terms)));
  const std::string counts =
      "model = 'y ~ poisson(exp(linear(b, factor(g), x)))'\nparameters = ['b']\n";
  expect_general_result(with_factor(counts + "se = 'robust'", "weights = 'w'"));
  expect_general_result(with_factor(counts + "estimator = 'map'\nprior = 'b ~ normal(0, 1)'"));
  expect_general_result(
      with_factor("model = 'u[h] ~ normal(0, 1); y ~ normal(linear(b, factor(g), x) + u[h], "
                  "s)'\nparameters = ['b', 's']"));
}

/// With 70 means of 40 rows each, det X'X is 40^70, and a mean's variance is s^2 / 40.
TEST(LargeFactor, HasTheRestrictedLikelihoodOfCellMeans) {
  const Trial trial(
      with_factor("model = 'y ~ normal(linear(b, ~ 0 + factor(g)), s)'\nparameters = ['b', "
                  "'s']\nestimator = 'reml'"));
  const double s = trial.estimate("s").number("estimate");
  EXPECT_NEAR(trial.fit().number("log_likelihood"),
              -((2800 - 70) * (std::log(2 * std::numbers::pi * s * s) + 1) + 70 * std::log(40)) / 2,
              1e-6);
  EXPECT_RELATIVE(trial.all("estimates").front().number("se"), s / std::sqrt(40), 1e-6);
}

TEST(LargeFactor, PredictsAsItsIndicatorsDo) {
  const std::string toml = with_factor(
      "model = 'y ~ normal(linear(b, factor(g), x), s)'\nparameters = ['b', 's']\n"
      "[predict]\ntarget = 'y'\ncolumns = { g = [0, 1, 69], x = [0, 1, 2] }");
  expect_alike(Trial(toml).all("predictions"),
               Trial(toml, {}, {}, {"THETAHAT_GENERAL_PATHS=1"}).all("predictions"),
               {"estimate", "se"}, 1e-7);
}

/// Least squares takes a sparse QR, and maximum likelihood a sparse Cholesky factor. Their
/// variances differ by n / (n - p).
TEST(LargeFactor, GivesLeastSquaresTheCoefficientsOfMaximumLikelihood) {
  const std::string model =
      "model = 'y ~ normal(linear(b, x, factor(g)), s)'\nparameters = ['b', 's']\n";
  const std::vector<Record> squares = Trial(with_factor(model + "estimator = 'least_squares'"))
                                          .all("estimates"),
                            likelihood = Trial(with_factor(model)).all("estimates");
  ASSERT_EQ(squares.size(), 72);
  for (std::size_t j = 0; j < 71; ++j) {
    EXPECT_NEAR(squares[j].number("estimate"), likelihood[j].number("estimate"), 1e-8);
    EXPECT_RELATIVE(squares[j].number("se"),
                    likelihood[j].number("se") * std::sqrt(2800.0 / (2800 - 71)), 1e-7);
  }
}

/// With a bound the mean is not linear in the coordinates, and so keeps its QR.
TEST(LargeFactor, GivesLeastSquaresTheSameFromTheNormalEquations) {
  for (const char* se : {"observed", "robust"}) {
    const auto fit = [&](const char* slope) {
      return Trial(fmt::format(R"toml(
        data = {{ rows = 42000, simulate = "g = floor(row/350); x ~ normal(0, 1); y ~ normal(x + g, 2)" }}
        [[method]]
        model = "y ~ normal(m[g] + b*x, s)"
        parameters = {{ m = {{}}, b = {}, s = {{}} }}
        estimator = "least_squares"
        interval = "wald"
        se = "{}")toml",
                               slope, se))
          .all("estimates");
    };
    expect_alike(fit("{}"), fit("{ lower = -100 }"), {"estimate", "se", "df", "status"}, 1e-7);
  }
}

TEST(LargeFactor, IsNotIdentifiedBesideItsOwnCodes) {
  for (const char* estimator : {"mle", "least_squares"}) {
    const Trial trial(
        with_factor(fmt::format("model = 'y ~ normal(linear(b, factor(g), g), s)'\nparameters = "
                                "['b', 's']\nestimator = '{}'",
                                estimator)));
    EXPECT_EQ(trial.fit().at("status"), "not_identified") << estimator;
  }
}

/// The indicators are too many to keep, and the picked form has none.
TEST(LargeFactor, GivesAMeanOverRowsAsItsPickedFormDoes) {
  const auto average = [](const char* predictor, const char* parameters) {
    return Trial(fmt::format(R"toml(
      data = {{ rows = 63000, simulate = "g = floor(row/900); x ~ normal(0, 1); y ~ normal(x + g/70, 1)" }}
      [[method]]
      model = "mu = {}; y ~ normal(mu, s)"
      parameters = {}
      derive.average = "mean(inv_logit(mu))")toml",
                             predictor, parameters))
        .all("estimates", {{"estimand", "average"}});
  };
  expect_alike(average("linear(b, factor(g), x)", "['b', 's']"),
               average("m[g] + b*x", "['m', 'b', 's']"), {"estimate", "se", "status"}, 1e-8);
}

/// A shift changes no coefficient of Cox's model, and leaves no zero in a column.
TEST(SparseCovariates, GiveCoxTheFitOfDenseOnes) {
  const auto fit = [](int shift, const char* se) {
    return Trial(fmt::format(R"toml(
      [data]
      rows = 400
      simulate = """
      x[10] ~ bernoulli(0.15); life ~ exponential(exp(x[0])); t = ceil(20*life); died ~ bernoulli(0.8)
      start ~ uniform(-9, t - 0.5); arm ~ bernoulli(0.5)"""
      [[method]]
      parameters = ["b[10]"]
      se = "{}"
      estimator = {{ name = "cox", time = "t", event = "died", entry = "start", strata = "arm", predictor = "sum(b*(x + {}))" }})toml",
                             se, shift))
        .all("estimates");
  };
  for (const char* se : {"observed", "robust"})
    expect_alike(fit(0, se), fit(5, se), {"estimate", "se", "status"}, 1e-7);
}

TEST(LargeClosedForm, IsTheMaximumWithItsInverseInformation) {
  expect_general_result(R"toml(
    data = { rows = 80, simulate = "z ~ normal(0, 1); x[10] ~ normal(z, 1)" }
    [[method]]
    model = "x ~ multivariate_normal(m, S)"
    parameters = ["S", "m"]
    derive = { contrast = "S[0, 1] - S[2, 9] + m[3]" })toml");
}

TEST(LargeMixture, HasTheErrorsOfTheHessianWrittenOut) {
  expect_general_result(R"toml(
    [data]
    rows = 600
    simulate = "x ~ normal(4*floor(row/100), 1); w ~ poisson(2)"
    weights = "w"
    [[method]]
    model = "x ~ mixture(p, normal(m, s))"
    parameters = ["p", "m[6]", "s[6]"]
    starts = 1)toml");
}

/// The mean of n k independent normals has the variance 1 / (n k), which is the bound.
TEST(InformationBound, CountsEachElementOfAnArray) {
  const Trial trial(R"toml(
    replications = 50
    constants = { mu = 0 }
    data = { rows = 2, simulate = "x[1000] ~ normal(mu, 1)" }
    [[method]]
    estimator = "statistic"
    derive = { mu = "mean(mean(x))" })toml");
  const auto value = [&](const char* measure) {
    return trial.one("performance", {{"measure", measure}}).number("value");
  };
  EXPECT_RELATIVE(value("efficiency") * value("mse"), 1.0 / 2000, 1e-8);
}

}  // namespace
}  // namespace thetahat::testing

// mle, map, statistic and monte_carlo, against closed forms.
#include "plugins/estimators/fitting.hpp"

namespace thetahat::testing {
namespace {

constexpr auto counts = "x = [2, 0, 3, 1, 6]\ng = [0, 0, 1, 1, 1]\nw = [1, 2, 0, 1, 1]";

TEST(Mle, UsesAFamilysClosedForm) {
  const Trial trial = fitted("model = 'x ~ poisson'", counts);
  expect_estimate(trial, "rate", 2.4);
  expect_error(trial, "rate", std::sqrt(2.4 / 5));
  EXPECT_NEAR(trial.fit().number("log_likelihood"), 12 * std::log(2.4) - 12 - std::log(2 * 6 * 720),
              1e-10);
  EXPECT_EQ(trial.fit().number("iterations"), 0);
}

/// The log of a ratio of two Poisson means has the variance 1 / total + 1 / total.
TEST(Mle, SearchesForARegression) {
  for (const std::string optimizer : {"newton", "levenberg_marquardt"}) {
    const Trial trial =
        fitted("model = 'x ~ poisson(exp(a + b*g))'\nparameters = ['a', 'b']\noptimizer = '" +
                   optimizer + "'",
               counts);
    expect_estimate(trial, "b", std::log(10.0 / 3));
    expect_error(trial, "b", std::sqrt(1.0 / 2 + 1.0 / 10), 1e-6);
  }
}

TEST(Mle, RefusesAPrior) {
  expect_refusal(fitted("model = 'x ~ poisson'\nprior = 'rate ~ gamma(3, 2)'", counts),
                 "would ignore this prior");
}

/// The posterior is gamma(15, 7), whose mode is 14 / 7 with the curvature 14 / mode^2.
TEST(Map, FindsTheModeWithoutAJacobian) {
  const Trial trial = fitted(
      "estimator = 'map'\nmodel = 'x ~ poisson(r)'\nparameters = ['r']\nprior = 'r ~ gamma(3, 2)'",
      counts);
  expect_estimate(trial, "r", 2);
  expect_error(trial, "r", 2 / std::sqrt(14), 1e-6);
  EXPECT_NEAR(trial.fit().number("log_likelihood"), 12 * std::log(2) - 10 - std::log(2 * 6 * 720),
              1e-9);
}

TEST(Statistic, ComputesFunctionsOfTheData) {
  const Trial trial = fitted(
      "estimator = 'statistic'\nderive = { spread = 'var(x)', middle = 'median(x)' }", counts);
  expect_estimate(trial, "spread", 5.3);
  expect_estimate(trial, "middle", 2);
  EXPECT_EQ(trial.estimate("spread").at("se"), "");
}

TEST(Statistic, RefusesAnOptimizer) {
  expect_refusal(
      fitted("estimator = 'statistic'\noptimizer = 'newton'\nderive = { m = 'mean(x)' }", counts),
      "would ignore this optimizer");
}

/// The weighted rows are 2, 0, 0, 1 and 6, with a variance of 6.2.
TEST(MonteCarlo, AveragesAnExpressionOverWeightedRows) {
  const Trial trial =
      fitted("estimator = 'monte_carlo'\nderive = { twice = '2*x' }", counts, "weights = 'w'");
  expect_estimate(trial, "twice", 3.6);
  expect_error(trial, "twice", 2 * std::sqrt(6.2 / 5));
}

}  // namespace
}  // namespace thetahat::testing

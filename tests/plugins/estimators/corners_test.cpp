// Likelihoods and priors with abs, min or max of the parameters.
#include "plugins/estimators/fitting.hpp"

namespace thetahat::testing {
namespace {

/// R's stackloss (Brownlee 1960).
constexpr auto plant = R"(
air = [80, 80, 75, 62, 62, 62, 62, 62, 58, 58, 58, 58, 58, 58, 50, 50, 50, 50, 50, 56, 70]
water = [27, 27, 25, 24, 22, 23, 24, 24, 23, 18, 18, 17, 18, 19, 18, 18, 19, 19, 20, 20, 20]
acid = [89, 88, 90, 87, 87, 87, 93, 93, 87, 80, 89, 88, 82, 93, 89, 86, 72, 79, 80, 82, 91]
loss = [42, 37, 37, 28, 18, 18, 19, 20, 15, 14, 14, 13, 11, 12, 8, 7, 8, 8, 9, 15, 15])";

constexpr auto sample = "x = [2.1, 0.4, 3.3, 1.2, 5.9, 0.8, 2.6]";
constexpr auto median = "model = 'x ~ laplace(m, 1)'\nparameters = ['m']\n";

Trial absolute_deviations(const std::string& outcome, const std::string& more = "") {
  return fitted("model = 'y = " + outcome +
                    "; y ~ laplace(a + b*air + c*water + d*acid, s)'\nparameters = ['a', 'b', 'c', "
                    "'d', 's']\n" +
                    more,
                plant);
}

/// The optimum is the plane through rows 2, 8, 16 and 18, in exact fractions.
TEST(Corners, ReachesTheLeastAbsoluteDeviationsInAnyUnits) {
  const Trial plain = absolute_deviations("loss");
  for (const auto& [outcome, unit] :
       {std::pair("loss", 1.0), {"loss*1e-9", 1e-9}, {"loss*1e9", 1e9}}) {
    const Trial trial = absolute_deviations(outcome);
    expect_status(trial, "ok", "outer product");
    expect_estimate(trial, "a", -13693.0 / 345 * unit);
    expect_estimate(trial, "b", 287.0 / 345 * unit);
    expect_estimate(trial, "d", -21.0 / 345 * unit);
    expect_estimate(trial, "s", 14518.0 / 345 / 21 * unit, 1e-8);
    expect_error(trial, "b", plain.estimate("b").number("se") * unit);
  }
  expect_estimate(absolute_deviations("loss + 1e9"), "b", 287.0 / 345, 1e-6);
}

TEST(Corners, WorkWithEveryLocalOptimizer) {
  for (const std::string optimizer : {"levenberg_marquardt", "lbfgs", "nelder_mead", "bobyqa"}) {
    expect_estimate(absolute_deviations("loss", "optimizer = '" + optimizer + "'"), "c",
                    198.0 / 345);
  }
}

/// Each row's score is 1 or -1, so the information is the number of rows.
TEST(Corners, TakeErrorsFromTheScores) {
  const Trial trial = fitted(median, sample);
  expect_estimate(trial, "m", 2.1, 1e-12);
  expect_error(trial, "m", 1 / std::sqrt(7));
  EXPECT_NEAR(trial.fit().number("log_likelihood"), -9.4 - 7 * std::log(2), 1e-10);
}

TEST(Corners, AcceptAnyPointOfAFlatOptimum) {
  const Trial trial = fitted(median, "x = [1, 2, 5, 9]");
  EXPECT_NEAR(trial.estimate("m").number("estimate"), 3.5, 1.5);
  EXPECT_NEAR(trial.fit().number("log_likelihood"), -11 - 4 * std::log(2), 1e-10);
}

TEST(Corners, CountWeightsAndTies) {
  expect_estimate(fitted(median, "x = [1, 2, 2, 5, 9]\nw = [1, 1, 2, 2, 7]", "weights = 'w'"), "m",
                  9);
  expect_estimate(fitted(median, "x = [1, 2, 2, 2, 5, 9]"), "m", 2);
}

TEST(Corners, MeetABound) {
  const Trial beyond =
      fitted("model = 'x ~ laplace(m, s)'\nparameters = { m = { lower = 2.2 }, s = {} }", sample);
  expect_status(beyond, "boundary", "m is 2.2");
  expect_estimate(beyond, "s", 9.5 / 7, 1e-8);
  // The rounded optimum, which is nearer to the mean, is beyond this bound.
  const Trial within =
      fitted("model = 'x ~ laplace(m, s)'\nparameters = { m = { upper = 2.101 }, s = {} }", sample);
  expect_status(within, "ok");
  expect_estimate(within, "m", 2.1);
}

/// The mode is the mean, moved towards 0 by 1 / (n scale) but not past it.
TEST(Corners, OfALaplacePriorShrinkOrRemove) {
  const std::string method = "estimator = 'map'\nmodel = 'x ~ normal(m, 1)'\nparameters = ['m']\n";
  const Trial shrunk = fitted(method + "prior = 'm ~ laplace(0, 0.5)'", sample);
  expect_estimate(shrunk, "m", (16.3 - 2) / 7);
  expect_error(shrunk, "m", 1 / std::sqrt(7));

  const Trial removed = fitted(method + "prior = 'm ~ laplace(0, 0.05)'", sample);
  expect_status(removed, "ok", "on a corner in m");
  EXPECT_EQ(removed.estimate("m").number("estimate"), 0);
  EXPECT_EQ(removed.estimate("m").at("se"), "");
}

/// From R: nls for a joint between two rows, and lm for the best joint on a fine grid.
TEST(Corners, FindTheJointOfABrokenLine) {
  const std::string model =
      "model = 'y ~ normal(a + b*max(x - k, 0), s)'\nparameters = ['a', 'b', 'k', 's']\n";
  const std::string x = "x = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]\n";
  const std::string between = x + "y = [1.2, 0.8, 1.1, 0.9, 1.6, 3.1, 4.4, 6.2, 7.4, 9.1]";
  expect_error(fitted(model + "estimator = 'least_squares'", between), "k", 0.0997396050130);
  for (const std::string estimator : {"estimator = 'mle'", "estimator = 'least_squares'"}) {
    expect_estimate(fitted(model + estimator, between), "k", 4.6168582373731);
    const Trial on_a_row =
        fitted(model + estimator, x + "y = [1.2, 1.1, 1.1, 1.0, 0.3, 2.9, 4.1, 5.6, 7.0, 8.4]");
    expect_estimate(on_a_row, "k", 5);
    expect_estimate(on_a_row, "b", 1.50307692308, 1e-8);
  }
}

TEST(Corners, LeaveFaultsVisible) {
  const std::string columns = "x = [1, 2, 3, 4, 5]\nexact = [3, 5, 7, 9, 11]\ny = [3, 6, 7, 8, 12]";
  expect_status(
      fitted("model = 'exact ~ laplace(a + b*x, s)'\nparameters = ['a', 'b', 's']", columns),
      "no_maximum");
  expect_status(
      fitted("model = 'y ~ laplace(a*x + b*(2*x), s)'\nparameters = ['a', 'b', 's']", columns),
      "not_identified", "a and b");
}

TEST(Corners, GiveNoProfile) {
  expect_refusal(fitted(std::string(median) + "interval = 'profile'", sample), "corners");
}

/// A profile would be refused if they had any.
TEST(Corners, AreNotFoundInSmoothModels) {
  for (const std::string model :
       {"y = x > 2; y ~ bernoulli(inv_logit(m))", "x ~ logistic(m, 1)", "x ~ student_t(4, m, 1)",
        "x ~ censored(cauchy(m, 1), right = x > 3)", "x ~ truncated(normal(m, 2), lower = 0)",
        "x ~ mixture(0.5, normal(m, 1), normal(5, 1))", "x ~ normal(0, abs(exp(m)))"}) {
    const Trial trial =
        fitted("model = '" + model + "'\nparameters = ['m']\ninterval = 'profile'", sample);
    EXPECT_EQ(trial.outcome.status, 0) << model << trial.outcome.err;
  }
}

}  // namespace
}  // namespace thetahat::testing

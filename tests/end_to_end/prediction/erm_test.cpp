#include <fmt/core.h>

#include "plugins/estimators/fitting.hpp"

namespace thetahat::testing {
namespace {

Trial minimised(const std::string& keys, const std::string& columns = line_data) {
  return fitted(
      "estimator = 'erm'\nparameters = ['a', 'b']\nmodel = 'f = a + b*x; r = y - f'\n" + keys,
      columns);
}

// coef(summary(lm(y ~ x))) in R.
TEST(Erm, SquaredLossIsLeastSquares) {
  const Trial trial = minimised("loss = 'r^2'");
  expect_estimate(trial, "a", 0.6893939393939);
  expect_estimate(trial, "b", 1.0618881118881);
  EXPECT_RELATIVE(trial.fit().number("objective"), 2.201788073038, 1e-10);
  EXPECT_EQ(trial.fit().at("aic"), "");
}

// In R, from the normal equations and the scores less their mean.
TEST(Erm, ARidgeHasTheSandwichOfItsCentredScores) {
  const Trial trial = minimised("loss = 'r^2'\npenalty = '3*b^2'\nse = 'sandwich'");
  expect_estimate(trial, "b", 0.8483240223464);
  expect_error(trial, "a", 0.634475742312);
  expect_error(trial, "b", 0.1108530607298);
}

// The best of all lines through two of the points, in R.
TEST(Erm, ThePinballLossHasOneOptimumHoweverItIsWritten) {
  for (const char* loss : {"max(0.3*r, -0.7*r)", "abs(r)/2 - 0.2*r", "if(r > 0, 0.3*r, -0.7*r)",
                           "r*(0.3 - (r < 0))", "if(y <= f, 0.7*(f - y), 0.3*(y - f))"}) {
    SCOPED_TRACE(loss);
    const Trial trial = minimised(fmt::format("loss = '{}'", loss));
    expect_status(trial, "ok");
    expect_estimate(trial, "a", 0.6142857142857, 1e-6);
    expect_estimate(trial, "b", 0.8714285714286, 1e-6);
    EXPECT_RELATIVE(trial.fit().number("objective"), 0.5153571428571, 1e-8);
  }
}

// With one slope the lasso is a soft threshold: var(x) is 143/12, with n for its divisor.
TEST(Erm, TheLassoThresholdsItsSlope) {
  expect_estimate(minimised("loss = 'r^2/2'\npenalty = '5*abs(b)'"), "b",
                  1.0618881118881 - 5 * 12.0 / 143, 1e-7);
  EXPECT_NEAR(minimised("loss = 'r^2/2'\npenalty = '13*abs(b)'").estimate("b").number("estimate"),
              0, 1e-9);
}

TEST(Erm, FollowsTheUnitsAndOriginOfTheData) {
  const auto slope = [](const char* loss, const char* unit, const char* origin) {
    return fitted(fmt::format("estimator = 'erm'\nparameters = ['a', 'b']\nloss = '{}'\n"
                              "model = 'r = (y + {})*{} - (a + b*x)'",
                              loss, origin, unit),
                  line_data);
  };
  for (const char* unit : {"1e-9", "1e9"}) {
    for (const char* origin : {"0", "1e7"}) {
      SCOPED_TRACE(fmt::format("{} {}", unit, origin));
      expect_estimate(slope("r^2", unit, origin), "b", 1.0618881118881 * std::stod(unit), 1e-7);
      expect_estimate(slope("max(0.3*r, -0.7*r)", unit, origin), "b",
                      0.8714285714286 * std::stod(unit), 1e-6);
    }
  }
}

TEST(Erm, FitsDataWithNoResidual) {
  for (const char* loss : {"loss = 'r^2'", "loss = 'abs(r)'"}) {
    const Trial trial = minimised(loss, "x = [1, 2, 3, 5]\ny = [0.4, 0.7, 1.0, 1.6]");
    expect_status(trial, "ok");
    expect_estimate(trial, "b", 0.3, 1e-7);
  }
}

TEST(Erm, ASeparatedClassifierHasNoOptimumButPredicts) {
  const Trial trial = minimised(
      "loss = 'log1p(exp((1 - 2*y)*f))'\ndecision = 'f > 0'\n"
      "[predict]\ntarget = 'y'\nlosses = ['zero_one']\ncolumns = { x = [0, 9], y = [0, 1] }",
      "x = [1, 2, 3, 5, 6, 7]\ny = [0, 0, 0, 1, 1, 1]");
  expect_status(trial, "no_maximum");
  EXPECT_EQ(trial.one("risk").number("test"), 0);
}

TEST(Erm, ALossWithoutASlopeIsNotCalledMinimised) {
  EXPECT_NE(minimised("loss = '(f > 0) != (y > 6)'").fit().at("status"), "ok");
}

TEST(Erm, RefusesWhatItCannotUse) {
  expect_refusal(minimised(""), "needs a 'loss'");
  expect_refusal(minimised("loss = 'mean(r^2)'"), "one number for each row");
  expect_refusal(minimised("loss = 'r^2'\npenalty = 'f^2'"), "the penalty must be one number");
  expect_refusal(minimised("loss = 'r^2'\ninterval = 'profile'"), "needs a likelihood");
  expect_refusal(fitted("model = 'y ~ normal'\nloss = 'y'", line_data), "would ignore this loss");
}

}  // namespace
}  // namespace thetahat::testing

// What a prediction says of the error in the estimates.
#include "end_to_end/intervals/sample.hpp"

namespace thetahat::testing {
namespace {

Trial predict_at(const std::string& x, const std::string& target, const std::string& method) {
  return fit_sample(
      "", fmt::format("{}\n[predict]\ntarget = '{}'\ncolumns = {{ x = [{}] }}", method, target, x));
}

void expect_mean(const Record& line, double se, double lower, double upper, double share) {
  EXPECT_RELATIVE(line.number("se"), se, share);
  EXPECT_RELATIVE(line.number("mean_lower"), lower, share);
  EXPECT_RELATIVE(line.number("mean_upper"), upper, share);
}

constexpr const char* straight_line =
    "model = 't ~ normal(a + b*x, s)'\nparameters = ['a', 'b', 's']\n";

// R's predict.lm.
TEST(PredictionInterval, IsExactForLeastSquares) {
  const Record line =
      predict_at("4", "t", fmt::format("{}estimator = 'least_squares'", straight_line))
          .one("predictions");
  EXPECT_RELATIVE(line.number("lower"), 0.96080821499, 1e-8);
  EXPECT_RELATIVE(line.number("upper"), 14.690652625, 1e-8);
  expect_mean(line, 1.9221988969, 3.5428043763, 12.108656463, 1e-8);
}

// R's integrate, over the line's and log s's normal approximations.
TEST(PredictionInterval, AveragesOverTheNormalApproximation) {
  const std::vector<Record> lines = predict_at("1.6, 4", "t", straight_line).all("predictions");
  EXPECT_RELATIVE(lines.at(0).number("upper"), 7.6978038276, 1e-3);
  EXPECT_RELATIVE(lines.at(1).number("upper"), 13.515635238, 1e-3);
}

// R's predict.glm for quasipoisson, and predict.lm.
TEST(PredictionInterval, UnderADispersionHasItsSpreadOrNoEnds) {
  const auto predicted = [](const std::string& method) {
    return Trial(
               "[data.columns]\nx = [0, 1, 2, 3, 4, 5]\nt = [2, 9, 3, 20, 8, 31]\n[predict]\n"
               "target = 't'\ncolumns = { x = [2] }\n[[method]]\nse = 'dispersion'\n" +
               method)
        .one("predictions");
  };
  const Record count = predicted("model = 't ~ poisson(exp(a + b*x))'\nparameters = ['a', 'b']");
  EXPECT_RELATIVE(count.number("sd"), 5.952749444, 1e-6);
  EXPECT_EQ(count.at("upper"), "");
  EXPECT_RELATIVE(predicted(straight_line).number("upper"), 34.6692642, 1e-7);
}

// R's predict.glm, and integrate over the linear predictor.
TEST(PredictionInterval, OfACountFarFromTheDataIsMostlyTheEstimates) {
  const Record line =
      predict_at("4", "y", "model = 'y ~ poisson(exp(a + b*x))'\nparameters = ['a', 'b']")
          .one("predictions");
  EXPECT_NEAR(line.number("lower"), 75, 1);
  EXPECT_NEAR(line.number("upper"), 257, 1);
  expect_mean(line, 42.182035486, 78.482142953, 253.465945823, 1e-6);
}

// A probit glm in R, with the covariance from optimHess.
TEST(PredictedProbability, HasItsEndsCarriedBackFromAnyLink) {
  const Trial trial = predict_at(
      "2", "z",
      "model = 'z = y > 2; z ~ bernoulli(cdf(normal(0, 1), a + b*x))'\nparameters = ['a', 'b']");
  expect_mean(trial.one("predictions", {{"outcome", "1"}}), 0.16215470472, 0.36814287085,
              0.94757719853, 1e-4);
}

// With a known sd and a flat prior, the posterior is the mle's normal approximation.
TEST(PredictedMean, HasThePosteriorsSpread) {
  const std::string method = "model = 't ~ normal(a + b*x, 1)'\nparameters = ['a', 'b']\n";
  const Record exact = predict_at("4", "t", method).one("predictions");
  const Record found = predict_at("4", "t", method + "estimator = 'quadrature'").one("predictions");
  expect_mean(found, exact.number("se"), exact.number("mean_lower"), exact.number("mean_upper"),
              0.01);
  EXPECT_RELATIVE(found.number("upper"), exact.number("upper"), 1e-3);
}

TEST(PredictedMean, AllowsForAnAggregateOfTheParameters) {
  const auto error_of = [](const char* mean) {
    return predict_at("4", "t",
                      fmt::format("model = 't ~ normal({}, 1)'\nparameters = ['a', 'b']", mean))
        .one("predictions")
        .number("se");
  };
  EXPECT_RELATIVE(error_of("a + b*x - mean(b*x)"), error_of("a + b*x"), 1e-8);
}

}  // namespace
}  // namespace thetahat::testing

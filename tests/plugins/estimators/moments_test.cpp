// Reference values are from R: the equations solved in closed form or by uniroot, and their errors
// by the infinitesimal jackknife, which differentiates the solution by each row's weight.
#include "plugins/estimators/fitting.hpp"

namespace thetahat::testing {
namespace {

constexpr auto moment_sample = "x = [2.1, 0.4, 3.3, 1.2, 5.9, 0.8, 2.6, 1.7, 9.4, 3.8, 1.1, 4.6]";

Trial moments(const std::string& model, const std::string& columns = moment_sample,
              const std::string& more = "", const std::string& data = "") {
  return fitted("estimator = 'moments'\nmodel = '" + model + "'\n" + more, columns, data);
}

TEST(Moments, MatchesTheMeanAndVariance) {
  const Trial gamma = moments("x ~ gamma");
  expect_estimate(gamma, "shape", 1.539533937112);
  expect_estimate(gamma, "rate", 0.500661442963);
  expect_error(gamma, "shape", 0.536803739634);
  expect_error(gamma, "rate", 0.179700456445);

  const Trial weibull = moments("x ~ weibull");
  expect_estimate(weibull, "shape", 1.248457965937);
  expect_error(weibull, "scale", 0.818888146352);
}

TEST(Moments, FollowsAChangeOfUnits) {
  for (const auto& [text, unit] : {std::pair("1e-9", 1e-9), {"1e9", 1e9}}) {
    const Trial trial = moments(std::string("y = x*") + text + "; y ~ weibull");
    expect_estimate(trial, "shape", 1.248457965937);
    expect_estimate(trial, "scale", 3.300608378221 * unit);
    expect_error(trial, "scale", 0.818888146352 * unit);
  }
}

TEST(Moments, MayLeaveDataOutsideTheSupport) {
  const Trial trial = moments("x ~ uniform");
  expect_estimate(trial, "upper", 7.367508008146);
  expect_error(trial, "lower", 0.719565403582);
}

TEST(Moments, MatchesTheSkewnessForAThirdParameter) {
  const Trial trial = moments("x ~ gev");
  expect_estimate(trial, "location", 1.9514240298764, 1e-7);
  expect_estimate(trial, "shape", 0.0198149703517, 1e-7);
  expect_error(trial, "shape", 0.0763670731897, 1e-5);
}

TEST(Moments, PassesOverMomentsThatNoParameterChanges) {
  expect_estimate(moments("x ~ normal(0, s)", moment_sample, "parameters = ['s']"), "s",
                  2.478280654);
  expect_estimate(moments("x ~ uniform(-a, a)", moment_sample, "parameters = ['a']"), "a",
                  2.478280654 * std::sqrt(3));
  const Trial symmetric = moments("x ~ student_t");
  expect_estimate(symmetric, "df", 10.437510450602, 1e-7);
  expect_error(symmetric, "df", 13.352401653311, 1e-5);
}

TEST(Moments, CountsAFrequencyWeightAsThatManyRows) {
  const Trial weighted =
      moments("x ~ gamma", "x = [1, 2, 7, 30]\nw = [3, 1, 2, 0]", "", "weights = 'w'");
  const Record repeated = moments("x ~ gamma", "x = [1, 1, 1, 2, 7, 7]").estimate("shape");
  expect_estimate(weighted, "shape", repeated.number("estimate"));
  expect_error(weighted, "shape", repeated.number("se"));
}

TEST(Moments, SaysWhenThereIsNoSolution) {
  expect_status(moments("x ~ negative_binomial", "x = [2, 3, 3, 4, 3, 2]"), "no_maximum",
                "no solution");
  // No skew normal has a skewness above 0.996, and these data have 1.26.
  expect_status(moments("x ~ skew_normal"), "no_maximum", "no solution");
  expect_status(moments("x ~ bernoulli", "x = [0, 0, 0]"), "boundary", "p is 0");
}

TEST(Moments, RefusesWhatItCannotFit) {
  expect_refusal(moments("x ~ cauchy"), "finite mean");
  expect_refusal(moments("x ~ normal(b*row, s)", moment_sample, "parameters = ['b', 's']"),
                 "from row to row");
  expect_refusal(
      moments("x ~ censored(exponential(r), right = x > 5)", moment_sample, "parameters = ['r']"),
      "censored");
  expect_refusal(moments("x ~ gamma", moment_sample, "interval = 'profile'"),
                 "no likelihood to profile");
  expect_refusal(moments("x ~ gamma", moment_sample, "se = 'sandwich'"), "its own equations");
}

}  // namespace
}  // namespace thetahat::testing

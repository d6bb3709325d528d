// Wald, F and likelihood ratio tests.
#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {
namespace {

const std::string full =
    "model = 'y ~ normal(linear(b, arm, dose, x), s)'\nparameters = ['b', 's']\n";
const std::string reduced =
    "model = 'y ~ normal(linear(b, dose, x), s)'\nparameters = ['b', 's']\n";
const std::string by_least_squares = "estimator = 'least_squares'\n";
const std::string of_arm = "test.arm = 'b[arm]'\n", ratio = "test.arm = { against = 'reduced' }\n";

void expect_f(const Trial& trial, const std::string& name, double f, double denominator, double p,
              double share = 1e-5) {
  EXPECT_RELATIVE(figure(trial, name, "estimate"), f, share);
  EXPECT_RELATIVE(figure(trial, name, "df2"), denominator, share);
  EXPECT_RELATIVE(figure(trial, name, "p_value"), p, 5 * share);
}

TEST(WaldTest, AfterLeastSquaresIsTheFOfDrop1) {
  const Trial trial(sites +
                    method("full", full + by_least_squares + of_arm + "test.slope = 'b[x]'"));
  expect_f(trial, "arm", 5.28744, 34, 0.0100140);
  expect_f(trial, "slope", 9.98227, 34, 0.0033113);
  EXPECT_EQ(figure(trial, "arm", "df"), 2);
}

TEST(WaldTest, AfterMaximumLikelihoodIsChiSquared) {
  const Trial trial(sites + method("full", full + of_arm));
  const double form = 2 * 5.28744 * 40 / 34;
  EXPECT_RELATIVE(figure(trial, "arm", "estimate"), form, 1e-5);
  EXPECT_RELATIVE(figure(trial, "arm", "p_value"), std::exp(-form / 2), 1e-4);
}

TEST(WaldTest, WithRobustErrorsIsTheHtzOfClubSandwich) {
  const std::string robust = method("full", full + by_least_squares + of_arm + "se = 'robust'\n");
  expect_f(Trial(sites + robust), "arm", 5.990031328, 22.98881827, 0.008056009294);
  expect_f(Trial(sites + "cluster = 'site'" + robust), "arm", 2.939402145, 3.492704773,
           0.1784145013);
}

TEST(WaldTest, AfterRemlIsThatOfLmerTestOrPbkrtest) {
  const std::string mixed =
      "model = 'u[site] ~ normal(0, t); y ~ normal(linear(b, arm, dose) + u[site], s)'\n"
      "parameters = ['b', 't', 's']\ntest.dose = 'b[dose]'\n" +
      of_arm;
  const Trial satterthwaite(sites + method("full", mixed + "estimator = 'reml'"));
  expect_f(satterthwaite, "arm", 1.90298, 5.661553, 0.23328, 1e-3);
  expect_f(satterthwaite, "dose", 0.21533, 32.041799, 0.80743, 1e-3);
  const Trial kenward_roger(
      sites + method("full", mixed + "estimator = { name = 'reml', df = 'kenward_roger' }"));
  expect_f(kenward_roger, "arm", 1.88939, 5.773786, 0.23375, 1e-3);
  expect_f(kenward_roger, "dose", 0.19694, 32.206182, 0.82222, 1e-3);
}

TEST(WaldTest, OfOneCoefficientIsItsOwnTestUnderCountsAndGroups) {
  for (const char* data : {"weights = 'copies'", "by = 'died'"}) {
    const Trial trial(
        sites + data +
        method("line",
               "model = 'y ~ normal(a + b*x, s)'\nparameters = ['a', 'b', 's']\ntest.flat = 'b'\n" +
                   by_least_squares) +
        "[null]\nb = 0");
    EXPECT_RELATIVE(figure(trial, "flat", "p_value"), figure(trial, "b", "p_value"), 1e-9) << data;
  }
}

TEST(LikelihoodRatio, OfNormalModelsFollowsFromTheirSumsOfSquares) {
  const Trial trial(sites + method("reduced", reduced) + method("full", full + ratio));
  const double statistic = 40 * std::log(81.214297 / 61.947124);
  EXPECT_RELATIVE(figure(trial, "arm", "estimate"), statistic, 1e-6);
  EXPECT_RELATIVE(figure(trial, "arm", "p_value"), std::exp(-statistic / 2), 1e-5);
}

TEST(LikelihoodRatio, IsRefusedWhereItIsNotChiSquared) {
  expect_refusal(
      sites + method("reduced", reduced + "where = 'x > 0'") + method("full", full + ratio),
      "rows");
  expect_refusal(sites + method("reduced", "model = 'x ~ normal'") + method("full", full + ratio),
                 "outcomes");
  expect_refusal(
      sites + method("reduced", reduced) + method("full", full + ratio + "se = 'sandwich'"),
      "observed");
  expect_refusal(sites + method("full", full + ratio) + method("reduced", reduced), "reduced");
}

TEST(OwnTest, TakesItsDegreesOfFreedomOrItsPValue) {
  const Trial trial(sites + method("own", R"toml(model = "y ~ normal"
derive.cauchy = { estimate = "1", se = "1", df = "1" }
derive.given = { estimate = "3", p_value = "0.125" })toml") +
                    "[null]\ncauchy = 0");
  EXPECT_NEAR(figure(trial, "cauchy", "p_value"), 0.5, 1e-12);
  EXPECT_EQ(figure(trial, "given", "p_value"), 0.125);
}

}  // namespace
}  // namespace thetahat::testing

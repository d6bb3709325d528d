// The errors of estimands that read the data.
#include "end_to_end/intervals/sample.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* effect_and_fit = R"-(
  model = "mu = exp(a + b*x); y ~ poisson(mu)"
  parameters = ["a", "b"]
  se = "sandwich"
  derive.effect = "mean(b*mu)"
  derive.explained = "1 - mean((y - mu)^2)/mean((y - mean(y))^2)"
)-";

// The infinitesimal jackknife in R: central differences of a glm's results by each row's weight.
TEST(Influence, IsStackedWithTheScores) {
  const Trial rows = fit_sample("", effect_and_fit);
  EXPECT_RELATIVE(rows.estimate("effect").number("se"), 6.749964599241, 1e-5);
  EXPECT_RELATIVE(rows.estimate("explained").number("se"), 0.097749772395, 1e-5);
  const Trial sites = fit_sample("cluster = 'site'", effect_and_fit);
  EXPECT_RELATIVE(sites.estimate("effect").number("se"), 6.767401555482, 1e-5);
  EXPECT_RELATIVE(sites.estimate("explained").number("se"), 0.091819903717, 1e-5);
}

TEST(Influence, IsTheSameForAMeanHoweverItIsWritten) {
  const Trial trial = fit_sample("cluster = 'site'\nweights = 'x'", R"-(
    model = "t ~ normal(m, s)"
    parameters = ["m", "s"]
    se = "sandwich"
    derive = { plain = "mean(t)", ratio = "sum(t)/rows", shifted = "m + mean(t - m)" })-");
  for (const char* name : {"plain", "ratio", "shifted"})
    EXPECT_RELATIVE(trial.estimate(name).number("se"), trial.estimate("m").number("se"), 1e-9);
}

TEST(Influence, LeavesCovariatesFixedUnderObservedErrors) {
  const Trial trial = fit_sample("", R"-(
    model = "t ~ normal(a + b*x, s)"
    parameters = ["a", "b", "s"]
    derive = { typical = "a + b*mean(x)", middling = "a + b*median(x)" })-");
  EXPECT_RELATIVE(trial.estimate("typical").number("se"),
                  trial.estimate("s").number("estimate") / std::sqrt(12), 1e-7);
  EXPECT_GT(trial.estimate("middling").number("se"), 0);
  EXPECT_THAT(trial.fit().at("message"), HasSubstr("\"robust\""));
}

TEST(Influence, IsWithheldFromOrderStatisticsAndSteps) {
  const Trial trial = fit_sample("", R"-(
    model = "t ~ normal(m, s)"
    parameters = ["m", "s"]
    derive = { skew = "m - median(t)", top = "max(t)/s", above = "mean(t > m)" })-");
  for (const char* name : {"skew", "top", "above"}) EXPECT_EQ(trial.estimate(name).at("se"), "");
  EXPECT_THAT(trial.fit().at("message"), HasSubstr("bootstrap"));
}

}  // namespace
}  // namespace thetahat::testing

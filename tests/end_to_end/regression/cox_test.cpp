// Cox's model, against coxph of survival 3.8.12.
#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {
namespace {

std::string cox(const std::string& options, const std::string& predictor = "a*treated + b*x",
                const std::string& parameters = "['a', 'b']") {
  return "model = 'start = floor(weeks/3)'\nparameters = " + parameters +
         "\nestimator = { name = 'cox', time = 'weeks', event = 'died', predictor = '" + predictor +
         "'" + options + " }\n";
}

void expect_fit(const Trial& trial, double a, double se_of_a, double se_of_b,
                double log_likelihood) {
  EXPECT_NEAR(figure(trial, "a", "estimate"), a, 1e-6);
  EXPECT_NEAR(figure(trial, "a", "se"), se_of_a, 1e-5);
  EXPECT_NEAR(figure(trial, "b", "se"), se_of_b, 1e-5);
  EXPECT_NEAR(trial.fit().number("log_likelihood"), log_likelihood, 1e-7);
}

const std::string late = ", entry = 'start', strata = 'arm'";

TEST(Cox, TakesTiesLateEntryAndStrata) {
  expect_fit(Trial(sites + method("m", cox(""))), -0.05120956555, 0.41733019334, 0.22814272348,
             -78.86888099943);
  expect_fit(Trial(sites + method("m", cox(late + ", ties = 'breslow'"))), -0.2391648989,
             0.5060746697, 0.2616437063, -41.1307761173);
}

TEST(Cox, HasTheSandwichOfClustersCountsAndOtherWeights) {
  expect_fit(Trial(sites + "cluster = 'site'" + method("m", cox(late))), -0.39208402673,
             0.36015574035, 0.09135986377, -35.23045947709);
  expect_fit(Trial(sites + "weights = 'copies'" + method("m", cox("") + "se = 'robust'")),
             -0.3238348464, 0.2672444273, 0.1844931983, -197.6703525505);
  expect_fit(Trial(sites + method("m", cox("") + "weights = '1 + abs(x)/2'")), -0.0589150463,
             0.3620374942, 0.1809597434, -118.1914967943);
}

TEST(Cox, GivesOneFitForLinearAndCurvedPredictors) {
  const Trial trial(sites + method("m", cox("", "log(r)*treated + b*(x + 2020)",
                                            "{ r = { lower = 0 }, b = {} }") +
                                            "derive.a = 'log(r)'"));
  expect_fit(trial, -0.05120956555, 0.41733019334, 0.22814272348, -78.86888099943);
}

TEST(Cox, IsTestedAgainstNoCovariateButNotAcrossStrata) {
  const std::string ratio = method("full", cox("") + "test.all = { against = 'none' }");
  const Trial trial(sites + method("none", cox("", "0", "[]")) + ratio);
  EXPECT_NEAR(figure(trial, "all", "estimate"),
              2 * (-78.86888099943 - trial.fit({{"method", "none"}}).number("log_likelihood")),
              1e-6);
  expect_refusal(sites + method("none", cox(late, "0", "[]")) + ratio, "no likelihood ratio");
}

TEST(Cox, ReadsAStageAndIsFittedByGroup) {
  const std::string stages =
      method("centre", "model = 'x ~ normal'") + method("m", cox("", "a*treated + b*x/centre.sd"));
  expect_refusal(sites + stages, "percentile");
  const Trial grouped(sites + "by = 'arm'" + stages +
                      "interval = { name = 'percentile', resamples = 50 }");
  const Trial alone(sites + "where = \"arm == 'c'\"" + method("m", cox("")));
  EXPECT_NEAR(figure(grouped, "a", "estimate"), figure(alone, "a", "estimate"), 1e-5);
}

TEST(Cox, NamesAnInterceptAndDoesNotPredict) {
  const Trial trial(sites + method("m", cox("", "linear(b, x)", "['b']")));
  EXPECT_THAT(trial.fit().at("message"), ::testing::HasSubstr("intercept"));
  expect_refusal(sites + method("m", cox("")) + "[predict]\ntarget = 'weeks'\nfolds = 2",
                 "cannot predict");
}

}  // namespace
}  // namespace thetahat::testing

// p-values and covariances.
#include "end_to_end/intervals/sample.hpp"

namespace thetahat::testing {
namespace {

constexpr const char* slope_of_counts =
    "model = 'y ~ poisson(exp(a + b*x))'\nparameters = ['a', 'b']\n";

// R's summary(lm(t ~ x)) and vcov.
TEST(PValue, AndCovarianceMatchLeastSquaresInR) {
  const Trial trial = fit_sample("",
                                 "model = 't ~ normal(a + b*x, s)'\nparameters = ['a', 'b', "
                                 "'s']\nestimator = 'least_squares'");
  EXPECT_RELATIVE(trial.estimate("b").number("p_value"), 0.023140449036, 1e-7);
  EXPECT_EQ(trial.estimate("b").at("df"), "10");
  EXPECT_EQ(trial.estimate("s").at("p_value"), "");
  EXPECT_THAT(trial.outcome.out, ::testing::HasSubstr("0.023"));
  EXPECT_EQ(trial.all("covariance").size(), 9);
  for (const Record& pair :
       {Record{{"first", "a"}, {"second", "b"}}, {{"first", "b"}, {"second", "a"}}})
    EXPECT_RELATIVE(trial.one("covariance", pair).number("covariance"), -0.92525424024, 1e-8);
}

// R's glm with an offset of 1.2 x. Under the sandwich the deviance is divided by the ratio of the
// slope's two variances.
TEST(PValue, OfAProfileIsTheLikelihoodRatios) {
  const std::string profile = fmt::format("{}interval = 'profile'\n", slope_of_counts);
  const std::string null = "[null]\nb = 1.2";
  EXPECT_RELATIVE(fit_sample("", profile + null).estimate("b").number("p_value"), 0.032790543825,
                  1e-4);
  const Record scaled =
      fit_sample("cluster = 'site'", profile + "se = 'sandwich'\n" + null).estimate("b");
  EXPECT_RELATIVE(scaled.number("p_value"), 0.26946837026, 1e-4);
  expect_ends(scaled, 0.92994035695, 2.41909875746, 1e-5);
}

TEST(PValue, IsOneLessTheLevelAtTheEndOfEachInterval) {
  for (const char* interval :
       {"transformed", "wald", "profile", "percentile", "bca", "parametric"}) {
    const std::string method = fmt::format("model = 't ~ gamma'\ninterval = '{}'\n", interval);
    const std::string end = fit_sample("", method).estimate("rate").at("upper");
    const Trial trial = fit_sample("", fmt::format("{}[null]\nrate = {}", method, end));
    EXPECT_NEAR(trial.estimate("rate").number("p_value"), 0.05, 1e-5) << interval;
  }
}

TEST(PValue, NeedsANewFitForANewNullOnlyIfItIsStored) {
  for (const bool is_stored : {false, true}) {
    Trial trial =
        fit_sample("", slope_of_counts + std::string(is_stored ? "interval = 'profile'" : ""));
    const double before = trial.estimate("b").number("p_value");
    trial.run({"--set", "null.b=1.5"});
    EXPECT_GT(trial.estimate("b").number("p_value"), 1000 * before);
    EXPECT_THAT(contents(trial.results() / "manifest.json"),
                ::testing::HasSubstr(is_stored ? "\"fits_computed\": 1" : "\"fits_computed\": 0"));
  }
}

// A flat prior and a known sd of 1 make the posterior's covariance (X'X)^-1, as is the mle's.
TEST(Covariance, IsThatOfAPosteriorOrOfResamples) {
  const auto covariance = [](const std::string& keys) {
    return fit_sample("", "model = 't ~ normal(a + b*x, 1)'\nparameters = ['a', 'b']\n" + keys)
        .one("covariance", {{"first", "a"}, {"second", "b"}})
        .number("covariance");
  };
  const double exact = covariance("");
  EXPECT_RELATIVE(covariance("estimator = 'quadrature'"), exact, 0.01);
  EXPECT_RELATIVE(covariance("interval = 'parametric'"), exact, 0.1);
}

TEST(Covariance, OfOver200ParametersIsOnlyExported) {
  const Trial trial(R"-(
    data = { rows = 201, simulate = "g = row; y ~ normal(0, 1)" }
    method = [{ model = "y ~ normal(m[g], 2)", parameters = ["m[201]"] }])-");
  EXPECT_FALSE(exists(trial.results() / "covariance.csv"));
  EXPECT_EQ(run_program({"export", trial.results().string(), "--covariance"}).status, 0);
  const std::vector<Record> lines = trial.all("covariance");
  ASSERT_EQ(lines.size(), 201 * 201);
  EXPECT_RELATIVE(lines[0].number("covariance"), 4, 1e-9);
}

// Site r has 2 of the 12 rows, so a ninth of the resamples lack it.
TEST(Resample, CountsForWhatItIdentifies) {
  const Trial trial = fit_sample("", R"-(
    model = "t ~ normal(a + b*x + c*(site == 'r'), 1)"
    parameters = ["a", "b", "c"]
    interval = { name = "percentile", resamples = 5000 })-");
  EXPECT_GT(trial.estimate("b").number("se"), 0);
  EXPECT_EQ(trial.estimate("c").at("se"), "");
}

}  // namespace
}  // namespace thetahat::testing

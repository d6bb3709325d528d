// Sandwich errors, profile intervals, and the comparison of fits.
#include "end_to_end/intervals/sample.hpp"

namespace thetahat::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* robust_poisson = R"-(
  model = "y ~ poisson(exp(a + b*x))"
  parameters = ["a", "b"]
  derive = { ratio = "exp(b)" }
  se = "sandwich")-";

void expect_errors(const Trial& trial, const std::map<std::string, double>& errors) {
  for (const auto& [name, se] : errors) {
    EXPECT_RELATIVE(trial.estimate(name).number("se"), se, 1e-6) << name;
  }
}

// In R: f = glm(y ~ x, poisson); S = model.matrix(f)*(y - fitted(f)), with rowsum(S, site) for
// clusters; vcov(f) %*% crossprod(S) %*% vcov(f).
TEST(Sandwich, MatchesRForRowsAndClusters) {
  const Trial rows = fit_sample("", robust_poisson);
  const double ratio = rows.estimate("ratio").number("estimate");
  expect_errors(rows,
                {{"a", 0.97366428602}, {"b", 0.38235684677}, {"ratio", 0.38235684677 * ratio}});
  expect_errors(fit_sample("cluster = 'site'", robust_poisson),
                {{"a", 0.96834808740}, {"b", 0.37550875268}});
}

// As above, on the table written out.
TEST(Sandwich, CountsARowAsOftenAsItsWeight) {
  expect_errors(fit_sample("weights = 'w'", robust_poisson),
                {{"a", 0.50170080982}, {"b", 0.21232885740}});
  expect_errors(fit_sample("weights = 'w'\ncluster = 'site'", robust_poisson),
                {{"a", 0.53570681079}, {"b", 0.21923421221}});
}

// As above, with y ~ 0 + g + x.
TEST(Sandwich, TakesIndexedParametersAndLinearPredictors) {
  const std::string indexed =
      "model = 'y ~ poisson(exp(a[g] + b*x))'\nparameters = ['a', 'b']\nse = 'sandwich'";
  expect_errors(fit_sample("", indexed), {{"a[a]", 0.78428220828},
                                          {"a[b]", 0.97597013335},
                                          {"a[c]", 0.91374804774},
                                          {"b", 0.33456700584}});
  expect_errors(fit_sample("cluster = 'site'", indexed),
                {{"a[b]", 0.87742418214}, {"b", 0.28449015366}});
  expect_errors(
      fit_sample(
          "", "model = 'y ~ poisson(exp(linear(b, g, x)))'\nparameters = ['b']\nse = 'sandwich'"),
      {{"b[intercept]", 0.78428220828}, {"b[x]", 0.33456700584}});
}

// survreg(Surv(t) ~ 1, robust = TRUE), with the delta method from its log scales.
TEST(Sandwich, MatchesSurvregForAWeibull) {
  expect_errors(fit_sample("", "model = 't ~ weibull'\nse = 'sandwich'"),
                {{"scale", 0.91177593274}, {"shape", 0.17050365098}});
}

// For a mean of u it is sqrt(sum((u - mean)^2))/n, and the variance is the mean of a square.
TEST(Sandwich, OfClosedFormsIsTheErrorOfAMean) {
  const std::string data = "[data]\ncolumns = { u = [0, 1, 1, 6], v = [1, 0, 3, 0] }\n";
  const auto fit = [&](const std::string& model) {
    return Trial(data + "[[method]]\nse = 'sandwich'\nmodel = '" + model + "'");
  };
  const double of_mean = std::sqrt(22.0) / 4;
  const double of_variance = std::sqrt(1.5 * 1.5 + 2 * 4.5 * 4.5 + 10.5 * 10.5) / 4;
  expect_errors(fit("u ~ poisson"), {{"rate", of_mean}});
  expect_errors(fit("u ~ normal"), {{"mean", of_mean}, {"sd", of_variance / 2 / std::sqrt(5.5)}});
  // The products of the deviations are 0, 1, -2 and -4.
  expect_errors(fit("(u, v) ~ multivariate_normal"), {{"mean[0]", of_mean},
                                                      {"covariance[0,0]", of_variance},
                                                      {"covariance[0,1]", std::sqrt(14.75) / 4}});
}

// A share's error is the root of the sum over clusters of (count - share*size)^2, over n.
TEST(Sandwich, OfASimplexIsThatOfEachShare) {
  const Trial trial(R"(
    [data]
    columns = { k = [0, 0, 1, 0, 2, 2, 1, 0], c = [1, 1, 1, 2, 2, 2, 3, 3] }
    cluster = "c"
    [[method]]
    model = "k ~ categorical"
    se = "sandwich")");
  expect_errors(trial, {{"p[0]", std::sqrt(0.5) / 8},
                        {"p[1]", std::sqrt(0.875) / 8},
                        {"p[2]", std::sqrt(2.375) / 8}});
}

TEST(Sandwich, IsWithheldForOneCluster) {
  const Trial trial = fit_sample("cluster = 'site'\nwhere = \"site == 'p'\"", robust_poisson);
  EXPECT_EQ(trial.estimate("b").at("se"), "");
  EXPECT_EQ(trial.estimate("b").at("lower"), "");
  EXPECT_THAT(trial.fit().at("message"), HasSubstr("two clusters"));
}

TEST(Errors, ThatTheUserWritesGiveAPlainInterval) {
  const Trial trial =
      fit_sample("", "estimator = 'statistic'\nderive.p = { estimate = 'mean(y > 4)', se = 0.3 }");
  expect_ends(trial.estimate("p"), 5.0 / 12 - 0.3 * 1.959963985, 5.0 / 12 + 0.3 * 1.959963985,
              1e-8);
}

// In R, by uniroot on the deviance, with the other parameter from its closed form or optimize.
TEST(Profile, MatchesRForAParameterAndADerivedEstimand) {
  const Trial trial = fit_sample("", R"-(
    model = "t ~ weibull"
    derive = { b10 = "quantile(weibull(shape, scale), 0.1)", inverse = "1/shape" }
    interval = "profile")-");
  expect_ends(trial.estimate("shape"), 0.62884791816, 1.54502959222, 1e-5);
  expect_ends(trial.estimate("inverse"), 1 / 1.54502959222, 1 / 0.62884791816, 1e-5);
  expect_ends(trial.estimate("b10"), 0.060671497015, 0.952663045389, 1e-5);
}

constexpr double chi_squared_95 = 3.841458820694124;

// The deviance of a normal mean is n log(1 + (mean - m)^2/variance).
TEST(Profile, FollowsAClosedForm) {
  const Trial trial(
      "[data]\ncolumns = { u = [0, 1, 1, 6] }\n[[method]]\nmodel = 'u ~ normal'\ninterval = "
      "'profile'");
  const double reach = std::sqrt(5.5 * std::expm1(chi_squared_95 / 4));
  expect_ends(trial.estimate("mean"), 2 - reach, 2 + reach, 1e-5);
}

// With no success in 5 trials the deviance is -10 log(1 - p).
TEST(Profile, StartsAtABoundary) {
  const Trial trial(R"(
    [data]
    columns = { u = [0, 0, 0, 0, 0] }
    [[method]]
    model = "u ~ bernoulli"
    interval = "profile")");
  EXPECT_EQ(trial.fit().at("status"), "boundary");
  expect_ends(trial.estimate("p"), 0, -std::expm1(-chi_squared_95 / 10), 1e-5);
}

// In R, by uniroot on dnbinom's log likelihood less that of dpois.
TEST(Profile, IsUnboundedWhereTheLikelihoodLevelsOff) {
  const Trial trial(R"(
    [data]
    columns = { u = [2, 3, 3, 4, 2, 3, 5, 3] }
    [[method]]
    model = "u ~ negative_binomial"
    interval = "profile")");
  EXPECT_RELATIVE(trial.estimate("size").number("lower"), 3.8902375869, 1e-5);
  EXPECT_EQ(trial.estimate("size").at("upper"), "inf");
}

// R's ks.test, and A^2 by its formula from pnorm; for weights, on the table written out.
TEST(FitStatistics, MatchRWithAndWithoutWeights) {
  const Record plain = fit_sample("", "model = 't ~ normal'").fit();
  EXPECT_NEAR(plain.number("ks"), 0.19604240727, 1e-10);
  EXPECT_NEAR(plain.number("ad"), 0.76560847821, 1e-10);
  const Record weighted = fit_sample("weights = 'w'", "model = 't ~ normal'").fit();
  EXPECT_NEAR(weighted.number("ks"), 0.23622095925, 1e-10);
  EXPECT_NEAR(weighted.number("ad"), 1.73196501697, 1e-10);
}

TEST(FitStatistics, NeedOneContinuousOutcomeSeenInFull) {
  for (const char* method :
       {"model = 'y ~ poisson'", "model = '(x, t) ~ multivariate_normal'",
        "model = 't ~ censored(exponential(r), right = y > 9)'\nparameters = ['r']"}) {
    const Record fit = fit_sample("", method).fit();
    EXPECT_EQ(fit.at("status") + fit.at("ks") + fit.at("ad"), "ok") << method;
  }
}

constexpr const char* rivals = R"(
  name = "normal"
  model = "t ~ normal"
  [[method]]
  name = "lognormal"
  model = "t ~ lognormal"
  [[method]]
  name = "exponential"
  model = "t ~ exponential"
)";

// AIC(MASS::fitdistr(t, ...))
TEST(Ranking, PutsTheLowestAicFirst) {
  const std::string out = fit_sample("", rivals).outcome.out;
  EXPECT_THAT(out, ContainsRegex("exponential +ok +[-.0-9]+ +52.57 +1 +0.00 [^\n]*\n"
                                 "lognormal +ok +[-.0-9]+ +54.75 +2 +2.19 [^\n]*\n"
                                 "normal +ok +[-.0-9]+ +63.45 +3 +10.88 "));
  EXPECT_THAT(out, Not(HasSubstr("ranked apart")));
}

TEST(Ranking, LeavesOutFitsThatAreNotComparable) {
  for (const char* stranger : {
           "model = 'u = log(t); u ~ normal'",
           "model = 'x ~ exponential'",
           "model = 't ~ censored(exponential(r), right = y > 9)'\nparameters = ['r']",
           "model = 't ~ exponential'\nprior = 'rate ~ gamma(2, 1)'\nestimator = 'map'",
       }) {
    const std::string out =
        fit_sample("", fmt::format("{}[[method]]\nname = 'other'\n{}", rivals, stranger))
            .outcome.out;
    EXPECT_THAT(out, ContainsRegex("exponential +ok +[-.0-9]+ +52.57 +1 ")) << stranger;
    EXPECT_THAT(out, ContainsRegex("63.45 +3 [^\n]*\nother +ok +[-.0-9]+ +[.0-9]+( +0[.]|\n)"));
    EXPECT_THAT(out, HasSubstr("ranked apart"));
  }
}

TEST(Ranking, KeepsCountsApartFromAmountsAndEachFromFitsToOtherRows) {
  const Trial trial(R"-(
    method = [
      { name = "poisson", model = "u ~ poisson" },
      { name = "normal", model = "u ~ normal" },
      { name = "geometric", model = "u ~ geometric" },
      { name = "fewer", model = "u ~ poisson(r*v)", parameters = ["r"] },
    ]
    [data]
    columns = { u = [2, 3, 3, 4, 2], v = [1, 1, nan, 1, 1] })-");
  EXPECT_THAT(trial.outcome.out,
              ContainsRegex("poisson +ok +[-.0-9]+ +[.0-9]+ +1 +0.00\n"
                            "geometric +ok +[-.0-9]+ +[.0-9]+ +2 +[.0-9]+\n"
                            "normal +ok +[-.0-9]+ +[.0-9]+ +0[.][0-9]+ +0[.][0-9]+\n"
                            "fewer +ok +[-.0-9]+ +[.0-9]+\n"));
}

}  // namespace
}  // namespace thetahat::testing

// Recursions, against R's arima and against optim on a loop.
#include "end_to_end/series/panel.hpp"

namespace thetahat::testing {
namespace {

const std::string arma = method("m", R"toml(model = '''
f = mu + phi*(lag(feet) - mu) + theta*lag(e, first = 0)
feet ~ normal(f, s)
e = feet - f
'''
parameters = { mu = {}, phi = { lower = -1, upper = 1 }, theta = { lower = -1, upper = 1 }, s = {} })toml");

TEST(Recursions, GiveArimasConditionalFitByEitherPath) {
  const Trial fast(lake + arma), general(lake + arma, {}, {}, {"THETAHAT_GENERAL_PATHS=1"});
  for (const Trial* trial : {&fast, &general}) {
    EXPECT_NEAR(figure(*trial, "phi", "estimate"), 0.76713401782, 1e-5);
    EXPECT_NEAR(figure(*trial, "theta", "estimate"), 0.27440464088, 1e-5);
    EXPECT_NEAR(figure(*trial, "s", "estimate"), 0.69405283592, 1e-6);
  }
  EXPECT_RELATIVE(figure(fast, "theta", "se"), figure(general, "theta", "se"), 1e-5);
}

TEST(Recursions, StartAgainInEachSeriesAndAfterEachGap) {
  const Trial trial(panel + method("m", R"toml(model = '''
m = alpha*y + (1 - alpha)*lag(m, first = origin, by = id)
y ~ normal(lag(m, first = origin, by = id), s)
'''
parameters = { alpha = { lower = 0, upper = 1 }, origin = {}, s = {} })toml"));
  EXPECT_NEAR(figure(trial, "alpha", "estimate"), 0.24635091135, 1e-5);
  EXPECT_NEAR(figure(trial, "origin", "estimate"), 1.75721438235, 1e-5);
  EXPECT_EQ(trial.fit().number("rows"), 94);
}

TEST(Recursions, MayBeNonlinear) {
  const Trial trial(lake + method("m", R"toml(model = '''
r = feet - lag(feet)
h = lag(w + g*(r - mu)*exp(-h/2) + h/2, first = -0.5)
r ~ normal(mu, exp(h/2))
'''
parameters = ['mu', 'w', 'g'])toml"));
  EXPECT_NEAR(trial.fit().number("log_likelihood"), -108.840817015876, 1e-6);
  EXPECT_NEAR(figure(trial, "g", "estimate"), 0.059584465012, 1e-4);
  EXPECT_RELATIVE(figure(trial, "g", "se"), 0.122380272988, 1e-3);
  EXPECT_RELATIVE(figure(trial, "mu", "se"), 0.074466878053, 1e-3);
}

TEST(Recursions, AreExactAcrossTiles) {
  const Trial trial(R"toml([data]
rows = 5000
simulate = '''
count = lag(count, first = 0) + 1
pair = lag(pair, 2, first = 0) + lag(next, first = 1)
next = 2 + 0*pair
fibonacci = if(row < 20, lag(fibonacci, first = 1) + lag(fibonacci, 2, first = 0), 0)
''')toml" + method("m",
                   "estimator = 'statistic'\nderive = { a = 'sum(count)', b = 'max(pair)', c = "
                   "'max(fibonacci)' }"));
  EXPECT_EQ(figure(trial, "a", "estimate"), 5000 * 5001 / 2);
  EXPECT_EQ(figure(trial, "b", "estimate"), 5000);
  EXPECT_EQ(figure(trial, "c", "estimate"), 6765);
}

// The stationary means are 0.2/(0.2 + 0.1) and 1/(1 - 0.5), and the variance is 1/(1 - 0.36).
TEST(Recursions, DrawChainsWithTheirStationaryMoments) {
  const Trial trial(R"toml([data]
rows = 200_000
simulate = '''
state ~ bernoulli(if(lag(state, first = 0), 0.9, 0.2))
count ~ poisson(1 + lag(count, first = 2)/2)
x ~ normal(0.6*lag(z, first = 0), 1); z = x
''')toml" + method("m",
                   "estimator = 'statistic'\nderive = { a = 'mean(state)', b = 'mean(count)', c = "
                   "'var(x)' }"));
  EXPECT_NEAR(figure(trial, "a", "estimate"), 2.0 / 3, 0.01);
  EXPECT_NEAR(figure(trial, "b", "estimate"), 2, 0.025);
  EXPECT_NEAR(figure(trial, "c", "estimate"), 1.5625, 0.03);
}

// With the observed lags kept, the refitted slopes would be symmetric about the estimate.
TEST(Recursions, AreRunByTheParametricBootstrap) {
  const Trial trial(lake + arma + "interval = { name = 'parametric', resamples = 400 }");
  const double phi = figure(trial, "phi", "estimate");
  EXPECT_GT(phi - figure(trial, "phi", "lower"), 1.5 * (figure(trial, "phi", "upper") - phi));
  expect_refusal(lake + method("m",
                               "model = 'd = feet - lag(feet); d ~ normal(a + b*lag(feet), "
                               "s)'\nparameters = ['a', 'b', 's']\ninterval = 'parametric'"),
                 "a lag reads a column that would have to change");
}

TEST(Recursions, RefuseWhatHasNoValue) {
  const auto with = [](const std::string& definition) {
    return lake + method("m", "model = '" + definition +
                                  "; feet ~ normal(m, s)'\nparameters = ['a', 's']");
  };
  expect_refusal(with("m = a*lag(m)"), "needs 'first'");
  expect_refusal(with("m = a*mean(lag(m, first = 1))"), "aggregate of itself");
  expect_refusal(with("m = a*lag(v, first = 1); v = [m, m]"), "one number for each row");
}

TEST(Recursions, AreDrawnInTheReport) {
  const Trial trial(lake + arma);
  EXPECT_THAT(contents(trial.results() / "report.html"),
              ::testing::HasSubstr("autocorrelation of the residuals"));
}

}  // namespace
}  // namespace thetahat::testing

#include <fmt/core.h>

#include "plugins/estimators/fitting.hpp"

namespace thetahat::testing {
namespace {

const std::string regression =
    "model = 'y ~ normal(a + b*x, s)'\nparameters = ['a', 'b', 's']\n[predict]\ntarget = 'y'\n";
const std::string classes =
    "c = ['no1', 'no1', 'no1', 'up', 'up', 'up', 'up']\nx = [1, 2, 3, 4, 5, 6, 7]";

// predict(lm(y ~ x), data.frame(x = 20)) in R.
TEST(Predict, AConditionalModelPlugsIn) {
  const Record line = fitted(regression + "columns = { x = [20] }", line_data).one("predictions");
  EXPECT_RELATIVE(line.number("estimate"), 21.92715617716, 1e-9);
  EXPECT_RELATIVE(line.number("sd"), std::sqrt(2.201788073038), 1e-8);
}

// The mean of (resid/(1 - hatvalues))^2 in R.
TEST(Predict, LeavingOneOutMatchesThePressStatistic) {
  const Record risk =
      fitted(regression + "folds = 'rows'\nlosses = ['squared']", line_data).one("risk");
  EXPECT_RELATIVE(risk.number("train"), 2.201788073038, 1e-8);
  EXPECT_RELATIVE(risk.number("test"), 3.204773785033, 1e-8);
}

// The means are 2 and 5.5, the pooled variance is 1, and the shares are 3/7 and 4/7.
TEST(Predict, AJointModelGoesByBayesRule) {
  const Trial trial = fitted(
      "model = 'c ~ categorical(p); x ~ normal(m[c], s)'\nparameters = ['p', 'm', 's']\n"
      "[predict]\ntarget = 'c'\ncolumns = { x = [3.5] }",
      classes);
  const double odds = 4.0 / 3 * std::exp((1.5 * 1.5 - 2 * 2) / 2);
  EXPECT_RELATIVE(trial.one("predictions", {{"outcome", "up"}}).number("probability"),
                  odds / (1 + odds), 1e-8);
}

// Under this loss the best decision is the 80% quantile, 0.8416 sds above the mean.
TEST(Predict, TheUsersLossPicksItsOwnDecision) {
  const Trial trial = fitted(
      "model = 'y ~ normal(3, 2)'\n[losses]\nshort = 'max(4*(truth - estimate), estimate - "
      "truth)'\n"
      "[predict]\ntarget = 'y'\nlosses = ['short']\ncolumns = { y = [0] }",
      line_data);
  EXPECT_RELATIVE(trial.one("risk").number("test"), 3 + 2 * 0.8416212335729, 1e-5);
}

TEST(Predict, RefusesWithTheReason) {
  expect_refusal(fitted("model = 'y ~ normal(a + b*x, s)'\nparameters = ['a', 'b', 's']\n"
                        "[predict]\ntarget = 'x'\ncolumns = { y = [1] }",
                        line_data),
                 "no distribution of its own");
  expect_refusal(fitted("model = 'x ~ normal(m[c], s)'\nparameters = ['m', 's']\n"
                        "[predict]\ntarget = 'x'\ncolumns = { c = ['down'] }",
                        classes),
                 "down");
  expect_refusal(fitted(regression + "folds = 3\nlosses = ['zero_one']", line_data),
                 "never hit exactly");
}

// bw.nrd0(y), and log(mean(dnorm(6, y, that))), in R.
TEST(Kde, MatchesR) {
  const Trial trial =
      fitted("estimator = 'kde'\n[predict]\ntarget = 'y'\nlosses = ['log']\ncolumns = { y = [6] }",
             line_data);
  expect_estimate(trial, "bandwidth", 2.03279950808);
  EXPECT_RELATIVE(trial.one("risk").number("test"), 2.554615830816, 1e-9);
}

/// The statistic is the plain sum over all rows, which kde does not take for so many.
TEST(Kde, OnManyRowsAgreesWithTheDirectSum) {
  for (const char* at : {"0.3", "7", "40"}) {
    const std::string data =
        "[data]\nrows = 20000\nsimulate = 'y ~ student_t(3, 0, 1)'\n[[method]]\n";
    const Trial kernel(data +
                       "estimator = { name = 'kde', bandwidth = 0.5 }\n[predict]\ntarget = "
                       "'y'\nlosses = ['log']\n" +
                       fmt::format("columns = {{ y = [{}] }}", at));
    const Trial direct(
        data + "estimator = 'statistic'\n" +
        fmt::format("derive = {{ d = '-log(mean(exp(log_density(normal(y, 0.5), {}))))' }}", at));
    EXPECT_RELATIVE(kernel.one("risk").number("test"), direct.estimate("d").number("estimate"),
                    1e-9)
        << at;
  }
}

TEST(Knn, AveragesNumbersAndCountsVotes) {
  const std::string knn =
      "estimator = { name = 'knn', columns = ['x'], k = 3 }\n[predict]\ncolumns = { x = [3.8] }\n";
  EXPECT_RELATIVE(fitted(knn + "target = 'y'", line_data).one("predictions").number("estimate"),
                  (4.8 + 4.1 + 7.7) / 3, 1e-12);
  EXPECT_RELATIVE(fitted(knn + "target = 'c'", classes)
                      .one("predictions", {{"outcome", "up"}})
                      .number("probability"),
                  2.0 / 3, 1e-12);
}

TEST(Tune, ChoosesTheValueWithTheLeastRiskLeavingOneOut) {
  const std::string ridge =
      "estimator = 'erm'\nparameters = ['a', 'b']\nmodel = 'f = a + b*x'\nloss = '(y - "
      "f)^2'\ndecision = 'f'\n";
  const std::string predict = "\n[predict]\ntarget = 'y'\nlosses = ['squared']\nfolds = 'rows'";
  std::map<double, double> by_risk;
  for (const double lambda : {0.01, 0.3, 3.0}) {
    const Trial trial =
        fitted(fmt::format("{}penalty = '{}*b^2'{}", ridge, lambda, predict), line_data);
    by_risk[trial.one("risk").number("test")] = lambda;
  }
  const Trial tuned = fitted(ridge +
                                 "penalty = 'lambda*b^2'\ntune = { lambda = [3, 0.3, 0.01], folds "
                                 "= 12, loss = 'squared' }" +
                                 predict,
                             line_data);
  expect_estimate(tuned, "lambda", by_risk.begin()->second);
}

}  // namespace
}  // namespace thetahat::testing

// Outcomes with levels, against MASS's polr and nnet's multinom; and Firth's penalty.
#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {
namespace {

const std::string odds = method("m",
                                "model = 'dose ~ ordered_logistic(linear(b, x, treated, intercept "
                                "= false), cuts)'\nparameters = ['b', 'cuts']");

TEST(Ordinal, FollowsTheListedOrderAndGuessesNone) {
  const Trial trial(sites + "levels.dose = ['lo', 'mid', 'hi']" + odds);
  EXPECT_NEAR(figure(trial, "b[x]", "estimate"), -0.5150183343, 1e-5);
  EXPECT_NEAR(figure(trial, "cuts[1]", "estimate"), 1.2031673762, 1e-5);
  EXPECT_NEAR(figure(trial, "b[treated]", "se"), 0.6196615366, 1e-5);
  EXPECT_NEAR(trial.fit().number("log_likelihood"), -42.2333474841, 1e-8);
  expect_refusal(sites + odds, "order");
}

TEST(Ordinal, PutsTheCutOfAnEmptyLevelOnAnEdge) {
  const Trial trial(sites + "levels.dose = ['lo', 'mid', 'hi', 'top']" + odds);
  EXPECT_EQ(trial.fit().at("status"), "boundary");
  EXPECT_NEAR(figure(trial, "b[x]", "estimate"), -0.5150183343, 1e-4);
}

TEST(Ordinal, RefusesCutsThatFall) {
  expect_refusal("[data]\nrows = 9\nsimulate = 'y ~ ordered_probit(0, [1, 0])'" +
                     method("m", "model = 'y ~ poisson'"),
                 "must rise");
}

TEST(Multinomial, HasCoefficientsForEachLevelButTheFirst) {
  const Trial trial(
      sites + method("m", "model = 'dose ~ categorical_logit(linear(b, x))'\nparameters = ['b']"));
  EXPECT_NEAR(figure(trial, "b[lo,x]", "estimate"), 0.4536831210, 1e-5);
  EXPECT_NEAR(figure(trial, "b[mid,intercept]", "estimate"), -0.13300208882, 1e-5);
}

TEST(Multinomial, TakesItsTruthsFromTheRowsOfTheSimulatorsMatrix) {
  const Trial trial(
      "constants.b = [[0.25, 1], [-0.5, 2]]\n[data]\nrows = 300\nsimulate = 'x ~ normal(0, 1); y ~ "
      "categorical_logit(linear(b, x))'" +
      method("m", "model = 'y ~ categorical_logit(linear(b, x))'\nparameters = ['b']"));
  EXPECT_EQ(figure(trial, "b[1,intercept]", "truth"), 0.25);
  EXPECT_EQ(figure(trial, "b[2,x]", "truth"), 2);
}

TEST(Firth, AddsAHalfToEachCellOfATableHoweverItIsGiven) {
  const std::string firth = "parameters = ['a', 'b']\nestimator = 'firth'\n";
  const Trial totals("[data]\ncolumns = { x = [0, 1], k = [3, 0], n = [10, 8] }" +
                     method("m", firth + "model = 'k ~ binomial(n, inv_logit(a + b*x))'"));
  const Trial counts(
      "[data]\nweights = 'n'\ncolumns = { x = [0, 0, 1], y = [1, 0, 0], n = [3, 7, 8] }" +
      method("m", firth + "model = 'y ~ bernoulli(inv_logit(a + b*x))'"));
  for (const Trial* trial : {&totals, &counts}) {
    EXPECT_NEAR(figure(*trial, "b", "estimate"), std::log(0.5 / 8.5 / (3.5 / 7.5)), 1e-5);
    EXPECT_EQ(trial->fit().at("aic"), "");
  }
  const double lower = figure(totals, "b", "lower"), upper = figure(totals, "b", "upper");
  EXPECT_NEAR(figure(counts, "b", "lower"), lower, 1e-4);
  EXPECT_LT(lower + upper, 2 * figure(totals, "b", "estimate") - 1) << "a profile is skewed";
}

TEST(Firth, RefusesWhatItsPenaltyIsNotFor) {
  const std::string firth = method("m", "estimator = 'firth'\nmodel = 'died ~ bernoulli'");
  expect_refusal(sites + "cluster = 'site'" + firth, "sandwich");
  expect_refusal(sites + method("m", "estimator = 'firth'\nmodel = 'y ~ normal'"), "poisson");
}

}  // namespace
}  // namespace thetahat::testing

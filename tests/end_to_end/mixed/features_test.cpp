// Random effects with the other features.
#include "end_to_end/mixed/sleep.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;

const std::string one_way =
    method_of("u[g] ~ normal(0, tau); y ~ normal(m + u[g], s)", "['m', 'tau', 's']");
const std::string three_groups =
    "[data.columns]\ny = [1, 2, 2, 6, 7, 9, 4, 3, 3]\ng = ['a', 'a', 'a', 'b', 'b', 'b', 'c', 'c', "
    "'c']\n";

TEST(MixedFeatures, CountsAreRowsWrittenOutAndMissingRowsAreLeftOut) {
  const std::string method = "[data]\nfile = 'd.csv'\nweights = 'n'\n" + one_way + by_reml;
  const Trial counted(
      method,
      {{"d.csv", "y,g,n\n1,a,1\n2,a,2\n6,b,1\n7,b,1\n9,b,1\n4,c,1\n3,c,2\n,d,1\n5,,1\n8,e,0\n"}});
  const Trial written(three_groups + one_way + by_reml);
  for (const char* column : {"estimate", "se", "df"})
    EXPECT_RELATIVE(counted.estimate("m").number(column), written.estimate("m").number(column),
                    1e-4);
  EXPECT_NEAR(counted.fit().number("objective"), written.fit().number("objective"), 1e-8);
  EXPECT_EQ(counted.all("effects").size(), 3U);
}

TEST(MixedFeatures, ByFitsEachPartWithItsOwnLevels) {
  const Trial trial("[data]\nfile = 'd.csv'\nby = 'part'\n" + one_way,
                    {{"d.csv",
                      "y,g,part\n0,x,p\n1,x,p\n7,z,p\n9,z,p\n1,a,q\n2,a,q\n2,a,q\n6,b,q\n7,b,q\n9,"
                      "b,q\n4,c,q\n3,c,q\n3,c,q\n"}});
  const Trial alone(three_groups + one_way);
  EXPECT_RELATIVE(trial.one("effects", {{"effect", "u[b]"}}).number("estimate"),
                  alone.one("effects", {{"effect", "u[b]"}}).number("estimate"), 1e-6);
  EXPECT_EQ(trial.all("effects").size(), 5U);
}

// In a balanced design the intercept's sandwich is sd(group means)/sqrt(groups), with the divisor
// n: that is 8.79496 for these data. Taking rows as independent would give about half of it.
TEST(MixedFeatures, TheSandwichAndBothBootstrapsTakeWholeGroups) {
  const std::string method =
      sleep_study + method_of("u[subject] ~ normal(0, tau); reaction ~ normal(a + u[subject], s)",
                              "['a', 'tau', 's']");
  EXPECT_RELATIVE(Trial(method + "se = 'sandwich'").estimate("a").number("se"), 8.79496, 0.03);
  for (const char* kind : {"percentile", "parametric"}) {
    const Trial trial(method + fmt::format("interval = {{ name = '{}', resamples = 400 }}", kind));
    EXPECT_RELATIVE(trial.estimate("a").number("se"), 8.79496, 0.12) << kind;
  }
}

// The means are from lme4's predict, and the sd is sqrt(s^2 + z'Sz) from its variances.
TEST(MixedFeatures, PredictsAnOldLevelWithItsEffectsAndANewOneWithout) {
  const Trial trial(
      unbalanced + slopes + by_reml +
      "[predict]\ntarget = 'reaction'\ncolumns = { subject = [309, 1], days = [10, 10] }");
  const std::vector<Record> lines = trial.all("predictions");
  ASSERT_EQ(lines.size(), 2U) << trial.outcome.err;
  EXPECT_RELATIVE(lines[0].number("estimate"), 230.540745, 1e-5);
  EXPECT_RELATIVE(lines[0].number("sd"), 18.40044066, 1e-4);
  EXPECT_RELATIVE(lines[1].number("estimate"), 315.125399, 1e-5);
  EXPECT_RELATIVE(lines[1].number("sd"), std::sqrt(338.576 + 750.623 - 20 * 28.7137 + 1567.464),
                  1e-3);
}

// With a flat prior and these sds, m has the mean 37/9 and the variance (4 + 1/3)/3.
TEST(MixedFeatures, NutsTakesTheSameTextAndPredictsANewLevel) {
  const Trial trial(three_groups + method_of("u[g] ~ normal(m, 2); y ~ normal(u[g], 1)", "['m']") +
                    "prior = 'm ~ normal(0, 1000)'\nestimator = 'nuts'\n[predict]\ntarget = "
                    "'y'\ncolumns = { g = ['new'] }");
  const Record line = trial.one("predictions");
  EXPECT_NEAR(line.number("estimate"), 37.0 / 9, 0.25);
  EXPECT_RELATIVE(line.number("sd"), std::sqrt(1 + 4 + 13.0 / 9), 0.06);
}

TEST(MixedFeatures, NutsRefusesToPredictFromASingleLevel) {
  const Trial trial("[data.columns]\ny = [1, 2]\ng = ['a', 'a']\n" +
                    method_of("u[g] ~ normal(m, 2); y ~ normal(u[g], 1)", "['m']") +
                    "prior = 'm ~ normal(0, 9)'\nestimator = 'nuts'\n"
                    "[predict]\ntarget = 'y'\ncolumns = { g = ['new'] }");
  EXPECT_THAT(trial.outcome.err, HasSubstr("a single level"));
}

// Without its own subject, a row's error has the variance tau^2 + s^2 and more; with it, about s^2.
TEST(MixedFeatures, AHeldOutClusterIsANewLevel) {
  const auto risk = [](const std::string& data) {
    const Trial trial(data + intercepts +
                      "[predict]\ntarget = 'reaction'\nfolds = 6\nlosses = ['squared']");
    return trial.one("risk").number("test");
  };
  EXPECT_LT(risk(sleep_study), 1300);
  EXPECT_GT(risk(sleep_study + "cluster = 'subject'\n"), 2200);
}

// In a balanced design REML's t interval is exact, but for fits whose variance is 0.
TEST(MixedFeatures, AStudyCoversAndHasTheSameBitsForAnyJobs) {
  const std::string study =
      "replications = 2000\nconstants = { m = 1, tau = 1, s = 1 }\n[data]\nrows = 24\n"
      "simulate = 'g = floor(row/4); u[g] ~ normal(0, tau); y ~ normal(m + u[g], s)'\n" +
      one_way + by_reml;
  const Trial one(study, {}, {"--jobs", "1"}), three(study, {}, {"--jobs", "3"});
  EXPECT_NEAR(one.one("performance", {{"estimand", "m"}, {"measure", "coverage"}}).number("value"),
              0.95, 0.015);
  EXPECT_THAT(one.outcome.out, HasSubstr("Singular fits"));
  EXPECT_TRUE(one.all("estimates") == three.all("estimates"));
}

TEST(MixedFeatures, WhatCannotGoWithEffectsIsRefused) {
  const std::string crossed = method_of(
      "u[subject] ~ normal(0, t); w[days] ~ normal(0, r); reaction ~ normal(a + u[subject] + "
      "w[days], s)",
      "['a', 't', 'r', 's']");
  const std::vector<std::pair<std::string, std::string>> refusals{
      {binary + by_reml, "one normal outcome"},
      {intercepts + by_reml + "interval = 'profile'", "no profile"},
      {intercepts + "estimator = 'least_squares'", "cannot go with"},
      {intercepts + "se = 'dispersion'", "cannot go with"},
      {"weights = 'reaction'\n" + intercepts, "no counts"},
      {crossed + "interval = 'percentile'", "crossed"},
      {method_of("u[subject] ~ normal(b*days, t); reaction ~ normal(a + u[subject], s)",
                 "['a', 'b', 't', 's']"),
       "within"},
      {method_of("reaction ~ normal", "['mean', 'sd']") + "integrate = 5", "no random effects"}};
  for (const auto& [toml, words] : refusals) {
    const Outcome outcome = Trial(sleep_study + toml).outcome;
    EXPECT_EQ(outcome.status, 2) << toml;
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
}

}  // namespace
}  // namespace thetahat::testing

// The classical tests, against t.test, wilcox.test, chisq.test, fisher.test and survdiff.
#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {
namespace {

const std::string counted = "weights = 'copies'";

Trial classical(const std::string& options, const std::string& data = "",
                const std::string& rest = "") {
  return Trial(sites + data + method("m", "estimator = { name = " + options + " }") + rest);
}

void expect_test(const Trial& trial, double statistic, double p) {
  EXPECT_RELATIVE(figure(trial, "test", "estimate"), statistic, 1e-8);
  EXPECT_RELATIVE(figure(trial, "test", "p_value"), p, 1e-8);
}

TEST(TTest, IsWelchsAgainstTheNullOfTheDifference) {
  const Trial trial =
      classical("'t_test', outcome = 'y', group = 'treated'", "", "[null]\ndifference = 1");
  EXPECT_RELATIVE(figure(trial, "test", "df"), 37.94531972, 1e-8);
  for (const char* estimand : {"test", "difference"})
    EXPECT_RELATIVE(figure(trial, estimand, "p_value"), 0.1374094921, 1e-8);
}

TEST(TTest, TakesCountsAsRepeatedRows) {
  expect_test(
      classical("'t_test', outcome = 'y', group = 'treated', equal_variances = true", counted),
      5.9609361553, 6.8785984947e-08);
}

TEST(Wilcoxon, IsExactWithoutTiesAndNormalWithThem) {
  expect_test(classical("'wilcoxon', outcome = 'y', group = 'treated'", "where = 'site <= 4'"), 15,
              0.026646556058);
  expect_test(classical("'wilcoxon', outcome = 'y'", "where = 'site <= 4'"), 167, 5.3405761719e-05);
  expect_test(classical("'wilcoxon', outcome = 'weeks', group = 'treated'"), 174, 0.4886846804);
  expect_test(classical("'wilcoxon', outcome = 'y', group = 'treated'", counted), 264,
              2.957824141e-07);
  expect_test(classical("'wilcoxon', outcome = 'x'"), 295, 0.2760957132);
}

TEST(Tables, AreTestedByPearsonYatesOrFisher) {
  expect_test(classical("'chi_squared_test', outcome = 'arm', group = 'dose'"), 2.906617192,
              0.5735724417);
  expect_test(
      classical("'chi_squared_test', outcome = 'died', group = 'treated', correct = true", counted),
      0.3176141923, 0.5730449679);
  EXPECT_RELATIVE(figure(classical("'fisher_test', outcome = 'died', group = 'treated'", counted),
                         "test", "p_value"),
                  0.4655203768, 1e-8);
}

TEST(LogRank, ComparesSeveralGroups) {
  const std::string options = "'log_rank', time = 'weeks', event = 'died', group = 'arm'";
  expect_test(classical(options), 1.821353287, 0.4022519507);
  expect_test(classical(options, counted), 5.088074092, 0.07854865431);
}

TEST(ClassicalTests, RefuseWeightsThatAreNotCounts) {
  expect_refusal(
      sites + method("m", "estimator = { name = 't_test', outcome = 'y' }\nweights = 'abs(x) + 1'"),
      "weights");
}

}  // namespace
}  // namespace thetahat::testing

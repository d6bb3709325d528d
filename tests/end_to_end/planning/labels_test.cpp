// A name means what the tables print. The expected values are arithmetic on the cells' means.
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// The cells' means are 10 + 2 smoke, plus 0, 4 and 20 for the three regions. Each region has one
// arm, one dose and one code, and each cell is 1 above and 1 below its mean.
const std::map<std::string, std::string> trial_file{{"d.csv", R"(y,smoke,region,arm,dose,Code
9,0,east,1,0.5,07
11,0,east,1,0.5,07
11,1,east,1,0.5,07
13,1,east,1,0.5,07
13,0,far north,2,-1,2
15,0,far north,2,-1,2
15,1,far north,2,-1,2
17,1,far north,2,-1,2
29,0,west,3,2e6,x
31,0,west,3,2e6,x
31,1,west,3,2e6,x
33,1,west,3,2e6,x
)"}};

Trial fit_trial(const std::string& method, const std::string& data = "") {
  return Trial("[data]\nfile = 'd.csv'\n" + data + "\n[[method]]\n" + method, trial_file);
}

void expect_estimates(const Trial& trial, const std::map<std::string, double>& wanted) {
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  for (const auto& [name, value] : wanted)
    EXPECT_NEAR(trial.estimate(name).number("estimate"), value, 1e-5) << name;
}

void expect_mistake(const Trial& trial, const std::string& message) {
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_THAT(trial.outcome.err, HasSubstr(message));
}

const std::string by_terms = R"toml(
model = "y ~ normal(linear(b, smoke, region), 1)"
parameters = ["b"]
)toml";

TEST(Labels, PickCoefficients) {
  expect_estimates(
      fit_trial(by_terms + R"toml(
derive.base = "b[intercept] + b[smoke]"
derive.gap = "b[region=west] - b[region=far north]"
derive.spaced = "b[ region = 'far north' ]"
derive.slope = "slopes(b)[smoke]"
derive.place = "b[1]"
derive.average = "mean(smoke*b[smoke])")toml"),
      {{"base", 12}, {"gap", 16}, {"spaced", 4}, {"slope", 2}, {"place", 2}, {"average", 1}});
}

TEST(Labels, PickTermsThatAreExpressions) {
  expect_estimates(fit_trial(R"toml(
model = "y ~ normal(linear(b, (smoke + 1)/2, arm == 2, last = arm >= 3), 1)"
parameters = ["b"]
derive = { slope = "b[(smoke+1) / 2]", second = "b[arm == 2]", third = "b[last]" })toml"),
                   {{"slope", 4}, {"second", 4}, {"third", 20}});
}

TEST(Labels, OrderTheCoefficientsOfASecondLinear) {
  expect_estimates(fit_trial(R"toml(
model = "y ~ normal(linear(b, smoke, high = arm == 3), 1)"
parameters = ["b"]
derive.smoker = "linear(b, high = 0, smoke = 1)")toml"),
                   {{"smoker", 14}});
}

TEST(Labels, MayStandBeforeTheUseThatGivesThem) {
  expect_estimates(fit_trial(R"toml(
model = "d = b[smoke] + b[intercept]; y ~ normal(0*d + linear(b, smoke, region), 1)"
parameters = ["b"]
derive.smoker = "d")toml"),
                   {{"smoker", 12}});
  expect_estimates(fit_trial(R"toml(
model = "d = m[west] - m[far north]; e = k[2e6] - k[-1]; y ~ normal(m[region], 1); z = y; z ~ normal(k[dose], 1)"
parameters = ["m", "k"]
derive = { gap = "d", again = "e" })toml"),
                   {{"gap", 16}, {"again", 16}});
}

// The slope's estimate 2 has the precision 12/4 = 3, so a prior of that precision at 0 halves it.
TEST(Labels, ServePriorsPenaltiesAndBounds) {
  expect_estimates(fit_trial(by_terms + R"toml(
estimator = "map"
prior = "b[smoke] ~ normal(0, sqrt(1/3))")toml"),
                   {{"b[smoke]", 1}});
  expect_estimates(fit_trial(R"toml(
estimator = "erm"
loss = "(y - linear(b, smoke, region))^2"
penalty = "b[smoke]^2/4"
parameters = ["b"])toml"),
                   {{"b[smoke]", 1}});
  expect_estimates(fit_trial(R"toml(
model = "y ~ normal(linear(b, smoke, region), 1)"
parameters = { b = { start = 1 }, "b[smoke]" = { lower = 3, start = 4 }, "b[region=west]" = { upper = 50 } })toml"),
                   {{"b[smoke]", 3}, {"b[intercept]", 9.5}});
}

TEST(Labels, ThatAreMisspeltAreRefused) {
  expect_mistake(fit_trial(by_terms + "derive.d = 'b[smoky]'"), "did you mean 'smoke'");
  expect_mistake(fit_trial(by_terms + "derive.d = 'b[regoin]'"), "no element 'regoin'");
  expect_mistake(fit_trial(by_terms + "derive.d = 'b[region=east]'"), "no element 'region=east'");
  expect_mistake(fit_trial(by_terms + "estimator = 'map'\nprior = 'b[smoky] ~ normal(0, 1)'"),
                 "did you mean 'smoke'");
  expect_mistake(fit_trial("model = 'y ~ normal(m[regoin], 1)'\nparameters = ['m']"),
                 "did you mean 'region'");
}

TEST(Labels, OfLevelsMayBeNumbers) {
  const std::string by_arm = "model = 'y ~ normal(m[arm], 1)'\nparameters = ['m']\n";
  expect_estimates(fit_trial(by_arm + "derive = { gain = 'm[2] - m[1]', last = 'm[1 + 2]' }"),
                   {{"gain", 4}, {"last", 31}});
  expect_mistake(fit_trial(by_arm + "derive.gain = 'm[0]'"), "there is no level 0");
  // Only the level 3 has this prior, whose precision equals that of its four rows.
  expect_estimates(fit_trial(by_arm + "estimator = 'map'\nprior = 'm[3] ~ normal(1, 0.5)'"),
                   {{"m[1]", 11}, {"m[3]", 16}});

  const std::string by_code = "model = 'y ~ normal(m[code], 1)'\nparameters = ['m']\n";
  expect_estimates(fit_trial(by_code + "derive.gap = 'm[2] - m[07] + m[x]'", "text = ['code']"),
                   {{"gap", 35}});
  expect_mistake(fit_trial(by_code + "derive.d = 'm[0]'", "text = ['code']"), "no level 0");
}

TEST(Labels, DoNotHideTheColumnThatGaveThem) {
  expect_estimates(Trial(R"toml(
data.columns = { a = ["a", "a", "y", "y"], y = [1, 3, 7, 9] }
[[method]]
model = "y ~ normal(m[a], 1)"
parameters = ["m"]
derive.gap = "m[y] - m['a']")toml"),
                   {{"gap", 6}});
}

TEST(Labels, ServeTruthsNullsAndLosses) {
  const Trial trial(R"toml(
replications = 3
constants.b = [1, 2, 3]
null.effect = "b[z]"
losses.of_z = "truth[z] + 0*estimate[intercept]"
[data]
rows = 30
simulate = "x ~ normal(0, 1); z ~ normal(0, 1); twice = 2*b[z]; y ~ normal(linear(b, x, z), 1e-6)"
[[method]]
model = "y ~ normal(linear(b, z, x), 1e-3)"
parameters = ["b"]
derive = { effect = "b[z]", seen = "mean(twice)" }
truth = { effect = "b[z]", seen = "2*b[z]" })toml");
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  const auto measure = [&](const std::string& estimand, const std::string& name) {
    return trial.one("performance", {{"estimand", estimand}, {"measure", name}}).number("value");
  };
  for (const char* estimand : {"b[x]", "b[z]", "effect", "seen"})
    EXPECT_NEAR(measure(estimand, "bias"), 0, 1e-4) << estimand;
  EXPECT_EQ(measure("seen", "mean"), 6);
  EXPECT_EQ(measure("effect", "rejection"), 0);
  EXPECT_EQ(measure("b", "of_z"), 3);
}

TEST(Labels, OfAParameterServeItsTruth) {
  const Trial trial(R"toml(
replications = 3
constants.m = [10, 14, 30]
null.gain = "m[2] - m[1]"
[data]
columns.arm = [1, 2, 3]
simulate = "y ~ normal(m[arm - 1], 1e-6)"
[[method]]
model = "y ~ normal(m[arm], 1e-3)"
parameters = ["m"]
derive.gain = "m[2] - m[1]"
truth.gain = "m[2] - m[1]")toml");
  const auto measure = [&](const std::string& name) {
    return trial.one("performance", {{"estimand", "gain"}, {"measure", name}}).number("value");
  };
  EXPECT_NEAR(measure("mean"), 4, 1e-4);
  EXPECT_NEAR(measure("bias"), 0, 1e-4);
  EXPECT_EQ(measure("rejection"), 0);
}

TEST(ListedLevels, MakeAFactorOfNumbers) {
  const std::string model = "model = 'y ~ normal(linear(b, arm), 1)'\nparameters = ['b']\n";
  expect_estimates(
      fit_trial(model + "derive.gap = 'b[arm=3] - b[arm=1]'", "levels.arm = [2, 1, 3]"),
      {{"b[intercept]", 15}, {"b[arm=1]", -4}, {"gap", 20}});
  expect_estimates(fit_trial("model = 'y ~ normal(linear(b, 1*arm), 1)'\nparameters = ['b']",
                             "levels.arm = [1, 2, 3]"),
                   {{"b[1*arm]", 10}});
}

TEST(ListedLevels, MakeAFactorInTheSimulatorAndInPrediction) {
  const Trial trial(R"toml(
constants = { b = [1, 2, 7], m = [10, 20, 30] }
predict = { target = "y", columns = { arm = [3] } }
[data]
rows = 12
levels.arm = [1, 2, 3]
simulate = "arm = 1 + floor(row/4); y ~ normal(linear(b, arm), 1e-9); z = m[arm]"
[[method]]
model = "y ~ normal(linear(b, arm), 1)"
parameters = ["b"]
derive.top = "max(z)")toml");
  expect_estimates(trial, {{"b[arm=3]", 7}, {"top", 30}});
  EXPECT_EQ(trial.estimate("b[arm=3]").number("truth"), 7);
  EXPECT_NEAR(trial.one("predictions").number("estimate"), 8, 1e-6);
}

const std::string ratings = "data.columns.rating = [1, 2, 2, 5, 5, 5, 5, 5]\n[[method]]\n";

TEST(Categorical, TakesTheValuesOfAColumnWithoutZero) {
  const Trial trial(ratings + R"toml(
model = "rating ~ categorical"
derive = { top = "p[5]", average = "mean(categorical(p))", middle = "median(categorical(p))" })toml");
  expect_estimates(trial, {{"p[1]", 0.125}, {"top", 0.625}, {"average", 3.75}, {"middle", 5}});
  EXPECT_EQ(trial.all("estimates").size(), 6);
  EXPECT_EQ(trial.fit().at("status"), "ok");
}

TEST(Categorical, CountsFromZeroIfTheLengthIsGiven) {
  const Trial trial(ratings + "model = 'rating ~ categorical(p)'\nparameters = ['p[6]']");
  expect_estimates(trial, {{"p[0]", 0}, {"p[5]", 0.625}});
}

TEST(Categorical, PredictsAndResamplesItsOwnValues) {
  const Trial trial("predict.target = 'rating'\n" + ratings + R"toml(
model = "rating ~ categorical"
interval = { name = "parametric", resamples = 400 })toml");
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  EXPECT_NEAR(trial.estimate("p[5]").number("se"), std::sqrt(0.625 * 0.375 / 8), 0.03);
  EXPECT_THAT(contents(trial.results() / "predictions.csv"), HasSubstr("0.625"));
}

TEST(Names, MayHoldDots) {
  expect_estimates(Trial(R"toml(
constants."per.cent" = 100
[[method]]
model = "not.seen = Leaf.Length > 2; Leaf.Length ~ normal(the.mean, 1.)"
parameters = ["the.mean"]
derive."share." = "per.cent*mean(not.seen)*.5"
[data]
file = "d.csv")toml",
                         {{"d.csv", "Leaf.Length\n1\n2\n3\n6\n"}}),
                   {{"the.mean", 3}, {"share.", 25}});
}

TEST(WeightsOfZero, LeaveNoLevelAndNoGroup) {
  const std::string data = R"toml(
[data]
weights = "n"
columns = { g = ["a", "b", "b", "c", "c"], k = [1, 2, 2, 3, 3], y = [9, 1, 3, 5, 7], n = [0, 1, 1, 3, 1] }
)toml";
  const std::string method = "\n[[method]]\nparameters = ['b']\nmodel = 'y ~ normal(";
  expect_estimates(Trial(data + method + "linear(b, g), 1)'"), {{"b[g=c]", 3.5}});
  EXPECT_EQ(Trial(data + method + "b[k], 1)'").all("estimates").size(), 2);
  EXPECT_EQ(Trial(data + "by = 'g'" + method + "b, 1)'").all("fits").size(), 2);
  expect_estimates(Trial(data + "levels.g = ['c', 'b']" + method + "linear(b, g), 1)'"),
                   {{"b[g=b]", -3.5}});
  const Trial filtered(data + "where = 'y < max(y)'" + method + "b, 1)'");
  expect_estimates(filtered, {{"b", 19.0 / 5}});
  EXPECT_THAT(filtered.outcome.err, Not(HasSubstr("warning")));
}

}  // namespace
}  // namespace thetahat::testing

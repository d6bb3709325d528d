// Truths, null values and losses. The expected values are arithmetic on each experiment's
// constants.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "study/truth/compiled_method.hpp"
#include "study/truth/losses.hpp"

namespace thetahat::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;

const std::string normal_study = R"toml(
constants = { mu = 3, sigma = 2 }
data = { rows = 20, simulate = "x ~ normal(mu, sigma)" }
[[method]]
model = "x ~ normal(mu, sigma)"
parameters = ["mu", "sigma"]
)toml";

const std::string regression_study = R"toml(
constants.b = [1, 2, 3]
data = { rows = 20, simulate = "x[2] ~ normal(0, 1); y ~ normal(linear(b, x), 1)" }
[[method]]
model = "y ~ normal(linear(b, x), 1)"
parameters = ["b"]
)toml";

/// Each estimand's name, then its truth if it has one, then "by name" if that is how it was found.
std::vector<std::string> truths_of(const std::string& toml) {
  const CompiledMethod method(toml);
  std::vector<std::string> all;
  for (std::size_t i = 0; i < method.estimands.size(); ++i) {
    const truth::Truth& truth = method.truths[i];
    std::string& line = all.emplace_back(method.estimands[i].name);
    if (truth.value) line += fmt::format(" {}", truth.value->number);
    if (truth.is_by_name) line += " by name";
  }
  return all;
}

TEST(Truths, AreNoneWhereTheirEntryIsFalse) {
  EXPECT_THAT(truths_of(normal_study + "derive.ratio = 'mu/sigma'\ntruth.sigma = false"),
              ElementsAre("mu 3 by name", "sigma", "ratio"));
  EXPECT_THAT(truths_of(regression_study + "truth = { 'b[x[0]]' = 5, b = false }"),
              ElementsAre("b[intercept]", "b[x[0]] 5", "b[x[1]]"));
  EXPECT_THAT(truths_of(regression_study + "truth = { 'b[x[0]]' = false, b = 7 }"),
              ElementsAre("b[intercept] 7", "b[x[0]]", "b[x[1]] 7"));
}

TEST(Truths, FollowTheLabelsOfTheSimulatorsLinear) {
  const auto fitting = [](const std::string& mean, const std::string& more = "") {
    return truths_of(R"toml(
constants.b = [1, 2, 3]
data = { rows = 20, simulate = "x ~ normal(0, 1); z = row; w = x^2; y ~ normal(linear(b, x, z), 1)" }
[[method]]
parameters = ["b"]
model = "y ~ normal()toml" +
                     mean + ", 1)\"\n" + more);
  };
  const std::string intercept = "b[intercept] 1 by name";
  EXPECT_THAT(fitting("linear(b, z, x)"),
              ElementsAre(intercept, "b[z] 3 by name", "b[x] 2 by name"));
  EXPECT_THAT(fitting("linear(b, z)"), ElementsAre(intercept, "b[z] 3 by name"));
  EXPECT_THAT(fitting("linear(b, w, z)"), ElementsAre(intercept, "b[w]", "b[z] 3 by name"));
  EXPECT_THAT(fitting("linear(b, w, z)", "truth.b = '2*b'"),
              ElementsAre("b[intercept] 2", "b[w] 4", "b[z] 6"));
  EXPECT_THAT(fitting("b[0] + b[1]*x + b[2]*z"),
              ElementsAre("b[0] 1 by name", "b[1] 2 by name", "b[2] 3 by name"));
}

TEST(Truths, ComeFromAnEntryThenANameThenTheParameters) {
  EXPECT_THAT(truths_of(normal_study + R"toml(
derive = { ratio = "mu/sigma", gap = "mu - median(x)" }
truth = { sigma = "2*sigma" })toml"),
              ElementsAre("mu 3 by name", "sigma 4", "ratio 0.75", "gap"));
}

TEST(Truths, MayBeSwitchedOff) {
  EXPECT_THAT(truths_of(normal_study + "truth = false"), ElementsAre("mu", "sigma"));
}

TEST(Truths, OfAnArrayGoByPlaceUnlessAnElementHasItsOwn) {
  EXPECT_THAT(truths_of(regression_study + "truth = { 'b[x[1]]' = 7 }"),
              ElementsAre("b[intercept] 1 by name", "b[x[0]] 2 by name", "b[x[1]] 7"));
  for (const char* entries : {"b = 0, 'b[x[0]]' = 7", "'b[x[0]]' = 7, b = 0"}) {
    EXPECT_THAT(truths_of(regression_study + "truth = { " + entries + " }"),
                ElementsAre("b[intercept] 0", "b[x[0]] 7", "b[x[1]] 0"));
  }
}

TEST(Truths, AreNotTakenByNameFromAValueOfAnotherShape) {
  EXPECT_THAT(truths_of(R"toml(
constants.mean = [1, 2]
data.columns.x = [1, 2, 4]
method = [{ model = "x ~ normal" }])toml"),
              ElementsAre("mean", "sd"));
}

TEST(NullValues, AreZeroUnlessGiven) {
  CompiledMethod method("null.sigma = 'mu/2'" + normal_study);
  EXPECT_THAT(
      truth::null_values(method.study.experiment.null_values, method.estimands, method.compiler),
      ElementsAre(0, 1.5));
}

TEST(Losses, ApplyToTheEstimandsThatHaveWhatTheyRead) {
  const CompiledMethod method(R"toml(
losses.total = "sum((estimate - truth)^2)"
losses.size = "abs(estimate)"
losses.tenth = "estimate[9]")toml" +
                              regression_study + "derive.free = 'sd(y)'");
  const truth::Losses losses = truth::compile_losses(
      method.study.experiment.losses, method.estimands, method.truths, 3, method.compiler);
  std::vector<std::string> names;
  for (const truth::Loss& loss : losses.list) names.push_back(loss.measure + ' ' + loss.estimand);
  EXPECT_THAT(names, ElementsAre("total b", "size b[intercept]", "size b[x[0]]", "size b[x[1]]",
                                 "size free"));
  EXPECT_THAT(losses.errors, ElementsAre(Key("tenth")));
}

}  // namespace
}  // namespace thetahat::testing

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

// Which names an experiment's text takes from outside, and so which columns of a file are loaded.
#include "study/scenario/names_read.hpp"

#include <gmock/gmock.h>

#include "support/experiments.hpp"

namespace thetahat::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

scenario::NameSet names_read(const std::string& method) {
  const ExperimentFolder study("data.file = 'd.csv'\n[[method]]\n" + method);
  return scenario::names_read_by(study.experiment.methods[0], bundled_plugins());
}

data::WantedColumns wanted(const std::string& toml) {
  const ExperimentFolder study(toml);
  return scenario::wanted_columns(study.experiment, study.experiment.sources[0], bundled_plugins());
}

TEST(NamesRead, ComeFromEveryKeyThatHoldsCode) {
  EXPECT_THAT(names_read(R"toml(
parameters = ["b[in_shape]"]
model = "f = b*in_model"
prior = "b ~ normal(in_prior, 1)"
loss = "f - in_loss"
penalty = "f*in_penalty"
decision = "f > in_decision"
estimator = { name = "command", columns = ["f", "in_option"] }
derive.d = { estimate = "in_estimate", se = "in_se", lower = "in_lower", upper = "in_upper" })toml"),
              ElementsAre("in_decision", "in_estimate", "in_loss", "in_lower", "in_model",
                          "in_option", "in_penalty", "in_prior", "in_se", "in_shape", "in_upper"));
}

TEST(NamesRead, IncludeANameUntilItIsDefined) {
  EXPECT_THAT(names_read("model = 'x = log(x); z = x; y ~ normal(z, 1)'"), ElementsAre("x", "y"));
}

TEST(NamesRead, LeaveOutTheParametersOfABareFamily) {
  EXPECT_THAT(names_read("model = 'y ~ gamma'\nderive.m = 'shape/rate'"), ElementsAre("y"));
}

TEST(NamesRead, IncludeADerivedNameOnlyIfItsOwnEstimateReadsIt) {
  EXPECT_THAT(names_read("derive = { twice = '2*x', x = 'mean(x)' }"), ElementsAre("x"));
  EXPECT_THAT(names_read("derive = { twice = '2*m', m = { estimate = '1', se = 'm' } }"),
              IsEmpty());
}

TEST(WantedColumns, AreRequiredUnlessTheNameHasAnotherMeaning) {
  const data::WantedColumns columns = wanted(R"toml(
constants.k = 2
data = { file = "d.csv", where = "age > k", weights = "w", by = "site", cluster = "id" }
method = [{ model = "y ~ normal(m, 1)", parameters = ["m"] }])toml");
  EXPECT_THAT(columns.required, ElementsAre("age", "id", "site", "w", "y"));
  EXPECT_THAT(columns.optional, ElementsAre("k"));
}

TEST(WantedColumns, LeaveOutWhatIsSimulatedOrTuned) {
  EXPECT_THAT(wanted(R"toml(
data = { file = "d.csv", simulate = "y ~ normal(x, 1)" }
predict.target = "y"
method = [{ model = "y ~ normal(h*z, 1)", tune.h = [1, 2] }])toml")
                  .required,
              ElementsAre("x", "z"));
}

TEST(WantedColumns, OfATruthAreNotHiddenByTheMethodsOwnNames) {
  EXPECT_THAT(wanted(R"toml(
data.file = "d.csv"
method = [{ model = "y ~ normal(m, 1)", parameters = ["m"], truth.m = "mean(m)" }])toml")
                  .required,
              ElementsAre("m", "y"));
}

}  // namespace
}  // namespace thetahat::testing

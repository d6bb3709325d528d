// Which of a scenario's values a method may read.
#include <gmock/gmock.h>

#include "study/scenario/method_scope.hpp"
#include "support/experiments.hpp"

namespace thetahat::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class TruthGuard : public ::testing::Test {
 protected:
  scenario::MethodScope scope_knowing(const std::vector<Name>& known) {
    return {data, kept, known, graph};
  }

  const Scenarios study{R"toml(
constants = { n = 9, v = 4, s = "sqrt(v)", twice = "2*s", effect = "1/n", trim = 0.1 }
data = { rows = "n", draw = "m ~ normal(0, 1)", simulate = "x ~ normal(m + effect, s)" }
method = [{ model = "x ~ normal" }])toml"};
  const scenario::ScenarioData data = study.data_at(0);
  const RowList kept{data.rows()};
  Graph graph;
};

TEST_F(TruthGuard, ProtectsTheSimulatorsInputsButNotTheNumberOfRows) {
  EXPECT_THAT(data.true_values(), ElementsAre("effect", "s", "v"));
  EXPECT_THAT(scope_knowing({}).readable_names(), ElementsAre("n", "trim"));
}

TEST_F(TruthGuard, SaysHowEachValueWouldLeak) {
  scenario::MethodScope scope = scope_knowing({});
  const auto refusal = [&](const char* name) {
    return input_error_of([&] { scope.find({name}); });
  };
  EXPECT_THAT(refusal("s"), HasSubstr("the data are simulated with 's'"));
  EXPECT_THAT(refusal("v"), HasSubstr(R"(known = ["v"])"));
  EXPECT_THAT(refusal("twice"), HasSubstr("'twice' is computed from 's'"));
  EXPECT_THAT(refusal("m"), HasSubstr("'m' is made by 'draw'"));
  EXPECT_EQ(refusal("x"), "");
}

TEST_F(TruthGuard, AdmitsAKnownValueAndWhatIsComputedFromIt) {
  EXPECT_THAT(scope_knowing({{"s"}, {"m"}}).readable_names(),
              ElementsAre("n", "s", "trim", "twice", "m"));
}

TEST_F(TruthGuard, IsLiftedForTruths) {
  scenario::MethodScope scope = scope_knowing({});
  scope.lift_truth_guard();
  EXPECT_EQ(scope.find({"twice"}).value().nodes.at(0)->number, 4);
  EXPECT_THAT(scope.values_read(), ElementsAre("twice"));
}

}  // namespace
}  // namespace thetahat::testing

#include "input/experiment/reading.hpp"

namespace thetahat::testing {

using namespace experiment;

namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

const std::string study = "seed = 1\n[grid]\nn = [1]\nb = [2]" + some_data +
                          "[[method]]\nname = 'MLE'\n[[method]]\nname = 'a=b.c'\n";

auto points_at(int column, const std::string& words) {
  return AllOf(StartsWith("--set:1:" + std::to_string(column) + ":"), HasSubstr(words));
}

TEST(Overrides, ApplyInOrder) { EXPECT_EQ(read(study, {"seed=2", "seed = 3"}).seed, 3); }

TEST(Overrides, KeepAKeysPlaceAndPutNewKeysLast) {
  const Experiment experiment = read(study, {"grid.a=[0]", "grid.n=[5, 6]", "constants.k=2"});
  ASSERT_THAT(names_of(experiment.grid), ElementsAre("n", "b", "a"));
  EXPECT_THAT(experiment.grid[0].labels, ElementsAre("5", "6"));
  EXPECT_THAT(names_of(experiment.constants), ElementsAre("k"));
}

TEST(Overrides, PickAMethodByNameOrNumber) {
  const auto methods = read(study, {"method.MLE.interval=\"wald\"", "method.2.estimator='map'",
                                    "method.'a=b.c'.truth=false"})
                           .methods;
  EXPECT_EQ(methods[0].interval, IntervalKind::wald);
  EXPECT_EQ(methods[1].interval, IntervalKind::transformed);
  EXPECT_EQ(methods[1].estimator.name.text, "map");
  EXPECT_FALSE(methods[1].has_truths);
  EXPECT_EQ(read(study, {"method.1={ name = 'new' }"}).methods[0].name.text, "new");
}

TEST(Overrides, TakeWhatIsNotTomlAsText) {
  const Experiment experiment =
      read(study, {"title=2024-01-31", "data.rows=2*n", "method.MLE.model=x ~ normal(m, sd = 1)"});
  EXPECT_EQ(experiment.title, "2024-01-31");
  EXPECT_EQ(canonical(experiment.sources[0].rows.value_or(language::Expression{})), "2 * n");
  EXPECT_EQ(canonical(experiment.methods[0].model), "x ~ normal(m, sd = 1)");
}

TEST(Overrides, AreBlamedForTheirOwnMistakes) {
  EXPECT_THAT(refusal(study, {"sed=2"}), points_at(1, "did you mean 'seed'?"));
  EXPECT_THAT(refusal(study, {"seed=two"}), points_at(6, "whole number"));
  EXPECT_THAT(refusal(study, {"data.rows=2 ** n"}), points_at(13, "x^2"));
  EXPECT_THAT(refusal(study, {"data.file=a.csv"}), points_at(6, "cannot go with"));
  EXPECT_THAT(refusal(study, {"grid.n=[1, 2"}), points_at(13, "not valid TOML"));
  EXPECT_THAT(refusal(study, {"method.mle.name=x"}), points_at(8, "did you mean 'MLE'?"));
  EXPECT_THAT(refusal(study, {"method.3.name=x"}), points_at(8, "1 to 2"));
  EXPECT_THAT(refusal(study, {"seed.x=1"}), points_at(6, "not a table"));
}

TEST(Overrides, MustBeOneKeyAndOneValue) {
  for (const char* argument :
       {"", "seed", "=1", "seed=", "title='a'\nseed=2", "[a]\nb=1", "a b=1"}) {
    EXPECT_THAT(refusal(study, {argument}), points_at(1, "KEY=VALUE")) << argument;
  }
}

}  // namespace
}  // namespace thetahat::testing

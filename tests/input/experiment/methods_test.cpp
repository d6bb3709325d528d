#include "input/experiment/reading.hpp"

namespace thetahat::testing {

using namespace experiment;

namespace {

using ::testing::ElementsAre;

MethodEntry method(const std::string& keys) {
  return read("[[method]]\n" + keys + some_data).methods.at(0);
}
std::string refused(const std::string& keys) { return refusal("[[method]]\n" + keys + some_data); }

std::string code(const std::optional<language::Expression>& expression) {
  return expression ? canonical(*expression) : "none";
}

TEST(Methods, AreNamedAfterTheirEstimatorWhenAlone) {
  const MethodEntry plain = method("model = 'x ~ normal'");
  EXPECT_EQ(plain.name.text, "mle");
  EXPECT_EQ(marked(plain.estimator.name.where), "[[method]]");
  EXPECT_EQ(method("estimator = 'map'").name.text, "map");
}

TEST(Methods, NeedDistinctNamesWhenThereAreSeveral) {
  EXPECT_THAT(refused("name = 'a'\n[[method]]"), says("3:1", "no name"));
  EXPECT_THAT(refused("name = 'a'\n[[method]]\nname = 'a'"), says("4:8", "twice"));
}

TEST(Methods, ListParametersWithShapes) {
  const auto parameters = method("parameters = ['p', 'm[y, 20]']").parameters;
  ASSERT_EQ(parameters.size(), 2);
  EXPECT_EQ(marked(parameters[1].target.name.where), "m");
  EXPECT_EQ(parameters[1].target.indices.size(), 2);
}

TEST(Methods, GiveParametersBoundsInFileOrder) {
  const auto parameters =
      method("parameters = { s = { lower = 0, start = 'sd(x)' }, 'm[2]' = {} }").parameters;
  ASSERT_EQ(parameters.size(), 2);
  EXPECT_EQ(marked(parameters[0].target.name.where), "s");
  EXPECT_EQ(code(parameters[0].lower), "0");
  EXPECT_EQ(code(parameters[0].upper), "none");
  EXPECT_EQ(code(parameters[0].start), "sd(x)");
  EXPECT_EQ(marked(parameters[1].target.indices.at(0).where), "2");
}

TEST(Methods, PassOptionsToTheirComponents) {
  const auto choice = method("optimizer = { tolerance = '1/n', name = 'lbfgs', memory = 5 }")
                          .optimizer.value_or(ComponentChoice{});
  EXPECT_EQ(choice.name.text, "lbfgs");
  ASSERT_EQ(choice.options.size(), 2U);
  EXPECT_EQ(choice.options[0].key.text, "tolerance");
  EXPECT_EQ(choice.options[1].key.text, "memory");
}

TEST(Methods, DeriveEstimandsAndStateTruths) {
  const MethodEntry read = method(
      "derive = { v = 's^2', m = { estimate = 'mean(x)', se = 's' } }\ntruth.v = 4\n"
      "known = ['s']\ninterval = 'wald'\nprior = 's ~ exponential(1)'");
  ASSERT_THAT(names_of(read.derive), ElementsAre("v", "m"));
  EXPECT_EQ(code(read.derive[1].se), "s");
  EXPECT_EQ(code(read.derive[1].lower), "none");
  EXPECT_EQ(read.truth.at(0).value.number, 4);
  EXPECT_EQ(read.known.at(0).text, "s");
  EXPECT_EQ(read.interval, IntervalKind::wald);
  EXPECT_EQ(read.prior.size(), 1);
  EXPECT_TRUE(read.has_truths);
  EXPECT_FALSE(method("truth = false").has_truths);
}

TEST(Methods, RefuseMistakesInForm) {
  EXPECT_THAT(refused("paramters = []"), says("2:1", "did you mean 'parameters'?"));
  EXPECT_THAT(refused("parameters = 'a'"), says("2:14", "a list or a table"));
  EXPECT_THAT(refused("parameters = ['a', 'a[2]']"), says("2:21", "twice"));
  EXPECT_THAT(refused("parameters.a.lowr = 0"), says("2:14", "did you mean 'lower'?"));
  EXPECT_THAT(refused("estimator = { k = 1 }"), says("2:13", "has no 'name'"));
  EXPECT_THAT(refused("derive.a = { se = 1 }"), says("2:12", "has no 'estimate'"));
  EXPECT_THAT(refused("interval = 'Wald'"), says("2:12", "did you mean 'wald'?"));
  EXPECT_THAT(refused("truth = true"), says("2:9", "a table or false"));
  EXPECT_THAT(refusal("[method]" + some_data), says("1:1", "double brackets"));
}

}  // namespace
}  // namespace thetahat::testing

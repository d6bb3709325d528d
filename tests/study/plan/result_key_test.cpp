// A result key changes with all that could change the results, and with nothing else.
#include <gmock/gmock.h>

#include <type_traits>

#include "input/experiment/method_keys.hpp"
#include "study/plan/planning.hpp"

namespace thetahat::testing {
namespace {

static_assert(!std::is_default_constructible_v<experiment::ResultKeyPart> &&
                  !std::is_constructible_v<experiment::ResultKeyPart, std::nullptr_t>,
              "an entry of the table must not compile without its part in the result key");

const Files inputs{{"d.csv", "x,y,z\n1,2,0\n2,3,1\n3,7,1\n4,8,0\n"}, {"fit.sh", "# never run"}};

std::string key_of(const std::string& toml, const Files& files = inputs) {
  return catalogue_of(toml, files).scenarios.at(0).cells.at(0).key;
}

/// The key of a method in a small simulation. Other tables may follow the method's lines.
std::string key_of_method(const std::string& lines) {
  return key_of(R"toml(
constants.slope = 2
data = { rows = 20, simulate = "x ~ normal(0, 1); y ~ normal(slope*x, 1)" }
[[method]]
)toml" + lines);
}

/// The rest of a method, and values for one of its keys. An empty value leaves the key out.
struct Example {
  std::string rest;
  std::vector<std::string> values;
};

std::vector<std::string> keys_of(const std::string& name, const Example& example) {
  std::vector<std::string> keys;
  keys.reserve(example.values.size());
  for (const std::string& value : example.values) {
    std::string lines = value.empty() ? "" : name + " = ";
    keys.push_back(key_of_method(lines.append(value).append("\n").append(example.rest)));
  }
  return keys;
}

const std::string normal = "model = 'y ~ normal'\n";
const std::string line = "model = 'y ~ normal(b*x, 1)'\n";
const std::string script =
    "estimator = { name = 'command', run = ['sh', 'fit.sh'], estimands = ['b'] }\n";
const std::string erm = "estimator = 'erm'\nparameters = ['b']\n";
const std::string squared = "loss = '(y - b*x)^2'\n";
const std::string predicting = "[predict]\ntarget = 'y'\nfolds = 2\n";

/// For each key of a method, values that all mean different things.
const std::map<std::string, Example> different_values{
    {"name", {normal, {"", "'one'", "'other'"}}},
    {"model", {"", {"'y ~ normal'", "'y ~ laplace'", "'x ~ normal'"}}},
    {"prior", {normal + "estimator = 'map'", {"'mean ~ normal(0, 1)'", "'mean ~ normal(0, 2)'"}}},
    {"parameters",
     {"model = 'y ~ normal(sum(b)*x, 1)'",
      {"['b[2]']", "['b[3]']", "{ 'b[2]' = { lower = 1 } }", "{ 'b[2]' = { upper = 1 } }",
       "{ 'b[2]' = { start = 1 } }"}}},
    {"known", {script, {"", "['slope']"}}},
    {"estimator", {normal, {"'mle'", "'moments'"}}},
    {"optimizer", {normal, {"", "'nelder_mead'", "{ name = 'newton', max_iterations = 7 }"}}},
    {"starts", {normal, {"", "1", "2"}}},
    {"integrate",
     {"model = 'g = x > 0; u[g] ~ normal(0, 1); y ~ logistic(m + u[g], 1)'\nparameters = ['m']",
      {"", "'laplace'", "5"}}},
    {"derive",
     {normal,
      {"", "{ d = 'mean' }", "{ e = 'mean' }", "{ d = 'sd' }",
       "{ d = { estimate = 'sd', se = 1 } }", "{ d = { estimate = 'sd', lower = 1 } }",
       "{ d = { estimate = 'sd', upper = 1 } }", "{ d = { estimate = 'sd', se = 1, df = 4 } }",
       "{ d = { estimate = 'sd', p_value = 0.5 } }"}}},
    {"test", {normal, {"", "{ t = 'mean' }", "{ u = 'mean' }", "{ t = 'mean - 1' }"}}},
    {"where", {normal, {"", "'x > 0'", "'x > 1'"}}},
    {"weights", {normal, {"", "'abs(x)'", "'x^2'"}}},
    {"missing", {normal, {"", "'keep'"}}},
    {"hidden", {normal + "name = 'step'\n[[method]]\nname = 'other'\n" + normal, {"", "true"}}},
    {"truth", {normal, {"", "false", "{ mean = 0 }", "{ mean = 1 }", "{ sd = 1 }"}}},
    {"se", {normal, {"", "'sandwich'"}}},
    {"interval",
     {normal,
      {"", "'wald'", "'profile'", "'percentile'", "'parametric'", "'bca'",
       "{ name = 'bca', resamples = 99 }"}}},
    {"check",
     {normal + "estimator = 'laplace'\nprior = 'mean ~ normal(0, 9); sd ~ half_normal(9)'",
      {"", "{ top = 'max(y)' }", "{ end = 'max(y)' }", "{ top = 'min(y)' }"}}},
    {"loss", {erm, {"'(y - b*x)^2'", "'abs(y - b*x)'"}}},
    {"penalty", {erm + squared, {"", "'b^2'", "'2*b^2'"}}},
    {"decision", {erm + squared + predicting, {"'b*x'", "'2*b*x'"}}},
    {"tune",
     {erm + squared + "penalty = 'h*b^2'\ndecision = 'b*x'\n" + predicting,
      {"{ h = [1, 2] }", "{ h = [1, 3] }", "{ h = [1, 2], folds = 3 }",
       "{ h = [1, 2], loss = 'absolute' }"}}}};

std::size_t count_distinct(const std::vector<std::string>& keys) {
  return std::set(keys.begin(), keys.end()).size();
}

TEST(ResultKey, ChangesWithEveryKeyOfAMethodButThoseThatOnlyLabelIt) {
  for (const experiment::MethodKey& key : experiment::method_keys()) {
    const std::string name(key.name);
    SCOPED_TRACE(name);
    if (name == "impute") continue;  // it needs an earlier method: see below
    ASSERT_TRUE(different_values.contains(name)) << "add an example of this key";
    const std::vector<std::string> keys = keys_of(name, different_values.at(name));
    ASSERT_GE(keys.size(), 2U);
    EXPECT_EQ(count_distinct(keys), name == "name" || name == "hidden" ? 1 : keys.size());
  }
}

TEST(ResultKey, CoversHowValuesAreImputedAndByWhat) {
  const auto key = [](const std::string& imputer, const std::string& impute) {
    return catalogue_of(
               "data = { rows = 20, simulate = 'x ~ normal(0, 1); z ~ normal(x, 1); y = if(x > 1, "
               "missing, z)' }\n"
               "[[method]]\nname = 'first'\nparameters = ['b']\nmodel = '" +
                   imputer +
                   "'\n"
                   "[[method]]\nname = 'second'\n" +
                   normal + "impute = { from = 'first'" + impute + " }",
               inputs)
        .scenarios.at(0)
        .cells.at(1)
        .key;
  };
  EXPECT_EQ(count_distinct({key("y ~ normal(b*x, 1)", ""), key("y ~ normal(b*x, 2)", ""),
                            key("y ~ normal(b*x, 1)", ", times = 3")}),
            3U);
}

TEST(ResultKey, IgnoresSpellingAndDefaultsThatAreWrittenOut) {
  const std::map<std::string, Example> equal_values{
      {"model",
       {"parameters = ['b']", {"'y~normal(b*x,1)'", "' y ~ normal((b)*x, 1.0) # a line'"}}},
      {"parameters", {line, {"['b']", "{ b = {} }"}}},
      {"known", {normal, {"", "['slope']"}}},
      {"estimator", {normal, {"", "'mle'", "{ name = 'mle' }"}}},
      {"optimizer", {normal, {"", "'newton'", "{ name = 'newton', max_iterations = 200 }"}}},
      {"derive", {normal, {"{ d = '2*sd' }", "{ d = { estimate = '2 * sd' } }"}}},
      {"truth", {normal, {"", "{}"}}},
      {"se", {normal, {"", "'observed'"}}},
      {"interval", {normal, {"'bca'", "{ name = 'bca', resamples = 2000 }"}}},
      {"tune",
       {erm + squared + "penalty = 'h*b^2'\ndecision = 'b*x'\n" + predicting,
        {"{ h = [1, 2] }",
         "{ h = { from = 1, to = 2, count = 2 }, folds = 10, loss = 'squared' }"}}}};
  for (const auto& [name, example] : equal_values)
    EXPECT_EQ(count_distinct(keys_of(name, example)), 1U) << name;
}

TEST(ResultKey, ChangesWithAnEstimatorsOptionsAndScript) {
  const std::string kde = "\n[predict]\ntarget = 'y'\nfolds = 2";
  EXPECT_NE(key_of_method("estimator = { name = 'kde', bandwidth = 1 }" + kde),
            key_of_method("estimator = { name = 'kde', bandwidth = 2 }" + kde));

  const std::string study = "data.columns.y = [1, 2]\n[[method]]\n" + script;
  EXPECT_EQ(key_of(study), key_of(study));
  EXPECT_NE(key_of(study), key_of(study, {{"fit.sh", "# edited"}}));
}

const std::string shifted_fit = R"toml(
data.file = "d.csv"
method = [{ model = "y ~ normal(b*x + shift, 1)", parameters = ["b"] }]
)toml";

TEST(ResultKey, ChangesWithTheRestOfTheExperimentThatTheMethodUses) {
  std::vector<std::string> keys{key_of(shifted_fit + "constants.shift = 1")};
  const std::string study = shifted_fit + "constants.shift = 0\n";
  for (const char* setting :
       {"", "seed = 1", "level = 0.9", "data.where = 'x > 1'", "data.weights = 'z'",
        "losses.size = 'abs(estimate)'", "predict = { target = 'y', folds = 2 }",
        "predict = { target = 'y', folds = 3 }",
        "predict = { target = 'y', folds = 3, losses = ['log'] }",
        "predict = { target = 'y', columns.x = [1] }",
        "predict = { target = 'y', columns.x = [2] }"})
    keys.push_back(key_of(study + setting));
  keys.push_back(key_of(study, {{"d.csv", "x,y,z\n1,2,0\n2,3,1\n3,7,1\n4,9,0\n"}}));
  EXPECT_EQ(count_distinct(keys), keys.size());
}

TEST(ResultKey, IgnoresTheRestOfTheExperimentThatTheMethodDoesNotUse) {
  const std::string study = shifted_fit + "constants.shift = 0\n";
  const std::string key = key_of(study);
  for (const char* setting : {"title = 'New'", "null.b = 1", "constants.other = 1", "timeout = 5"})
    EXPECT_EQ(key_of(study + setting), key) << setting;
  EXPECT_NE(key_of(study + "data.cluster = 'z'"), key);
  EXPECT_EQ(key_of(study, {{"d.csv", "z,y,x\n5,2,1\n5,3,2\n5,7,3\n5,8,4\n"}}), key);
  EXPECT_EQ(key_of(study + "replications = 2"), key_of(study + "replications = 3"));
}

}  // namespace
}  // namespace thetahat::testing

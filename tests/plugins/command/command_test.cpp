// The command estimator, against a real R and a real Python.
#include "plugins/command/scripts.hpp"

namespace thetahat::testing {
namespace {

const std::string study = R"-(
replications = 30
[constants]
mu = 2
trim = [1, 2]
[data]
rows = 12
simulate = "x ~ normal(mu, 1)"
[[method]]
name = "own"
estimator = "statistic"
derive = { mu = { estimate = "mean(x)", se = "sd(x)/sqrt(rows)" } }
)-";

void expect_same_as_own(const Trial& trial) {
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  const auto own = trial.all("estimates", {{"method", "own"}});
  const auto other = trial.all("estimates", {{"method", "other"}});
  ASSERT_EQ(other.size(), 30U);
  for (std::size_t i = 0; i < other.size(); ++i) {
    for (const char* column : {"estimate", "se", "lower", "upper", "truth"}) {
      EXPECT_NEAR(other[i].number(column), own[i].number(column), 1e-14) << column;
    }
  }
}

TEST(Command, RunsAnRFunctionOfADataFrameThatMayPrint) {
  expect_same_as_own(Trial(study + method(in_r), r_script(R"(function(data) {
    print("working")
    list(mu = c(estimate = mean(data$x), se = sd(data$x) / sqrt(nrow(data)))) })"),
                           allowed));
}

TEST(Command, RunsAPythonFunctionOfAPandasFrameThatMayPrint) {
  expect_same_as_own(
      Trial(study + method(in_python),
            python_script(
                "data",
                "print('working'); return {'mu': {'estimate': data.x.mean(), 'se': data.x.sem()}}",
                "None"),
            allowed));
}

TEST(Command, SendsTheValuesThatAreNoSecretAndASeedThatRepeats) {
  Trial trial(study + method(in_python, R"("mu", "noise")"),
              python_script("data, values, level",
                            "assert values == {'trim': [1, 2]} and level == 0.95\n"
                            "    return {'mu': 1, 'noise': random.random()}"),
              {"--allow-commands", "--jobs", "1"});
  const auto first = trial.all("estimates", {{"estimand", "noise"}, {"status", "ok"}});
  ASSERT_EQ(first.size(), 30U);
  EXPECT_NE(first[0].at("estimate"), first[1].at("estimate"));
  trial.run({"--allow-commands", "--jobs", "3", "--fresh"});
  EXPECT_EQ(trial.all("estimates", {{"estimand", "noise"}}), first);
}

TEST(Command, SendsAFilesTextAsFactorsAndItsWeightsAsRepeatedRows) {
  auto files = r_script(R"-(function(data) {
    stopifnot(identical(names(data), c("kind", "y")), identical(levels(data$kind), c("NA\"); q(", "Zürich")))
    list(total = sum(data$y[data$kind == "Zürich"]), open = c(estimate = 0, lower = -1, upper = Inf)) })-");
  files["d.csv"] = "kind,y,count\nZürich,1.5,3\n\"NA\"\"); q(\",2,1\nZürich,10,0\n";
  const Trial trial(
      "[data]\nfile = 'd.csv'\nweights = 'count'\n" + method(in_r, R"("total", "open")"), files,
      allowed, {"LANG=C.UTF-8"});
  EXPECT_EQ(trial.estimate("total").at("estimate"), "4.5") << trial.outcome.out;
  EXPECT_EQ(trial.estimate("open").at("upper"), "inf");
}

TEST(Command, ChargesAnErrorOrAnExitToThatFitAlone) {
  const Trial trial(study + method(in_python), python_script("data", R"(m = sum(data['x'])/12
    if m > 2.2: os._exit(7)
    if m < 1.8: raise ValueError('too low')
    return {'mu': m})"),
                    allowed);
  const auto own = trial.all("estimates", {{"method", "own"}});
  const auto fits = trial.all("fits", {{"method", "other"}});
  std::map<std::string, std::string> messages;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const double mean = own[i].number("estimate");
    EXPECT_EQ(fits.at(i).at("status"), mean > 2.2 ? "crashed" : mean < 1.8 ? "error" : "ok");
    messages[fits[i].at("status")] = fits[i].at("message");
  }
  EXPECT_THAT(messages["crashed"], HasSubstr("exit status 7"));
  EXPECT_EQ(messages["error"], "ValueError: too low");
}

TEST(Command, SaysWhatIsWrongWithAnAnswer) {
  const auto message = [](const std::string& run) {
    const Trial trial("[data]\nrows = 100_000\nsimulate = 'x ~ normal(0, 1)'\n" + method(run),
                      python_script("data", "return {'nu': 1}"), allowed);
    EXPECT_EQ(trial.outcome.status, 3);
    return trial.fit().at("message");
  };
  EXPECT_THAT(message(R"("cat")"), HasSubstr("must write one line of JSON"));
  EXPECT_THAT(message(R"("true")"), HasSubstr("ended without an answer"));
  EXPECT_THAT(message(in_python), HasSubstr("no estimate of mu"));
}

TEST(Command, RunsNothingUnlessAllowedAndNeverAShell) {
  Trial trial(study + method(R"("touch", "a; touch b")"));
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_THAT(trial.outcome.err, HasSubstr("--allow-commands"));
  EXPECT_FALSE(exists(trial.folder().path() / "a; touch b"));
  trial.run(allowed);
  EXPECT_TRUE(exists(trial.folder().path() / "a; touch b"));
  EXPECT_FALSE(exists(trial.folder().path() / "b"));

  const Trial one_word(study + method(R"("Rscript fit.R")"), {}, allowed);
  EXPECT_EQ(one_word.outcome.status, 2);
  EXPECT_THAT(one_word.outcome.err, HasSubstr("list the words apart"));
}

TEST(Command, ComputesAgainWhenItsScriptChanges) {
  Trial trial("[data]\ncolumns = { x = [1] }\n" + method(in_python),
              python_script("data", "return {'mu': 1}"), allowed);
  trial.run(allowed);
  EXPECT_THAT(trial.outcome.err, HasSubstr("reusing 1 of 1"));
  trial.folder().write("fit.py", python_script("data", "return {'mu': 2}").at("fit.py"));
  trial.run(allowed);
  EXPECT_EQ(trial.estimate("mu").at("estimate"), "2");
}

}  // namespace
}  // namespace thetahat::testing

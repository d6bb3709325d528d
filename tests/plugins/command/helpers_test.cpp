// What the helpers for R and Python pass, and what they put up with.
#include "plugins/command/scripts.hpp"

namespace thetahat::testing {
namespace {

/// The timeout only turns a hang into a failure.
const std::string three_fits =
    "replications = 3\ntimeout = 60\n[data]\nrows = 2\nsimulate = 'x ~ normal(0, 1)'\n";
const std::string one_fit = "[data]\ncolumns = { x = [1, 2, 3] }\n";

void expect_all_ok(const Trial& trial) {
  for (const Record& fit : trial.all("fits"))
    EXPECT_EQ(fit.at("status"), "ok") << fit.at("message");
}

TEST(Helpers, ListedLevelsReachPandasInOrderAndOtherTextStaysText) {
  expect_all_ok(Trial(R"(
[data]
columns = { arm = ["placebo", "drug"], size = ["a", "b"], name = ["y", "x"] }
levels = { arm = ["placebo", "drug"], size = ["a", "b", "c"] }
)" + method(in_python),
                      python_script("data", R"(assert data.arm.min() == 'placebo'
    assert list(data['size'].cat.categories) == ['a', 'b', 'c']
    assert list(data.name + '!') == ['y!', 'x!']
    return {'mu': 1})",
                                    "None"),
                      allowed));
}

TEST(Helpers, ValueLabelsReachPandasInTheOrderOfTheirCodes) {
  expect_all_ok(Trial(
      "[data]\nfile = '" SOURCE_DIR "/tests/input/data/files/trees.118.dta'\n" + method(in_python),
      python_script("data", R"(assert list(data.site.cat.categories[:2]) == ['low', 'high']
    return {'mu': 1})",
                    "None"),
      allowed));
}

const std::string awkward_numbers = R"(
[constants]
n = [99999, 100000, 5e15, 1e18, 1e22]
third = "1/3"
[data]
columns = { x = [100000, -0.0, 0.1, 5e-324, 1.7976931348623157e308] }
)";

TEST(Helpers, PythonGetsEveryBitAndWholeValuesAsInts) {
  expect_all_ok(Trial(awkward_numbers + method(in_python), python_script("data, values", R"(
    assert repr(values) == "{'n': [99999, 100000, 5000000000000000, 1000000000000000000, 1e+22], 'third': 0.3333333333333333}", values
    assert repr(data['x']) == '[100000.0, -0.0, 0.1, 5e-324, 1.7976931348623157e+308]', data
    return {'mu': 1})"),
                      allowed));
}

TEST(Helpers, RGetsEveryBitAndOnlyDoubles) {
  expect_all_ok(Trial(awkward_numbers + method(in_r), r_script(R"(function(data, values) {
    stopifnot(identical(values, list(n = c(99999, 100000, 5e15, 1e18, 1e22), third = 1 / 3)),
              identical(data$x, c(100000, -0, 1 / 10, 2^-1074, .Machine$double.xmax), num.eq = FALSE))
    list(mu = 1) })"),
                      allowed));
}

TEST(Helpers, TwoValuesWhereOneIsWantedAreAnError) {
  const auto expect_error = [](const std::string& run, const Files& files) {
    const Trial trial(one_fit + method(run), files, allowed);
    EXPECT_EQ(trial.fit().at("status"), "error") << files.begin()->second;
    EXPECT_THAT(trial.fit().at("message"), ::testing::ContainsRegex("one number|twice"));
  };
  for (const std::string result :
       {"list(mu = c(estimate = c(a = 1, b = 2)))", "list(mu = 1, mu = 2)",
        "list(mu = c(estimate = 1, se = c(a = 1, b = 2)))", "list(mu = 1:2)"}) {
    expect_error(in_r, r_script("function(data) " + result));
  }
  for (const std::string result :
       {"{'mu': [1, 2]}", "{'mu': {'estimate': data.x}}", "data.x.set_axis(['mu'] * 3)"}) {
    expect_error(in_python, python_script("data", "return " + result, "None"));
  }
  expect_error(
      R"("sh", "fit.sh")",
      {{"fit.sh", R"(read line; echo '{"estimates": {"mu": {"estimate": 1, "estimate": 2}}}')"}});
}

TEST(Helpers, AnRFunctionMayDoAnythingToItsOutput) {
  Files files = r_script(R"-(function(data) {
    system("echo from below; head -c 300000 /dev/zero | tr '\\0' .")
    cat('{"estimates": {"mu": {"estimate": 0}}}\nno line end')
    closeAllConnections()
    sink(nullfile())
    sink(nullfile())
    if (data$x[1] > 0) stop("under a sink") else list(mu = 1) })-");
  files["fit.R"].insert(0, "cat('a greeting\\n')\n");
  const Trial trial(
      "[data]\nby = 'g'\ncolumns = { g = [1, 2, 3], x = [-1, 1, -1] }\n" + method(in_r), files,
      {"--allow-commands", "--jobs", "1"});
  EXPECT_EQ(trial.all("estimates", {{"estimate", "1"}}).size(), 2);
  EXPECT_EQ(trial.fit({{"g", "2"}}).at("message"), "under a sink");
  for (const char* words : {"a greeting", "from below", "no line end"}) {
    EXPECT_TRUE(trial.outcome.err.find(words) != std::string::npos) << words;
    EXPECT_THAT(trial.outcome.out, Not(HasSubstr(words)));
  }
}

TEST(Helpers, APythonFunctionMayDoAnythingToItsStreams) {
  Files files = python_script("data", R"(import sys
    os.system('echo from below; cat')
    os.write(1, b'{}\n')
    sys.stdout.close()
    return {'mu': 1})");
  files["fit.py"].insert(0, "print('a greeting', flush=True)\n");
  expect_all_ok(Trial(three_fits + method(in_python), files, allowed));
}

TEST(Helpers, AnRScriptMayTakeAnyNameForItself) {
  Files files = r_script("function(data) list(mu = I(1))");
  files["fit.R"].insert(0, "source(local = TRUE, file = 'own.R')\n");
  files["own.R"] =
      "I <- function(n) n / 2; file <- c <- send <- answer <- function(...) stop('mine')\n";
  EXPECT_EQ(Trial(one_fit + method(in_r), files, allowed).estimate("mu").at("estimate"), "0.5");
}

TEST(Helpers, PrintingIsNoErrorThoughNoOneReadsIt) {
  const Trial trial(three_fits + method(in_python),
                    python_script("data", "print('working', flush=True); return {'mu': 1}"));
  const std::string folder = trial.folder().path();
  EXPECT_EQ(std::system(("cd '" + folder +
                         "' && '" BUILD_DIR
                         "/bin/thetahat' run experiment.toml --out . --allow-commands 2>&1 | true")
                            .c_str()),
            0);
  expect_all_ok(trial);
}

TEST(Helpers, NumPyIsSeededThoughTheFunctionImportsIt) {
  const Trial trial(three_fits + method(in_python), python_script("data, seed", R"(import numpy
    assert numpy.random.random() == numpy.random.RandomState(seed).random()
    return {'mu': 1})"),
                    allowed);
  expect_all_ok(trial);
}

}  // namespace
}  // namespace thetahat::testing

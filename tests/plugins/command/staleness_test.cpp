// When a program's stored results are reused.
#include <fmt/core.h>

#include "plugins/command/scripts.hpp"

namespace thetahat::testing {
namespace {

namespace fs = std::filesystem;

/// Only the second of its ten groups has x = 1, and that is not among the fits that are asked
/// again.
const std::string ten_fits = "[data]\nby = 'x'\ncolumns = { x = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] }\n";

class Staleness : public ::testing::Test {
 protected:
  void start(const std::string& run, const Files& files, const Strings& environment = {}) {
    trial.emplace(ten_fits + method(run), files, allowed, environment);
  }
  void write(const std::string& name, const std::string& text) const {
    fs::create_directories(path(name).parent_path());
    trial.value().folder().write(name, text);
  }
  fs::path path(const std::string& name) const { return trial.value().folder().path() / name; }

  /// Gives what the run says.
  std::string rerun(Strings options = {}, const Strings& environment = {}) {
    options.push_back(allowed[0]);
    trial.value().run(options, environment);
    return trial.value().outcome.err;
  }
  std::string second() const { return trial.value().estimate("mu", {{"x", "1"}}).at("estimate"); }

  /// A change that only the second fit shows must be seen, and undoing it must cost nothing.
  void expect_watched(const std::string& name, const std::string& pattern) {
    const auto set = [&](int value) { write(name, fmt::format(fmt::runtime(pattern), value)); };
    set(1);
    rerun();
    EXPECT_THAT(rerun(), HasSubstr("reusing 10 of 10"));
    set(2);
    EXPECT_THAT(rerun(), HasSubstr(name + ", which it loaded, has changed"));
    EXPECT_EQ(second(), "2");
    set(1);
    EXPECT_THAT(rerun(), HasSubstr("reusing 10 of 10"));
    EXPECT_EQ(second(), "1");
  }

  const std::string in_shell = R"("sh", "fit.sh")";
  /// It answers with the first line that a command prints.
  static Files shell_script(const std::string& command) {
    return {{"fit.sh", "while read -r line; do value=$(" + command + R"() || exit 1
      echo "{\"estimates\": {\"mu\": {\"estimate\": $value}}}"; done)"}};
  }

  std::optional<Trial> trial;
};

TEST_F(Staleness, AFileThatRSourcesEvenBeforeTheHelper) {
  Files files = r_script("function(data) list(mu = if (data$x == 1) k else 0)");
  files["fit.R"].insert(0, "suppressMessages(source(file.path('lib', 'k.R')))\n");
  start(in_r, files);
  expect_watched("lib/k.R", "k <- {}\n");
}

TEST_F(Staleness, ATableThatRReadsButNotALogThatItWrites) {
  start(in_r, r_script(R"(function(data) {
    cat(Sys.time(), file = "log", append = TRUE); readLines("log", warn = FALSE)
    list(mu = if (data$x == 1) read.csv("k.csv")$k else 0) })"));
  expect_watched("k.csv", "k\n{}\n");
}

TEST_F(Staleness, ACacheThatItHasWrittenItself) {
  trial.emplace(ten_fits + method(in_r), r_script(R"(function(data) {
    if (!file.exists("cache")) writeLines("1", "cache")
    list(mu = as.numeric(readLines("cache")) * (data$x == 1)) })"),
                Strings{allowed[0], "--jobs", "1"});
  EXPECT_THAT(rerun(), HasSubstr("reusing 10 of 10"));
  expect_watched("cache", "{}\n");
}

TEST_F(Staleness, NotTheOutputOfAToolThatItRuns) {
  trial.emplace(ten_fits + method(in_python),
                python_script("data", R"(os.system(f"echo {data['x'][0]} > answer")
    return {'mu': float(open('answer').read())})"),
                Strings{allowed[0], "--jobs", "1"});
  write("answer", "left over");
  EXPECT_THAT(rerun({"--jobs", "1"}), HasSubstr("reusing 10 of 10"));
  EXPECT_EQ(run_program({"verify", trial.value().results(), allowed[0], "--jobs", "1"}).status, 0);
}

TEST_F(Staleness, AModuleThatOneFitLacked) {
  start(in_python, python_script("data", R"(if data['x'] == [1]: import fallback
    return {'mu': 1})"));
  EXPECT_EQ(second(), "");
  write("fallback.py", "");
  rerun();
  EXPECT_EQ(second(), "1");
}

TEST_F(Staleness, AProgramThatHasOnlyTimedOut) {
  Files files = shell_script("sh value.sh");
  files["value.sh"] = "sleep 600";
  const Strings options{allowed[0], "--jobs", "10", "--set", "timeout=1.5"};
  trial.emplace(ten_fits + method(in_shell), files, options);
  write("value.sh", "echo 1");
  trial.value().run(options);
  EXPECT_EQ(second(), "1");
}

TEST_F(Staleness, AModuleThatPythonImportsLate) {
  start(in_python, python_script("data", R"(import own.k
    return {'mu': own.k.k * (data['x'] == [1])})"));
  expect_watched("own/k.py", "k = {}\n");
}

TEST_F(Staleness, AFileThatPythonReads) {
  start(in_python, python_script("data", R"(open('log', 'a').write('.')
    return {'mu': float(open('k.txt').read()) * (data['x'] == [1])})"));
  expect_watched("k.txt", "{}");
  write("k.txt", "3");
  const Outcome verified = run_program({"verify", trial.value().results(), allowed[0]});
  EXPECT_EQ(verified.status, 2);
  EXPECT_THAT(verified.err, HasSubstr("k.txt, which it loaded, has changed"));
}

TEST_F(Staleness, AnRPackageThatIsInstalledAgainOrElsewhere) {
  start(in_r, r_script("function(data) list(mu = if (data$x == 1) own::k else 0 * own::k)"));
  const auto install = [&](int value, const std::string& library) {
    write("own/DESCRIPTION", "Package: own\nVersion: 1.0\n");
    write("own/NAMESPACE", "export(k)\n");
    write("own/R/k.R", fmt::format("k <- {}\n", value));
    fs::create_directory(path(library));
    EXPECT_EQ(std::system(fmt::format("R CMD INSTALL --no-test-load -l '{}' '{}' >/dev/null 2>&1",
                                      path(library).string(), path("own").string())
                              .c_str()),
              0);
    return rerun({}, {"R_LIBS=" + path(library).string()});
  };
  install(1, "first");
  EXPECT_THAT(install(2, "first"), HasSubstr("first/own/"));
  EXPECT_EQ(second(), "2");
  EXPECT_THAT(install(3, "second"), HasSubstr("it now loads second/own/"));
  EXPECT_EQ(second(), "3");
}

TEST_F(Staleness, AFileThatIsEditedWhileAFitUsesIt) {
  Files files = python_script("data", R"(import k
    os.system('sleep 0.05; test -f edited || { touch edited; echo k = 2 > k.py; }')
    return {'mu': k.k * (data['x'] == [1])})");
  files["k.py"] = "k = 1\n";
  trial.emplace(ten_fits + method(in_python), files, Strings{allowed[0], "--jobs", "1"});
  EXPECT_EQ(second(), "1");
  rerun();
  EXPECT_EQ(second(), "2");
}

TEST_F(Staleness, AnyProgramIsAskedAgainAndABadDayLosesNothing) {
  start(in_shell, shell_script("cat value"));
  EXPECT_EQ(trial.value().outcome.status, 3);
  write("value", "1");
  EXPECT_THAT(rerun(), HasSubstr("trying again 10 fits that crashed"));
  write("value", "2");
  EXPECT_THAT(rerun(), HasSubstr("mu estimate is 2, and the store has 1"));
  EXPECT_EQ(second(), "2");
  for (const char* broken : {"", "\"text\""}) {
    write("value", broken);
    rerun();
    EXPECT_EQ(second(), "");
    write("value", "2");
    EXPECT_THAT(rerun(), HasSubstr("reusing 10 of 10"));
  }
}

TEST_F(Staleness, AProgramThatDiffersFromItselfIsWarnedOfAndKept) {
  start(in_shell, shell_script("date +1%N"));
  const std::string first = second();
  EXPECT_THAT(rerun(), HasSubstr("gives different answers to the same data"));
  EXPECT_EQ(second(), first);
  rerun({"--redo", "other"});
  EXPECT_NE(second(), first);
}

TEST_F(Staleness, ShardsNeitherBorrowNorMixStaleResults) {
  Files files = python_script("data", "import k; return {'mu': k.k * (data['x'] == [1])}");
  files["k.py"] = "k = 1\n";
  start(in_python, files);
  const Strings merge{"merge", "--out", trial.value().results(), path("experiment.shard-1-of-2"),
                      path("experiment.shard-2-of-2")};
  EXPECT_THAT(rerun({"--shard", "2/2"}), HasSubstr("reusing 5 of 5"));
  write("k.py", "k = 2\n");
  EXPECT_THAT(rerun({"--shard", "1/2"}), Not(HasSubstr("reusing")));
  EXPECT_THAT(run_program(merge).err, HasSubstr("different versions of k.py"));
  rerun({"--shard", "2/2"});
  EXPECT_EQ(run_program(merge).status, 0);
  EXPECT_EQ(second(), "2");
  EXPECT_THAT(rerun(), HasSubstr("reusing 10 of 10"));

  write("k.py", "k = 3\n");
  rerun();
  EXPECT_EQ(run_program(merge).status, 0);
  EXPECT_EQ(second(), "3");
}

TEST_F(Staleness, ABootstrapsResultsFollowItsFilesToo) {
  Files files = python_script("data", "import k; return {'mu': k.k * sum(data['x'])}");
  files["k.py"] = "k = 1\n";
  trial.emplace("[data]\ncolumns = { x = [1, 2, 4] }\n" + method(in_python) +
                    "interval = { name = 'percentile', resamples = 100 }\n",
                files, allowed);
  const double upper = trial.value().estimate("mu").number("upper");
  EXPECT_THAT(rerun(), HasSubstr("reusing 1 of 1"));
  write("k.py", "k = 2\n");
  EXPECT_THAT(rerun(), HasSubstr("k.py, which it loaded"));
  EXPECT_EQ(trial.value().estimate("mu").number("upper"), 2 * upper);
}

}  // namespace
}  // namespace thetahat::testing

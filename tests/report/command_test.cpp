// The report as a user meets it: its files, `thetahat report`, and the terminal.
#include <gmock/gmock.h>

#include <sstream>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string fit = "[data]\nfile = 'x.csv'\n[[method]]\nname = 'm'\nmodel = 'x ~ gamma'\n";
const std::string study = R"toml(
replications = 40
[constants]
mu = 1
[data]
rows = 8
simulate = "x ~ normal(mu, 1)"
[[method]]
name = "m"
model = "x ~ normal(mu, 1)"
parameters = ["mu"]
)toml";

std::map<std::string, std::string> files_in(const fs::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = contents(entry);
  }
  files.erase(".written");
  return files;
}

TEST(ReportCommand, RebuildsEveryByteFromTheStoreAlone) {
  const Trial trial(fit, {{"x.csv", "x\n1\n2\nNA\n4\n7\n"}});
  auto before = files_in(trial.results());
  before.erase("manifest.json");
  EXPECT_TRUE(before.contains("plots/qq.svg") && before.contains("tables/estimates.tex"));
  EXPECT_THAT(before["report.html"], HasSubstr("leaves out 1 of 5 rows"));
  EXPECT_THAT(before["report.html"], Not(HasSubstr(trial.folder().path())));

  const ScratchFolder elsewhere;
  fs::copy(trial.results() / "store.sqlite", elsewhere.path());
  fs::remove(trial.folder().path() / "x.csv");
  const Outcome outcome = run_program({"report", elsewhere.path()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, trial.outcome.out);
  EXPECT_TRUE(files_in(elsewhere.path()) == before);
}

TEST(ReportCommand, KeepsExportsAndRefusesAFolderWithoutResults) {
  const Trial trial(study);
  trial.all("estimates");
  EXPECT_EQ(run_program({"report", trial.results()}).status, 0);
  EXPECT_TRUE(fs::exists(trial.results() / "estimates.csv"));
  EXPECT_EQ(run_program({"report", trial.folder().path()}).status, 2);
}

TEST(ReportFiles, ReplaceOursAndLeaveTheUsers) {
  Trial trial(study);
  ASSERT_TRUE(fs::exists(trial.results() / "plots/zip-mu.svg"));
  trial.folder().write("experiment/plots/mine.svg", "<svg/>");
  trial.folder().write("experiment/tables/mine.tex", "%");
  trial.run({"--set", "replications=1"});
  const auto files = files_in(trial.results());
  EXPECT_FALSE(files.contains("plots/zip-mu.svg") || files.contains("tables/performance.tex"));
  EXPECT_TRUE(files.contains("plots/mine.svg") && files.contains("tables/mine.tex"));
}

TEST(ReportFiles, StaySmallForAThousandScenariosAndCountEveryFailure) {
  const Trial trial(R"toml(
replications = 5
[grid]
mu = { from = 1, to = 40, count = 40 }
n = { from = 1, to = 25, count = 25 }
[data]
rows = "n"
simulate = "x ~ normal(mu, 1)"
[[method]]
name = "m"
model = "x ~ normal(mu, s)"
parameters = ["mu", "s"]
truth = { mu = "mu", s = 1 }
)toml",
                    {}, {"--quiet"});
  const std::string page = contents(trial.results() / "report.html");
  EXPECT_LT(page.size(), 1'000'000);
  EXPECT_THAT(page, HasSubstr("All 1,000 scenarios side by side"));
  // One row has no maximum: 24 of those 40 scenarios are listed, and the rest counted.
  EXPECT_THAT(page, HasSubstr("m: 80 no_maximum"));
  EXPECT_EQ(trial.outcome.status, 3);
  EXPECT_THAT(
      trial.outcome.err,
      HasSubstr("warning: there is no usable fit by m at mu = 1, n = 1, nor in 39 other cases"));
}

TEST(ReportFiles, TimeRivalOptimizersWithoutSpoilingVerify) {
  const std::string second = study.substr(study.find("model")) + "name = 'n'\noptimizer = 'lbfgs'";
  const Trial trial(study + "[[method]]\n" + second);
  EXPECT_THAT(contents(trial.results() / "plots/optimizers.svg"), HasSubstr("microseconds"));
  EXPECT_EQ(run_program({"verify", trial.results()}).status, 0);
}

TEST(Summary, FitsItsWidthAndIsPlainInAPipe) {
  for (const auto& [environment, width] :
       {std::pair{Strings{}, 100}, {Strings{"COLUMNS=50"}, 50}}) {
    const Trial trial(study + "[null]\nmu = 0\n", {}, {"--set", "replications=20000"}, environment);
    EXPECT_THAT(trial.outcome.out, HasSubstr("rejection"));
    EXPECT_THAT(trial.outcome.out, Not(HasSubstr("\x1b")));
    std::istringstream lines(trial.outcome.out);
    for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), width) << line;
  }
}

}  // namespace
}  // namespace thetahat::testing

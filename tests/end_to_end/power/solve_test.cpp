// The search for a sample size, and what the report shows.
#include <csignal>
#include <thread>

#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string search(const std::string& goal, int replications = 3000) {
  return "seed = 2\nreplications = " + std::to_string(replications) + R"toml(
null.difference = 0
grid.effect = [0, 0.8]
data = { rows = "2*n", simulate = "g = row >= n; y ~ normal(effect*g, 1)" }
solve.n = { from = 4, to = 90, estimand = "difference", )toml" +
         goal + " }" +
         method("student",
                "estimator = { name = 't_test', outcome = 'y', group = 'g', equal_variances = true "
                "}\ntruth.difference = 'effect'");
}

const std::string power = "measure = 'rejection', target = 0.8";

TEST(Solve, FindsTheSizeOfPowerTTestAndShowsSizeBesidePower) {
  const Trial trial(search(power));
  const Record found = trial.one("solutions", {{"effect", "0.8"}});
  // power.t.test(delta = 0.8, power = 0.8) has n = 25.5.
  EXPECT_NEAR(found.number("value"), 26, 1);
  EXPECT_LE(found.number("lower"), 26);
  EXPECT_GE(found.number("upper"), 26);
  EXPECT_EQ(trial.one("solutions", {{"effect", "0"}}).at("value"), "");
  EXPECT_THAT(trial.outcome.out, HasSubstr("size"));
  EXPECT_LT(trial.all("performance", {{"measure", "mean"}, {"effect", "0.8"}}).size(), 16U);
}

TEST(Solve, LowersAnErrorToItsTarget) {
  // The root mean squared error is sqrt(2/n).
  const Trial trial(search("measure = 'rmse', target = 0.25"));
  for (const Record& found : trial.all("solutions")) EXPECT_NEAR(found.number("value"), 32, 3);
}

TEST(Solve, GivesTheSameBytesForAnyJobsAndAfterAKill) {
  const std::string toml = search(power, 20'000);
  const Trial whole(toml, {}, {"--jobs", "1"});
  const ScratchFolder folder;
  folder.write("experiment.toml", toml);
  const Strings run{"run", folder.path() / "experiment.toml", "--out", folder.path(), "--jobs",
                    "3"};
  for (const int milliseconds : {60, 200}) {
    Process process(run);
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    kill(process.id(), SIGKILL);
    process.wait();
  }
  const Outcome resumed = run_program(run);
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  for (const char* table : {"solutions.csv", "performance.csv"})
    EXPECT_EQ(contents(folder.path() / "experiment" / table), contents(whole.results() / table));
  const Outcome verified = run_program({"verify", whole.results()});
  EXPECT_EQ(verified.status, 0) << verified.err;
}

TEST(Solve, IsReportedAgainFromTheStore) {
  const Trial trial(search(power, 300));
  const std::string solutions = contents(trial.results() / "solutions.csv");
  std::filesystem::remove(trial.results() / "solutions.csv");
  EXPECT_EQ(run_program({"report", trial.results()}).out, trial.outcome.out);
  EXPECT_EQ(contents(trial.results() / "solutions.csv"), solutions);
}

TEST(Solve, IsRefusedWithShardsOrAMeasureWithoutADirection) {
  expect_refusal(search(power), "solve", {"--shard", "1/2"});
  expect_refusal(search("measure = 'bias', target = 0"), "rejection");
}

TEST(ReportTable, NarrowsTheSummaryAndLeavesTheCsvWhole) {
  const std::string study =
      "replications = 50\nconstants.mean = 0\ndata = { rows = 9, simulate = 'y ~ normal(mean, 1)' "
      "}\n" +
      method("first", "model = 'y ~ normal'") +
      method("second", "model = 'y ~ normal'\nestimator = 'moments'");
  const Trial whole(study),
      narrow(study + "[report]\nmethods = ['second']\nmeasures = ['mse']\ncolumns = 'method'");
  EXPECT_THAT(narrow.outcome.out, HasSubstr("second"));
  for (const char* left_out : {"first", "bias"})
    EXPECT_THAT(narrow.outcome.out, Not(HasSubstr(left_out)));
  EXPECT_EQ(contents(narrow.results() / "performance.csv"),
            contents(whole.results() / "performance.csv"));
  expect_refusal(study + "[report]\nmethods = ['secnd']", "second");
}

}  // namespace
}  // namespace thetahat::testing

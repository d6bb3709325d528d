// Precision targets, the costs that `check` foresees, and `export --data`.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string study_of_means(const std::string& replications) {
  return "replications = " + replications + R"-(
    constants.mu = 0
    grid.s = [1, 3]
    data = { rows = 4, simulate = "x ~ normal(mu, s)" }
    method = [{ model = "x ~ normal(mu, s)", parameters = ["mu"], known = ["s"] }])-";
}

// The error of the bias is s/sqrt(4R), so R must be about 2,500 s^2.
TEST(PrecisionTarget, StopsEachScenarioSoonAfterItIsMet) {
  const Trial trial(study_of_means("{ measure = 'bias', mcse = 0.01 }"));
  for (const int s : {1, 3}) {
    const Record bias = trial.one("performance", {{"s", std::to_string(s)}, {"measure", "bias"}});
    EXPECT_LE(bias.number("mcse"), 0.01);
    EXPECT_NEAR(bias.number("replications") / (2500 * s * s), 1.05, 0.15);
    EXPECT_EQ(trial.all("fits", {{"s", std::to_string(s)}}).size(), bias.number("replications"));
  }
}

TEST(PrecisionTarget, StopsAtTheSamePlaceWhateverTheJobsAndTheStore) {
  const std::string study = study_of_means("{ measure = 'mse', mcse = 0.03 }");
  Trial trial(study, {}, {"--jobs", "1"});
  const std::string table = contents(trial.results() / "performance.csv");
  trial.run({"--set", "replications=30000"});
  trial.run();
  EXPECT_TRUE(std::regex_search(trial.outcome.err, std::regex("reusing ([0-9,]+) of \\1 fits")));
  EXPECT_EQ(contents(trial.results() / "performance.csv"), table);
  EXPECT_EQ(contents(Trial(study, {}, {"--jobs", "3"}).results() / "performance.csv"), table);
}

// At a share of 1, Wilson's error is z/2/(R + z^2), which is 0.001 at R = 976.
TEST(PrecisionTarget, IsNotMetByAShareThatHappensToBeOne) {
  const Trial trial("level = 0.99999999\n" +
                    study_of_means("{ measure = 'coverage', mcse = 0.001 }"));
  const Record coverage = trial.one("performance", {{"s", "1"}, {"measure", "coverage"}});
  EXPECT_EQ(coverage.number("value"), 1);
  EXPECT_GE(coverage.number("replications"), 976);
}

TEST(PrecisionTarget, WarnsWhereItIsOutOfReach) {
  const Trial trial(study_of_means("{ measure = 'bias', mcse = 1e-6, max = 250 }"));
  EXPECT_EQ(trial.one("performance", {{"s", "3"}, {"measure", "bias"}}).at("replications"), "250");
  EXPECT_THAT(trial.outcome.err, HasSubstr("scenario 2 stops at its 'max'"));
}

TEST(Check, ShowsKnownValuesAndForeseesTheStore) {
  const Trial trial(study_of_means("200_000"));
  const Outcome check = run_program({"check", trial.folder().path() / "experiment.toml"});
  EXPECT_THAT(check.out, AllOf(ContainsRegex("s = 1 +mu"), ContainsRegex("time +about [.0-9]+ s"),
                               ContainsRegex("memory +about [1-9][.0-9]* MB")));
  std::smatch disk;
  ASSERT_TRUE(std::regex_search(check.out, disk, std::regex("disk +about ([.0-9]+) MB")));
  EXPECT_RELATIVE(std::stod(disk[1]) * 1e6, 1.0 * fs::file_size(trial.results() / "store.sqlite"),
                  0.2);
}

Outcome export_data(const Trial& trial, const Strings& options = {}) {
  Strings words{"export", trial.results(), "--data"};
  words.insert(words.end(), options.begin(), options.end());
  return run_program(words);
}

TEST(ExportData, WritesWhatTheMethodsSaw) {
  const Trial trial(R"-(
    replications = 3
    grid.d = [1, 2]
    [data]
    rows = 2
    draw = "mu ~ normal(0, 1)"
    simulate = "x ~ normal(mu, 1); v[d] = 7; side = if(x > mu, 'up', 'down')"
    where = "x > mu - 0.5"
    [[method]]
    estimator = "statistic"
    derive = { mu = "mean(x)" })-",
                    {}, {"--set", "data.rows=30"});
  ASSERT_EQ(export_data(trial).status, 0);
  EXPECT_THAT(contents(trial.results() / "data.csv"),
              StartsWith("scenario,data,d,replication,row,mu,x,v[0],side,v[1]\n1,,1,1,0,"));
  for (const Record& estimate : trial.all("estimates")) {
    const Record which{{"d", estimate.at("d")}, {"replication", estimate.at("replication")}};
    const std::vector<Record> rows = trial.all("data", which);
    ASSERT_EQ(rows.size(), trial.fit(which).number("rows"));
    double sum = 0;
    for (const Record& row : rows) {
      sum += row.number("x");
      EXPECT_EQ(row.at("mu"), estimate.at("truth"));
      EXPECT_EQ(row.at("side"), row.number("x") > row.number("mu") ? "up" : "down");
      EXPECT_EQ(row.at("v[1]"), row.at("d") == "2" ? "7" : "");
    }
    EXPECT_NEAR(sum / static_cast<double>(rows.size()), estimate.number("estimate"), 1e-13);
  }
}

constexpr const char* fit_of_a_file = R"-(
  data = { file = "d.csv", by = "site", simulate = "twice = 2*data" }
  method = [{ estimator = "statistic", derive = { m = "mean(twice*(kind == 'b'))" } }])-";

TEST(ExportData, WritesGivenColumnsUnderHeadingsOfTheirOwn) {
  Trial trial(fit_of_a_file,
              {{"d.csv", "site,data,kind,unused\nq,1,b,0\np,2,=a,0\np,NA,b,0\np,4,b,0\n"}});
  fs::remove(trial.folder().path() / "experiment.toml");
  ASSERT_EQ(export_data(trial).status, 0);
  EXPECT_EQ(contents(trial.results() / "data.csv"),
            "scenario,data,site,replication,row,column.data,kind,twice\n"
            "1,,p,1,0,2,'=a,4\n1,,p,1,1,,b,\n1,,p,1,2,4,b,8\n2,,q,1,0,1,b,2\n");

  trial.folder().write("experiment.toml", fit_of_a_file);
  trial.folder().write("d.csv", "site,data,kind\np,1,b\n");
  trial.run();
  EXPECT_FALSE(fs::exists(trial.results() / "data.csv"));
}

TEST(ExportData, RefusesDataThatHaveChanged) {
  const Trial trial(fit_of_a_file, {{"d.csv", "site,data,kind\np,1,b\n"}});
  trial.folder().write("d.csv", "site,data,kind\np,2,b\n");
  const Outcome changed = export_data(trial);
  EXPECT_EQ(changed.status, 2);
  EXPECT_THAT(changed.err, HasSubstr("changed since the run"));

  fs::remove(trial.folder().path() / "d.csv");
  EXPECT_THAT(export_data(trial).err, AllOf(HasSubstr("d.csv"), HasSubstr("where the run found")));
  EXPECT_FALSE(fs::exists(trial.results() / "data.csv"));
  EXPECT_EQ(run_program({"export", trial.results()}).status, 0);
}

TEST(ExportData, LoadsOnlyThePluginsThatItIsGiven) {
  const Strings plugins{"--plugins", BUILD_DIR "/tests/fixtures/plain_c.so"};
  const Trial trial(R"-(
    data = { rows = 5, simulate = "x ~ normal(0, 1)" }
    method = [{ model = "x ~ logistic", optimizer = "c_compass" }])-",
                    {}, plugins);
  EXPECT_EQ(export_data(trial).status, 2);
  EXPECT_EQ(export_data(trial, plugins).status, 0);
  EXPECT_EQ(trial.all("data").size(), 5U);
  EXPECT_EQ(run_program({"export", trial.results(), "--plugins", "/no/such/plugin.so"}).status, 0);
}

TEST(ExportData, NeedsLeaveForAnExperimentThatNamesAProgram) {
  const Trial trial(R"-(
    data = { rows = 5, simulate = "x ~ normal(0, 1)" }
    method = [{ estimator = { name = "command", run = ["/bin/false"], estimands = ["m"] } }])-",
                    {}, {"--allow-commands"});
  EXPECT_THAT(export_data(trial).err, HasSubstr("--allow-commands"));
  EXPECT_EQ(export_data(trial, {"--allow-commands"}).status, 0);
}

TEST(ExportData, EndsWhereAPrecisionTargetWasMet) {
  const Trial trial(study_of_means("{ measure = 'bias', mcse = 0.1 }"));
  ASSERT_EQ(export_data(trial).status, 0);
  EXPECT_EQ(trial.all("data").size(), 4 * trial.all("fits").size());
}

}  // namespace
}  // namespace thetahat::testing

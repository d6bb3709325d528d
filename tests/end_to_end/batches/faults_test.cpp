// Plugins and programs that crash or hang.
#include <fmt/core.h>

#include <csignal>

#include "end_to_end/batches/batch.hpp"

namespace thetahat::testing {
namespace {

/// Expects the status just where the data are over `above`, and the sound estimate elsewhere.
void expect_charged(const Trial& trial, const std::string& method, double above,
                    const std::string& status, const std::string& message) {
  SCOPED_TRACE(method);
  const auto sound = trial.all("estimates", {{"method", "sound"}});
  const auto estimates = trial.all("estimates", {{"method", method}});
  const auto fits = trial.all("fits", {{"method", method}});
  int faults = 0;
  for (std::size_t i = 0; i < sound.size(); ++i) {
    const bool is_due = sound[i].number("estimate") > above;
    faults += is_due ? 1 : 0;
    EXPECT_EQ(fits.at(i).at("status"), is_due ? status : "ok") << "replication " << i + 1;
    EXPECT_EQ(fits[i].at("message"), is_due ? message : "");
    EXPECT_EQ(estimates.at(i).at("estimate"), is_due ? "" : sound[i].at("estimate"));
  }
  EXPECT_GT(faults, 0);
}

const std::string last_method =
    "[[method]]\nname = 'last'\nestimator = 'statistic'\nderive = { mu = '1 - mean(x)' }\n";

void expect_same_results(const Trial& trial, const Trial& undisturbed) {
  for (const char* method : {"sound", "last"}) {
    for (const char* table : {"estimates", "fits", "performance"}) {
      std::vector<Record> lines = trial.all(table, {{"method", method}});
      for (Record& line : lines) line.erase("plugin.margin");
      EXPECT_FALSE(lines.empty());
      EXPECT_TRUE(lines == undisturbed.all(table, {{"method", method}})) << method << ' ' << table;
    }
  }
}

TEST(Faults, EachKindOfCrashCostsItsOwnFitsAndNoOthers) {
  const std::string study = uniform_study(200) + faulty_method("segfaults", segfaults, 0.9) +
                            faulty_method("aborts", aborts, 0.95) +
                            faulty_method("exits", exits, 0.85) +
                            faulty_method("is killed", is_killed, 0.97) + last_method;
  const Trial trial(study, {}, faulty_plugin + Strings{"--jobs", "3"});
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  expect_charged(trial, "segfaults", 0.9, "crashed", "the process ended (Segmentation fault)");
  expect_charged(trial, "aborts", 0.95, "crashed", "the process ended (Aborted)");
  expect_charged(trial, "exits", 0.85, "crashed", "the process ended (exit status 0)");
  expect_charged(trial, "is killed", 0.97, "crashed", "the process ended (Killed)");
  expect_same_results(trial, Trial(uniform_study(200) + last_method));

  const Trial alone(study, {}, faulty_plugin + Strings{"--jobs", "1"});
  EXPECT_EQ(tables_in(trial.results()), tables_in(alone.results()));
}

TEST(Faults, APluginsOwnColumnIsEmptyWhereItCrashedAndForOtherMethods) {
  const Trial trial(uniform_study(50) + faulty_method("aborts", aborts, 0.8), {}, faulty_plugin);
  const auto sound = trial.all("estimates", {{"method", "sound"}});
  const auto fits = trial.all("fits", {{"method", "aborts"}});
  ASSERT_EQ(fits.size(), 50U);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const double margin = 0.8 - sound.at(i).number("estimate");
    if (margin < 0) {
      EXPECT_EQ(fits[i].at("plugin.margin"), "");
    } else {
      EXPECT_EQ(fits[i].number("plugin.margin"), margin);
    }
  }
  EXPECT_EQ(trial.all("fits", {{"method", "sound"}, {"plugin.margin", ""}}).size(), 50U);
  EXPECT_TRUE(trial.all("performance", {{"measure", "margin"}}).empty());
}

TEST(Faults, AHangCostsItsOwnFitsAndNoOthers) {
  const Trial trial(
      uniform_study(200, "timeout = 0.4") + faulty_method("hangs", hangs, 0.98) + last_method, {},
      faulty_plugin + Strings{"--jobs", "4"});
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  expect_charged(trial, "hangs", 0.98, "timeout", "it ran past the timeout");
  expect_same_results(trial, Trial(uniform_study(200) + last_method));
}

TEST(Faults, TheTimeoutIsForEachFitAndNotForTheirSum) {
  const Trial trial(uniform_study(2, "timeout = 0.55") + faulty_method("a", dawdles, 0) +
                        faulty_method("b", dawdles, -1),
                    {}, faulty_plugin + Strings{"--jobs", "2"});
  EXPECT_EQ(trial.all("fits", {{"status", "ok"}}).size(), 6);
}

TEST(Faults, ALongerTimeoutRecomputesOnlyTheFitsThatLackedTime) {
  Trial trial(uniform_study(2, "timeout = 0.2") + faulty_method("slow", dawdles, 0), {},
              faulty_plugin);
  EXPECT_EQ(trial.outcome.status, 3);
  trial.run(faulty_plugin);
  EXPECT_THAT(trial.outcome.err, HasSubstr("reusing 4 of 4"));
  trial.run(faulty_plugin + Strings{"--set", "timeout=30"});
  EXPECT_THAT(trial.outcome.err, HasSubstr("reusing 2 of 4"));
  EXPECT_EQ(trial.all("fits", {{"status", "ok"}}).size(), 4);
}

TEST(Faults, TheNextRunTriesTheCrashedFitsAgainAndNoOthers) {
  Trial trial(uniform_study(60) + faulty_method("aborts", aborts, 0.8), {}, faulty_plugin);
  const auto tables = tables_in(trial.results());
  const std::size_t crashes = trial.all("fits", {{"status", "crashed"}}).size();
  trial.run(faulty_plugin);
  EXPECT_THAT(trial.outcome.err, HasSubstr(fmt::format("trying again {} fits", crashes)));
  EXPECT_THAT(trial.outcome.err, HasSubstr(fmt::format("reusing {} of 120", 120 - crashes)));
  EXPECT_TRUE(exists(trial.results() / "fits.csv"));
  EXPECT_EQ(tables_in(trial.results()), tables);
}

TEST(Faults, ATimeoutMustBePositive) {
  const Trial trial(uniform_study(2, "timeout = 0"));
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_THAT(trial.outcome.err, HasSubstr("'timeout' must be from 0.001"));
}

TEST(Faults, TwentyInARowAbandonAMethodInThatScenarioAlone) {
  const Trial trial(uniform_study(5000, "[grid]\nlimit = [0, 1]") + R"toml(
[[method]]
name = "faulty"
estimator = { name = "c_faulty", above = "limit" }
)toml",
                    {}, faulty_plugin + Strings{"--jobs", "1"});
  EXPECT_EQ(trial.outcome.status, 3);
  EXPECT_THAT(trial.outcome.err, HasSubstr("'faulty' is abandoned in scenario 1"));
  const std::vector<Record> failures = trial.all("failures");
  ASSERT_EQ(failures.size(), 2);
  EXPECT_EQ(failures[0].at("count"), "20");
  EXPECT_EQ(failures[1].at("message"), "abandoned after 20 crashes or timeouts in a row");
  EXPECT_EQ(failures[1].at("count"), "4980");
  EXPECT_EQ(failures[1].at("scenario"), "1");
}

TEST(Faults, ACrashOfTheSimulatorCostsThatReplication) {
  const Trial trial(
      uniform_study(60) + "[[method]]\nname = 'copy'\nestimator = 'statistic'\n" +
          "derive = { mu = 'mean(y)' }\n",
      {}, faulty_plugin + Strings{"--set", "data.simulate='x ~ uniform(0, 1); y ~ c_brittle(x)'"});
  const auto crashed = trial.all("fits", {{"method", "copy"}, {"status", "crashed"}});
  ASSERT_FALSE(crashed.empty()) << trial.outcome.err;
  EXPECT_THAT(crashed[0].at("message"), HasSubstr("while making the data"));
  EXPECT_EQ(trial.all("fits", {{"status", "crashed"}}).size(), 2 * crashed.size());
  const auto others = trial.all("estimates", {{"status", "ok"}});
  EXPECT_GT(others.size(), 90);
  for (const Record& line : others) EXPECT_LE(line.number("estimate"), 0.9);
}

TEST(Faults, ACrashBetweenFitsIsChargedToNone) {
  for (const int replications : {1, 10}) {
    const Trial trial(uniform_study(replications, "[grid]\nn = [1, 2, 3]") +
                          faulty_method("untidy", crashes_later, 0),
                      {}, faulty_plugin + Strings{"--jobs", "1", "--set", "data.rows='n'"});
    EXPECT_EQ(trial.outcome.status, 0) << trial.outcome.err;
    EXPECT_EQ(trial.all("fits", {{"status", "ok"}}).size(), 3 * 2 * replications);
  }
}

TEST(Faults, ALoneFitThatCrashesIsReported) {
  const Trial trial(uniform_study(1) + faulty_method("faulty", segfaults, 0), {}, faulty_plugin);
  EXPECT_EQ(trial.outcome.status, 3);
  EXPECT_THAT(trial.outcome.out, HasSubstr("Segmentation fault"));
  EXPECT_EQ(trial.fit({{"method", "sound"}}).at("status"), "ok");
}

TEST(Faults, ThePrintedLineReplaysTheCrashInOneProcess) {
  const Trial trial(uniform_study(50) + faulty_method("-it's $(odd)", segfaults, 0.9), {},
                    faulty_plugin);
  const std::string& log = trial.outcome.err;
  const std::size_t start = log.find(BUILD_DIR "/bin/thetahat replay");
  ASSERT_NE(start, std::string::npos) << log;
  const Outcome replayed =
      run_shell("ulimit -c 0; exec " + log.substr(start, log.find('\n', start) - start));
  EXPECT_EQ(replayed.status, 128 + SIGSEGV) << replayed.err;
  EXPECT_THAT(replayed.out, HasSubstr("fitting '-it's $(odd)'"));
}

/// A program that answers 1, but runs `fault` with a child of its own where x starts with 0.9.
class FaultyProgram : public ::testing::Test {
 protected:
  Strings command(const std::string& fault, const Strings& options = {}) const {
    batch.folder.write("fit.sh", fmt::format(R"(while read -r line; do
  case $line in *'"x":[0.9'*|*'"x": [0.9'*) sleep 600 & echo $$ $! >>started; {} ;; esac
  echo '{{"estimates": {{"mu": {{"estimate": 1}}}}}}'
done)",
                                             fault));
    return batch.command("out") + Strings{"--allow-commands"} + options;
  }

  void expect_charged(const std::string& status) const {
    run_program({"export", batch.results("out")});
    const std::vector<Record> lines = read_records(batch.results("out") / "estimates.csv");
    ASSERT_EQ(lines.size(), 40);
    for (std::size_t i = 0; i < lines.size(); i += 2) {
      EXPECT_EQ(lines[i + 1].at("status"), lines[i].number("estimate") > 0.9 ? status : "ok");
    }
  }

  void expect_no_survivors() const {
    std::istringstream started(contents(batch.path("started")));
    int count = 0;
    for (int process = 0; started >> process; ++count) {
      EXPECT_TRUE(eventually([&] { return !is_alive(process); }));
    }
    EXPECT_GE(count, 2);
  }

  const Strings environment{"PATH=/usr/bin:/bin"};
  const Batch batch{uniform_study(20) + R"toml(
[[method]]
name = "script"
estimator = { name = "command", run = ["sh", "fit.sh"], estimands = ["mu"] }
)toml"};
};

TEST_F(FaultyProgram, AHangIsStoppedWithAllThatItStarted) {
  const Outcome outcome = run_program(command("wait", {"--set", "timeout=0.4"}), environment);
  EXPECT_THAT(outcome.err, HasSubstr("--allow-commands --scenario 1 --replication"));
  expect_charged("timeout");
  expect_no_survivors();
}

TEST_F(FaultyProgram, AnExitIsNoticedThoughAChildHoldsItsOutput) {
  EXPECT_THAT(run_program(command("exit 4"), environment).err, HasSubstr("thetahat replay"));
  expect_charged("crashed");
  expect_no_survivors();
}

TEST_F(FaultyProgram, NothingOutlivesAKilledRun) {
  Process run(command("wait"), environment);
  EXPECT_TRUE(eventually([&] { return contents(batch.path("started")).ends_with('\n'); }));
  kill(run.id(), SIGKILL);
  run.wait();
  expect_no_survivors();
}

TEST_F(FaultyProgram, OneSignalFromOutsideCostsNothing) {
  run_program(command("if mkdir once; then kill -TERM $$; fi"), environment);
  EXPECT_TRUE(fs::exists(batch.path("once")));
  expect_charged("ok");
  expect_no_survivors();
}

}  // namespace
}  // namespace thetahat::testing

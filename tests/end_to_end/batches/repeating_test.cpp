// The manifest, `verify` and `replay`, and several experiments in one run.
#include <csignal>
#include <nlohmann/json.hpp>

#include "end_to_end/batches/batch.hpp"

namespace thetahat::testing {
namespace {

const std::string fit_to_file = "[data]\nfile = 'd.csv'\n[[method]]\nmodel = 'x ~ gamma'\n";

TEST(Manifest, HasAllThatRepeatsTheRun) {
  const Trial trial(fit_to_file, {{"d.csv", "x\n1\n2\n6\n"}},
                    faulty_plugin + Strings{"--set", "level=0.8", "--set", "seed=9"});
  const auto manifest = nlohmann::json::parse(contents(trial.results() / "manifest.json"));
  EXPECT_EQ(manifest["seed"], 9);
  EXPECT_EQ(manifest["experiment"]["level"], 0.8);
  EXPECT_EQ(manifest["experiment"]["replications"], 1);
  EXPECT_EQ(manifest["experiment"]["method"][0]["model"], "x ~ gamma");
  EXPECT_EQ(manifest["data"][0]["xxh128"], "d1751e23aecf85cb8677533c44edbc77");  // from xxh128sum
  EXPECT_THAT(manifest["plugins"].dump(), HasSubstr("faulty.so"));
  EXPECT_EQ("thetahat " + manifest["versions"]["thetahat"].get<std::string>() + '\n',
            run_program({"--version"}).out);

  Strings options;
  for (const std::string setting : manifest["set"]) options = options + Strings{"--set", setting};
  const Trial again(manifest["toml"], {{"d.csv", "x\n1\n2\n6\n"}}, options);
  EXPECT_EQ(tables_in(again.results()), tables_in(trial.results()));
}

TEST(Verify, RecomputesASampleOrAll) {
  const Trial trial(mixed_study);
  const Outcome sampled = run_program({"verify", trial.results(), "--sample", "7"});
  EXPECT_EQ(sampled.status, 0);
  EXPECT_THAT(sampled.out, HasSubstr("14 of 14 recomputed fits have the same bits"));
  EXPECT_THAT(run_program({"verify", trial.results(), "--sample", "5000"}).out,
              HasSubstr("200 of 200 recomputed fits have the same bits"));
}

TEST(Verify, CatchesAPluginThatDoesNotRepeatInItsLastDigits) {
  const Trial trial(uniform_study(5) + faulty_method("clock", reads_the_clock, 0), {},
                    faulty_plugin);
  const Outcome outcome = run_program(Strings{"verify", trial.results()} + faulty_plugin);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("replication 5, method 'clock': mu estimate is"));
  EXPECT_THAT(outcome.out, HasSubstr("5 of 10 recomputed fits differ"));
}

TEST(Verify, PassesOverTheFitsThatCrashed) {
  const Trial trial(uniform_study(5) + faulty_method("faulty", aborts, 0), {}, faulty_plugin);
  const Outcome outcome = run_program(Strings{"verify", trial.results()} + faulty_plugin);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("5 fits crashed or timed out"));
}

TEST(Verify, FailsIfThereIsNothingToCompare) {
  const std::string data = uniform_study(5).substr(0, uniform_study(5).find("[[method]]"));
  const Trial trial(data + faulty_method("faulty", aborts, 0), {}, faulty_plugin);
  const Outcome outcome = run_program(Strings{"verify", trial.results()} + faulty_plugin);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("nothing has been verified"));
}

TEST(Recomputing, AChangedPluginIsNeitherReusedNorTrusted) {
  const Batch batch(uniform_study(5) + faulty_method("plugin", aborts, 1));
  const std::string library = contents(faulty_plugin[1]);
  const Strings own{"--plugins", batch.folder.write("own.so", library)};
  batch.run("out", own);
  EXPECT_EQ(run_program({"verify", batch.results("out")}).status, 2);

  batch.folder.write("own.so", library + "rebuilt");
  const Strings replay{"replay", batch.results("out"), "--replication", "1"};
  for (const Strings& command : {Strings{"verify", batch.results("out")}, replay}) {
    const Outcome outcome = run_program(command + own);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("the plugin own.so has changed since the run"));
  }
  EXPECT_THAT(batch.run("out", own).err, HasSubstr("reusing 5 of 10"));
}

TEST(Recomputing, AnotherBuildReusesNothing) {
  const Batch batch(mixed_study);
  batch.run("out");
  const fs::path other = batch.folder.write("other", contents(BUILD_DIR "/bin/thetahat") + "new");
  fs::permissions(other, fs::perms::owner_all);
  const Outcome outcome = run_shell("cd '" + batch.folder.path().string() +
                                    "' && ./other run study.toml --out out --plugins '" BUILD_DIR
                                    "/lib/thetahat/plugins'");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("reusing")));
}

TEST(Replay, TracesTheSearchAndEndsAtTheStoredFit) {
  const Trial trial(mixed_study);
  const Outcome outcome = run_program({"replay", trial.results(), "--scenario", "2",
                                       "--replication", "37", "--method", "logistic"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("scenario 2 (n = 60), replication 37"));
  EXPECT_THAT(outcome.out, HasSubstr("point 3: objective"));
  EXPECT_THAT(outcome.out,
              HasSubstr(trial.estimate("b", {{"scenario", "2"}, {"replication", "37"}}).at("se")));
  EXPECT_THAT(outcome.out, HasSubstr("the store has the same bits"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("'normal'")));
}

TEST(Replay, SaysWhatThereIsToChooseFrom) {
  const Trial trial(mixed_study);
  const auto refusal = [&](const Strings& options) {
    const Outcome outcome = run_program(Strings{"replay", trial.results()} + options);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(refusal({}), HasSubstr("needs --scenario"));
  EXPECT_THAT(refusal({"--scenario=1", "--replication=51"}), HasSubstr("from 1 to 50"));
  EXPECT_THAT(refusal({"--scenario=1", "--replication=1", "--method=logistc"}),
              HasSubstr("did you mean 'logistic'"));
}

class SeveralFiles : public ::testing::Test {
 protected:
  Strings command(const Strings& tomls) const {
    Strings words{"run", "--out", out};
    for (std::size_t i = 0; i < tomls.size(); ++i) {
      words.push_back(folder.write(std::string(1, "abc"[i]) + ".toml", tomls[i]));
    }
    return words + faulty_plugin;
  }

  static std::string summary(const Outcome& outcome) {
    return outcome.out.substr(outcome.out.find("== summary"));
  }

  ScratchFolder folder;
  fs::path out = folder.path() / "out";
};

TEST_F(SeveralFiles, EveryMistakeIsShownBeforeAnyRuns) {
  const Outcome outcome = run_program(command({mixed_study, "sede = 1", "titel = 'x'"}));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("b.toml:1"));
  EXPECT_THAT(outcome.err, HasSubstr("c.toml:1"));
  EXPECT_FALSE(fs::exists(out));
}

TEST_F(SeveralFiles, FreshForgetsNothingIfALaterFolderIsRefused) {
  run_program(command({mixed_study}));
  fs::create_directories(out / "b/mine");
  EXPECT_EQ(run_program(command({mixed_study, normal_study}) + Strings{"--fresh"}).status, 2);
  EXPECT_THAT(run_program(command({mixed_study})).err, HasSubstr("reusing 200 of 200"));
}

TEST_F(SeveralFiles, OneThatBreaksDoesNotStopTheRest) {
  run_program(command({mixed_study}));
  fs::create_directories(out / "a/performance.csv.partial/in the way");
  const Outcome outcome = run_program(
      command({mixed_study, uniform_study(2) + faulty_method("faulty", aborts, 0), normal_study}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(summary(outcome),
              ::testing::ContainsRegex("/a: failed\n.*/b: done, but .*\n.*/c: done\n"));
  EXPECT_TRUE(fs::exists(out / "c/performance.csv"));
}

TEST_F(SeveralFiles, AnInterruptionStopsThemAll) {
  Process run(command({uniform_study(2) + faulty_method("hangs", hangs, 0), normal_study}));
  EXPECT_TRUE(eventually([&] { return !children_of(run.id()).empty(); }));
  kill(run.id(), SIGINT);
  const Outcome outcome = run.wait();
  EXPECT_EQ(outcome.status, 130);
  EXPECT_THAT(summary(outcome), ::testing::ContainsRegex("/a: interrupted\n.*/b: not started\n"));
}

}  // namespace
}  // namespace thetahat::testing

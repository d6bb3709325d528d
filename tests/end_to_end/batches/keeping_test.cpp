// What a results folder keeps: the user's files, exports, and results that are still sound.
#include <fmt/core.h>

#include <csignal>

#include "end_to_end/batches/batch.hpp"

namespace thetahat::testing {
namespace {

using ::testing::EndsWith;

class Keeping : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(batch.run("out").status, 0); }

  fs::path file(const std::string& name) const { return batch.results("out") / name; }
  void write(const std::string& name, const std::string& text) const {
    batch.folder.write("out/study/" + name, text);
  }
  void edit(const std::string& name) const { write(name, contents(file(name)) + "my note"); }
  Outcome on_results(const std::string& command, const Strings& options = {}) const {
    return run_program(Strings{command, batch.results("out")} + options);
  }

  const Batch batch{normal_study};
  const Strings other_seed{"--set", "seed=2"};
};

TEST_F(Keeping, CopiesOfOurFilesOutlastAnyRun) {
  const Strings copies{"tables/mine.tex", "plots/mine.svg", "data.csv", "risk.csv", "draws.csv"};
  for (const std::string& name : copies) write(name, contents(file("tables/performance.tex")));
  for (const Strings& options : {other_seed, {"--set", "replications=1"}, {"--fresh"}}) {
    EXPECT_EQ(batch.run("out", options).status, 0);
    EXPECT_EQ(on_results("report").status, 0);
  }
  for (const std::string& name : copies) EXPECT_TRUE(exists(file(name))) << name;
}

TEST_F(Keeping, AnEditedTableStaysWhileItsResultsDoAndThenStopsTheRunBeforeAnyWork) {
  edit("performance.csv");
  const Outcome same = batch.run("out");
  EXPECT_EQ(same.status, 0);
  EXPECT_THAT(same.err, HasSubstr("performance.csv has been edited"));

  const std::string store = contents(file("store.sqlite"));
  for (const Strings& options : {other_seed, other_seed + Strings{"--fresh"}}) {
    const Outcome changed = batch.run("out", options);
    EXPECT_EQ(changed.status, 2);
    EXPECT_THAT(changed.err, HasSubstr("performance.csv has been edited, and would be replaced"));
  }
  EXPECT_TRUE(contents(file("store.sqlite")) == store);
  EXPECT_THAT(contents(file("performance.csv")), EndsWith("my note"));
  fs::rename(file("performance.csv"), file("mine.csv"));
  EXPECT_EQ(batch.run("out", other_seed).status, 0);
}

TEST_F(Keeping, AnEditedPaperTableStaysAndTheNewOneGetsANumber) {
  edit("tables/performance.tex");
  const Outcome outcome = batch.run("out", other_seed);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("the current one is performance-2.tex"));
  EXPECT_THAT(contents(file("tables/performance.tex")), EndsWith("my note"));
  batch.run("plain", other_seed);
  EXPECT_EQ(contents(file("tables/performance-2.tex")),
            contents(batch.results("plain") / "tables/performance.tex"));

  fs::remove(file("tables/performance.tex"));
  on_results("report");
  EXPECT_TRUE(exists(file("tables/performance.tex")) && !exists(file("tables/performance-2.tex")));
}

TEST_F(Keeping, ExportsStayJustAsLongAsTheirResults) {
  on_results("export", {"--data"});
  for (const Strings& options : {Strings{}, {"--set", "title='New'"}, {"--redo", "mle"}}) {
    EXPECT_EQ(batch.run("out", options).status, 0);
    EXPECT_TRUE(exists(file("estimates.csv")) && exists(file("data.csv")));
  }
  edit("fits.csv");
  EXPECT_THAT(batch.run("out", other_seed).err, HasSubstr("fits.csv has been edited, so it stays"));
  EXPECT_FALSE(exists(file("estimates.csv")) || exists(file("data.csv")));
  EXPECT_EQ(on_results("export").status, 2);
  EXPECT_THAT(contents(file("fits.csv")), EndsWith("my note"));
}

TEST_F(Keeping, AnExportThatBecomesTheInputIsNeitherRemovedNorReplaced) {
  batch.run("out", {"--set", "replications=2"});
  on_results("export", {"--data"});
  const std::string data = contents(file("data.csv"));
  batch.folder.write("study.toml",
                     "[data]\nfile = 'out/study/data.csv'\n[[method]]\nmodel = 'x ~ normal'\n");
  EXPECT_EQ(batch.run("out").status, 0);
  EXPECT_THAT(on_results("export", {"--data"}).err, HasSubstr("is an input of the experiment"));
  EXPECT_EQ(contents(file("data.csv")), data);

  batch.folder.write(
      "study.toml",
      "[data]\nfile = 'out/study/estimates.csv'\n[[method]]\nmodel = 'estimate ~ normal'\n");
  EXPECT_THAT(batch.run("out").err, HasSubstr("estimates.csv is an input of the experiment"));
}

TEST_F(Keeping, WithoutARecordTheFilesInTheWayAreMovedAside) {
  on_results("export");
  edit("performance.csv");
  write("mine.csv", "");
  fs::remove(file(".written"));
  EXPECT_EQ(batch.run("out", other_seed).status, 0);
  EXPECT_THAT(contents(file("earlier/performance.csv")), EndsWith("my note"));
  EXPECT_TRUE(exists(file("earlier/estimates.csv")) && exists(file("mine.csv")));
  EXPECT_EQ(tables_in(batch.results("out")).at("fits.csv"),
            batch.plain_tables(other_seed).at("fits.csv"));
}

TEST_F(Keeping, ARecordCannotLeadOutOfItsFolder) {
  const std::string record = contents(file(".written"));
  const std::size_t line = record.rfind('\n', record.find(" - performance.csv")) + 1;
  const fs::path outside = batch.folder.write("outside.csv", contents(file("performance.csv")));
  const std::string hash = record.substr(line, 32);
  write(".written",
        record + fmt::format("{0} - ../../outside.csv\n{0} - {1}\n", hash, outside.string()));
  EXPECT_EQ(on_results("report").status, 0);
  EXPECT_TRUE(exists(outside));
}

TEST_F(Keeping, ANamesakeIsRefusedWhileTheFirstFileExists) {
  fs::create_directory(batch.path("other"));
  const Strings namesake{"run", batch.folder.write("other/study.toml", mixed_study), "--out",
                         batch.path("out")};
  for (const Strings& options : {Strings{}, {"--shard", "1/2"}}) {
    const Outcome outcome = run_program(namesake + options);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("has the results of another experiment"));
  }
  EXPECT_EQ(run_program(namesake + Strings{"--fresh"}).status, 0);
  EXPECT_EQ(batch.run("out").status, 2);
  fs::remove(namesake[1]);
  EXPECT_EQ(batch.run("out").status, 0);
}

TEST_F(Keeping, ACopyOfAWholeProjectIsNoNamesake) {
  const ScratchFolder copy;
  fs::copy(batch.folder.path(), copy.path(), fs::copy_options::recursive);
  const Outcome outcome =
      run_program({"run", copy.path() / "study.toml", "--out", copy.path() / "out"});
  EXPECT_THAT(outcome.err, HasSubstr("reusing 1,000 of 1,000"));
}

TEST_F(Keeping, ClosedStreamsAndBrokenPipesDoNoHarm) {
  const auto plain = batch.plain_tables();
  for (const char* streams : {"2>&-", ">&-", "<&- >&- 2>&-", "2>&1 | true"}) {
    const Outcome outcome = run_shell(
        fmt::format("cd '{}' && '" BUILD_DIR "/bin/thetahat' run study.toml --out out --fresh {}",
                    batch.folder.path().string(), streams));
    EXPECT_EQ(outcome.status, 0) << streams;
    EXPECT_EQ(tables_in(batch.results("out")), plain) << streams;
  }
}

TEST_F(Keeping, DamageCostsOnlyTheBlocksThatItTouches) {
  const Strings many{"--set", "replications=50_000"};
  const auto plain = batch.plain_tables(many);
  constexpr std::size_t page = 65536;
  // A flipped bit, and a page of zeros, which breaks SQLite's own chain of pages.
  for (const std::size_t length : {std::size_t{1}, page}) {
    batch.run("out", many);
    run_program({"export", batch.results("out")});
    const double estimate = read_records(file("estimates.csv")).at(50'000).number("estimate");
    std::string bytes = contents(file("store.sqlite"));
    const std::size_t place = bytes.find(reinterpret_cast<const char*>(&estimate), 0, 6);
    length == 1 ? void(bytes.at(place) ^= 1)
                : void(bytes.replace(place / page * page, page, page, 0));
    write("store.sqlite", bytes);
    EXPECT_THAT(on_results("verify").err, HasSubstr("is damaged"));
    EXPECT_TRUE(contents(file("store.sqlite")) == bytes);

    const Outcome mended = batch.run("out", many);
    EXPECT_THAT(mended.err, ::testing::ContainsRegex("damaged(.|\n)*reusing 4[0-9],"));
    EXPECT_EQ(tables_in(batch.results("out")), plain);
  }
}

TEST_F(Keeping, PruningDropsOnlySupersededResults) {
  batch.run("out", {"--set", "replications=50_000", "--set", "seed=2"});
  const auto size = fs::file_size(file("store.sqlite"));
  EXPECT_THAT(batch.run("out", {"--prune"}).err, HasSubstr("reusing 1,000 of 1,000"));
  EXPECT_LT(fs::file_size(file("store.sqlite")), size / 2);
  EXPECT_THAT(batch.run("out", other_seed).err, Not(HasSubstr("reusing")));
}

TEST(Redo, RecomputesOneMethodEvenInAShardThatCouldBorrowIt) {
  const Batch batch(mixed_study);
  batch.run("out");
  EXPECT_THAT(batch.run("out", {"--redo", "logistic"}).err, HasSubstr("reusing 100 of 200"));
  EXPECT_THAT(batch.run("out", {"--redo", "logistic", "--shard", "1/2"}).err,
              HasSubstr("reusing 50 of 100"));
  const Outcome slip = batch.run("out", {"--redo", "logistc"});
  EXPECT_EQ(slip.status, 2);
  EXPECT_THAT(slip.err, HasSubstr("did you mean 'logistic'"));
}

TEST(Redo, AShardThatIsResumedBorrowsNothingThatItForgot) {
  const Batch batch(uniform_study(4) + faulty_method("slow", dawdles, -1));
  batch.run("out", faulty_plugin + Strings{"--jobs", "4"});
  const Strings shard = faulty_plugin + Strings{"--shard", "1/2", "--jobs", "1"};
  Process run(batch.command("out") + shard + Strings{"--fresh"});
  EXPECT_TRUE(eventually([&] { return !children_of(run.id()).empty(); }));
  kill(run.id(), SIGKILL);
  run.wait();
  EXPECT_THAT(batch.run("out", shard).err, Not(HasSubstr("reusing 4 of 4")));
}

TEST(Recomputing, SaysWhy) {
  const Batch batch(mixed_study);
  batch.run("out");
  EXPECT_THAT(batch.run("out", {"--set", "replications=60", "--set", "grid.n=[8, 60, 9]"}).err,
              Not(HasSubstr("recomputing")));
  batch.run("out");
  EXPECT_THAT(batch.run("out", {"--set", "constants.b=3", "--set", "title='New'"}).err,
              HasSubstr("recomputing 'normal' and 'logistic', after a change to 'constants.b'\n"));
  batch.run("out");
  batch.folder.write("study.toml", mixed_study + "se = 'sandwich'\n");
  EXPECT_THAT(batch.run("out").err,
              HasSubstr("recomputing 'logistic', after a change to its 'se'\n"));

  Trial fit("[data]\nfile = 'd.csv'\n[[method]]\nmodel = 'x ~ normal'\n", {{"d.csv", "x\n1\n2\n"}});
  fit.folder().write("d.csv", "x\n1\n3\n");
  EXPECT_THAT(run_program({"verify", fit.results()}).err, HasSubstr("the file d.csv has changed"));
  fit.run();
  EXPECT_THAT(fit.outcome.err, HasSubstr("after a change to the file d.csv"));
}

#ifdef __x86_64__
TEST(Recomputing, FollowsTheVectorInstructionsOnlyWhereTheirBitsDiffer) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "this processor has only the portable code";
  const Batch batch(mixed_study);
  batch.run("out");
  EXPECT_THAT(batch.run("out", {}, {"THETAHAT_SIMD=avx2"}).err, HasSubstr("reusing 200 of 200"));
  EXPECT_THAT(batch.run("out", {}, {"THETAHAT_SIMD=none"}).err,
              HasSubstr("after a change to the vector instructions in use"));
}
#endif

}  // namespace
}  // namespace thetahat::testing

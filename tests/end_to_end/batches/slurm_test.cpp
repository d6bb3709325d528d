// `submit` and `--shard auto`, on a real Slurm.
#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "end_to_end/batches/cluster.hpp"

namespace thetahat::testing {
namespace {

/// A shell or Slurm would act on each part of it.
constexpr const char* odd_folder = "it's 100%j $(touch oops) *";

class Slurm : public ::testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "only root can start Slurm's daemons";
    if (!cluster) cluster = std::make_unique<Cluster>();
  }
  static void TearDownTestSuite() { cluster.reset(); }

  Outcome submit(const Strings& options, const std::string& shards = "3") const {
    return run_program(Strings{"submit", batch.path("study.toml"), "--out", batch.path(odd_folder),
                               "--shards", shards} +
                           options,
                       cluster->environment());
  }

  static inline std::unique_ptr<Cluster> cluster;
  const Batch batch{mixed_study};
};

TEST_F(Slurm, SubmittingAgainAfterAFailureFinishesToThePlainBytes) {
  const Strings title{"--set", "title='''\"$HOME\"\n#SBATCH --no-such-option'''"};
  const Outcome held = submit(title + Strings{"--", "--hold"});
  ASSERT_EQ(held.status, 0) << held.err;
  const int array = std::stoi(held.out.substr(4));
  EXPECT_EQ(held.out.substr(0, held.out.find('\n')), fmt::format("job {}: shards 1-3 of 3", array));
  cluster->shell(fmt::format("scancel {}_2; scontrol release $(squeue -h -o %F | sort -u)", array));
  ASSERT_TRUE(cluster->drains()) << cluster->logs();
  const fs::path merge_log = batch.path(odd_folder) / "study.slurm/merge.log";
  EXPECT_THAT(contents(merge_log), HasSubstr("shard 2 of 3 is missing"));

  EXPECT_THAT(submit(title).out, HasSubstr("shards 2 of 3"));
  ASSERT_TRUE(cluster->drains()) << cluster->logs();
  EXPECT_THAT(contents(merge_log), HasSubstr("\"$HOME\""));
  EXPECT_EQ(tables_in(batch.results(odd_folder)), batch.plain_tables());
}

TEST_F(Slurm, MoreShardsThanAnArrayMayHaveGoInSeveral) {
  const Outcome sent = submit({}, "7");
  EXPECT_THAT(sent.out,
              ::testing::ContainsRegex("shards 1-3 of 7\n.*shards 4-6 of 7\n.*shards 7 of 7\n"));
  ASSERT_TRUE(cluster->drains()) << cluster->logs();
  EXPECT_EQ(tables_in(batch.results(odd_folder)), batch.plain_tables());
}

TEST_F(Slurm, WhatIsForgottenStaysSoThoughTheJobsNeverStart) {
  batch.run(odd_folder);
  batch.run(odd_folder, {"--shard", "1/3"});
  ASSERT_EQ(submit({"--redo", "normal", "--", "--hold"}).status, 0);
  cluster->shell("scancel --partition=all");
  EXPECT_THAT(batch.run(odd_folder, {"--shard", "1/3"}).err, HasSubstr("reusing 32 of 64"));
  ASSERT_TRUE(cluster->drains());
}

TEST_F(Slurm, AutoFindsItsShardUnderSrunInAJobArray) {
  const Outcome sent = cluster->shell(fmt::format(
      "cd '{}' && sbatch --array=0-1 --ntasks=2 --wrap \"srun '{}' run study.toml --shard auto\"",
      batch.folder.path().string(), BUILD_DIR "/bin/thetahat"));
  ASSERT_EQ(sent.status, 0) << sent.err;
  ASSERT_TRUE(cluster->drains()) << cluster->logs();
  Strings merge{"merge", "--out", batch.results("out")};
  for (int number = 1; number <= 4; ++number) merge.push_back(batch.shard("results", number, 4));
  EXPECT_EQ(run_program(merge).status, 0);
  EXPECT_EQ(tables_in(batch.results("out")), batch.plain_tables());
}

TEST_F(Slurm, NothingIsSentIfAnythingIsWrong) {
  const auto refusal = [&](const Strings& options) {
    const Outcome outcome = submit(options);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(cluster->shell("squeue --noheader").out, "");
    return outcome.err;
  };
  EXPECT_THAT(refusal({"--set", "sede=1"}), HasSubstr("did you mean 'seed'"));
  EXPECT_THAT(refusal({"--", "--partition=none"}), HasSubstr("sbatch did not take the job"));
  batch.run(odd_folder);
  EXPECT_THAT(refusal({"--fresh", "--", "--partition=none"}), HasSubstr("did not take the job"));
  EXPECT_THAT(batch.run(odd_folder).err, HasSubstr("reusing 200 of 200"));
  EXPECT_THAT(refusal({"--", "--array=1-9"}), HasSubstr("cannot be given here"));
}

TEST(Submit, FindsTheJobsNumberAmongASitesBanners) {
  const Batch batch(mixed_study);
  const fs::path sbatch = batch.folder.write("sbatch", R"(#!/bin/sh
echo "$*" >> "$0.calls"; echo '2000 core hours are left'; echo '4711;north'; echo '24 hours at most'
)");
  fs::permissions(sbatch, fs::perms::owner_all);
  const Outcome outcome =
      run_program({"submit", batch.path("study.toml"), "--shards", "2", "--out", batch.path("out")},
                  {"PATH=" + batch.folder.path().string()});
  EXPECT_THAT(outcome.err, HasSubstr("2000 core hours are left"));
  EXPECT_THAT(contents(batch.path("sbatch.calls")), HasSubstr("--dependency=afterany:4711 "));
}

TEST(Requeue, AJobForgetsOnlyOnceThoughItStartsTwice) {
  const Batch batch(mixed_study);
  const auto reuses = [&](const Strings& options, const std::string& job,
                          const std::string& restarts) {
    const Strings variables{"SLURM_JOB_ID=" + job, "SLURM_RESTART_COUNT=" + restarts};
    return batch.run("out", options, variables).err.find("reusing 200") != std::string::npos;
  };
  for (const Strings& options : {Strings{"--fresh"}, {"--redo", "normal"}}) {
    EXPECT_FALSE(reuses(options, "1", "0"));
    EXPECT_TRUE(reuses(options, "1", "1"));
    EXPECT_FALSE(reuses(options, "2", "1"));  // It was requeued before it had begun.
  }
}

TEST(Submit, SaysSoIfThereIsNoSlurm) {
  const Batch batch(mixed_study);
  const Outcome outcome =
      run_program({"submit", batch.path("study.toml"), "--shards", "2", "--out", batch.path("out")},
                  {"PATH=" + batch.folder.path().string()});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("there is no sbatch"));
}

}  // namespace
}  // namespace thetahat::testing

// `run --shard` and `merge`.
#include <fmt/core.h>

#include <csignal>

#include "end_to_end/batches/batch.hpp"

namespace thetahat::testing {
namespace {

Outcome merge(const Batch& batch, const Strings& shards) {
  return run_program(Strings{"merge", "--out", batch.results("out")} + shards);
}

/// Gives their folders.
Strings run_shards(const Batch& batch, int count, const Strings& options = {}) {
  Strings folders;
  for (int number = 1; number <= count; ++number) {
    const Outcome outcome =
        batch.run("out", options + Strings{"--shard", fmt::format("{}/{}", number, count)});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    folders.push_back(batch.shard("out", number, count));
  }
  return folders;
}

/// By each run in the folder's manifest.
std::vector<int> fits_computed(const fs::path& results) {
  std::istringstream manifest(contents(results / "manifest.json"));
  std::vector<int> counts;
  for (std::string word; manifest >> word;) {
    if (word == "\"fits_computed\":") manifest >> counts.emplace_back();
  }
  return counts;
}

void expect_plain_bytes(const Batch& batch, int shards, const Strings& options = {}) {
  Strings folders = run_shards(batch, shards, options);
  std::swap(folders.front(), folders.back());
  const Outcome merged = merge(batch, folders);
  EXPECT_EQ(merged.status, 0) << merged.err;
  EXPECT_EQ(merged.out, batch.run("plain", options).out);
  EXPECT_EQ(tables_in(batch.results("out")), tables_in(batch.results("plain")));
}

TEST(Shards, ThreeShareTheWorkAndGiveThePlainBytes) {
  const Batch batch(mixed_study);
  expect_plain_bytes(batch, 3);
  EXPECT_EQ(fits_computed(batch.results("out")), (std::vector{64, 68, 68}));
  EXPECT_THAT(batch.run("out").err, HasSubstr("reusing 200 of 200"));
  EXPECT_EQ(run_program({"verify", batch.shard("out", 2, 3)}).status, 0);
}

TEST(Shards, APrecisionTargetStopsWhereAPlainRunDoes) {
  const Batch batch(mixed_study);
  expect_plain_bytes(batch, 2,
                     {"--set", "replications={measure='coverage', mcse=0.01, max=5000}", "--set",
                      "grid.n=[30, 50, 80]"});
  for (const int fits : fits_computed(batch.results("out"))) EXPECT_GT(fits, 2 * 100);
}

TEST(Shards, FitsOfOneDataSetAreDealtOutEvenIfSomeShardsGetNone) {
  const Batch batch(mixed_study);
  expect_plain_bytes(batch, 4, {"--set", "replications=1", "--set", "grid.n=[50, 60, 70]"});
  EXPECT_EQ(fits_computed(batch.results("out")), (std::vector{2, 2, 2, 0}));
}

TEST(Shards, CellsThatShareTheirResultsMayComeFromSeveralShards) {
  const Batch batch(uniform_study(2, "[grid]\nshift = [1, 2, 3, 4]") +
                    "[[method]]\nname = 'moved'\nestimator = 'statistic'\n"
                    "derive = { mu = 'mean(x) + shift' }\n");
  expect_plain_bytes(batch, 3);
}

TEST(Shards, AStudyThatGrowsComputesOnlyWhatIsNew) {
  const Batch batch(mixed_study);
  merge(batch, run_shards(batch, 3));
  expect_plain_bytes(batch, 3, {"--set", "replications=90"});
  EXPECT_EQ(fits_computed(batch.results("out")), (std::vector{0, 4 * 10, 4 * 30}));
}

TEST(Shards, AutoReadsTheRankThatALauncherGives) {
  const Batch batch(mixed_study);
  const auto found = [&](const Strings& variables) {
    return batch.run("out", {"--shard", "auto"}, variables).err;
  };
  const Strings array{"SLURM_ARRAY_TASK_MIN=0", "SLURM_ARRAY_TASK_MAX=3", "SLURM_ARRAY_TASK_ID=2"};
  const Strings whole_array = array + Strings{"SLURM_ARRAY_TASK_COUNT=4", "SLURM_PROCID=0"};
  EXPECT_THAT(found({"OMPI_COMM_WORLD_RANK=1", "OMPI_COMM_WORLD_SIZE=5", "SLURM_PROCID=0",
                     "SLURM_STEP_NUM_TASKS=1"}),
              HasSubstr("shard 2 of 5"));
  EXPECT_THAT(found({"PMI_RANK=0", "PMI_SIZE=2"}), HasSubstr("shard 1 of 2"));
  EXPECT_THAT(found(whole_array), HasSubstr("shard 3 of 4"));
  EXPECT_THAT(found(whole_array + Strings{"SLURM_STEP_NUM_TASKS=2"}), HasSubstr("shard 5 of 8"));
  EXPECT_THAT(found(array + Strings{"SLURM_ARRAY_TASK_COUNT=2"}), HasSubstr("without gaps"));
  EXPECT_THAT(found({"SLURM_PROCID=0", "SLURM_NTASKS=4"}), HasSubstr("finds no rank"));
}

TEST(Shards, AnImpossibleOneIsRefused) {
  const Batch batch(mixed_study);
  for (const char* shard : {"0/3", "4/3", "3", "1/", "1/2/3", "1/1000000"}) {
    const Outcome outcome = batch.run("out", {"--shard", shard});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("write I/N"));
  }
  EXPECT_FALSE(fs::exists(batch.path("out")));
}

class Merge : public ::testing::Test {
 protected:
  std::string refusal(const Strings& folders) const {
    const Outcome outcome = merge(batch, folders);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_FALSE(fs::exists(batch.results("out") / "performance.csv"));
    return outcome.err;
  }

  const Batch batch{mixed_study};
  const Strings shards = run_shards(batch, 3);
};

TEST_F(Merge, NamesWhatIsMissingOrRepeated) {
  EXPECT_THAT(refusal({shards[1]}), HasSubstr("shards 1 and 3 of 3 are missing"));
  EXPECT_THAT(refusal({shards[0], shards[2], batch.path("nowhere")}),
              HasSubstr("shard 2 of 3 is missing"));
  EXPECT_THAT(refusal(shards + Strings{shards[1]}), HasSubstr("shard 2 of 3 is repeated"));
  EXPECT_FALSE(fs::exists(batch.results("out")));
}

TEST_F(Merge, NamesAForeignShardAndHowItDiffers) {
  batch.run("out", {"--shard", "1/3", "--set", "seed=6"});
  const std::string message = refusal(shards);
  EXPECT_THAT(message, HasSubstr(shards[0] + " is foreign"));
  EXPECT_THAT(message, HasSubstr("differs in 'seed'"));

  batch.run("out", {"--shard", "1/2"});
  EXPECT_THAT(refusal({batch.shard("out", 1, 2), shards[1], shards[2]}),
              HasSubstr("is foreign: it is shard 1 of 2"));
  batch.run("plain");
  EXPECT_THAT(refusal({batch.results("plain")}), HasSubstr("is a whole run"));
}

TEST_F(Merge, NamesAnUnfinishedShard) {
  Process run(batch.command("out") + Strings{"--shard", "1/1", "--set", "replications=1e9"});
  EXPECT_TRUE(eventually([&] { return !children_of(run.id()).empty(); }));
  kill(run.id(), SIGKILL);
  run.wait();
  EXPECT_THAT(refusal({batch.shard("out", 1, 1)}), HasSubstr("shard 1 of 1 is unfinished"));
}

TEST_F(Merge, WillNotWriteIntoAShard) {
  EXPECT_EQ(run_program(Strings{"merge", "--fresh", "--out", shards[0]} + shards).status, 2);
  EXPECT_EQ(merge(batch, shards).status, 0);
}

TEST_F(Merge, IsWhatExportAdvisesForAShard) {
  const Outcome outcome = run_program({"export", shards[0]});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("holds only shard 1 of 3"));
}

TEST(Shards, MergeKeepsCrashesAndNeedsNoPlugin) {
  expect_plain_bytes(Batch(uniform_study(50) + faulty_method("faulty", aborts, 0.9)), 2,
                     faulty_plugin);
}

}  // namespace
}  // namespace thetahat::testing

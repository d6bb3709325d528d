// Runs that are interrupted, killed or short of disk, and then resumed.
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <random>
#include <thread>

#include "end_to_end/batches/batch.hpp"

namespace thetahat::testing {
namespace {

using Clock = std::chrono::steady_clock;

Strings replications(std::uint64_t count) {
  return {"--jobs", "2", "--set", "replications=" + std::to_string(count)};
}

/// The number after "reusing", or 0.
std::uint64_t fits_reused(const Outcome& outcome) {
  const std::size_t place = outcome.err.find("reusing ");
  std::string digits = place == std::string::npos ? "0" : outcome.err.substr(place + 8);
  std::erase(digits, ',');
  return std::stoull(digits);
}

/// Each round adds replications, and is killed at any point of the time that the last one took: as
/// it starts, computes, commits or writes its tables.
TEST(Stopping, AStudyKilledAtTwentyRandomMomentsGivesThePlainBytes) {
  const Batch batch(mixed_study);
  std::mt19937 random(7);
  std::uniform_real_distribution<double> share;
  Clock::duration round_time = std::chrono::milliseconds(30);
  std::uint64_t count = 0;
  for (int kills = 0; kills < 20;) {
    count += 400;
    ASSERT_LT(count, 100'000);
    Process doomed(batch.command("out") + replications(count));
    std::this_thread::sleep_for(share(random) * round_time);
    kill(doomed.id(), SIGKILL);
    const Clock::time_point start = Clock::now();
    const Outcome resumed = batch.run("out", replications(count));
    round_time = Clock::now() - start;
    if (doomed.wait().status == 128 + SIGKILL) ++kills;
    ASSERT_EQ(resumed.status, 0) << resumed.err;
    ASSERT_GE(fits_reused(resumed), 4 * (count - 400));
  }
  EXPECT_EQ(tables_in(batch.results("out")), batch.plain_tables(replications(count)));
}

TEST(Stopping, WorkIsSavedWhileAFitHangs) {
  const Batch batch(uniform_study(200) + faulty_method("hangs", hangs, 0.98));
  Process run(batch.command("out") + faulty_plugin + Strings{"--jobs", "20"});
  const Clock::time_point start = Clock::now();
  const fs::path journal = batch.results("out") / "store.sqlite-journal";
  EXPECT_TRUE(eventually([&] { return children_of(run.id()).size() == 20 && exists(journal); }));
  EXPECT_TRUE(eventually([&] { return !exists(journal); }));
  EXPECT_LT(Clock::now() - start, std::chrono::seconds(10));
  kill(run.id(), SIGKILL);
  run.wait();
  const Outcome resumed =
      batch.run("out", faulty_plugin + Strings{"--jobs", "20", "--set", "timeout=0.2"});
  EXPECT_EQ(resumed.status, 0);
  EXPECT_GE(fits_reused(resumed), 200);
}

/// A study with far more replications than a test waits for.
class LongRun : public ::testing::Test {
 protected:
  Strings endless(const std::string& out) const {
    return batch.command(out) + replications(1'000'000'000);
  }

  /// Gives the workers, once the store has grown by some of their answers.
  std::vector<int> wait_for_answers(const Process& run, const std::string& out) const {
    std::error_code absent;
    const fs::path store = batch.results(out) / "store.sqlite";
    EXPECT_TRUE(eventually([&] { return fs::file_size(store, absent) > 1'000'000 && !absent; }));
    return children_of(run.id());
  }

  const Batch batch{normal_study};
};

TEST_F(LongRun, AnInterruptedRunKeepsItsWorkAndResumesToTheSameBytes) {
  const auto plain = batch.plain_tables(replications(60'000));
  for (const int signal : {SIGINT, SIGTERM}) {
    const std::string out = "signal" + std::to_string(signal);
    Process run(endless(out));
    const std::vector<int> workers = wait_for_answers(run, out);
    kill(run.id(), signal);
    const Outcome stopped = run.wait();
    EXPECT_EQ(stopped.status, 130);
    EXPECT_THAT(stopped.err, HasSubstr("interrupted"));
    for (const int worker : workers) EXPECT_FALSE(is_alive(worker));

    EXPECT_GT(fits_reused(batch.run(out, replications(60'000))), 0);
    EXPECT_EQ(tables_in(batch.results(out)), plain);
  }
}

bool catches_sigterm(int process) {
  const std::string status = contents("/proc/" + std::to_string(process) + "/status");
  const std::uint64_t caught = std::stoull(status.substr(status.find("SigCgt:") + 7), nullptr, 16);
  return (caught >> (SIGTERM - 1) & 1) != 0;
}

TEST(Stopping, ASignalWhileThePlanIsMadeGivesTheSameStatus) {
  const Batch batch(mixed_study);
  Process run(batch.command("out") +
              Strings{"--set", "grid.n={ from = 1, to = 100_000, count = 100_000 }"});
  EXPECT_TRUE(eventually([&] { return catches_sigterm(run.id()); }));
  kill(run.id(), SIGTERM);
  EXPECT_EQ(run.wait().status, 130);
  EXPECT_FALSE(fs::exists(batch.path("out")));
}

TEST_F(LongRun, NoWorkerOutlivesAKilledParent) {
  Process run(endless("out"));
  const std::vector<int> workers = wait_for_answers(run, "out");
  kill(run.id(), SIGKILL);
  EXPECT_EQ(run.wait().status, 128 + SIGKILL);
  EXPECT_EQ(workers.size(), 2);
  for (const int worker : workers) EXPECT_TRUE(eventually([&] { return !is_alive(worker); }));
}

TEST_F(LongRun, AWorkerThatIsKilledFromOutsideCostsNothing) {
  Process run(batch.command("out") + replications(1'000'000));
  const std::vector<int> workers = wait_for_answers(run, "out");
  EXPECT_EQ(workers.size(), 2);
  for (const int worker : workers) kill(worker, SIGKILL);
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_TRUE(read_records(batch.results("out") / "failures.csv").empty());
  EXPECT_EQ(read_records(batch.results("out") / "performance.csv").at(0).at("replications"),
            "1000000");
}

TEST(Stopping, ASecondWriterIsRefused) {
  const Batch waiting(uniform_study(2) + faulty_method("hangs", hangs, 0));
  Process run(waiting.command("out") + faulty_plugin);
  EXPECT_TRUE(eventually([&] { return !children_of(run.id()).empty(); }));
  const Outcome second = waiting.run("out", faulty_plugin + Strings{"--fresh"});
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("already writing"));
  kill(run.id(), SIGINT);
  EXPECT_EQ(run.wait().status, 130);
}

TEST_F(LongRun, ALimitOnTheSizeOfFilesGivesStatusOneAndKeepsEarlierResults) {
  batch.run("out");
  Process run(endless("out"));
  const rlimit one_megabyte{1 << 20, 1 << 20};
  ASSERT_EQ(prlimit(run.id(), RLIMIT_FSIZE, &one_megabyte, nullptr), 0);
  EXPECT_EQ(run.wait().status, 1);
  EXPECT_EQ(fits_reused(batch.run("out")), 1000);
}

TEST_F(LongRun, AFullDiskGivesStatusOneAndKeepsAllThatFitted) {
  const fs::path disk = batch.path("small");
  fs::create_directory(disk);
  if (unshare(CLONE_NEWNS) != 0 ||
      mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount("tmpfs", disk.c_str(), "tmpfs", 0, "size=6m") != 0) {
    GTEST_SKIP() << "only root can mount a small disk";
  }
  const Outcome stopped = batch.run("small", replications(100'000));
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.err, HasSubstr("the disk is full"));
  EXPECT_GT(fs::file_size(batch.results("small") / "store.sqlite"), 5'000'000);

  EXPECT_EQ(mount("tmpfs", disk.c_str(), "tmpfs", MS_REMOUNT, "size=200m"), 0);
  EXPECT_GT(fits_reused(batch.run("small", replications(100'000))), 40'000);
  EXPECT_EQ(tables_in(batch.results("small")), batch.plain_tables(replications(100'000)));
  umount(disk.c_str());
}

TEST_F(LongRun, MemoryDoesNotGrowWithTheReplications) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer holds on to freed memory";
#endif
  const auto peak_kilobytes = [&](std::uint64_t count) {
    const Outcome outcome = run_program(batch.command(std::to_string(count)) + replications(count));
    EXPECT_EQ(outcome.status, 0);
    return outcome.peak_kilobytes;
  };
  const double few = peak_kilobytes(200'000), many = peak_kilobytes(2'000'000);
  EXPECT_LT(many, 1.3 * few);
  EXPECT_LT(many, 256'000);
}

}  // namespace
}  // namespace thetahat::testing

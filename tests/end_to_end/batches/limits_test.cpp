// Runs under a control group's limits. The group is a mock, mounted where only this test sees it.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "end_to_end/batches/batch.hpp"

namespace thetahat::testing {
namespace {

class Limits : public ::testing::Test {
 protected:
  void SetUp() override {
    if (run_shell("unshare --mount true").status != 0) GTEST_SKIP() << "only root can mount";
    fs::create_directory(batch.path("group"));
    batch.folder.write("group/memory.events", "oom_kill 0\n");
    batch.folder.write("cgroup", "0::/\n");
    batch.folder.write("mountinfo", fmt::format("1 1 0:1 / {} rw - cgroup2 cgroup2 rw\n",
                                                batch.path("group").string()));
  }

  /// The shell becomes the program, so $$ is its own number.
  Outcome run(const std::string& options = "") const {
    return run_shell(fmt::format(
        "cd '{}' && unshare --mount sh -c 'mount --bind cgroup /proc/$$/cgroup && mount --bind "
        "mountinfo /proc/$$/mountinfo && exec \"$0\" run study.toml --out out --allow-commands {}' "
        "'{}'",
        batch.folder.path().string(), options, BUILD_DIR "/bin/thetahat"));
  }

  int jobs() const {
    EXPECT_EQ(run().status, 0);
    return nlohmann::json::parse(
        contents(batch.results("out") / "manifest.json"))["runs"][0]["jobs"];
  }

  /// Where x starts with 0.9 and `condition` holds, the program does what the kernel would.
  void write_program(const std::string& condition, const std::string& victim) const {
    batch.folder.write("fit.sh", fmt::format(R"(while read -r line; do
  case $line in *'"x":[0.9'*) if {}; then
    echo >> kills; echo oom_kill $(wc -l < kills) > next.$$; mv next.$$ group/memory.events; kill -KILL {}
  fi ;; esac
  echo '{{"estimates": {{"mu": {{"estimate": 1}}}}}}'
done)",
                                             condition, victim));
  }

  const Batch batch{uniform_study(20) + R"toml(
[[method]]
name = "script"
estimator = { name = "command", run = ["sh", "fit.sh"], estimands = ["mu"] }
)toml"};
};

TEST_F(Limits, TheDefaultJobsFollowTheQuotaOfCpuTime) {
  write_program("false", "$$");
  batch.folder.write("group/cpu.max", "50000 100000\n");
  EXPECT_EQ(jobs(), 1);
}

TEST_F(Limits, TheDefaultJobsFollowTheMemory) {
  write_program("false", "$$");
  batch.folder.write("group/memory.max", "150000000\n");
  EXPECT_EQ(jobs(), 1);
  EXPECT_THAT(run("--set data.rows=1e7").err, HasSubstr("and there is 0.1 GB"));
}

TEST_F(Limits, AKillForMemoryIsNoCrashAndFewerWorkersGoOn) {
  write_program("mkdir once || mkdir twice", "$PPID");
  const Outcome outcome = run("--jobs 3");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("killed a worker for lack of memory"));
  EXPECT_TRUE(read_records(batch.results("out") / "failures.csv").empty());
}

TEST_F(Limits, AFitThatIsTooLargeEvenAloneEndsTheRunAndIsNotStored) {
  for (const char* victim : {"$PPID", "$$"}) {
    batch.folder.write("small", "");
    write_program("test -f small", victim);
    const Outcome outcome = run("--jobs 2");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("not enough memory for method 'script'"));
    fs::remove(batch.path("small"));
    const Outcome resumed = run();
    EXPECT_EQ(resumed.status, 0);
    EXPECT_THAT(resumed.err, Not(HasSubstr("crashed")));
  }
}

}  // namespace
}  // namespace thetahat::testing

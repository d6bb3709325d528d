// Reading a store while a run writes to it.
#include <sqlite3.h>

#include <csignal>

#include "end_to_end/batches/batch.hpp"

namespace thetahat::testing {
namespace {

/// Another program, such as the sqlite3 shell, in the middle of a query.
class OtherReader {
 public:
  explicit OtherReader(const fs::path& store) {
    sqlite3_open_v2(store.c_str(), &database_, SQLITE_OPEN_READONLY, nullptr);
    sqlite3_busy_timeout(database_, 60'000);
    EXPECT_EQ(sqlite3_exec(database_, "BEGIN; SELECT 1 FROM blocks", nullptr, nullptr, nullptr),
              SQLITE_OK);
  }
  OtherReader(const OtherReader&) = delete;
  OtherReader& operator=(const OtherReader&) = delete;
  ~OtherReader() { sqlite3_close(database_); }

 private:
  sqlite3* database_ = nullptr;
};

bool comes_to_wait(const Process& run) {
  return eventually([&] { return run.errors().find("waiting for another") != std::string::npos; });
}

TEST(Readers, ReportShowsWhatARunHasSavedSoFar) {
  // The second scenario hangs at once, and the others are there from an earlier run.
  const Batch batch(uniform_study(30, "[grid]\nlimit = [2, 0, 3]") +
                    "[[method]]\nname = 'stuck'\n"
                    "estimator = { name = 'c_faulty', fault = 4, above = 'limit' }\n");
  batch.run("out", faulty_plugin + Strings{"--set", "grid.limit=[2, 3]"});
  Process run(batch.command("out") + faulty_plugin);
  EXPECT_TRUE(eventually([&] { return !children_of(run.id()).empty(); }));
  const Outcome report = run_program({"report", batch.results("out")});
  EXPECT_EQ(report.status, 0);
  EXPECT_THAT(report.err, HasSubstr("its first 60 data sets, in 2 of 3 scenarios"));
  EXPECT_THAT(contents(batch.results("out") / "report.html"), HasSubstr("the run is still going"));
  EXPECT_EQ(read_records(batch.results("out") / "performance.csv").back().at("scenario"), "3");
  kill(run.id(), SIGTERM);
  EXPECT_EQ(run.wait().status, 130);
  EXPECT_THAT(run_program({"report", batch.results("out")}).err, HasSubstr("is unfinished"));
}

TEST(Readers, ABusyRunLetsThemInWaitsForThemAndCanStillBeStopped) {
  const Batch batch(normal_study);
  Process run(batch.command("out") +
              Strings{"--jobs", "1", "--set", "replications=1e9", "--set", "data.rows=5000"});
  EXPECT_TRUE(eventually([&] { return !children_of(run.id()).empty(); }));
  EXPECT_TRUE(eventually([&] {
    return run_program({"report", batch.results("out")}).status == 0;
  }));
  const OtherReader reader(batch.results("out") / "store.sqlite");
  EXPECT_TRUE(comes_to_wait(run));
  kill(run.id(), SIGTERM);
  EXPECT_EQ(run.wait().status, 130);
}

TEST(Readers, ARunGoesOnOnceTheyLetGo) {
  const Batch batch(mixed_study);
  batch.run("out", {"--set", "replications=10"});
  std::optional<OtherReader> reader(batch.results("out") / "store.sqlite");
  Process run(batch.command("out") + Strings{"--quiet"});
  EXPECT_TRUE(comes_to_wait(run));
  reader.reset();
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(tables_in(batch.results("out")), batch.plain_tables());
}

}  // namespace
}  // namespace thetahat::testing

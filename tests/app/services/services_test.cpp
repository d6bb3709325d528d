// The services, called without a command line.
#include <gmock/gmock.h>

#include <sstream>

#include "app/services/check.hpp"
#include "app/services/evaluate.hpp"
#include "app/services/export.hpp"
#include "app/services/merge.hpp"
#include "app/services/replay.hpp"
#include "app/services/report.hpp"
#include "app/services/run.hpp"
#include "app/services/verify.hpp"
#include "base/errors/log.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace services;

namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// 2 scenarios, 2 methods and 30 replications make 120 fits.
constexpr const char* study = R"toml(
seed = 1
replications = 30
[constants]
mu = 10
[grid]
n = [10, 20]
[data]
rows = "n"
simulate = "x ~ gamma(2, 2/mu)"
[[method]]
name = "mean"
estimator = "statistic"
derive = { mu = "mean(x)" }
[[method]]
name = "gamma"
model = "x ~ gamma(k, k/mu)"
parameters = { mu = { lower = 0 }, k = {} }
)toml";

struct FitCounter : ProgressListener {
  void start_experiment(const fs::path& file) override { experiments.push_back(file.stem()); }
  void start_round(std::uint64_t fits) override {
    announced += fits;
    ++open_rounds;
  }
  void advance(std::uint64_t fits) override { made += fits; }
  void end_round() override { --open_rounds; }

  std::vector<std::string> experiments;
  std::uint64_t announced = 0, made = 0;
  int open_rounds = 0;
};

class Services : public ::testing::Test {
 protected:
  Services() { set_verbosity(errors::Verbosity::errors); }

  FitCounter run(const std::optional<store::Shard>& shard = std::nullopt) {
    FitCounter counter;
    runs_ = run_experiments(options_, shard, counter, summary_);
    return counter;
  }

  ScratchFolder scratch_;
  RunOptions options_{.experiments = {.files = {scratch_.write("study.toml", study)}},
                      .out = scratch_.path(),
                      .jobs = 2};
  fs::path results_ = scratch_.path() / "study";
  std::vector<ExperimentRun> runs_;
  std::ostringstream summary_;
};

TEST_F(Services, ARunReportsEveryFitAndPrintsOnlyToItsStream) {
  ::testing::internal::CaptureStdout();
  const FitCounter counter = run();
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(counter.announced, 120);
  EXPECT_EQ(counter.made, 120);
  EXPECT_EQ(counter.open_rounds, 0);
  EXPECT_EQ(runs_.at(0).status, RunStatus::done);
  EXPECT_EQ(runs_.at(0).folder, results_);
  EXPECT_THAT(summary_.str(), HasSubstr("bias"));
}

TEST_F(Services, ALaterRunComputesOnlyWhatIsMissingOrRedone) {
  run();
  EXPECT_EQ(run().made, 0);
  options_.experiments.overrides = {"replications=40"};
  EXPECT_EQ(run().made, 2 * 2 * 10);
  options_.redo = {"gamma"};
  EXPECT_EQ(run().made, 2 * 40);
  options_.is_fresh = true;
  EXPECT_EQ(run().made, 2 * 2 * 40);
}

TEST_F(Services, SeveralExperimentsEachGetAStatus) {
  options_.experiments.files.push_back(scratch_.write("unfit.toml", R"toml(
    data = { rows = 5, simulate = "x ~ uniform(-2, -1)" }
    method = [{ model = "x ~ gamma" }])toml"));
  EXPECT_THAT(run().experiments, ElementsAre("study", "unfit"));
  EXPECT_EQ(runs_.at(0).status, RunStatus::done);
  EXPECT_EQ(runs_.at(1).status, RunStatus::no_usable_fit);
}

TEST_F(Services, MergedShardsGiveTheTablesOfAWholeRun) {
  MergeOptions merge{.out = scratch_.path() / "merged"};
  for (const std::uint64_t number : {3, 1, 2}) {
    EXPECT_THROW(merge_shards(merge, summary_), InputError);
    EXPECT_EQ(run(store::Shard{number, 3}).made, 40);
    merge.shards.push_back(runs_.at(0).folder);
  }
  EXPECT_TRUE(merge_shards(merge, summary_));
  run();
  for (const fs::path& folder : {results_, merge.out}) {
    EXPECT_THAT(export_replications({.folder = folder}), ElementsAre("estimates.csv", "fits.csv"));
  }
  for (const char* table : {"performance.csv", "estimates.csv"}) {
    EXPECT_THAT(contents(results_ / table), HasSubstr("gamma"));
    EXPECT_EQ(contents(merge.out / table), contents(results_ / table));
  }
}

TEST_F(Services, TheReportIsWrittenAgainFromTheStoreAlone) {
  run();
  const std::string performance = contents(results_ / "performance.csv");
  fs::remove(results_ / "performance.csv");
  fs::remove(options_.experiments.files[0]);
  std::ostringstream again;
  EXPECT_TRUE(rewrite_report(results_, again));
  EXPECT_EQ(again.str(), summary_.str());
  EXPECT_EQ(contents(results_ / "performance.csv"), performance);
}

TEST_F(Services, VerifyingComparesEachMethodOnTheSample) {
  run();
  const Verification counts =
      verify_results({.folder = results_, .sample = 7},
                     [](const std::string& change) { ADD_FAILURE() << change; });
  EXPECT_EQ(counts.compared, 7 * 2);
  EXPECT_EQ(counts.different, 0);
  EXPECT_EQ(counts.aborted, 0);
}

TEST_F(Services, AReplayTracesTheSearchAndRepeatsTheStoredFit) {
  struct Recorder : ReplayListener {
    void before_data(const std::string& scenario, std::uint64_t) override { add(scenario); }
    void before_fit(const std::string& method, const std::string&) override { add(method); }
    void on_point(const TracedPoint& point) override {
      add(std::to_string(point.parameters.size()) + " parameters");
    }
    void on_trace_limit() override { add("limit"); }
    void on_fit(const RecordedFit& fit, const std::optional<RecordedFit>& stored) override {
      add(difference(fit, stored.value()).value_or("same"));
    }
    void add(const std::string& event) { events.push_back(event); }

    std::vector<std::string> events;
  } recorder;

  run();
  ReplayOptions replay{
      .folder = results_, .scenario = 2, .replication = 30, .most_points_traced = 1};
  EXPECT_TRUE(replay_replication(replay, recorder));
  EXPECT_THAT(recorder.events,
              ElementsAre("scenario 2 (n = 20)", "mean", "same", "gamma", "2 parameters", "same"));
  replay.most_points_traced = 0;
  EXPECT_TRUE(replay_replication(replay, recorder));
  EXPECT_THAT(recorder.events, ::testing::IsSupersetOf({"limit"}));
  replay.replication = 31;
  EXPECT_THAT([&] { replay_replication(replay, recorder); },
              ThrowsMessage<InputError>(HasSubstr("from 1 to 30")));
}

TEST_F(Services, ACheckDescribesThePlanAndWritesNothing) {
  struct Recorder : CheckListener {
    void on_plan(const PlanSummary& summary) override { plan = summary; }
    void on_costs(const PlanSummary&, const runner::Costs& costs, std::size_t) override {
      fits_tried = costs.fits_tried;
    }

    PlanSummary plan;
    std::uint64_t fits_tried = 0;
  } recorder;

  check_experiments(options_.experiments, recorder);
  EXPECT_EQ(recorder.plan.scenarios, 2);
  EXPECT_EQ(recorder.plan.rows, 10);
  EXPECT_THAT(recorder.plan.factor_levels, ElementsAre("n = 10"));
  EXPECT_EQ(recorder.plan.methods.at(0).estimands.at(0).truth, "10");
  EXPECT_EQ(recorder.plan.methods.at(1).estimator, "mle");
  EXPECT_GT(recorder.fits_tried, 0);
  EXPECT_FALSE(fs::exists(results_));
}

TEST_F(Services, ExpressionsAreEvaluatedWithTheBundledFamilies) {
  EXPECT_THAT(evaluate_expressions({"1 + 2", "mean(gamma(3, 2))"}, {}), ElementsAre("3", "1.5"));
}

}  // namespace
}  // namespace thetahat::testing

// The commands, their options and their exit statuses.
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr auto plain_c = BUILD_DIR "/tests/fixtures/plain_c.so";
constexpr auto coin = SOURCE_DIR "/configs/coin.toml";
constexpr auto quickstart = SOURCE_DIR "/configs/quickstart.toml";

std::string output_of(const Strings& arguments, const Strings& environment = {}) {
  const Outcome outcome = run_program(arguments, environment);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

std::string refusal_of(const Strings& arguments, const Strings& environment = {}) {
  const Outcome outcome = run_program(arguments, environment);
  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  return outcome.err;
}

TEST(Usage, HelpGoesToStandardOutput) {
  EXPECT_THAT(output_of({"--help"}), AllOf(HasSubstr("run"), HasSubstr("export")));
  EXPECT_THAT(output_of({"run", "--help"}), HasSubstr("--jobs N"));
  EXPECT_EQ(output_of({"help", "run"}), output_of({"run", "--help"}));
  EXPECT_THAT(output_of({"--version"}), ContainsRegex("^thetahat [0-9]+\\.[0-9]+\\.[0-9]+\n$"));
}

TEST(Usage, AMistakeGivesStatusTwoAndARemedy) {
  const std::vector<std::pair<Strings, std::string>> mistakes{
      {{}, "usage: thetahat"},
      {{"chek"}, "'check'"},
      {{"a.toml"}, "thetahat run a.toml"},
      {{"run"}, "usage: thetahat run"},
      {{"run", "absent.toml"}, "does not exist"},
      {{"run", coin, "--job", "2"}, "'--jobs'"},
      {{"run", coin, "--jobs", "0"}, "from 1 to 1024"},
      {{"run", coin, "--jobs", "2x"}, "from 1 to 1024"},
      {{"run", coin, "--jobs", "1", "--jobs", "2"}, "more than once"},
      {{"run", coin, "--out", ""}, "--out is empty"},
      {{"run", coin, coin}, "two of the experiments"},
      {{"check", coin, "--set", "sed=1"}, "'seed'"},
      {{"eval", "-1"}, "put --"},
      {{"export", SOURCE_DIR "/configs"}, "no results"},
      {{"plugin", "lst"}, "'list'"},
      {{"plugin", "show", "gama"}, "'gamma'"},
      {{"plugin", "list", "--plugins", "absent.so"}, "absent.so"}};
  for (const auto& [arguments, remedy] : mistakes) {
    EXPECT_THAT(refusal_of(arguments), HasSubstr(remedy));
  }
  EXPECT_THAT(refusal_of({"eval", "1"}, {"THETAHAT_SIMD=sse"}), HasSubstr("avx2"));
}

TEST(Run, AMethodWithoutAUsableFitGivesStatusThreeAndStillWritesTables) {
  const Trial trial(R"(
data.columns.x = [1, 2, -3]
method = [{ name = "n", model = "x ~ normal" }, { name = "g", model = "x ~ gamma" }])");
  EXPECT_EQ(trial.outcome.status, 3);
  EXPECT_EQ(trial.fit({{"method", "n"}}).at("status"), "ok");
  EXPECT_EQ(trial.fit({{"method", "g"}}).at("status"), "invalid_data");
  EXPECT_THAT(trial.outcome.out, HasSubstr("row 3"));
}

TEST(Run, SomeFailedFitsAreCountedAndLeaveStatusZero) {
  const Trial trial(R"toml(
replications = 400
data = { rows = 1, simulate = "u ~ uniform(0, 1); x = u - 0.25" }
method = [{ model = "x ~ exponential", truth = false }])toml");
  EXPECT_EQ(trial.outcome.status, 0);
  const Record rate = trial.one("performance", {{"measure", "failure_rate"}});
  EXPECT_NEAR(rate.number("value"), 0.25, 4 * rate.number("mcse"));
}

TEST(Run, QuietLeavesOnlyTheTables) {
  const ScratchFolder out;
  const Outcome outcome = run_program({"run", coin, "--quiet", "--out", out.path()});
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, HasSubstr("MAP"));
}

TEST(Run, EveryFileIsCheckedBeforeAnyRuns) {
  const ScratchFolder out;
  refusal_of({"run", coin, out.write("bad.toml", "sed = 1"), "--out", out.path()});
  EXPECT_FALSE(fs::exists(out.path() / "coin"));
}

TEST(Run, AFolderOfOtherFilesIsRefusedUntouchedBeforeAnyExperimentRuns) {
  const ScratchFolder out;
  fs::create_directory(out.path() / "quickstart");
  const fs::path notes = out.write("quickstart/estimates.csv", "mine");
  EXPECT_THAT(refusal_of({"run", coin, quickstart, "--fresh", "--out", out.path()}),
              HasSubstr("not empty"));
  EXPECT_EQ(contents(notes), "mine");
  EXPECT_THAT(refusal_of({"run", coin, "--out", notes}), HasSubstr("cannot create"));
}

TEST(Check, ShowsTheSizeAndTheTruths) {
  EXPECT_THAT(output_of({"check", quickstart, "--set", "replications=1000"}),
              AllOf(HasSubstr("2 scenarios, 2 methods and 1,000 replications make 4,000 fits"),
                    HasSubstr("n = 10"), ContainsRegex("gamma +mle +newton +mu +10")));
}

TEST(Eval, PrintsOneValueALineInFullPrecision) {
  EXPECT_EQ(output_of({"eval", "--", "1/3", "-2^2", "mean(gamma(3, 2))", "[1, 2]*2"}),
            "0.3333333333333333\n-4\n1.5\n[2, 4]\n");
}

TEST(Eval, PrintsNothingIfAnyExpressionIsWrong) {
  EXPECT_THAT(refusal_of({"eval", "1", "sqr(2)"}), HasSubstr("'sqrt'"));
  EXPECT_THAT(refusal_of({"eval", "normal(0, 1)"}), HasSubstr("mean(d)"));
}

TEST(Plugin, ListsAndShowsComponents) {
  EXPECT_THAT(output_of({"plugin", "list"}), AllOf(HasSubstr("weibull"), HasSubstr("mle"),
                                                   HasSubstr("newton"), Not(HasSubstr("c_mle"))));
  EXPECT_THAT(output_of({"plugin", "list"}, {std::string("THETAHAT_PLUGIN_PATH=") + plain_c}),
              HasSubstr("c_mle"));
  EXPECT_THAT(output_of({"plugin", "show", "gamma"}), ContainsRegex("rate +positive"));
  EXPECT_THAT(output_of({"plugin", "show", "map"}), HasSubstr("prior"));
  EXPECT_THAT(output_of({"plugin", "show", "crs"}), HasSubstr("upper bound"));
  EXPECT_THAT(output_of({"plugin", "show", "c_compass", "--plugins", plain_c}),
              AllOf(HasSubstr("plain_c.so"), HasSubstr("smallest_step")));
}

const std::string rayleigh_study = R"toml(
replications = 200
constants.scale = 2
data = { rows = 30, simulate = "z[2] ~ normal(0, scale); x = sqrt(sum(z^2))" }
[[method]]
name = "plugins"
model = "x ~ c_rayleigh"
estimator = "c_mle"
optimizer = { name = "c_compass", smallest_step = 1e-6 }
[[method]]
name = "formula"
estimator = "statistic"
derive = { scale = "sqrt(mean(x^2)/2)" }
)toml";

// The Rayleigh MLE is sqrt(mean(x^2)/2), with the information 4n/scale^2.
TEST(Plugin, ComponentsInPlainCRunAStudyWhichExportsWithoutThem) {
  const Trial trial(rayleigh_study, {}, {"--plugins", plain_c});
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  EXPECT_FALSE(fs::exists(trial.results() / "estimates.csv"));
  const auto fitted = trial.all("estimates", {{"method", "plugins"}});
  const auto exact = trial.all("estimates", {{"method", "formula"}, {"estimand", "scale"}});
  ASSERT_EQ(fitted.size(), 200U);
  for (std::size_t i = 0; i < fitted.size(); ++i) {
    const double scale = exact.at(i).number("estimate");
    EXPECT_EQ(fitted[i].number("replication"), i + 1);
    EXPECT_RELATIVE(fitted[i].number("estimate"), scale, 1e-6);
    EXPECT_RELATIVE(fitted[i].number("se"), scale / std::sqrt(120), 1e-5);
  }
}

TEST(Plugin, AChangedLibraryRecomputesTheMethodsThatUseIt) {
  const ScratchFolder plugins;
  plugins.write("mine.so", contents(plain_c));
  const Strings options{"--plugins", plugins.path(), "--set", "replications=2"};
  Trial trial(rayleigh_study, {}, options);
  trial.run(options);
  EXPECT_THAT(trial.outcome.err, HasSubstr("reusing 4 of 4"));
  plugins.write("mine.so", contents(plain_c) + '\0');
  trial.run(options);
  EXPECT_EQ(trial.outcome.status, 0);
  EXPECT_THAT(trial.outcome.err, HasSubstr("reusing 2 of 4"));
}

}  // namespace
}  // namespace thetahat::testing

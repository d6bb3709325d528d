// The promises of `thetahat run`: the same bytes, and reuse.
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

/// It takes each route through the host: a closed form, a search, a linear predictor, a rejection
/// sampler, and rows that end within a group of lanes and beyond a tile.
const std::string varied_study = R"toml(
seed = 11
replications = 40
[constants]
shape = 1.7
[grid]
n = [23, 1100]
[data]
rows = "n"
simulate = """
x ~ normal(3, 2)
g ~ gamma(shape, 2)
life ~ weibull(shape, 5)
alive = life > 6
t = min(life, 6)
y ~ bernoulli(inv_logit(0.4*x - 1))
"""
[[method]]
name = "closed form"
model = "x ~ normal"
truth = { mean = 3, sd = 2 }
[[method]]
name = "gamma"
model = "g ~ gamma"
truth = { rate = 2 }
[[method]]
name = "censored"
model = "t ~ censored(weibull(shape, scale), right = alive)"
parameters = ["shape", "scale"]
truth = { scale = 5 }
[[method]]
name = "logistic"
model = "y ~ bernoulli(inv_logit(a + b*x))"
parameters = ["a", "b"]
truth = { a = -1, b = 0.4 }
)toml";

std::string exported_bytes(const fs::path& results) {
  EXPECT_EQ(run_program({"export", results}).status, 0);
  std::string bytes;
  for (const char* table : {"estimates.csv", "fits.csv", "performance.csv", "failures.csv"}) {
    EXPECT_TRUE(fs::exists(results / table)) << table;
    bytes += contents(results / table);
  }
  return bytes;
}

std::string bytes_of_varied_study(const Strings& options, const Strings& environment = {}) {
  const Trial trial(varied_study, {}, options, environment);
  EXPECT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  return exported_bytes(trial.results());
}

TEST(SameBytes, WhateverTheJobsOrTheVectorWidth) {
  const std::string alone = bytes_of_varied_study({"--jobs", "1"});
  EXPECT_TRUE(alone == bytes_of_varied_study({"--jobs", "3"}));
  EXPECT_TRUE(alone == bytes_of_varied_study({}, {"THETAHAT_SIMD=avx2"}));
  EXPECT_FALSE(alone == bytes_of_varied_study({"--set", "seed=12"}));
}

TEST(SameBytes, WhenAStudyIsRunInTwoParts) {
  Trial trial(varied_study, {}, {"--set", "replications=17"});
  trial.run();
  EXPECT_THAT(trial.outcome.err, HasSubstr("reusing 136 of 320 fits"));
  EXPECT_TRUE(exported_bytes(trial.results()) == bytes_of_varied_study({}));
}

std::vector<Record> estimates_without_scenario(const Trial& trial) {
  std::vector<Record> lines = trial.all("estimates");
  for (Record& line : lines) line.erase("scenario");
  std::ranges::sort(lines);
  return lines;
}

TEST(SameBytes, WhenALevelAMethodAndReplicationsAreAdded) {
  std::string larger = varied_study;
  larger.insert(larger.find("[[method]]"), "[[method]]\nname = 'new'\nmodel = 'life ~ weibull'\n");
  const auto before = estimates_without_scenario(Trial(varied_study));
  const auto after = estimates_without_scenario(
      Trial(larger, {}, {"--set", "grid.n=[30, 23, 1100]", "--set", "replications=45"}));
  EXPECT_EQ(before.size(), 2U * 40 * 8);
  EXPECT_EQ(after.size(), 3U * 45 * 10);
  EXPECT_TRUE(std::ranges::includes(after, before));
}

const std::string two_fits = R"toml(
[constants]
shift = 1
[data]
file = "d.csv"
[[method]]
name = "normal"
model = "x ~ normal"
[[method]]
name = "shifted"
estimator = "statistic"
derive = { m = "mean(y) + shift" }
)toml";

class Reuse : public ::testing::Test {
 protected:
  /// What the run says that it reused, such as "1 of 2".
  std::string rerun(const Strings& options = {}) {
    trial.run(options);
    EXPECT_EQ(trial.outcome.status, 0) << trial.outcome.err;
    const std::size_t place = trial.outcome.err.find("reusing ");
    return place == std::string::npos ? "none" : trial.outcome.err.substr(place + 8, 6);
  }

  void edit(const std::string& from, const std::string& to) {
    std::string text = two_fits;
    trial.folder().write("experiment.toml", text.replace(text.find(from), from.size(), to));
  }

  Trial trial{two_fits, {{"d.csv", "x,y,unused\n1,2,0\n2,4,0\n6,6,0\n"}}};
};

TEST_F(Reuse, RunningAgainComputesNothingAndShowsTheSame) {
  const std::string first = trial.outcome.out;
  EXPECT_THAT(trial.outcome.err, Not(HasSubstr("reusing")));
  EXPECT_EQ(rerun(), "2 of 2");
  EXPECT_EQ(trial.outcome.out, first);
}

TEST_F(Reuse, AChangedColumnRecomputesTheMethodsThatReadIt) {
  trial.folder().write("d.csv", "x,y,unused\n1,2,7\n2,4,0\n9,6,0\n");
  EXPECT_EQ(rerun(), "1 of 2");
  EXPECT_EQ(trial.estimate("mean").number("estimate"), 4);
}

TEST_F(Reuse, AChangedMethodIsRecomputedButARenamedOneIsNot) {
  edit("mean(y)", "max(y)");
  EXPECT_EQ(rerun(), "1 of 2");
  EXPECT_EQ(trial.estimate("m").number("estimate"), 7);
  edit("\"shifted\"", "\"moved\"");
  EXPECT_EQ(rerun(), "2 of 2");
  EXPECT_EQ(trial.estimate("m", {{"method", "moved"}}).number("estimate"), 5);
}

TEST_F(Reuse, AChangedConstantRecomputesTheMethodsThatReadIt) {
  EXPECT_EQ(rerun({"--set", "constants.shift=10"}), "1 of 2");
  EXPECT_EQ(trial.estimate("m").number("estimate"), 14);
}

TEST_F(Reuse, AChangedLevelRecomputesTheIntervals) {
  EXPECT_EQ(rerun({"--set", "level=0.5"}), "none");
  const Record mean = trial.estimate("mean");
  EXPECT_NEAR(mean.number("upper"), 3 + 0.6744897501960817 * mean.number("se"), 1e-12);  // qnorm
}

TEST_F(Reuse, FreshForgetsEvenSupersededResults) {
  rerun({"--set", "constants.shift=10"});
  EXPECT_EQ(rerun({"--fresh"}), "none");
  EXPECT_EQ(rerun({"--set", "constants.shift=10"}), "1 of 2");
}

}  // namespace
}  // namespace thetahat::testing

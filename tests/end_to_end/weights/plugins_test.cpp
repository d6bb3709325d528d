// A user's estimators: see fixtures/users_estimators.cpp.
#include "end_to_end/weights/weighted_sample.hpp"

namespace thetahat::testing {
namespace {

constexpr const char* users_library = BUILD_DIR "/tests/fixtures/users_estimators.so";

Trial fit_by_plugin(const std::string& data_keys, const std::string& method,
                    const std::string& csv = sample_csv) {
  return Trial(fmt::format("[data]\nfile = 'd.csv'\n{}\n[[method]]\n{}", data_keys, method),
               {{"d.csv", csv}}, {"--plugins", users_library});
}

class WithoutWeights : public ::testing::TestWithParam<const char*> {
 protected:
  static std::string mean_of_t(const std::string& more = "") {
    return fmt::format("estimator = {{ name = '{}_mean', of = ['t'] }}\n{}", GetParam(), more);
  }
};

TEST_P(WithoutWeights, GetsCountsWrittenOut) {
  const Record weighted = fit_by_plugin(counts, mean_of_t()).estimate("mean");
  EXPECT_EQ(weighted, fit_by_plugin("", mean_of_t(), written_out()).estimate("mean"));
  EXPECT_RELATIVE(weighted.number("estimate"), 66.4 / 19, 1e-14);
}

// The resamples are the same for every method. Those of clusters vary in size.
TEST_P(WithoutWeights, GetsResamplesWrittenOut) {
  const std::string bca = "interval = { name = 'bca', resamples = 200 }";
  for (const char* keys : {"", counts, "cluster = 'site'\nweights = 'w'"}) {
    const Record own = fit_by_plugin(keys, mean_of_t(bca)).estimate("mean");
    const Record hosts =
        fit_sample(keys, "estimator = 'statistic'\nderive.mean = 'mean(t)'\n" + bca)
            .estimate("mean");
    EXPECT_RELATIVE(own.number("se"), hosts.number("se"), 1e-12);
  }
}

TEST_P(WithoutWeights, IsRefusedOtherWeights) {
  expect_refused(fit_by_plugin(scaled(0.5), mean_of_t()), "takes no weights, and 'v' has");
}

INSTANTIATE_TEST_SUITE_P(Estimator, WithoutWeights,
                         ::testing::Values("plain", "refusing", "aborting"),
                         [](const auto& kind) { return kind.param; });

TEST(WrittenOutRows, ReachAStatementsQuantitiesAlsoInFolds) {
  const std::string method = R"-(model = 't ~ normal(b*x, 1)'
parameters = ['b']
estimator = '{}'
[predict]
target = 't'
losses = ['squared']
folds = 4)-";
  const Trial own = fit_by_plugin(counts, fmt::format(fmt::runtime(method), "plain_squares"));
  const Trial mle = fit_sample(counts, fmt::format(fmt::runtime(method), "mle"));
  EXPECT_RELATIVE(own.estimate("b").number("se"), mle.estimate("b").number("se"), 1e-9);
  EXPECT_RELATIVE(own.fit().number("aic"), mle.fit().number("aic"), 1e-9);
  EXPECT_RELATIVE(own.one("risk").number("test"), mle.one("risk").number("test"), 1e-7);
}

TEST(WrittenOutRows, AreRefusedToACommandUnlessTheWeightsAreCounts) {
  expect_refused(Trial("[data]\ncolumns = { x = [1, 2], w = [1, 0.5] }\nweights = 'w'\n[[method]]\n"
                       "estimator = { name = 'command', run = ['cat'], estimands = ['m'] }",
                       {}, {"--allow-commands"}),
                 "command takes no weights");
}

TEST(Extensions, TellAnEstimatorWhatItsWeightsAre) {
  const auto seen = [](const std::string& keys) {
    const Trial trial = fit_by_plugin(keys, "estimator = 'kde'");
    return std::vector{estimate_of(trial, "lent"), estimate_of(trial, "total"),
                       estimate_of(trial, "size"), estimate_of(trial, "are_counts")};
  };
  EXPECT_THAT(seen(counts), ::testing::ElementsAre(11, 19, 19, 1));
  EXPECT_THAT(seen(scaled(0.3)), ::testing::ElementsAre(12, ::testing::DoubleEq(11), 11, 0));
}

TEST(Precedence, LetsAUsersComponentHideABundledOneAndAGivenOneHideThat) {
  const ScratchFolder installed;
  std::filesystem::copy(users_library, installed.path());
  const Strings environment{"THETAHAT_PLUGIN_PATH=" + installed.path().string()};
  const Outcome users = run_program({"plugin", "show", "kde"}, environment);
  EXPECT_THAT(users.out, HasSubstr(installed.path().filename().string()));
  EXPECT_THAT(users.err, HasSubstr("hides the bundled one"));
  const Outcome given =
      run_program({"plugin", "show", "kde", "--plugins", users_library}, environment);
  EXPECT_THAT(given.out, HasSubstr("fixtures/users_estimators.so"));
  EXPECT_THAT(given.err, HasSubstr("hides that of"));
}

std::string ridge_of(const std::string& size, const std::string& more = "") {
  return fmt::format("model = 't ~ normal'\nestimator = {{ name = 'ridge', ridge = '{}' }}\n{}",
                     size, more);
}

TEST(OwnObjective, HasNoAicButAPluginThatMinimisesTheLikelihoodHas) {
  const Trial trial = fit_by_plugin("[grid]\nsize = [0, 0.1]", ridge_of("size"));
  const Record mle = fit_sample("", "model = 't ~ normal'").fit();
  EXPECT_RELATIVE(trial.fit({{"size", "0"}}).number("aic"), mle.number("aic"), 1e-10);
  const Record penalised = trial.fit({{"size", "0.1"}});
  EXPECT_EQ(penalised.at("status"), "ok");
  EXPECT_EQ(penalised.at("aic") + penalised.at("bic"), "");
}

// The sandwich of a normal's mean is sqrt(sum((t - mean)^2))/n.
TEST(OwnObjective, HasNoSandwichButMayBeResampled) {
  EXPECT_RELATIVE(fit_by_plugin("", ridge_of("0", "se = 'sandwich'")).estimate("mean").number("se"),
                  std::sqrt(99.5825) / 12, 1e-6);
  expect_refused(fit_by_plugin("", ridge_of("0.1", "se = 'sandwich'")), "choose a bootstrap");
  EXPECT_GT(fit_by_plugin("cluster = 'site'", ridge_of("0.1", "interval = 'percentile'"))
                .estimate("mean")
                .number("se"),
            0);
}

TEST(OwnObjective, MustNameItsErrorsWhereTheDefaultWouldNeedScores) {
  for (const std::string& keys : {std::string("cluster = 'site'"), scaled(0.5)}) {
    expect_refused(fit_by_plugin(keys, ridge_of("0.1")), "choose a bootstrap");
    EXPECT_GT(fit_by_plugin(keys, ridge_of("0.1", "se = 'observed'")).estimate("mean").number("se"),
              0);
  }
}

}  // namespace
}  // namespace thetahat::testing

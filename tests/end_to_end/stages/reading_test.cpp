// Methods that read earlier methods, and a method's own rows and weights.
#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;

const std::string propensity = method("ps",
                                      "hidden = true\nmodel = 'e = inv_logit(linear(g, x)); "
                                      "treated ~ bernoulli(e)'\nparameters = ['g']");
const std::string contrast =
    "model = 'y ~ normal(a + effect*treated, s)'\nparameters = ['a', 'effect', 's']\n";
const std::string inverse_weights =
    contrast + "weights = 'treated/ps.e + (1 - treated)/(1 - ps.e)'\n";
const std::string weighted = method("weighted", inverse_weights);

// With the centred x, `a` is the mean of y, so its error is known.
const std::string centre = method("centre", "model = 'x ~ normal'");
const std::string centred = method(
    "centred", "model = 'y ~ normal(a + b*(x - centre.mean), s)'\nparameters = ['a', 'b', 's']");
const std::string plain =
    method("plain", "model = 'y ~ normal(m, t)'\nparameters = ['m', 't']\nse = 'sandwich'");

TEST(Stages, HaveTheErrorsOfTheStackedEstimatingEquations) {
  // From glm and the equations written out in R.
  const Trial trial(sites + propensity + weighted);
  EXPECT_RELATIVE(figure(trial, "effect", "estimate"), 1.322047816, 1e-7);
  EXPECT_RELATIVE(figure(trial, "effect", "se"), 0.3860390335, 1e-6);
  EXPECT_THAT(trial.outcome.out, ::testing::Not(HasSubstr("g[x]")));
  EXPECT_RELATIVE(figure(Trial(sites + "cluster = 'site'" + propensity + weighted), "effect", "se"),
                  0.2490099846, 1e-6);
  // Beside the stacked method, so that the two must not share their results.
  const Trial both(sites + propensity + weighted +
                   method("known", inverse_weights + "se = 'observed'"));
  EXPECT_RELATIVE(figure(both, "effect", "se"), 0.4594766242, 1e-6);
}

TEST(Stages, AreStackedRightlyUnderCountsAndWithinGroups) {
  for (const char* data : {"", "weights = 'copies'", "by = 'died'", "where = 'site != 3'"}) {
    const Trial trial(std::string(sites).append(data).append(centre).append(centred).append(plain));
    EXPECT_RELATIVE(figure(trial, "a", "estimate"), figure(trial, "m", "estimate"), 1e-7) << data;
    EXPECT_RELATIVE(figure(trial, "a", "se"), figure(trial, "m", "se"), 1e-6) << data;
  }
}

TEST(Stages, AreAllRefittedByABootstrap) {
  const std::string bootstrap = "interval = { name = 'percentile', resamples = 4000 }\n";
  for (const char* data : {"", "weights = 'copies'"}) {
    const Trial trial(
        std::string(sites).append(data).append(centre).append(centred).append(bootstrap).append(
            plain));
    EXPECT_RELATIVE(figure(trial, "a", "se"), figure(trial, "m", "se"), 0.04) << data;
  }
}

TEST(Stages, AreAllRefittedInEachFold) {
  // An offset that knew the held-out row would predict it better than the mean of the others does.
  const Trial trial(sites + method("level", "model = 'y ~ normal'\nhidden = true") +
                    method("spread", "model = 'y ~ normal(level.mean, s)'\nparameters = ['s']") +
                    method("whole", "model = 'y ~ normal'") +
                    "[predict]\ntarget = 'y'\nfolds = 'rows'");
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  const auto staged = trial.all("predictions", {{"method", "spread"}}),
             whole = trial.all("predictions", {{"method", "whole"}});
  ASSERT_EQ(staged.size(), 40U);
  for (std::size_t i = 0; i < staged.size(); ++i)
    EXPECT_NEAR(staged[i].number("estimate"), whole[i].number("estimate"), 1e-7);
}

TEST(Stages, MayBeAUsersPlugin) {
  const std::string own =
      sites +
      method("own", "estimator = { name = 'plain_mean', of = ['x'] }\nderive.twice = '2*mean'");
  const std::string reader = method(
      "reader", "model = 'y ~ normal(a + b*(x - own.mean), s)'\nparameters = ['a', 'b', 's']");
  const Strings plugin{"--plugins", BUILD_DIR "/tests/fixtures/users_estimators.so"};
  expect_refusal(own + reader, "percentile", plugin);
  const Trial trial(own + reader + "interval = { name = 'percentile', resamples = 4000 }" + plain,
                    {}, plugin);
  EXPECT_RELATIVE(figure(trial, "a", "se"), figure(trial, "m", "se"), 0.04);
  EXPECT_EQ(figure(trial, "twice", "estimate"), 2 * figure(trial, "mean", "estimate"));
}

TEST(Stages, GiveTheirResultsToDerive) {
  const Trial trial(sites + centre + plain +
                    "derive.error = 'se(centre.mean)'\nderive.end = "
                    "'upper(centre.mean)'\nderive.gain = 'centre.aic'");
  EXPECT_EQ(figure(trial, "error", "estimate"), figure(trial, "mean", "se"));
  EXPECT_EQ(figure(trial, "end", "estimate"), figure(trial, "mean", "upper"));
  EXPECT_EQ(figure(trial, "gain", "estimate"), trial.fit({{"method", "centre"}}).number("aic"));
}

TEST(Stages, ThatFailAreNamedByTheirReaders) {
  const Trial trial(sites + method("centre", "model = 'x ~ normal'\nwhere = 'x == -1.6'") +
                    centred);
  EXPECT_THAT(trial.fit({{"method", "centred"}}).at("message"), HasSubstr("centre"));
  EXPECT_EQ(trial.estimate("a").at("estimate"), "");
}

TEST(Stages, MustComeFirst) {
  expect_refusal(sites + centred + centre, "centre");
  expect_refusal(
      sites + method("centre", "model = 'x ~ normal(centre.m + m, 1)'\nparameters = ['m']"),
      "its own results");
}

TEST(Stages, ThatChangeAreRecomputedWithTheirReadersAlone) {
  const std::string study =
      "replications = 30\ndata = { rows = 20, simulate = 'x ~ normal(0, 1); y ~ normal(x, 1)' }";
  Trial trial(study + centre + centred + plain);
  const std::string changed = study + centre + "where = 'x > -1'" + centred + plain;
  trial.folder().write("experiment.toml", changed);
  trial.run();
  EXPECT_EQ(contents(trial.results() / "performance.csv"),
            contents(Trial(changed).results() / "performance.csv"));
}

TEST(OwnRows, AreThoseThatTheDataWouldKeep) {
  const std::string where = "where = 'x > -1'\n",
                    profiled = method("m", contrast + "interval = 'profile'");
  for (const char* data : {"", "weights = 'copies'\n", "by = 'died'\n"}) {
    const Trial own(std::string(sites).append(data).append(profiled).append(where));
    const Trial all(std::string(sites).append(data).append(where).append(profiled));
    for (const char* column : {"estimate", "se", "lower"})
      EXPECT_RELATIVE(figure(own, "effect", column), figure(all, "effect", column), 1e-6) << data;
  }
}

TEST(Population, IsSampledWithReplacement) {
  const Trial trial(
      "replications = 4000\n[data]\ncolumns.y = [0, 0, 0, 4]\nsample = 12" +
      method("m", "model = 'y ~ normal(m, 1)'\nparameters = ['m']\ntruth.m = 'mean(y)'"));
  const auto measure = [&](const char* name) {
    return trial.one("performance", {{"measure", name}});
  };
  EXPECT_NEAR(measure("bias").number("value"), 0, 4 * measure("bias").number("mcse"));
  EXPECT_NEAR(measure("mse").number("value"), 3.0 / 12, 4 * measure("mse").number("mcse"));
}

}  // namespace
}  // namespace thetahat::testing

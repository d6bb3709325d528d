// Values for weights that are no counts are from R, on the 11 rows with w > 0 and with w rescaled
// to sum to 11.
#include "end_to_end/weights/weighted_sample.hpp"

namespace thetahat::testing {
namespace {

constexpr const char* summaries = R"-(estimator = 'statistic'
derive = { n = 'rows', total = 'sum(t)', spread = 'sd(t)', middle = 'median(t)', upper = 'quantile(t, 0.75)', least = 'quantile(t, 0)' })-";
constexpr const char* straight_line =
    "model = 't ~ normal(a + b*x, s)'\nparameters = ['a', 'b', 's']\n";

TEST(Counts, GiveTheAggregatesOfTheRowsWrittenOut) {
  for (const std::string where : {"", "\nwhere = 't > median(t)'"}) {
    const Trial weighted = fit_sample(counts + where, summaries);
    const Trial repeated = fit_sample(where, summaries, written_out());
    for (const char* name : {"n", "total", "spread", "middle", "upper", "least"})
      EXPECT_RELATIVE(estimate_of(weighted, name), estimate_of(repeated, name), 1e-13) << name;
    EXPECT_EQ(weighted.fit().at("rows"), repeated.fit().at("rows"));
  }
}

// The rescaled weights pass 5.5 at t = 2.2, 7.5 at 3.5, and 8.5 at 5.1.
TEST(OtherWeights, AreRescaledInAggregates) {
  for (const double scale : {1e-3, 0.1, 1234.5}) {
    const Trial trial = fit_sample(scaled(scale), summaries);
    EXPECT_EQ(estimate_of(trial, "n"), 11);
    EXPECT_RELATIVE(estimate_of(trial, "total"), 38.44210526316, 1e-11);
    EXPECT_RELATIVE(estimate_of(trial, "spread"), 3.54534848003, 1e-11);
    EXPECT_EQ(estimate_of(trial, "middle"), 2.2);
    EXPECT_RELATIVE(estimate_of(trial, "upper"), 4.3, 1e-13);
    EXPECT_EQ(estimate_of(trial, "least"), 0.2);
  }
}

TEST(OtherWeights, ChangeNothingIfAllAreEqual) {
  const Trial equal = fit_sample("simulate = 'v = 0.1'\nweights = 'v'", summaries);
  const Trial plain = fit_sample("", summaries);
  for (const char* name : {"n", "total", "spread", "middle", "upper", "least"})
    EXPECT_RELATIVE(estimate_of(equal, name), estimate_of(plain, name), 1e-13) << name;
}

TEST(OtherWeights, AreOfOneKindInEveryGroup) {
  for (const char* keys : {"weights = 'w'", "simulate = 'v = w'\nweights = 'v'"}) {
    const Trial trial(fmt::format(R"-([data]
columns = {{ g = ['a', 'a', 'b', 'b'], w = [2, 3, 1, 1.5] }}
by = 'g'
{}
[[method]]
estimator = 'statistic'
derive.n = 'rows')-",
                                  keys));
    EXPECT_EQ(trial.estimate("n", {{"g", "a"}}).at("estimate"), "2");
  }
}

// Most replications of two rows have only weights of 2.
TEST(OtherWeights, AreOfOneKindInEveryReplication) {
  const Trial trial(R"-(replications = 40
data = { rows = 2, simulate = 'rare ~ bernoulli(0.05); w = 2 + rare/2', weights = 'w' }
method = [{ estimator = 'statistic', derive.n = 'rows' }])-");
  EXPECT_EQ(trial.all("estimates", {{"estimate", "2"}}).size(), 40U);
}

// lm's sigma, and BIC on 11 rows.
TEST(OtherWeights, GiveLeastSquaresTheirRowsAsDegreesOfFreedom) {
  for (const double scale : {1e-3, 1234.5}) {
    const Trial trial =
        fit_sample(scaled(scale), straight_line + std::string("estimator = 'least_squares'"));
    EXPECT_RELATIVE(estimate_of(trial, "s"), 3.0599716044, 1e-9);
    EXPECT_RELATIVE(estimate_of(trial, "b"), 2.4212160414, 1e-9);
    EXPECT_NEAR(trial.fit().number("bic") - trial.fit().number("aic"), 3 * std::log(11) - 6, 1e-9);
  }
}

// s^2 = S / (n - p), with the weights summing to 9.5.
TEST(OtherWeights, AreCountsIfObservedErrorsAreAskedFor) {
  const Trial trial = fit_sample(
      scaled(0.5),
      straight_line +
          std::string("estimator = 'least_squares'\nse = 'observed'\nderive.n = 'rows'"));
  EXPECT_EQ(estimate_of(trial, "n"), 9.5);
  EXPECT_RELATIVE(estimate_of(trial, "s"), 3.0599716044 * std::sqrt(9 * 9.5 / 11 / 7.5), 1e-9);
}

// sqrt(sum(w^2 (t - mean)^2))/sum(w), and for monte_carlo that times sqrt(11/10).
TEST(OtherWeights, MultiplyEachRowsPartInAnError) {
  for (const double scale : {1e-3, 1234.5}) {
    const auto error_by = [&](const char* method) {
      return fit_sample(scaled(scale), method).estimate("mean").number("se");
    };
    EXPECT_RELATIVE(error_by("estimator = 'moments'\nmodel = 't ~ normal'"), 1.40165548048, 1e-7);
    EXPECT_RELATIVE(error_by("estimator = 'monte_carlo'\nderive.mean = 't'"), 1.47006867001, 1e-10);
  }
}

// 400,000 resamples of the rows in R. Every resample has 11 rows.
TEST(OtherWeights, GoWithTheirRowsIntoResamples) {
  for (const double scale : {1e-3, 1234.5}) {
    const Trial trial = fit_sample(scaled(scale), R"-(estimator = 'statistic'
derive = { mean = 'mean(t)', total = 'sum(t)', n = 'rows' }
interval = { name = 'percentile', resamples = 40_000 })-");
    const double se = trial.estimate("mean").number("se");
    EXPECT_RELATIVE(se, 1.3433, 0.015);
    EXPECT_RELATIVE(trial.estimate("total").number("se"), 11 * se, 1e-9);
    expect_ends(trial.estimate("n"), 11, 11, 0);
  }
}

TEST(Resamples, HaveTheLevelsOfAFactorThatIsMadeFromAnAggregate) {
  for (const std::string& keys : {std::string(), std::string(counts), scaled(0.5)}) {
    const Trial trial =
        fit_sample(keys, R"-(model = 'half = floor(x/(max(x) + 1)*2); t ~ normal(m[half], 1)'
parameters = ['m']
interval = { name = 'percentile', resamples = 100 })-");
    EXPECT_GT(trial.estimate("m[0]").number("se"), 0) << trial.outcome.err;
  }
}

double risk_of(const Trial& trial) { return trial.one("risk").number("test"); }

std::string with_folds(const std::string& method, const std::string& folds) {
  return method + "\n[predict]\ntarget = 't'\nlosses = ['squared']\nfolds = " + folds;
}

// The weighted mean of lm's (residual / (1 - leverage))^2.
TEST(OtherWeights, AreHeldOutWithTheirRows) {
  for (const double scale : {1e-3, 1234.5}) {
    EXPECT_RELATIVE(risk_of(fit_sample(scaled(scale), with_folds(straight_line, "'rows'"))),
                    14.6965636013, 1e-7);
  }
}

TEST(Counts, AreLeftOutOneAtATimeAlsoInTuning) {
  for (const char* method :
       {straight_line, "estimator = { name = 'knn', columns = ['x'], k = 3, standardize = true }",
        R"-(estimator = 'erm'
parameters = ['b']
loss = '(t - b*x)^2'
penalty = 'lambda*b^2/rows'
decision = 'b*x'
tune = { lambda = [0, 2, 20], folds = 'rows', loss = 'squared' })-"}) {
    EXPECT_RELATIVE(risk_of(fit_sample(counts, with_folds(method, "'rows'"))),
                    risk_of(fit_sample("", with_folds(method, "'rows'"), written_out())), 1e-6);
  }
}

// Of three 0s and three 1s, a fold of three has k ones with the probabilities 1, 9, 9, 1 in 20. The
// other fold's mean is 1 - k/3, so the risk is 1 for k = 0 or 3, and else 1/3: 0.4 on average.
TEST(Counts, AreSplitBetweenFoldsAtRandom) {
  const Trial trial(with_folds(R"-(replications = 4000
data = { rows = 2, simulate = 't = row; w = 3', weights = 'w' }
[[method]]
model = 't ~ normal(m, 1)'
parameters = ['m'])-",
                               "2"));
  EXPECT_NEAR(risk_of(trial), 0.4, 4 * 0.2 / std::sqrt(4000));
}

// With so many, the risk is the variance of the table: 2/3.
TEST(Counts, MayBeBillionsAndStillGiveEachRowOnePrediction) {
  for (const char* folds : {"5", "'rows'"}) {
    const Trial trial(
        with_folds(R"-(data = { columns = { t = [0, 1, 2], w = [3e9, 3e9, 3e9] }, weights = 'w' }
[[method]]
model = 't ~ normal')-",
                   folds));
    EXPECT_NEAR(risk_of(trial), 2.0 / 3, 1e-6);
    EXPECT_EQ(trial.all("predictions").size(), 3U);
  }
}

}  // namespace
}  // namespace thetahat::testing

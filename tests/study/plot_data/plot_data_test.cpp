// What the worker stores for a fit's plots. Values said to be R's are from reference.R, by R 4.2.
#include "study/store/plot_data.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numbers>

#include "study/store/block_reader.hpp"
#include "support/program.hpp"

namespace thetahat::testing {

using namespace store;

namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using Numbers = std::vector<double>;

std::vector<double> attachment_of(const Trial& trial, std::size_t scenario = 0) {
  EXPECT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  const Store store = Store::open_to_read(trial.results());
  const Catalogue catalogue = store.catalogue();
  BlockReader reader(store, catalogue.scenarios[scenario].cells[0], 1);
  const auto numbers = reader.next()->attachment(plot_data_attachment);
  return {numbers.begin(), numbers.end()};
}

PlotData plot_data_of(const std::string& data, const std::string& method) {
  return unpack_plot_data(
             attachment_of(Trial("[data]\n" + data + "\n[[method]]\nname = 'm'\n" + method)))
      .value();
}

std::string file(const std::string& name) {
  return "file = '" SOURCE_DIR "/configs/data/" + name + ".csv'";
}

/// By the straight lines that a plot draws.
double height_at(const Curve& curve, double x) {
  const std::size_t next = std::clamp<std::size_t>(
      std::ranges::lower_bound(curve.x, x) - curve.x.begin(), 1, curve.x.size() - 1);
  EXPECT_TRUE(x >= curve.x.front() && x <= curve.x.back()) << x;
  return std::lerp(curve.y[next - 1], curve.y[next],
                   (x - curve.x[next - 1]) / (curve.x[next] - curve.x[next - 1]));
}

template <class Function>
void expect_curve(const Curve& curve, Function exact, double tolerance) {
  ASSERT_GT(curve.x.size(), 20);
  for (std::size_t i = 0; i < curve.x.size(); ++i)
    EXPECT_NEAR(curve.y[i], exact(curve.x[i]), tolerance) << curve.x[i];
}

double normal_density(double x, double mean, double variance) {
  return std::exp(-(x - mean) * (x - mean) / (2 * variance)) /
         std::sqrt(2 * std::numbers::pi * variance);
}

TEST(PlotData, HasTheHistogramDensityAndQuantilesThatRGives) {
  const OutcomePlots miles =
      plot_data_of(file("river_lengths"), "model = 'miles ~ lognormal'").outcomes.at(0);
  EXPECT_EQ(miles.name, "miles");
  const Curve& bars = miles.marginal.observed;
  EXPECT_THAT(Numbers(&bars.x[0], &bars.x[3]), ElementsAre(100, 200, 300));
  EXPECT_THAT(Numbers(&bars.y[0], &bars.y[4]),
              Pointwise(DoubleNear(1e-11),
                        Numbers{7.09219858e-05, 1.98581560e-03, 2.48226950e-03, 1.27659574e-03}));
  EXPECT_RELATIVE(height_at(miles.marginal.fitted, 100), 1.94212696e-04, 1e-7);
  EXPECT_RELATIVE(height_at(miles.marginal.fitted, 470), 1.43906286e-03, 1e-7);
  EXPECT_RELATIVE(miles.quantiles.x.front(), 98.39352, 1e-7);
  EXPECT_RELATIVE(miles.quantiles.x.back(), 2351.43913, 1e-7);
  EXPECT_EQ(miles.quantiles.y.front(), 135);
  EXPECT_EQ(miles.quantiles.y.back(), 3710);
}

TEST(PlotData, RespectsCensoringAsRsSurvfitDoes) {
  const OutcomePlots hours =
      plot_data_of(
          file("generator_fans"),
          "model = 'hours ~ censored(weibull(k, s), right = not failed)'\nparameters = ['k', 's']")
          .outcomes.at(0);
  EXPECT_THAT(hours.quantiles.y,
              ElementsAre(450, 1150, 1600, 2070, 2080, 3100, 3450, 4600, 6100, 8750));
  EXPECT_THAT(hours.quantiles.x,
              Pointwise(DoubleNear(0.01),
                        Numbers{247.600483, 933.425286, 1608.871175, 2364.148535, 3162.705145,
                                3729.707888, 4339.175612, 5056.737756, 5994.572612, 8060.371857}));
  EXPECT_NEAR(height_at(hours.marginal.observed, 1151), 0.956722689, 1e-9);
  EXPECT_NEAR(height_at(hours.marginal.observed, 5000), 0.827234244, 1e-9);
  EXPECT_NEAR(height_at(hours.marginal.observed, 11'500), 0.707037816, 1e-9);
}

// With one look at each row, Turnbull's estimate is the isotonic regression of 0 1 0 1 1 0.
TEST(PlotData, TakesIntervalsAndLeftCensoringByTurnbullsEstimate) {
  const std::string data = "columns = { t = [1, 2, 3, 4, 5, 6], over = [0, 1, 0, 1, 1, 0] }";
  for (const std::string model :
       {"t ~ censored(exponential(r), left = over, right = not over)",
        "a = if(over, 0, t); b = if(over, t, inf); (a, b) ~ interval_censored(exponential(r))"}) {
    const OutcomePlots outcome =
        plot_data_of(data, "parameters = ['r']\nmodel = '" + model + "'").outcomes.at(0);
    EXPECT_THAT(outcome.marginal.observed.x, ElementsAre(0, 1, 2, 3, 4, 6));
    EXPECT_THAT(outcome.marginal.observed.y,
                Pointwise(DoubleNear(1e-6), Numbers{1, 1, 0.5, 0.5, 1 / 3.0, 1 / 3.0}));
    EXPECT_THAT(outcome.quantiles.y, ElementsAre(2, 4));
  }
}

TEST(PlotData, HasTheLogisticCurveAndProfileOfRsGlm) {
  const PlotData plot =
      plot_data_of(file("diabetes"),
                   "model = 'high_risk ~ bernoulli(inv_logit(a + b*bmi))'\nparameters = ['a', "
                   "'b']\nderive = { ratio = 'exp(b)' }");
  const RegressionPlot& regression = plot.outcomes.at(0).regression;
  EXPECT_EQ(regression.covariate, "bmi");
  EXPECT_NEAR(regression.fitted.y.front(), 0.0903447935, 1e-7);
  EXPECT_NEAR(regression.fitted.y.back(), 0.9779425322, 1e-7);
  // A chord across a step of 0.2 in the signed root lies up to 0.2^2/8 below the curve.
  for (const auto& [b, drop] : {std::pair{0.18, -3.295054311},
                                {0.22, -0.621474684},
                                {0.3, -1.250245111},
                                {0.33, -3.188556068}}) {
    EXPECT_NEAR(height_at(plot.estimands.at(1).log_likelihood, b), drop, 0.006);
    EXPECT_NEAR(height_at(plot.estimands.at(2).log_likelihood, std::exp(b)), drop, 0.006);
  }
}

TEST(PlotData, HasTheBandAndResidualsOfRsLm) {
  // The aggregate must keep its value from the data when the curve is drawn on a grid.
  const OutcomePlots outcome = plot_data_of(file("diabetes"),
                                            "model = 'progression ~ normal(a + b*(bmi - "
                                            "mean(bmi)), s)'\nparameters = ['a', 'b', 's']")
                                   .outcomes.at(0);
  const Curve& fitted = outcome.regression.fitted;
  EXPECT_THAT((Numbers{fitted.x[0], fitted.lower[0], fitted.y[0], fitted.upper[0]}),
              Pointwise(DoubleNear(1e-4), Numbers{18, -55.8269269, 66.4229351, 188.6727971}));
  EXPECT_EQ(outcome.regression.rows.x.size(), 442);
  EXPECT_TRUE(outcome.has_residuals);
  EXPECT_NEAR(outcome.quantiles.y.front(), -2.64406820, 1e-6);
  EXPECT_NEAR(outcome.quantiles.y.back(), 2.48306765, 1e-6);
}

TEST(PlotData, ProfilesANormalsMeanAndSdExactly) {
  const PlotData plot = plot_data_of("columns = { x = [1, 2, 3, 4, 5] }", "model = 'x ~ normal'");
  // n = 5, and the estimates are 3 and the root of 2.
  expect_curve(
      plot.estimands.at(0).log_likelihood,
      [](double m) { return -2.5 * std::log1p((m - 3) * (m - 3) / 2); }, 1e-4);
  expect_curve(
      plot.estimands.at(1).log_likelihood,
      [](double s) { return -2.5 * (std::log(s * s / 2) + 2 / (s * s) - 1); }, 1e-4);
  EXPECT_LT(plot.estimands[0].log_likelihood.y.front(), -4);
}

TEST(PlotData, FollowsALoneParameterToItsEdge) {
  const Curve curve =
      plot_data_of("columns = { x = [1, 3, 2] }", "model = 'x ~ uniform(0, b)'\nparameters = ['b']")
          .estimands.at(0)
          .log_likelihood;
  EXPECT_EQ(curve.x.front(), 3);
  expect_curve(
      curve, [](double b) { return -3 * std::log(b / 3); }, 1e-12);
}

TEST(PlotData, CountsRowsByTheirWeightsAndNamesLevels) {
  const PlotData plot = plot_data_of(
      "weights = 'n'\ncolumns = { g = ['b', 'b', 'a', 'a', 'a'], y = [0, 1, 0, 1, 1], n = [54, 6, "
      "20, 20, 0] }",
      "model = 'g ~ categorical(share); y ~ bernoulli(p[g])'\nparameters = ['share', 'p']");
  const MarginalPlot& groups = plot.outcomes.at(0).marginal;
  EXPECT_THAT(groups.levels, ElementsAre("a", "b"));
  EXPECT_THAT(groups.observed.y, Pointwise(DoubleNear(1e-12), Numbers{0.4, 0.6, 0}));
  EXPECT_THAT(groups.fitted.y, Pointwise(DoubleNear(1e-7), Numbers{0.4, 0.6}));
  const Curve& means = plot.outcomes.at(1).regression.means;
  EXPECT_THAT(means.y, Pointwise(DoubleNear(1e-12), Numbers{0.1, 0.5}));
  EXPECT_NEAR(means.lower[0], 0.0466428345, 1e-9);  // R's prop.test
  EXPECT_NEAR(means.upper[0], 0.2014946472, 1e-9);
}

TEST(PlotData, HasTheExactPriorLikelihoodPosteriorAndPredictive) {
  // The posterior is normal(1/2, variance 1/2), and the predictive has the variance 3/2. A kernel
  // estimate from 35,000 effective draws has a standard error of up to 0.008.
  for (const auto& [estimator, tolerance] : {std::pair{"'conjugate'", 0.003},
                                             {"'laplace'", 0.003},
                                             {"{ name = 'nuts', draws = 25_000 }", 0.04}}) {
    SCOPED_TRACE(estimator);
    const PlotData plot = plot_data_of("columns = { x = [1] }",
                                       "model = 'x ~ normal(m, 1)'\nparameters = ['m']\nprior = "
                                       "'m ~ normal(0, 1)'\nestimator = " +
                                           std::string(estimator));
    const EstimandPlot& m = plot.estimands.at(0);
    expect_curve(
        m.prior, [](double x) { return normal_density(x, 0, 1); }, 1e-12);
    expect_curve(
        m.log_likelihood, [](double x) { return -(x - 1) * (x - 1) / 2; }, 1e-3);
    expect_curve(
        m.posterior, [](double x) { return normal_density(x, 0.5, 0.5); }, tolerance);
    expect_curve(
        plot.outcomes.at(0).marginal.fitted, [](double x) { return normal_density(x, 0.5, 1.5); },
        tolerance);
  }
}

TEST(PlotData, NormalisesAModesPosteriorAndAPriorThatBoundsCutOff) {
  const EstimandPlot p = plot_data_of("columns = { x = [1, 1, 0] }",
                                      "model = 'x ~ bernoulli(p)'\nparameters = ['p']\nprior = "
                                      "'p ~ beta(2, 2)'\nestimator = 'map'")
                             .estimands.at(0);
  expect_curve(
      p.posterior, [](double x) { return 60 * x * x * x * (1 - x) * (1 - x); },
      1e-3);  // beta(4, 3)
  const EstimandPlot m = plot_data_of("columns = { x = [1] }",
                                      "model = 'x ~ normal(m, 1)'\nparameters = { m = { lower = "
                                      "0 } }\nprior = 'm ~ normal(0, 1)'\nestimator = 'map'")
                             .estimands.at(0);
  expect_curve(
      m.prior, [](double x) { return 2 * normal_density(x, 0, 1); }, 1e-12);
}

TEST(PlotData, GivesEachElementOfAnArrayItsOwnPrior) {
  const PlotData plot = plot_data_of("columns = { g = ['a', 'b'], x = [1, 4] }",
                                     "model = 'x ~ normal(m[g], 1)'\nparameters = ['m']\nprior "
                                     "= 'm ~ normal([0, 2], 1)'\nestimator = 'laplace'");
  const EstimandPlot& second = plot.estimands.at(1);
  expect_curve(
      second.prior, [](double x) { return normal_density(x, 2, 1); }, 1e-12);
  expect_curve(
      second.log_likelihood, [](double x) { return -(x - 4) * (x - 4) / 2; }, 1e-4);
  expect_curve(
      second.posterior, [](double x) { return normal_density(x, 3, 0.5); }, 0.01);
}

TEST(PlotData, DrawsWhatIsLearnedWithoutALikelihood) {
  const Curve kernel =
      plot_data_of(file("old_faithful"),
                   "estimator = { name = 'kde', bandwidth = 3 }\n[predict]\ntarget = 'waiting'")
          .outcomes.at(0)
          .marginal.fitted;
  EXPECT_RELATIVE(height_at(kernel, 40), 0.00120485864, 1e-6);  // R's dnorm
  EXPECT_RELATIVE(height_at(kernel, 70), 0.01300064730, 1e-6);
  const RegressionPlot line =
      plot_data_of(file("diabetes"),
                   "estimator = 'erm'\nmodel = 'f = a + b*bmi'\nparameters = ['a', 'b']\nloss = "
                   "'(progression - f)^2'\n"
                   "decision = 'f'\n[predict]\ntarget = 'progression'\nfolds = 2")
          .outcomes.at(0)
          .regression;
  EXPECT_EQ(line.covariate, "bmi");
  EXPECT_NEAR(line.fitted.y.front(), 66.4229351, 1e-4);
}

TEST(PlotData, SamplesManyRowsWithoutBeatingAgainstTheirOrder) {
  const Trial trial(
      "[data]\nrows = 200_000\nsimulate = 'x ~ normal(10*(row - 2*floor(row/2)), 1)'\n"
      "[[method]]\nname = 'm'\nmodel = 'x ~ normal'");
  const std::vector<double> numbers = attachment_of(trial);
  EXPECT_LT(numbers.size(), 2000);
  const PlotData plot = unpack_plot_data(numbers).value();
  EXPECT_EQ(plot.rows_drawn, 5000);
  const Curve& bars = plot.outcomes.at(0).marginal.observed;
  double low_share = 0;
  for (std::size_t i = 0; bars.x[i] < 5; ++i) low_share += bars.y[i] * (bars.x[i + 1] - bars.x[i]);
  EXPECT_NEAR(low_share, 0.5, 0.02);
}

TEST(PlotData, IsMadeForTheFirstScenariosOnlyAndAlsoAfterAStudy) {
  Trial trial(
      "replications = 3\n[grid]\nn = { from = 20, to = 32, count = 13 }\n[data]\nrows = 'n'\n"
      "simulate = 'x ~ normal(0, 1)'\n[[method]]\nname = 'm'\nmodel = 'x ~ normal'");
  EXPECT_TRUE(attachment_of(trial).empty());
  trial.run({"--set", "replications=1"});
  EXPECT_FALSE(attachment_of(trial, plotted_scenarios - 1).empty());
  EXPECT_TRUE(attachment_of(trial, plotted_scenarios).empty());
  EXPECT_EQ(run_program({"verify", trial.results()}).status, 0);
}

TEST(PlotData, RefusesNumbersThatAreNotOne) {
  std::vector<double> numbers =
      pack_plot_data({.outcomes = {{.name = "θ", .quantiles = {{1, 2}, {3, 4}}}}});
  EXPECT_EQ(unpack_plot_data(numbers).value().outcomes.at(0).name, "θ");
  for (std::size_t size = 0; size < numbers.size(); ++size)
    EXPECT_FALSE(unpack_plot_data({numbers.data(), size}));
  numbers[4] = 1e12;
  EXPECT_FALSE(unpack_plot_data(numbers));
}

}  // namespace
// R: acf(resid(lm(y[-1] ~ y[-98]))).
TEST(PlotData, HasASeriesWithTheAutocorrelationOfItsResiduals) {
  const PlotData plot =
      plot_data_of(file("lake_huron"),
                   "model = 'feet ~ normal(a + b*lag(feet), s)'\nparameters = ['a', 'b', 's']");
  const SeriesPlot& series = plot.series.at(0);
  EXPECT_EQ(series.residuals, 97U);
  EXPECT_NEAR(series.autocorrelations.y.at(0), 0.18554929311, 1e-7);
  EXPECT_NEAR(series.autocorrelations.y.at(2), -0.15026244558, 1e-7);
  EXPECT_EQ(series.observed.y.at(1), 581.86);
}

}  // namespace thetahat::testing

// Robust and quasi-likelihood errors. The values of CR2 are from R, by Bell and McCaffrey's (2002)
// formulas on the whole hat matrix of a weighted lm or a glm's working rows.
#include "end_to_end/intervals/sample.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* normal_line =
    "model = 't ~ normal(a + b*x, s)'\nparameters = ['a', 'b', 's']\n";
constexpr const char* poisson_line =
    "model = 'y ~ poisson(exp(a + b*x))'\nparameters = ['a', 'b']\n";
constexpr const char* by_site = "cluster = 'site'";

void expect_error(const Record& estimate, double se, double degrees_of_freedom) {
  EXPECT_RELATIVE(estimate.number("se"), se, 1e-6) << estimate.at("estimand");
  EXPECT_RELATIVE(estimate.number("df"), degrees_of_freedom, 1e-6) << estimate.at("estimand");
}

void expect_no_error(const Record& estimate) {
  for (const char* column : {"se", "lower", "upper", "df", "p_value"})
    EXPECT_EQ(estimate.at(column), "") << estimate.at("estimand") << ' ' << column;
}

TEST(Robust, IsHc2ForRowsAndCr2ForClustersByDefault) {
  for (const std::string estimator : {"mle", "least_squares"}) {
    const std::string method = fmt::format("{}estimator = '{}'\n", normal_line, estimator);
    const Trial rows = fit_sample("", method + "se = 'robust'");
    expect_error(rows.estimate("a"), 0.76832771326, 4.55022945223);
    expect_error(rows.estimate("b"), 0.60619562214, 6.05694485860);
    const Trial sites = fit_sample(by_site, method);
    expect_error(sites.estimate("a"), 0.65392463585, 2.81438839421);
    expect_error(sites.estimate("b"), 0.36896988291, 2.22659424377);
    EXPECT_EQ(sites.estimate("s").number("df"), 4);
  }
}

TEST(Robust, TakesTheWorkingRowsOfAGlm) {
  expect_error(fit_sample(by_site, poisson_line).estimate("b"), 0.49495834547, 3.38142906530);
  const Trial gamma =
      fit_sample(by_site, "model = 't ~ gamma(k, k/exp(a + b*x))'\nparameters = ['a', 'b', 'k']");
  expect_error(gamma.estimate("b"), 0.26558180321, 2.22659424377);
}

TEST(Robust, IsTheDefaultForWeightsThatAreNoCounts) {
  expect_error(fit_sample("weights = 'x'", normal_line).estimate("b"), 0.80404911666,
               6.66651416169);
}

// The clusters' sums of deviations, times sqrt(5/4)/12.
TEST(Robust, HasOneDegreeLessThanTheClustersWithoutWorkingRows) {
  const Trial trial =
      fit_sample(by_site, "estimator = 'erm'\nparameters = ['m']\nloss = '(t - m)^2'");
  expect_error(trial.estimate("m"), 0.67555115102, 4);
}

TEST(Robust, KeepsASlopeBesideAnInterceptForEachCluster) {
  const Trial trial =
      fit_sample(by_site, "model = 't ~ normal(m[site] + b*x, s)'\nparameters = ['m', 'b', 's']");
  expect_error(trial.estimate("b"), 0.31288253487, 1.83598415363);
  expect_no_error(trial.estimate("m[p]"));
  EXPECT_EQ(trial.fit().at("status"), "ok");
  EXPECT_THAT(trial.fit().at("message"), HasSubstr("a single cluster"));
}

// In R, with s a site's sum of deviations over sqrt(1 - its rows/112):
// sqrt(sum((s - mean(s))^2) + 100)/112.
TEST(Robust, CountsAPriorAsOneMoreUnit) {
  const Trial trial = fit_sample(by_site, R"-(
    estimator = "map"
    model = "t ~ normal(m, 1)"
    parameters = ["m"]
    prior = "m ~ normal(0, 0.1)")-");
  EXPECT_RELATIVE(trial.estimate("m").number("se"), 0.1107019539, 1e-6);
}

TEST(Sandwich, GivesNoErrorWhereItIsZeroByAlgebra) {
  for (const char* se : {"sandwich", "robust"}) {
    const Trial trial = fit_sample(
        by_site,
        fmt::format("model = 'y ~ poisson(exp(m[site]))'\nparameters = ['m']\nse = '{}'", se));
    for (const Record& estimate : trial.all("estimates")) expect_no_error(estimate);
  }
}

// The density of 2,001 evenly spaced values is 1, so their median has the error 1/(2 sqrt(n)).
TEST(Sandwich, EstimatesTheDensityAtAKink) {
  const Trial trial(R"-(
    data = { rows = 2001, simulate = "x = row/2000" }
    method = [
      { name = "loss", estimator = "erm", parameters = ["location"], loss = "abs(x - location)" },
      { name = "formula", model = "x ~ laplace", se = "sandwich" },
    ])-");
  for (const Record& estimate : trial.all("estimates", {{"estimand", "location"}}))
    EXPECT_RELATIVE(estimate.number("se"), 0.5 / std::sqrt(2001), 2e-3) << estimate.at("method");
}

// R's summary(glm(y ~ x, quasipoisson)).
TEST(Dispersion, IsQuasiLikelihood) {
  const Record slope =
      fit_sample("", fmt::format("{}se = 'dispersion'", poisson_line)).estimate("b");
  expect_error(slope, 0.39135432917, 10);
  EXPECT_RELATIVE(slope.number("p_value"), 0.0022863887215, 1e-5);
}

TEST(Dispersion, IsRefusedWithoutAMeanAndAVariance) {
  const Trial trial = fit_sample(
      "", "estimator = 'erm'\nparameters = ['m']\nloss = '(t - m)^2'\nse = 'dispersion'");
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_THAT(trial.outcome.err, HasSubstr("a dispersion needs one outcome"));
}

// The Hessian of 12 (mean((t - m)^2)/2 + m^2) is 36.
TEST(Penalty, HasOnlyTheErrorsThatAreAskedFor) {
  const std::string ridge =
      "estimator = 'erm'\nparameters = ['m']\nloss = '(t - m)^2/2'\npenalty = 'm^2'\n";
  expect_no_error(fit_sample("", ridge).estimate("m"));
  EXPECT_RELATIVE(fit_sample("", ridge + "se = 'observed'").estimate("m").number("se"), 1.0 / 6,
                  1e-9);
}

TEST(Clusters, AreNeverIgnoredInSilence) {
  const Trial moments = fit_sample(by_site, "model = 't ~ gamma'\nestimator = 'moments'");
  expect_no_error(moments.estimate("shape"));
  EXPECT_THAT(moments.fit().at("message"), HasSubstr("no errors for clusters"));
  const Trial parametric = fit_sample(by_site, "model = 't ~ gamma'\ninterval = 'parametric'");
  EXPECT_THAT(parametric.outcome.err, HasSubstr("these have clusters"));
}

}  // namespace
}  // namespace thetahat::testing

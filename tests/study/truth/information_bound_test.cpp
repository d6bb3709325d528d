// Cramér-Rao bounds, against the inverse of each family's Fisher information in closed form.
#include "study/truth/information_bound.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "study/truth/compiled_method.hpp"

namespace thetahat::testing {
namespace {

using std::numbers::egamma;
using std::numbers::pi;
using Bounds = std::map<std::string, double>;

constexpr int sample_size = 20;

/// `simulate` may be followed by more lines of [data].
Bounds bounds_of(const std::string& constants, const std::string& simulate,
                 const std::string& method, int replications = 100) {
  const CompiledMethod compiled(fmt::format(
      "replications = {}\nconstants = {{ {} }}\n[data]\nrows = {}\nsimulate = {}\n[[method]]\n{}",
      replications, constants, sample_size, simulate, method));
  const std::vector<double> bounds = truth::information_bounds(
      compiled.context, compiled.estimands, compiled.truths, compiled.slots_fitted, compiled.kept);
  Bounds by_name;
  for (std::size_t i = 0; i < bounds.size(); ++i) by_name[compiled.estimands[i].name] = bounds[i];
  return by_name;
}

void expect_bounds(const Bounds& found, const Bounds& for_one_row, double tolerance = 1e-7) {
  for (const auto& [name, bound] : for_one_row)
    EXPECT_NEAR(sample_size * found.at(name), bound, tolerance * bound) << name;
}

Bounds bounds_of_family(const std::string& constants, const std::string& call) {
  return bounds_of(constants, "'x ~ " + call + "'",
                   "model = 'x ~ " + call.substr(0, call.find('(')) + "'");
}

TEST(Bound, MatchesTheTextbookForEachFamily) {
  expect_bounds(bounds_of_family("mean = 1e6, sd = 3", "normal(mean, sd)"),
                {{"mean", 9}, {"sd", 4.5}});
  const double trigamma = pi * pi / 6 - 1;  // of 2
  expect_bounds(bounds_of_family("shape = 2, rate = 3", "gamma(shape, rate)"),
                {{"shape", 2 / (2 * trigamma - 1)}, {"rate", 9 * trigamma / (2 * trigamma - 1)}});
  expect_bounds(
      bounds_of_family("shape = 2, scale = 3", "weibull(shape, scale)"),
      {{"shape", 24 / (pi * pi)}, {"scale", 2.25 * (1 + 6 * std::pow((1 - egamma) / pi, 2))}});
  expect_bounds(bounds_of_family("location = 1, scale = 2", "laplace(location, scale)"),
                {{"location", 4}, {"scale", 4}});
  expect_bounds(bounds_of_family("location = 1, scale = 2", "cauchy(location, scale)"),
                {{"location", 8}, {"scale", 8}});
  expect_bounds(bounds_of_family("scale = 1, shape = -0.3", "generalized_pareto(scale, shape)"),
                {{"scale", 2 * 0.7}, {"shape", 0.7 * 0.7}});
  expect_bounds(bounds_of_family("rate = 4", "exponential(rate)"), {{"rate", 16}});
  expect_bounds(bounds_of_family("rate = 3.5", "poisson(rate)"), {{"rate", 3.5}});
  expect_bounds(bounds_of("m = 8, p = 0.3", "'x ~ binomial(m, p)'",
                          "model = 'x ~ binomial(m, p)'\nparameters = ['p']\nknown = ['m']"),
                {{"p", 0.21 / 8}});
}

// Vector outcomes have their information simulated, from 200,000 rows here: to about 0.6%.
TEST(Bound, RespectsSimplexesAndSymmetry) {
  expect_bounds(bounds_of_family("p = [0.2, 0.3, 0.5]", "categorical(p)"),
                {{"p[0]", 0.16}, {"p[1]", 0.21}, {"p[2]", 0.25}});
  expect_bounds(bounds_of("mean = [0, 1], covariance = [[2, 0.5], [0.5, 1]]",
                          "'x ~ multivariate_normal(mean, covariance)'",
                          "model = 'x ~ multivariate_normal'", 5000),
                {{"mean[0]", 2}, {"covariance[0,0]", 8}, {"covariance[1,0]", 2 + 0.25}}, 0.03);
}

TEST(Bound, PaysForNuisanceValuesUnlessTheyAreKnown) {
  const std::string simulate = "'x ~ gamma(shape, rate)'";
  expect_bounds(bounds_of("shape = 2, rate = 3", simulate,
                          "model = 'x ~ gamma(shape, r)'\nparameters = ['r']\nknown = ['shape']\n"
                          "truth = { r = 'rate' }"),
                {{"r", 4.5}});
  // `pick` is no unknown, which must not make `shape` pass for known.
  const double trigamma = pi * pi / 6 - 1;
  expect_bounds(bounds_of("shape = 2, rate = 3, pick = 1", "'x ~ gamma([1, shape][pick], rate)'",
                          "estimator = 'statistic'\nderive.rate = 'mean(x)/var(x)'"),
                {{"rate", 9 * trigamma / (2 * trigamma - 1)}});
}

// sd^2 (X'X)^-1, or its expectation's inverse; the information is simulated.
TEST(Bound, OfARegressionFollowsItsCovariates) {
  const std::string method = "model = 'y ~ normal(a + b*x, s)'\nparameters = ['a', 'b', 's']";
  const std::string constants = "a = 1, b = 2, s = 3";
  expect_bounds(bounds_of(constants, "'x = row; y ~ normal(a + b*x, s)'", method, 5000),
                {{"a", 9 * 123.5 / 33.25}, {"b", 9 / 33.25}, {"s", 4.5}}, 0.03);
  expect_bounds(bounds_of(constants, "'x ~ normal(1, 2); y ~ normal(a + b*x, s)'", method, 5000),
                {{"a", 9 * 5 / 4.0}, {"b", 9 / 4.0}, {"s", 4.5}}, 0.03);
}

TEST(Bound, IsAbsentWhereItDoesNotHoldOrIsNotKnown) {
  const std::string mean_of_x = "estimator = 'statistic'\nderive.m = 'mean(x)'";
  expect_bounds(bounds_of("m = 2", "'x ~ normal(m, 1)'", mean_of_x), {{"m", 1}});
  for (const char* simulate : {
           "'x ~ uniform(0, m)'",
           "'x ~ pareto(m, 3)'",
           "'x ~ generalized_pareto(m, -0.55)'",  // infinite information
           "'x ~ gev(m, 1, -0.55)'",
           "'t ~ exponential(m); x = min(t, 1)'",
           "'u ~ normal(0, 1); x ~ normal(m + u, 1)'",
           "'g = floor(row/4); u[g] ~ normal(0, 1); x ~ normal(m + u[g], 1)'",
           "'x ~ normal(m, 1)'\nwhere = 'x > 0'",
           "'x ~ normal(m + u, 1)'\ndraw = 'u ~ normal(0, 1)'",
       }) {
    const Bounds bounds = bounds_of("m = 2", simulate, mean_of_x);
    EXPECT_TRUE(std::isnan(bounds.at("m"))) << simulate;
  }
}

}  // namespace
}  // namespace thetahat::testing

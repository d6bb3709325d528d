// Against algebra, unless a test names another source.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "inference/intervals/bootstrap_interval.hpp"
#include "inference/intervals/delta_method.hpp"
#include "inference/intervals/profile.hpp"
#include "support/known_function.hpp"

namespace thetahat::intervals {
namespace {

constexpr graph::Bounds positive{0, infinity};
constexpr double z = 1.959963984540054;

/// One estimand of a function's minimum.
struct Profiled {
  Profiled(const std::string& code, std::vector<compiler::Parameter> parameters,
           const std::string& estimand, graph::Bounds domain)
      : function(code, std::move(parameters)),
        estimands{{.value = function.node(estimand), .domain = domain}},
        solution(function.solve_from(std::vector(function.parameters.size(), 1.0))) {
    DeltaMethod(function.evaluator, estimands)
        .compute(solution.parameters, solution.covariance, &estimate);
    search.anchor(function, std::vector(solution.point.size(), 1.0).data());
    profile.begin(function, solution.point, solution.value, solution.termination.active_bounds);
  }

  testing::KnownFunction function;
  std::vector<model::Estimand> estimands;
  solve::Solution solution;
  Estimate estimate;
  solve::Search search{function.transform, testing::bundled_optimizer("newton")};
  Profile profile{function.graph, function.evaluator, search, estimands};
};

constexpr auto two_means = "(a - 6)^2/2 + 2*(b - 3)^2";  // Their errors are 1 and 0.5.

TEST(DeltaMethod, GivesTheErrorOfARatio) {
  const Profiled ratio(two_means, {{"a"}, {"b"}}, "a/b", {});
  EXPECT_NEAR(ratio.estimate.value, 2, 1e-12);
  EXPECT_NEAR(ratio.estimate.se, std::sqrt(2.0) / 3, 1e-12);
}

TEST(WaldInterval, IsSymmetricInTheLogOrTheLogit) {
  Estimate rate{2, 1}, probability{0.2, 0.08};
  CriticalValue two(std::erf(std::sqrt(2.0)));
  set_wald_interval(rate, positive, infinity, two);
  EXPECT_NEAR(rate.lower, 2 / std::exp(1), 1e-14);
  EXPECT_NEAR(rate.upper, 2 * std::exp(1), 1e-14);
  set_wald_interval(probability, {0, 1}, infinity, two);
  EXPECT_NEAR(probability.lower, 1 / (1 + 4 * std::exp(1)), 1e-14);
  EXPECT_NEAR(probability.upper, 1 / (1 + 4 / std::exp(1)), 1e-14);
}

TEST(Profile, OfARatioOfNormalMeansIsFiellers) {
  Profiled ratio(two_means, {{"a"}, {"b"}}, "a/b", {});
  ASSERT_TRUE(ratio.profile.set_interval(0, {z}, ratio.estimate));
  // The roots of (6 - 3t)^2 = z^2 (1 + t^2/4).
  const double square = 9 - z * z / 4, root = std::sqrt(18 * 18 - square * (36 - z * z));
  EXPECT_NEAR(ratio.estimate.lower, (18 - root) / square, 1e-7);
  EXPECT_NEAR(ratio.estimate.upper, (18 + root) / square, 1e-7);
}

TEST(Profile, TracesThatRatiosCurve) {
  Profiled ratio(two_means, {{"a"}, {"b"}}, "a/b", {});
  const std::vector<Profile::Point> curve = ratio.profile.trace(0, ratio.estimate, 5);
  ASSERT_GT(curve.size(), 20);
  EXPECT_TRUE(std::ranges::is_sorted(curve, {}, &Profile::Point::estimand));
  EXPECT_GT(std::min(curve.front().rise, curve.back().rise), 5);
  for (const auto [t, rise] : curve)
    EXPECT_NEAR(rise, std::pow(6 - 3 * t, 2) / (1 + t * t / 4) / 2, 1e-8) << t;
}

TEST(Profile, StartsFromABound) {
  // No events in an exposure of 5.
  Profiled rate("5*r", {{"r", positive}}, "r", positive);
  rate.estimate = {0};
  ASSERT_TRUE(rate.profile.set_interval(0, {z}, rate.estimate));
  EXPECT_EQ(rate.estimate.lower, 0);
  EXPECT_NEAR(rate.estimate.upper, z * z / 10, 1e-7);
}

TEST(Profile, HasAnInfiniteEndWhereItLevelsOff) {
  Profiled mean("(exp(-m) - 1)^2/2", {{"m"}}, "m", {});
  ASSERT_TRUE(mean.profile.set_interval(0, {z}, mean.estimate));
  EXPECT_NEAR(mean.estimate.lower, -std::log1p(z), 1e-7);
  EXPECT_EQ(mean.estimate.upper, infinity);
}

std::vector<double> one_to(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1);
  return values;
}

TEST(BootstrapInterval, TakesThePercentilesOf999Values) {
  std::vector<double> values = one_to(999);
  Estimate estimate{500};
  ASSERT_TRUE(set_bootstrap_interval(estimate, values, 0.95, std::nullopt));
  EXPECT_NEAR(estimate.lower, 25, 1e-9);
  EXPECT_NEAR(estimate.upper, 975, 1e-9);
  EXPECT_NEAR(estimate.se, std::sqrt(999 * 1000 / 12.0), 1e-9);
}

TEST(BootstrapInterval, AcceleratesByTheSkewOfTheInfluences) {
  Acceleration acceleration;
  acceleration.add(4, 3);  // Less their mean, the influences are -1, -1, -1 and 3.
  acceleration.add(8, 1);
  const double a = 24 / (6 * std::pow(12, 1.5));
  EXPECT_NEAR(acceleration.value(), a, 1e-14);

  std::vector<double> values = one_to(999);
  Estimate estimate{500};
  ASSERT_TRUE(set_bootstrap_interval(estimate, values, 0.95, a));
  EXPECT_NEAR(estimate.lower, 500 * std::erfc(z / (1 + a * z) / std::sqrt(2)), 1e-9);

  Estimate outside{0};
  EXPECT_FALSE(set_bootstrap_interval(outside, values, 0.95, a));
}

}  // namespace
}  // namespace thetahat::intervals

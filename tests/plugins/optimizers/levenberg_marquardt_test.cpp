// The problems are from Moré, Garbow and Hillstrom (1981), unless a test says otherwise.
#include <gmock/gmock.h>

#include <cmath>

#include "plugins/optimizers/harness.hpp"

namespace thetahat::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;

Outcome solve(const Squares& squares, const Vector& start) {
  return Optimizer("levenberg_marquardt", {{{"tolerance"}, 1e-10}})
      .minimize_squares(squares, start);
}

/// Läuchli's matrix, whose cross product rounds to a singular one.
TEST(LevenbergMarquardt, SolvesAnIllConditionedLinearProblemInOneStep) {
  const auto lauchli = [](const Vector& x) {
    return Residuals{{x[0] + x[1] - 3, 1e-8 * (x[0] - 1), 1e-8 * (x[1] - 2)},
                     {1, 1e-8, 0, 1, 0, 1e-8}};
  };
  const Outcome outcome = solve(lauchli, {0, 0});
  EXPECT_THAT(outcome.point, ElementsAre(DoubleNear(1, 1e-7), DoubleNear(2, 1e-7)));
  EXPECT_EQ(outcome.iterations, 1);
}

TEST(LevenbergMarquardt, FollowsRosenbrocksValley) {
  const auto valley = [](const Vector& x) {
    return Residuals{{10 * (x[1] - x[0] * x[0]), 1 - x[0]}, {-20 * x[0], -1, 10, 0}};
  };
  const Outcome outcome = solve(valley, {-1.2, 1});
  EXPECT_THAT(outcome.point, ElementsAre(DoubleNear(1, 1e-9), DoubleNear(1, 1e-9)));
  EXPECT_LT(outcome.iterations, 60);
}

TEST(LevenbergMarquardt, IsIndifferentToBrownsBadScales) {
  const auto brown = [](const Vector& x) {
    return Residuals{{x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2}, {1, 0, x[1], 0, 1, x[0]}};
  };
  EXPECT_THAT(solve(brown, {1, 1}).point,
              ElementsAre(DoubleNear(1e6, 1e-6), DoubleNear(2e-6, 1e-15)));
}

/// Exact values of 200 (1 - exp(-t / 2)). From this start a long step takes the rate to where the
/// curve no longer changes with it.
TEST(LevenbergMarquardt, KeepsOffAPlateau) {
  const auto saturation = [](const Vector& x) {
    Residuals at{Vector(6), Vector(12)};
    for (int i = 0; i < 6; ++i) {
      const double t = 1 + 1.5 * i;
      at.values[i] = 200 * std::expm1(-t / 2) - x[0] * std::expm1(-x[1] * t);
      at.jacobian[i] = -std::expm1(-x[1] * t);
      at.jacobian[6 + i] = x[0] * t * std::exp(-x[1] * t);
    }
    return at;
  };
  EXPECT_THAT(solve(saturation, {1, 1}).point,
              ElementsAre(DoubleNear(200, 1e-7), DoubleNear(0.5, 1e-9)));
}

/// The first undamped step lands below 0.
TEST(LevenbergMarquardt, StepsBackFromAnInfeasiblePoint) {
  const auto logarithm = [](const Vector& x) { return Residuals{{std::log(x[0])}, {1 / x[0]}}; };
  EXPECT_NEAR(solve(logarithm, {100}).point[0], 1, 1e-9);
}

TEST(LevenbergMarquardt, EndsWhenTheColumnsAreDependent) {
  const auto sum = [](const Vector& x) {
    return Residuals{{x[0] + x[1] - 1, x[0] + x[1] - 3}, {1, 1, 1, 1}};
  };
  const Vector point = solve(sum, {0, 0}).point;
  EXPECT_NEAR(point[0] + point[1], 2, 1e-12);
}

}  // namespace
}  // namespace thetahat::testing

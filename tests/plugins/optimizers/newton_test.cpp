#include <gmock/gmock.h>

#include <cmath>

#include "plugins/optimizers/problems.hpp"

namespace thetahat::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;

Outcome newton(const Function& function, const Vector& start) {
  return Optimizer("newton", {}, start.size()).minimize(function, start);
}

void expect_solved_within(std::size_t evaluations, const Problem& unscaled) {
  const Problem problem = unscaled.scaled();
  const Outcome outcome = newton(problem.function, problem.start);
  EXPECT_LT(problem.standard_errors_off(outcome.point), 2e-6) << unscaled.start.back();
  EXPECT_LE(outcome.visited.size(), evaluations) << unscaled.start.back();
  EXPECT_EQ(outcome.point, outcome.visited.back());
}

TEST(Newton, SolvesAQuadraticInOneStepFromAnyDistance) {
  expect_solved_within(2, quadratic(1, 0, 1e6));
  expect_solved_within(2, quadratic(10, 0.9, 500));
  expect_solved_within(2, quadratic(5, 1 - 1e-9, 500));
  expect_solved_within(2, quadratic(300, 0.5, 10));
}

TEST(Newton, EvaluatesOnceIfItStartsAtTheOptimum) {
  expect_solved_within(1, quadratic(3, 0.5, 1e-8));
}

TEST(Newton, NeedsFewEvaluationsFromAFairStart) {
  expect_solved_within(5, normal_likelihood(3.1, 0.75));
  expect_solved_within(30, rosenbrock());
}

TEST(Newton, RecoversFromAScaleThatIsOffByManyOrders) {
  expect_solved_within(30, poisson_likelihood(-50));
  expect_solved_within(60, poisson_likelihood(50));
  expect_solved_within(60, normal_likelihood(3, 20));
  expect_solved_within(100, normal_likelihood(1e4, 0));
  expect_solved_within(100, normal_likelihood(-100, -10));
  expect_solved_within(100, normal_likelihood(1e3, 15));
}

TEST(Newton, LeavesASaddleEvenWithNoGradientAcrossIt) {
  for (const double x : {0.0, 0.5, 100.0}) {
    const Outcome outcome = newton(saddle(x, 0).function, {x, 0});
    EXPECT_NEAR(outcome.point[0], 0, 1e-6);
    EXPECT_NEAR(std::abs(outcome.point[1]), 1, 1e-6);
    EXPECT_LE(outcome.iterations, 15);
  }
}

TEST(Newton, LeavesASaddleThatTheDiagonalDoesNotShow) {
  const auto function = [](const Vector& p) -> Evaluation {
    const double x = p[0];
    const double y = p[1];
    return {x * y + (std::pow(x, 4) + std::pow(y, 4)) / 4,
            {y + x * x * x, x + y * y * y},
            {3 * x * x, 1, 1, 3 * y * y}};
  };
  EXPECT_NEAR(function(newton(function, {0, 0}).point).value, -0.5, 1e-12);
}

TEST(Newton, StaysOutOfFlatDirections) {
  for (const double unused_curvature : {0.0, -1e-18}) {
    const auto function = [=](const Vector& p) -> Evaluation {
      const double gap = 0.7 * p[0] + 0.9 * p[1] - 260;
      return {gap * gap / 2,
              {0.7 * gap, 0.9 * gap, 0},
              {0.49, 0.63, 0, 0.63, 0.81, 0, 0, 0, unused_curvature}};
    };
    const Outcome outcome = newton(function, {0, 0, 0});
    EXPECT_LT(function(outcome.point).value, 1e-12);
    EXPECT_THAT(outcome.point, ElementsAre(DoubleNear(0, 200), DoubleNear(0, 200), 0));
    EXPECT_LE(outcome.iterations, 8);
  }
}

TEST(Newton, ReachesACurvedRidgeOfMinima) {
  const auto function = [](const Vector& p) -> Evaluation {
    const double gap = p[0] * p[1] - 6;
    const double cross = p[0] * p[1] + gap;
    return {
        1e4 + gap * gap / 2, {gap * p[1], gap * p[0]}, {p[1] * p[1], cross, cross, p[0] * p[0]}};
  };
  for (const Vector& start : {Vector{1, 1}, Vector{5, 4}, Vector{0.1, 9}, Vector{0, 0}}) {
    const Outcome outcome = newton(function, start);
    EXPECT_NEAR(outcome.point[0] * outcome.point[1], 6, 1e-5);
    EXPECT_THAT(outcome.point, Each(DoubleNear(0, 30)));
    EXPECT_LE(outcome.iterations, 40);
  }
}

TEST(Newton, WalksTowardsAnInfimumUntilTheDecrementIsSmall) {
  const auto function = [](const Vector& p) -> Evaluation {
    const double tail = std::exp(-p[0]);
    return {1e5 + tail + p[1] * p[1] / 2, {-tail, p[1]}, {tail, 0, 0, 1}};
  };
  // The decrement is the tail, which it leaves once that is under 10^-12. Each step is 1 long.
  const double enough = 12 * std::log(10);
  EXPECT_THAT(newton(function, {0, 3}).point,
              ElementsAre(DoubleNear(enough + 0.5, 0.5), DoubleNear(0, 1e-12)));
}

TEST(Newton, CrossesALongStretchWithoutCurvature) {
  const auto huber = [](const Vector& p) -> Evaluation {
    const double gap = p[0] - 1e6;
    if (std::abs(gap) < 1) return {gap * gap / 2, {gap}, {1}};
    return {std::abs(gap) - 0.5, {std::copysign(1.0, gap)}, {0}};
  };
  const Outcome outcome = newton(huber, {0});
  EXPECT_NEAR(outcome.point[0], 1e6, 1e-6);
  EXPECT_LE(outcome.iterations, 60);
}

TEST(Newton, TrustsTheGradientWhereValuesAreNoise) {
  for (int trial = 0; trial < 50; ++trial) {
    const Problem problem = normal_likelihood(2 + 0.04 * trial, 1).scaled();
    const auto noisy = [&](const Vector& point) {
      Evaluation at = problem.function(point);
      at.value += 1e-4 * jitter(point);
      return at;
    };
    EXPECT_LT(problem.standard_errors_off(newton(noisy, problem.start).point), 2e-6);
  }
}

TEST(Newton, GivesUpSoonWhereTheGradientIsNoiseToo) {
  for (int trial = 0; trial < 50; ++trial) {
    const Problem problem = normal_likelihood(2 + 0.04 * trial, 1).scaled();
    const auto noisy = [&](const Vector& point) {
      Evaluation at = problem.function(point);
      at.value += 1e-9 * jitter(point);
      for (double& slope : at.gradient) slope += 1e-4 * jitter({slope, at.value});
      return at;
    };
    const Outcome outcome = newton(noisy, problem.start);
    EXPECT_LT(problem.standard_errors_off(outcome.point), 5e-4);
    EXPECT_LE(outcome.iterations, 50);
  }
}

TEST(Newton, TreatsDerivativesThatAreNotFiniteAsInfeasible) {
  const auto function = [](const Vector& p) -> Evaluation {
    if (p[0] <= 0) return {-5, {1}, {NAN}};
    return barrier(1).function(p);
  };
  EXPECT_NEAR(newton(function, {20}).point[0], 1, 1e-6);
}

TEST(Newton, DoesNotSettleOnAPlateauThatALongStepLandsOn) {
  const auto well = [](const Vector& p) -> Evaluation {
    const double x = p[0];
    if (x < -20) return {-7, {0}, {0}};
    const double depth = 10 * std::exp(-x * x / 2);
    return {-depth, {x * depth}, {(1 - x * x) * depth}};
  };
  EXPECT_NEAR(newton(well, {0.999}).point[0], 0, 1e-6);
}

TEST(Newton, ReturnsToARefusedPointThatProvesTheBest) {
  const auto well = [](const Vector& p) -> Evaluation {
    const double x = p[0];
    if (x < -400) return {-11, {0}, {0}};
    const double depth = 10 * std::exp(-x * x / 2);
    return {-depth, {x * depth}, {(1 - x * x) * depth}};
  };
  EXPECT_EQ(well(newton(well, {0.999}).point).value, -11);
}

}  // namespace
}  // namespace thetahat::testing

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "plugins/optimizers/problems.hpp"

namespace thetahat::testing {
namespace {

class EveryOptimizer : public ::testing::TestWithParam<std::string> {
 protected:
  Problem as_given(const Problem& problem) const {
    return optimizer_.searches_unit_cube() ? problem.in_unit_cube() : problem.scaled();
  }

  void expect_solved(const Problem& original, double standard_errors = 1e-5) {
    const Problem problem = as_given(original);
    const Outcome outcome = optimizer_.minimize(problem.function, problem.start);
    EXPECT_LT(problem.standard_errors_off(outcome.point), standard_errors)
        << problem.name << " from " << original.start.back();
    EXPECT_GT(outcome.iterations, 0);
  }

  Optimizer optimizer_{GetParam()};
};

TEST_P(EveryOptimizer, SolvesProblemsInOneDimension) {
  expect_solved(quadratic(1, 0, 300).raised_by(1e3));
  expect_solved(poisson_likelihood(0));
  expect_solved(poisson_likelihood(5));
}

TEST_P(EveryOptimizer, SolvesQuadraticsWithBadConditioning) {
  expect_solved(quadratic(2, 0.9999, 100).raised_by(1e3));
  expect_solved(quadratic(5, 0.99, 100).raised_by(1e3));
  expect_solved(quadratic(10, 0.5, 10).raised_by(1e3));
}

TEST_P(EveryOptimizer, FollowsRosenbrocksValley) { expect_solved(rosenbrock().raised_by(1e3)); }

TEST_P(EveryOptimizer, MaximisesALikelihoodOfAnyUsualSize) {
  for (const double offset : {0.0, 1e4, 1e5}) {
    expect_solved(normal_likelihood(0, 0).raised_by(offset));
    expect_solved(normal_likelihood(3.1, 0.7).raised_by(offset));
  }
}

TEST_P(EveryOptimizer, RecoversFromAStartThatGivesTheWrongScale) {
  for (Problem problem : {poisson_likelihood(-20), poisson_likelihood(20),
                          normal_likelihood(10, -5), normal_likelihood(10, 8)}) {
    problem.reach = 25;
    expect_solved(problem);
  }
}

TEST_P(EveryOptimizer, ComesCloseEnoughForTheHostDespiteRoundingNoise) {
  Problem problem = normal_likelihood(0, 0).raised_by(1e5);
  problem.function = [exact = problem.function](const Vector& point) {
    Evaluation at = exact(point);
    at.value *= 1 + 1e-13 * jitter(point);
    return at;
  };
  expect_solved(problem, 3e-4);
}

TEST_P(EveryOptimizer, KeepsOutOfAnInfeasibleRegion) {
  expect_solved(barrier(1).raised_by(1e3));
  expect_solved(barrier(3).raised_by(1e3));
}

TEST_P(EveryOptimizer, PassesASaddle) {
  const Problem problem = as_given(saddle(2, 1e-3));
  const Outcome outcome = optimizer_.minimize(problem.function, problem.start);
  EXPECT_LT(problem.function(outcome.point).value, 5e-11);
}

TEST_P(EveryOptimizer, EndsWhereTheObjectiveHasNoMinimum) {
  Problem problem = quadratic(2, 0, 10);
  problem.function = [bowl = problem.function](const Vector& point) {
    Evaluation at = bowl(point);
    if (at.value < 4) at.value = -INFINITY;
    return at;
  };
  problem = optimizer_.searches_unit_cube() ? problem.in_unit_cube() : problem;
  const Outcome outcome = optimizer_.minimize(problem.function, problem.start);
  EXPECT_EQ(problem.function(outcome.point).value, -INFINITY);
  EXPECT_EQ(outcome.point, outcome.visited.back());
}

TEST_P(EveryOptimizer, StaysPutOnAConstantObjective) {
  const auto constant = [](const Vector&) { return Evaluation{7, Vector(2), Vector(4)}; };
  const Outcome outcome = optimizer_.minimize(constant, {0.5, 0.5});
  EXPECT_EQ(outcome.point, Vector({0.5, 0.5}));
  EXPECT_LT(outcome.visited.size(), 1000);
}

TEST_P(EveryOptimizer, ReturnsTheBestPointSeenWhenItRunsOutOfIterations) {
  const Problem problem = as_given(rosenbrock());
  for (double limit = 1; limit <= 15; ++limit) {
    const Outcome outcome = Optimizer(GetParam(), {{{"max_iterations"}, limit}})
                                .minimize(problem.function, problem.start);
    EXPECT_EQ(outcome.iterations, limit);
    for (const Vector& point : outcome.visited) {
      EXPECT_LE(problem.function(outcome.point).value, problem.function(point).value) << limit;
    }
  }
}

TEST_P(EveryOptimizer, WorksLessForALooserTolerance) {
  const Problem problem = as_given(rosenbrock());
  const Outcome loose =
      Optimizer(GetParam(), {{{"tolerance"}, 0.01}}).minimize(problem.function, problem.start);
  EXPECT_LT(loose.iterations, optimizer_.minimize(problem.function, problem.start).iterations);
  EXPECT_LT(problem.standard_errors_off(loose.point), 1);
}

TEST_P(EveryOptimizer, GivesTheSameBitsWhateverItSolvedBefore) {
  const Problem problem = as_given(rosenbrock());
  const Outcome first = optimizer_.minimize(problem.function, problem.start);
  expect_solved(barrier(3));
  const Outcome second = optimizer_.minimize(problem.function, problem.start);
  EXPECT_EQ(first.point, second.point);
  EXPECT_EQ(first.visited, second.visited);
}

INSTANTIATE_TEST_SUITE_P(Bundled, EveryOptimizer,
                         ::testing::Values("newton", "gradient_descent", "lbfgs", "nelder_mead",
                                           "bobyqa", "crs"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace thetahat::testing

#include <gmock/gmock.h>

#include <cmath>

#include "plugins/optimizers/problems.hpp"

namespace thetahat::testing {
namespace {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::Le;

/// Rastrigin's function, with a local minimum every 0.2 and the deepest at 0.7 on each axis.
Evaluation ripples(const Vector& point) {
  double value = 0;
  for (const double coordinate : point) {
    const double x = 5 * (coordinate - 0.7);
    value += 3 * x * x - 10 * std::cos(2 * M_PI * x);
  }
  return {value};
}

TEST(Crs, FindsTheDeepestOfManyMinima) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    for (const Vector& start : {Vector{0.1}, Vector{0.1, 0.3}}) {
      EXPECT_THAT(Optimizer("crs").minimize(ripples, start, seed).point,
                  Each(DoubleNear(0.7, 1e-6)));
    }
  }
}

TEST(Crs, ReachesAFaceOfTheCubeAndNeverLeavesIt) {
  const auto slope = [](const Vector& p) -> Evaluation {
    return {30 * (p[0] - p[1]) + 500 * (p[2] - 0.99) * (p[2] - 0.99)};
  };
  const Outcome outcome = Optimizer("crs").minimize(slope, {0.5, 0.5, 0.5});
  EXPECT_THAT(outcome.point,
              ElementsAre(DoubleNear(0, 1e-11), DoubleNear(1, 1e-11), DoubleNear(0.99, 3e-7)));
  EXPECT_THAT(outcome.visited, Each(Each(AllOf(Ge(0), Le(1)))));
}

TEST(Crs, TakesItsRandomnessFromAllOfTheSeed) {
  Optimizer crs("crs");
  const auto path = [&](std::uint64_t seed) { return crs.minimize(ripples, {0.1}, seed).visited; };
  EXPECT_EQ(path(1), path(1));
  EXPECT_NE(path(1), path(2));
  EXPECT_NE(path(1), path(1 + (std::uint64_t{1} << 40)));
}

}  // namespace
}  // namespace thetahat::testing

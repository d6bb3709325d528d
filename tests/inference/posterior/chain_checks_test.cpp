#include "inference/posterior/chain_checks.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "inference/posterior/normal_points.hpp"

namespace thetahat {

using namespace posterior;

namespace {

/// Autoregressions on Park and Miller's generator, which R can repeat exactly.
class Chains {
 public:
  std::vector<double> next(int length, int chains, double memory, double shift) {
    std::vector<double> draws;
    for (int chain = 0; chain < chains; ++chain) {
      double x = 0;
      for (int i = 0; i < length; ++i) {
        state_ = state_ * 16807 % 2147483647;
        x = memory * x + static_cast<double>(state_) / 2147483647 - 0.5;
        draws.push_back(x + shift * chain);
      }
    }
    return draws;
  }

 private:
  std::int64_t state_ = 12345;
};

void expect_figures(const std::vector<double>& draws, std::size_t chains, ChainFigures wanted) {
  const ChainFigures found = ChainChecker(chains, draws.size() / chains).check(draws);
  EXPECT_NEAR(found.rhat, wanted.rhat, 1e-10);
  EXPECT_NEAR(found.bulk_ess, wanted.bulk_ess, 1e-7);
  EXPECT_NEAR(found.tail_ess, wanted.tail_ess, 1e-7);
}

// rhat, ess_bulk and ess_tail of the R package posterior 1.3.
TEST(ChainChecks, MatchR) {
  Chains chains;
  expect_figures(chains.next(200, 4, 0, 0), 4, {0.9994414208394, 847.436174852, 844.8735499676});
  expect_figures(chains.next(101, 3, 0.9, 0), 3, {1.295695696745, 8.334736177436, 63.39712757365});
  expect_figures(chains.next(300, 2, -0.6, 0), 2, {1.000352352799, 1666.89075023, 618.0308647696});
  expect_figures(chains.next(60, 4, 0.5, 0.3), 4, {1.390649384607, 10.34551824569, 56.21436716078});
  std::vector<double> tied = chains.next(150, 4, 0.7, 0);
  for (double& draw : tied) draw = std::round(3 * draw);
  expect_figures(tied, 4, {1.009460888729, 156.3355423908, 267.2204722239});
}

TEST(ChainChecks, SayNothingOfEqualDraws) {
  EXPECT_TRUE(std::isnan(ChainChecker(2, 50).check(std::vector<double>(100, 3.0)).rhat));
}

// E exp(z/2) = exp(1/8) for a standard normal z.
TEST(NormalPoints, IntegrateToThreeDigitsInAnyDimension) {
  for (const std::size_t dimension : {1, 2, 5, 30}) {
    const WeightedPoints points = normal_points(dimension, 8192);
    double mean = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double z =
          (points[i][0] + points[i][dimension - 1]) / (dimension == 1 ? 2 : std::sqrt(2));
      mean += points.weights[i] * std::exp(z / 2);
    }
    EXPECT_NEAR(mean, std::exp(1.0 / 8), 1e-3) << dimension;
  }
}

}  // namespace
}  // namespace thetahat

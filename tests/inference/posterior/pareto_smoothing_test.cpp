#include "inference/posterior/pareto_smoothing.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace thetahat::posterior {
namespace {

/// A normal row of sd 1, whose mean takes 1,000 quantiles of normal(0, 0.6) in a scrambled order.
RowPrediction row_with(double outcome) {
  constexpr int draws = 1000;
  LeftOutRow row(draws);
  for (int d = 1; d <= draws; ++d) {
    const double mean = 0.6 * numerics::normal_quantile((d * 383 % draws + 0.5) / draws);
    row.add(-std::pow(outcome - mean, 2) / 2 - std::log(2 * std::numbers::pi) / 2);
  }
  return row.finish();
}

// The pointwise figures of loo() and waic() in R's loo 2.9.0.
TEST(ParetoSmoothing, AgreesWithR) {
  struct Reference {
    double outcome, elpd_loo, p_loo, p_waic, k;
  };
  for (const Reference& wanted :
       {Reference{0.3, -1.20993572256267, 0.10419355523099, 0.09619029776916, 0.39825739789214},
        Reference{2.5, -5.8391217532651, 2.4684747349047, 2.3131227074851, 0.8032087992822},
        Reference{6, -26.23955009855, 11.81675087591, 13.01989854986, 1.58440665626}}) {
    const RowPrediction found = row_with(wanted.outcome);
    EXPECT_NEAR(found.elpd_loo, wanted.elpd_loo, 1e-9);
    EXPECT_NEAR(found.log_density - found.elpd_loo, wanted.p_loo, 1e-9);
    EXPECT_NEAR(found.variance, wanted.p_waic, 1e-9);
    EXPECT_NEAR(found.pareto_k, wanted.k, 1e-9);
  }
}

TEST(ParetoSmoothing, ARowThatNoParameterMovesKeepsItsDensity) {
  for (const int draws : {1, 400}) {
    LeftOutRow row(draws);
    for (int d = 0; d < draws; ++d) row.add(-900);
    const RowPrediction found = row.finish();
    EXPECT_DOUBLE_EQ(found.elpd_loo, -900);
    EXPECT_EQ(found.variance, 0);
    EXPECT_TRUE(std::isnan(found.pareto_k));
  }
}

}  // namespace
}  // namespace thetahat::posterior

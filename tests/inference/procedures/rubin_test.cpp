#include "inference/procedures/rubin.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace thetahat::testing {
namespace {

const std::vector<double> firsts{1.2, 1.5, 0.9, 1.4}, first_variances{0.09, 0.11, 0.1, 0.12};

TEST(Rubin, PoolsAnEstimateAsMiceDoes) {
  std::vector<intervals::Estimate> estimates;
  estimates.reserve(firsts.size());
  for (std::size_t i = 0; i < firsts.size(); ++i)
    estimates.push_back(
        {.value = firsts[i], .se = std::sqrt(first_variances[i]), .degrees_of_freedom = 20});
  intervals::CriticalValue critical_value(0.95);
  const intervals::Estimate pooled = procedures::pooled(estimates, {}, critical_value);
  // From pool.scalar of mice 3.19.0.
  EXPECT_NEAR(pooled.value, 1.25, 1e-14);
  EXPECT_NEAR(pooled.se, 0.4387482194, 1e-9);
  EXPECT_NEAR(pooled.degrees_of_freedom, 5.907813923, 1e-8);
}

TEST(Rubin, PoolsATestAsMitmlDoes) {
  const std::vector<double> seconds{0.3, 0.1, 0.6, 0.5}, covariances{0.01, 0.02, 0, 0.01},
      variances{0.04, 0.05, 0.04, 0.06};
  std::vector<intervals::Restrictions> fits;
  fits.reserve(firsts.size());
  for (std::size_t i = 0; i < firsts.size(); ++i)
    fits.push_back({{firsts[i], seconds[i]},
                    {first_variances[i], covariances[i], covariances[i], variances[i]},
                    {}});
  const auto test = intervals::wald_test(procedures::pooled(fits)).value_or(intervals::Estimate{});
  // From D1 of mitml 0.4.5.
  EXPECT_NEAR(test.value, 3.715542807, 1e-8);
  EXPECT_NEAR(test.denominator, 8.862960959, 1e-8);
}

}  // namespace
}  // namespace thetahat::testing

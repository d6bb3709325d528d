#include "thetahat/probability.hpp"

#include <gtest/gtest.h>

namespace thetahat::sdk {
namespace {

TEST(Probability, MatchesR) {
  EXPECT_NEAR(normal_cdf(-30) / 4.906713927148187e-198, 1, 1e-11);
  EXPECT_NEAR(normal_cdf(-1.5) / 0.06680720126885807, 1, 1e-11);
  EXPECT_NEAR(normal_cdf(0.3) / 0.6179114221889527, 1, 1e-11);
  EXPECT_NEAR(normal_quantile(1e-40) / -13.31092137142517, 1, 1e-11);
  EXPECT_NEAR(normal_quantile(0.025) / -1.959963984540054, 1, 1e-11);
  EXPECT_NEAR(normal_quantile(0.7) / 0.5244005127080407, 1, 1e-11);
  EXPECT_NEAR(t_cdf(1, -300) / 0.001061029024220486, 1, 1e-11);
  EXPECT_NEAR(t_cdf(2.5, -1) / 0.2020305136391368, 1, 1e-11);
  EXPECT_NEAR(t_cdf(37.9, 1.5) / 0.9290502635513528, 1, 1e-11);
  EXPECT_NEAR(t_cdf(4000, -9) / 1.708377379925077e-19, 1, 1e-11);
  EXPECT_NEAR(t_quantile(1, 0.025) / -12.70620473617471, 1, 1e-11);
  EXPECT_NEAR(t_quantile(3.3, 1e-06) / -73.79075971759821, 1, 1e-11);
  EXPECT_NEAR(t_quantile(60, 0.975) / 2.00029782201426, 1, 1e-11);
  EXPECT_NEAR(chi_squared_survival(1, 0.2) / 0.6547208460185769, 1, 1e-11);
  EXPECT_NEAR(chi_squared_survival(2, 200) / 3.720075976020836e-44, 1, 1e-11);
  EXPECT_NEAR(chi_squared_survival(45, 40) / 0.6832909089784149, 1, 1e-11);
  EXPECT_NEAR(chi_squared_cdf(10, 0.01) / 2.59333918983954e-14, 1, 1e-11);
  EXPECT_NEAR(chi_squared_quantile(1, 0.95) / 3.841458820694124, 1, 1e-11);
  EXPECT_NEAR(chi_squared_quantile(7, 1e-9) / 0.01082913362751704, 1, 1e-11);
}

}  // namespace
}  // namespace thetahat::sdk

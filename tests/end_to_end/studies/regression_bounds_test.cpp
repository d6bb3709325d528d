#include <gtest/gtest.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

/// At the truth the density's kernel has constant inputs, and must still give its derivatives.
TEST(Efficiency, OfARegressionWhoseFamilyHasAKernelIsNearOne) {
  const Trial trial(R"toml(
    replications = 600
    constants = { slope = 1, df = 4 }
    data = { rows = 1000, simulate = "x ~ normal(0, 1); y ~ student_t(df, slope*x, 1)" }
    [[method]]
    model = "y ~ student_t(df, slope*x, 1)"
    parameters = ["slope", "df"])toml");
  const Record efficiency =
      trial.one("performance", {{"estimand", "slope"}, {"measure", "efficiency"}});
  EXPECT_NEAR(efficiency.number("value"), 1, 4 * efficiency.number("mcse"));
}

}  // namespace
}  // namespace thetahat::testing

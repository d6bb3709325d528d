#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {
namespace {

TEST(ClassicalTests, IgnoreClustersOnlyIfToldTo) {
  const std::string test = method("m", "estimator = { name = 't_test', outcome = 'x' }");
  expect_refusal(sites + "cluster = 'site'" + test, "takes the rows as independent");
  EXPECT_EQ(figure(Trial(sites + "cluster = 'site'" + test + "se = 'observed'"), "test", "p_value"),
            figure(Trial(sites + test), "test", "p_value"));
}

}  // namespace
}  // namespace thetahat::testing

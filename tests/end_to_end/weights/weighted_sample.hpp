// The sample of the interval tests, under weights of each kind.
#pragma once

#include "end_to_end/intervals/sample.hpp"

namespace thetahat::testing {

using ::testing::HasSubstr;

/// The column w has counts that sum to 19, and is above 0 in 11 rows.
inline constexpr const char* counts = "weights = 'w'";

/// Weights that are no counts, in the ratios of w.
inline std::string scaled(double by) {
  return fmt::format("simulate = 'v = w*{}'\nweights = 'v'", by);
}

inline double estimate_of(const Trial& trial, const std::string& estimand) {
  return trial.estimate(estimand).number("estimate");
}

inline void expect_refused(const Trial& trial, const std::string& words) {
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_THAT(trial.outcome.err, HasSubstr(words));
}

}  // namespace thetahat::testing

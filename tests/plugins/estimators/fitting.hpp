// One method on a few columns, and what its fit should be.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "support/program.hpp"

namespace thetahat::testing {

using ::testing::HasSubstr;

/// `method` has the method's keys, `columns` the inline columns, and `data` other keys of [data].
inline Trial fitted(const std::string& method, const std::string& columns,
                    const std::string& data = "") {
  return Trial("[data]\n" + data + "\n[data.columns]\n" + columns + "\n[[method]]\nname = 'm'\n" +
               method);
}

/// Twelve points near a line.
inline constexpr const char* line_data =
    "x = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]\n"
    "y = [2.3, 1.9, 4.8, 4.1, 7.7, 5.2, 8.9, 9.4, 8.1, 13.6, 10.2, 14.9]";

inline void expect_estimate(const Trial& trial, const std::string& estimand, double estimate,
                            double share = 1e-9) {
  EXPECT_RELATIVE(trial.estimate(estimand).number("estimate"), estimate, share) << estimand;
}

inline void expect_error(const Trial& trial, const std::string& estimand, double se,
                         double share = 1e-7) {
  EXPECT_RELATIVE(trial.estimate(estimand).number("se"), se, share) << estimand;
}

inline void expect_status(const Trial& trial, const std::string& status,
                          const std::string& words = "") {
  EXPECT_EQ(trial.fit().at("status"), status) << trial.fit().at("message");
  EXPECT_THAT(trial.fit().at("message"), HasSubstr(words));
}

inline void expect_refusal(const Trial& trial, const std::string& words) {
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_THAT(trial.outcome.err, HasSubstr(words));
}

}  // namespace thetahat::testing

// One model fitted to inline or simulated data, by the built program.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "support/program.hpp"

namespace thetahat::testing {

/// `data` has the keys of [data], and `more` any other keys of the method.
inline Trial fitted(const std::string& data, const std::string& model,
                    const std::string& parameters, const std::string& more = "") {
  return Trial(fmt::format("[data]\n{}\n[[method]]\nname = 'm'\nmodel = '{}'\nparameters = {}\n{}",
                           data, model, parameters, more));
}

inline std::string simulating(const std::string& statements, int rows = 400) {
  return fmt::format("rows = {}\nsimulate = '{}'", rows, statements);
}

inline double estimate_of(const Trial& trial, const std::string& estimand) {
  return trial.estimate(estimand).number("estimate");
}

inline void expect_estimate(const Trial& trial, const std::string& estimand, double value,
                            double se) {
  EXPECT_RELATIVE(estimate_of(trial, estimand), value, 1e-7) << estimand;
  EXPECT_RELATIVE(trial.estimate(estimand).number("se"), se, 1e-5) << estimand;
}

/// Within 4.5 standard errors, each of which is below `most_se`.
inline void expect_recovered(const Trial& trial, const std::map<std::string, double>& truths,
                             double most_se = 0.6) {
  ASSERT_EQ(trial.fit().at("status"), "ok") << trial.fit().at("message");
  for (const auto& [estimand, truth] : truths) {
    const double se = trial.estimate(estimand).number("se");
    EXPECT_NEAR(estimate_of(trial, estimand), truth, 4.5 * se) << estimand;
    EXPECT_LT(se, most_se) << estimand;
  }
}

inline void expect_verdict(const Trial& trial, const std::string& status,
                           const std::string& phrase) {
  EXPECT_EQ(trial.fit().at("status"), status);
  EXPECT_THAT(trial.fit().at("message"), ::testing::HasSubstr(phrase));
}

inline void expect_refusal(const Trial& trial, const std::string& phrase) {
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_THAT(trial.outcome.err, ::testing::HasSubstr(phrase));
}

}  // namespace thetahat::testing

// Mixed models of the sleep study in configs/data.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "support/program.hpp"

namespace thetahat::testing {

inline const std::string sleep_study = "[data]\nfile = '" SOURCE_DIR "/configs/data/sleep.csv'\n";
/// The subjects then have unlike numbers of rows.
inline const std::string unbalanced = sleep_study + "where = 'reaction < 340'\n";

inline const std::string intercepts = R"toml(
[[method]]
model = "u[subject] ~ normal(0, tau); reaction ~ normal(a + b*days + u[subject], s)"
parameters = ["a", "b", "tau", "s"]
)toml";

inline const std::string slopes = R"toml(
[[method]]
model = """
(u[subject], v[subject]) ~ multivariate_normal(0, S)
reaction ~ normal(a + u[subject] + (b + v[subject])*days, s)
"""
parameters = ["a", "b", "S", "s"]
)toml";

inline const std::string binary = R"toml(
[[method]]
model = """
slow = reaction > 290
u[subject] ~ normal(0, tau)
slow ~ bernoulli(inv_logit(a + b*days + u[subject]))
"""
parameters = ["a", "b", "tau"]
)toml";

inline const std::string by_reml = "estimator = 'reml'\n";

inline std::string method_of(const std::string& model, const std::string& parameters) {
  return fmt::format("[[method]]\nmodel = '{}'\nparameters = {}\n", model, parameters);
}

inline double log_likelihood_of(const std::string& toml) {
  const Trial trial(toml);
  EXPECT_EQ(trial.outcome.status, 0) << trial.outcome.err << trial.outcome.out;
  return trial.fit().number("log_likelihood");
}

}  // namespace thetahat::testing

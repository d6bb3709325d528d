// A made-up trial of 40 rows. The figures that it is checked against are from R 4.5.3.
#pragma once

#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {

/// More keys of the data may follow.
inline const std::string sites =
    "[data]\nfile = '" SOURCE_DIR "/tests/end_to_end/power/sites.csv'\n";

inline std::string method(const std::string& name, const std::string& lines) {
  return "\n[[method]]\nname = '" + name + "'\n" + lines + "\n";
}

/// A column of an estimand of the last method that has one of that name.
inline double figure(const Trial& trial, const std::string& estimand, const std::string& column) {
  EXPECT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  const std::vector<Record> lines = trial.all("estimates", {{"estimand", estimand}});
  return lines.at(lines.size() - 1).number(column);
}

inline void expect_refusal(const std::string& toml, const std::string& words,
                           const Strings& options = {}) {
  const Trial trial(toml, {}, options);
  EXPECT_EQ(trial.outcome.status, 2) << toml;
  EXPECT_THAT(trial.outcome.err, ::testing::HasSubstr(words)) << toml;
}

}  // namespace thetahat::testing

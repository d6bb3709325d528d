#pragma once

#include <fmt/core.h>

#include <numbers>

#include "plugins/estimators/fitting.hpp"

namespace thetahat::testing {

struct Problem {
  std::string model, parameters, prior, columns;
  std::string more;  ///< other keys of the method, and tables after it
  std::string data;  ///< other keys of [data]

  Trial by(const std::string& estimator, const std::string& options = "") const {
    return fitted(
        fmt::format("model = \"{}\"\nparameters = {}\n{}estimator = {{ name = '{}'{}{} }}\n{}",
                    model, parameters, prior.empty() ? "" : "prior = \"" + prior + "\"\n",
                    estimator, options.empty() ? "" : ", ", options, more),
        columns, data);
  }
};

/// The same experiment again, with fixtures/users_bayes.cpp.
inline void run_with_users_plugins(Trial& trial) {
  trial.run({"--plugins", BUILD_DIR "/tests/fixtures/users_bayes.so"});
}

inline double log_evidence(const Trial& trial) { return trial.fit().number("log_evidence"); }

/// Each figure within `share` of the wanted posterior sd.
inline void expect_alike(const Trial& found, const Trial& wanted, double share) {
  ASSERT_EQ(found.fit().at("status"), "ok") << found.fit().at("message");
  for (const Record& line : wanted.all("estimates")) {
    const Record own = found.estimate(line.at("estimand"));
    for (const char* figure : {"estimate", "se", "lower", "upper"}) {
      const double slack =
          share * line.number("se") * (figure[0] == 'l' || figure[0] == 'u' ? 4 : 1);
      EXPECT_NEAR(own.number(figure), line.number(figure), slack)
          << line.at("estimand") << ' ' << figure;
    }
  }
}

}  // namespace thetahat::testing

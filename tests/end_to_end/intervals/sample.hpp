// Twelve made-up rows, and ways to write experiments on them.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "support/program.hpp"

namespace thetahat::testing {

inline constexpr const char* sample_csv = R"(site,g,w,x,y,t
p,a,1,0.2,0,1.3
q,b,2,1.1,3,0.4
r,c,1,2.3,9,5.1
s,a,3,0.7,1,2.2
t,b,1,1.9,2,0.9
p,c,0,3.0,40,7.7
q,a,2,2.6,11,3.5
r,b,1,0.4,4,0.2
s,c,1,1.5,0,1.8
t,a,4,2.1,5,9.6
p,b,1,2.8,17,2.9
q,c,2,0.9,1,0.7
)";

/// The same, with each row written as many times as its weight w.
inline std::string written_out() {
  std::istringstream lines(sample_csv);
  std::string all;
  for (std::string line; std::getline(lines, line);) {
    const int copies = all.empty() ? 1 : line[4] - '0';
    for (int i = 0; i < copies; ++i) all += line + '\n';
  }
  return all;
}

/// `data_keys` are further lines of [data], and `method` those of the first [[method]].
inline Trial fit_sample(const std::string& data_keys, const std::string& method,
                        const std::string& csv = sample_csv) {
  return Trial(fmt::format("[data]\nfile = 'd.csv'\n{}\n[[method]]\n{}", data_keys, method),
               {{"d.csv", csv}});
}

inline void expect_ends(const Record& estimate, double lower, double upper, double share) {
  EXPECT_RELATIVE(estimate.number("lower"), lower, share) << estimate.at("estimand");
  EXPECT_RELATIVE(estimate.number("upper"), upper, share) << estimate.at("estimand");
}

}  // namespace thetahat::testing

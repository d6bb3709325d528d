// Several models fitted to one set of data, in one run of the program.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/program.hpp"

namespace thetahat::testing {

struct Candidate {
  std::string model;
  std::string parameters;  ///< a TOML list or table, or empty for the family's own
  std::string further;     ///< more lines of the method
};

inline const std::string a_b = R"(["a", "b"])";
inline const std::string a_b_s = R"(["a", "b", "s"])";
inline const std::string profiled = R"(interval = "profile")";

class Fits {
 public:
  /// `data` is the experiment's [data] table.
  Fits(const std::string& data, std::vector<Candidate> candidates)
      : candidates_(std::move(candidates)), trial_(data + methods(), {}, {"--jobs", "1"}) {
    EXPECT_THAT(trial_.outcome.status, ::testing::AnyOf(0, 3)) << trial_.outcome.err;
  }

  std::size_t size() const { return candidates_.size(); }
  Record fit(std::size_t i) const { return trial_.fit({{"method", name(i)}}); }
  std::string message(std::size_t i) const { return fit(i).at("message"); }
  double number(std::size_t i, const std::string& estimand,
                const std::string& column = "estimate") const {
    return trial_.estimate(estimand, {{"method", name(i)}}).number(column);
  }

  void expect(std::size_t i, const std::string& status) const {
    EXPECT_EQ(fit(i).at("status"), status) << candidates_[i].model << ": " << message(i);
  }
  void expect_all(const std::string& status) const {
    for (std::size_t i = 0; i < size(); ++i) expect(i, status);
  }

 private:
  static std::string name(std::size_t i) { return fmt::format("m{}", i); }

  std::string methods() const {
    std::string text;
    for (std::size_t i = 0; i < size(); ++i) {
      const auto& [model, parameters, further] = candidates_[i];
      text += fmt::format("\n[[method]]\nname = '{}'\nmodel = '{}'\n{}\n", name(i), model, further);
      if (!parameters.empty()) text += "parameters = " + parameters + "\n";
    }
    return text;
  }

  std::vector<Candidate> candidates_;
  Trial trial_;
};

/// `x ~ family` for each.
inline std::vector<Candidate> each_of(const Strings& families) {
  std::vector<Candidate> candidates;
  for (const std::string& family : families) candidates.push_back({"x ~ " + family});
  return candidates;
}

/// `lines` are such as "x = [1, 2]".
inline std::string columns(const std::string& lines) { return "[data.columns]\n" + lines + "\n"; }

inline std::string simulated(int rows, const std::string& statements) {
  return fmt::format("[data]\nrows = {}\nsimulate = '{}'\n", rows, statements);
}

}  // namespace thetahat::testing

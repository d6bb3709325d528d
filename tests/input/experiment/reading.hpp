#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "base/errors/input_error.hpp"
#include "input/experiment/experiment.hpp"

namespace thetahat::testing {

inline const std::string some_data = "\n[data]\nrows = 5\nsimulate = 'x ~ normal(0, 1)'\n";
inline const std::string some_method = "\n[[method]]\nmodel = 'x ~ normal'\n";
inline const std::string the_rest = some_data + some_method;

inline experiment::Experiment read(const std::string& toml,
                                   const std::vector<std::string>& overrides = {}) {
  return experiment::read_experiment({"study/a.toml", toml, overrides});
}

/// The error's message, or nothing if the experiment is accepted.
inline std::string refusal(const std::string& toml,
                           const std::vector<std::string>& overrides = {}) {
  try {
    read(toml, overrides);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

/// `place` is "line:column".
inline auto says(const std::string& place, const std::string& words) {
  return ::testing::AllOf(::testing::StartsWith("study/a.toml:" + place + ":"),
                          ::testing::HasSubstr(words));
}

inline std::string marked(const Location& where) {
  return where.file->text.substr(where.offset, where.length);
}

template <typename Named>
std::vector<std::string> names_of(const std::vector<Named>& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Named& entry : entries) names.push_back(entry.name.text);
  return names;
}

}  // namespace thetahat::testing

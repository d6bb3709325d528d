// The two lines of JSON that pass for each data set. docs/commands.md describes them.
#pragma once

#include <stdexcept>
#include <string>
#include <thetahat/estimator.hpp>
#include <vector>

namespace thetahat::command {

/// The host writes counts out as rows, so a program need know nothing of weights.
std::string write_request(const sdk::Model& model, const sdk::Data& data,
                          const std::vector<std::string>& estimands, const sdk::FitResult& result);

/// Thrown for a line that is no answer at all. The program is then out of step.
struct NoAnswer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Adds the files that it names to `loaded`, even if it then throws: std::runtime_error with the
/// program's own error, or for an estimand that it leaves out.
void read_answer(const std::string& line, const std::vector<std::string>& estimands,
                 sdk::FitResult result, std::vector<std::string>& loaded);

}  // namespace thetahat::command

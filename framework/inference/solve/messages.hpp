// How a solve ended, in the user's terms: each message names the parameters at fault, and says what
// to try.
#pragma once

#include <span>
#include <string>

#include "inference/solve/solution.hpp"

namespace thetahat::solve {

/// What the user's method optimises, which decides the words and the advice.
enum class Criterion { likelihood, posterior, loss, own };

/// Empty for an interior optimum of which there is nothing to say.
std::string describe(const Termination& termination,
                     std::span<const compiler::Parameter> parameters, Criterion criterion);

/// What the user should know of the standard errors at an optimum among kinks, or nothing.
std::string describe(const CovarianceSource& source,
                     std::span<const compiler::Parameter> parameters);

}  // namespace thetahat::solve

// What the estimators share that take only some models.
#pragma once

#include <stdexcept>
#include <string>
#include <thetahat/math.hpp>

namespace thetahat {

using sdk::infinity;
using sdk::not_a_number;

[[noreturn]] inline void refuse(const std::string& reason) {
  throw std::invalid_argument(reason + R"(; change the model, or set estimator = "mle")");
}

}  // namespace thetahat

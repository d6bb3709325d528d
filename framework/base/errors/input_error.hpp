#pragma once

#include <stdexcept>
#include <string>

#include "base/errors/location.hpp"

namespace thetahat::errors {

/// A mistake in the command line, an experiment, a data file or a plugin: exit status 2. Any other
/// exception means that the run broke: exit status 1.
///
/// `what` is a lower-case phrase and `advice` says what to do; neither ends in a full stop.
class InputError : public std::runtime_error {
 public:
  InputError(const Location& where, const std::string& what, const std::string& advice = {})
      : std::runtime_error(annotate(where, what, advice)) {}
  explicit InputError(const std::string& what, const std::string& advice = {})
      : InputError(Location{}, what, advice) {}
};

}  // namespace thetahat::errors

namespace thetahat {
// Every layer speaks of this, so it needs no qualifier.
using errors::InputError;
}  // namespace thetahat

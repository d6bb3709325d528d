#pragma once

#include <gmock/gmock.h>

#include "base/errors/input_error.hpp"

namespace thetahat::testing {

/// Matches a function that throws an InputError with each of the phrases in its message.
template <class... Phrases>
auto refuses_with(const Phrases&... phrases) {
  return ::testing::ThrowsMessage<InputError>(::testing::AllOf(::testing::HasSubstr(phrases)...));
}

}  // namespace thetahat::testing

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace thetahat::errors {

/// How a fit ended. Stores hold these numbers, so they never change.
enum class Status : std::uint8_t {
  ok = 0,
  boundary = 1,
  no_maximum = 2,
  not_identified = 3,
  invalid_data = 4,
  not_converged = 5,
  error = 6,
  crashed = 7,
  timeout = 8,
};

inline constexpr std::array<std::string_view, 9> status_names{
    "ok",    "boundary", "no_maximum", "not_identified", "invalid_data", "not_converged",
    "error", "crashed",  "timeout"};

inline std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

/// Whether the fit came to an end of its own, and so has a record to compare with another.
inline bool has_numbers(Status status) {
  return status != Status::crashed && status != Status::timeout;
}

/// Whether the fit's estimates stand.
inline bool usable(Status status) { return status == Status::ok || status == Status::boundary; }

}  // namespace thetahat::errors

namespace thetahat {
// Every layer speaks of this, so it needs no qualifier.
using errors::Status;
}  // namespace thetahat

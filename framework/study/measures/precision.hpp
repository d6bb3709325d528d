// How many replications a scenario needs for a measure to be precise enough.
#pragma once

#include <optional>
#include <string>

#include "study/store/store.hpp"

namespace thetahat::measures {

/// Precision is checked only at multiples of this many replications.
inline constexpr std::uint64_t replications_a_look = 100;

/// The largest Monte Carlo error of the measure among a scenario's methods and estimands, if any
/// has the measure. A proportion's error is at least what the interval of Wilson (1927) implies,
/// since a proportion of 0 or 1 has a binomial error of 0.
std::optional<double> largest_error(const store::Store& store, const store::ScenarioEntry& scenario,
                                    std::uint64_t replications, const std::string& measure);

/// The number of replications at which to check next, if `error` is still above `target`. The
/// number follows from the results alone, so a run always stops at the same place.
std::uint64_t next_look(std::uint64_t replications, double error, double target);

}  // namespace thetahat::measures

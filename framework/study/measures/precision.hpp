// How many replications a scenario needs for a measure to be precise enough.
#pragma once

#include <optional>
#include <string>

#include "study/store/store.hpp"

namespace thetahat::measures {

/// The results are looked at only after whole multiples of this.
inline constexpr std::uint64_t replications_a_look = 100;

/// The largest Monte Carlo error of the measure among a scenario's methods and estimands, if any
/// has one. For a share it is at least what Wilson's interval implies, since a share of 0 or 1 has
/// a binomial error of 0.
std::optional<double> largest_error(const store::Store& store, const store::ScenarioEntry& scenario,
                                    std::uint64_t replications, const std::string& measure);

/// When to look next, if `replications` have left `error` above `target`. It follows from the
/// results alone, so a run stops at the same place every time.
std::uint64_t next_look(std::uint64_t replications, double error, double target);

}  // namespace thetahat::measures

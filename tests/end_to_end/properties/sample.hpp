// Random rows, with an outcome for each kind of model.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/program.hpp"

namespace thetahat::testing {

using Rows = std::vector<Record>;

/// The levels of the column g, in their sorted order.
inline const Strings regions{"east", "north", "south"};

/// THETAHAT_TEST_SEED, or 0.
std::uint64_t test_seed();

/// The covariates are x and g, the clusters `site`, and the weights `copies` (counts) and `share`
/// (no counts). Each row has an `id` of its own. Each `stream` gives other rows.
Rows random_rows(std::size_t count, std::uint64_t stream);

std::string csv_of(const Rows& rows);

}  // namespace thetahat::testing

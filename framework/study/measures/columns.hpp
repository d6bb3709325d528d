// Arithmetic on whole columns of results, in which NaN stands for none.
#pragma once

#include <cstddef>
#include <span>

namespace thetahat::measures {

using Column = std::span<const double>;

std::size_t count_present(Column values);
/// Moves those that are not NaN to the front, and gives them.
std::span<double> present(std::span<double> values);

/// How many of the intervals hold their own value, or the one value.
std::size_t count_holding(Column lower, Column upper, Column values);
std::size_t count_holding(Column lower, Column upper, double value);

// These write to `room`, and give it. It is as long as each column, and may be one of them.

std::span<double> copied(Column values, std::span<double> room);
/// a - b, where an infinity is at no distance from itself. NaN would drop the replication unseen.
std::span<double> differences(Column a, Column b, std::span<double> room);
/// NaN in place of each value whose `lower` and `upper` are no interval.
std::span<double> where_ordered(Column lower, Column upper, Column values, std::span<double> room);

}  // namespace thetahat::measures

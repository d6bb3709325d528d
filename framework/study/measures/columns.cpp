// The loops have no branches, so that the compiler makes vector code of them.
#include "study/measures/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/numerics/avx2_clones.hpp"

namespace thetahat::measures {
namespace {

ALSO_FOR_AVX2 std::size_t present_loop(Column values) {
  std::size_t count = 0;
  for (const double value : values) count += std::isnan(value) ? 0 : 1;
  return count;
}

ALSO_FOR_AVX2 std::size_t holding_each_loop(Column lower, Column upper, Column values) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < lower.size(); ++i)
    count += std::size_t{lower[i] <= values[i]} & std::size_t{values[i] <= upper[i]};
  return count;
}

ALSO_FOR_AVX2 std::size_t holding_one_loop(Column lower, Column upper, double value) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < lower.size(); ++i)
    count += std::size_t{lower[i] <= value} & std::size_t{value <= upper[i]};
  return count;
}

ALSO_FOR_AVX2 void difference_loop(Column a, Column b, std::span<double> room) {
  for (std::size_t i = 0; i < room.size(); ++i) {
    const double gap = a[i] - b[i];
    room[i] = a[i] == b[i] ? 0 : gap;
  }
}

ALSO_FOR_AVX2 void ordered_loop(Column lower, Column upper, Column values, std::span<double> room) {
  for (std::size_t i = 0; i < room.size(); ++i) {
    const double value = values[i];
    room[i] = lower[i] <= upper[i] ? value : std::numeric_limits<double>::quiet_NaN();
  }
}

}  // namespace

std::size_t count_present(Column values) { return present_loop(values); }

std::span<double> present(std::span<double> values) {
  if (count_present(values) == values.size()) return values;
  const auto is_nan = [](double value) { return std::isnan(value); };
  return {values.begin(), std::remove_if(values.begin(), values.end(), is_nan)};
}

std::size_t count_holding(Column lower, Column upper, Column values) {
  return holding_each_loop(lower, upper, values);
}

std::size_t count_holding(Column lower, Column upper, double value) {
  return holding_one_loop(lower, upper, value);
}

std::span<double> copied(Column values, std::span<double> room) {
  if (values.data() != room.data()) std::ranges::copy(values, room.begin());
  return room;
}

std::span<double> differences(Column a, Column b, std::span<double> room) {
  difference_loop(a, b, room);
  return room;
}

std::span<double> where_ordered(Column lower, Column upper, Column values, std::span<double> room) {
  ordered_loop(lower, upper, values, room);
  return room;
}

}  // namespace thetahat::measures

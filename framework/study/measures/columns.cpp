// The loops have no branches, so that the compiler makes vector code of them.
#include "study/measures/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/numerics/avx2_clones.hpp"

namespace thetahat::measures {

ALSO_FOR_AVX2 std::size_t count_present(Column values) {
  std::size_t count = 0;
  for (const double value : values) count += std::isnan(value) ? 0 : 1;
  return count;
}

std::span<double> present(std::span<double> values) {
  if (count_present(values) == values.size()) return values;
  const auto is_nan = [](double value) { return std::isnan(value); };
  return {values.begin(), std::remove_if(values.begin(), values.end(), is_nan)};
}

ALSO_FOR_AVX2 std::size_t count_holding(Column lower, Column upper, Column values) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < lower.size(); ++i)
    count += std::size_t{lower[i] <= values[i]} & std::size_t{values[i] <= upper[i]};
  return count;
}

ALSO_FOR_AVX2 std::size_t count_holding(Column lower, Column upper, double value) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < lower.size(); ++i)
    count += std::size_t{lower[i] <= value} & std::size_t{value <= upper[i]};
  return count;
}

std::span<double> copied(Column values, std::span<double> room) {
  if (values.data() != room.data()) std::ranges::copy(values, room.begin());
  return room;
}

ALSO_FOR_AVX2 std::span<double> differences(Column a, Column b, std::span<double> room) {
  for (std::size_t i = 0; i < room.size(); ++i) {
    const double gap = a[i] - b[i];
    room[i] = a[i] == b[i] ? 0 : gap;
  }
  return room;
}

ALSO_FOR_AVX2 std::span<double> where_ordered(Column lower, Column upper, Column values,
                                              std::span<double> room) {
  for (std::size_t i = 0; i < room.size(); ++i) {
    const double value = values[i];
    room[i] = lower[i] <= upper[i] ? value : std::numeric_limits<double>::quiet_NaN();
  }
  return room;
}

}  // namespace thetahat::measures

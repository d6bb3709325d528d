// The order in which to factor a large symmetric matrix that is mostly zeros.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace thetahat::sdk {

/// The rows by their number of entries that are not 0, from the fewest. The levels of a factor then
/// come first, as a diagonal block that `factor_ldl` passes over. Nothing if the matrix is small or
/// dense, so that its own order serves.
inline std::vector<std::size_t> elimination_order(const double* matrix, std::size_t size) {
  constexpr std::size_t fewest_rows = 64;
  if (size < fewest_rows) return {};
  std::vector<std::size_t> zeros(size), order(size);
  for (std::size_t i = 0; i < size; ++i)
    zeros[i] =
        static_cast<std::size_t>(std::count(matrix + i * size, matrix + (i + 1) * size, 0.0));
  if (2 * std::accumulate(zeros.begin(), zeros.end(), std::size_t{0}) < size * size) return {};
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t i, std::size_t j) { return zeros[i] > zeros[j]; });
  return order;
}

}  // namespace thetahat::sdk

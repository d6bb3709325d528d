// A symmetric matrix is kept as its lower triangle, row after row: [0,0], [1,0], [1,1], [2,0], ...
#pragma once

#include <algorithm>
#include <cstddef>

namespace thetahat::distributions {

constexpr std::size_t triangle_size(std::size_t side) { return side * (side + 1) / 2; }

constexpr std::size_t triangle_place(std::size_t i, std::size_t j) {
  return triangle_size(std::max(i, j)) + std::min(i, j);
}

/// For a triangle without its diagonal: [1,0], [2,0], [2,1], ...
constexpr std::size_t place_below_diagonal(std::size_t i, std::size_t j) {
  return triangle_size(std::max(i, j) - 1) + std::min(i, j);
}

constexpr std::size_t triangle_side(std::size_t size) {
  std::size_t side = 0;
  while (triangle_size(side) < size) ++side;
  return side;
}

}  // namespace thetahat::distributions

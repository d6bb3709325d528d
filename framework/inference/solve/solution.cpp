#include "inference/solve/solution.hpp"

#include <algorithm>

#include "base/numerics/matrix.hpp"

namespace thetahat::solve {

void Covariance::set_from_root(std::span<const double> point_root,
                               const model::Transform& transform) {
  const std::size_t n = transform.dimension();
  const std::size_t size = transform.parameters().size();
  root.resize(n * size);
  for (std::size_t k = 0; k < n; ++k) transform.push_change(&point_root[k * n], &root[k * size]);
  matrix.resize(size * size);
  numerics::cross_product(root, size, matrix.data());
}

void Covariance::set_to_none() {
  std::ranges::fill(matrix, not_a_number);
  root.clear();
}

}  // namespace thetahat::solve

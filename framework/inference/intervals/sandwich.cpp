#include "inference/intervals/sandwich.hpp"

#include <algorithm>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/matrix.hpp"

namespace thetahat::intervals {
namespace {

using Score = model::RowScores::Score;

/// a b, where a 0 in `a` masks anything: a parameter on a bound may have an infinite score.
std::vector<double> masked_product(const std::vector<double>& a, const std::vector<double>& b,
                                   std::size_t size) {
  std::vector<double> product(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t k = 0; k < size; ++k) {
      if (a[i * size + k] == 0) continue;
      for (std::size_t j = 0; j < size; ++j)
        product[i * size + j] += a[i * size + k] * b[k * size + j];
    }
  }
  return product;
}

/// Both V and the meat M are symmetric, so V M V = V (V M)'.
void wrap_matrix(std::vector<double> meat, std::size_t size, solve::Covariance& covariance) {
  const std::vector<double> half = masked_product(covariance.matrix, meat, size);
  for (std::size_t i = 0; i < half.size(); ++i) meat[i] = half[i % size * size + i / size];
  covariance.matrix = masked_product(covariance.matrix, meat, size);
}

/// With B the covariance's root, the meat of the scores B s is near the identity, however collinear
/// the parameters are.
void add_whitened_product(const Score& score, const std::vector<double>& root, std::size_t size,
                          std::vector<double>& whitened, std::vector<double>& meat) {
  const std::size_t rank = whitened.size();
  for (std::size_t k = 0; k < rank; ++k) {
    whitened[k] = 0;
    for (const std::uint32_t i : score.parameters) {
      const double entry = root[k * size + i];
      if (entry != 0) whitened[k] += entry * score.by_parameter[i];
    }
  }
  for (std::size_t k = 0; k < rank; ++k) {
    for (std::size_t l = 0; l < rank; ++l)
      meat[k * rank + l] += score.count * (whitened[k] * whitened[l]);
  }
}

/// With C'C for the whitened meat, the sandwich is (C B)'(C B).
void wrap_root(std::vector<double> meat, std::size_t size, solve::Covariance& covariance) {
  std::vector<double>& root = covariance.root;
  const std::size_t rank = root.size() / size;
  sdk::take_root(meat.data(), rank);
  for (std::size_t k = 0; k < rank; ++k) {
    for (std::size_t j = 0; j < size; ++j) {
      double entry = 0;
      for (std::size_t l = k; l < rank; ++l) entry += meat[k * rank + l] * root[l * size + j];
      root[k * size + j] = entry;
    }
  }
  numerics::cross_product(root, size, covariance.matrix.data());
}

}  // namespace

bool make_sandwich(model::RowScores& scores, std::span<const double> parameters,
                   solve::Covariance& covariance) {
  const std::size_t size = parameters.size();
  const bool has_root = !covariance.root.empty();
  const std::size_t rank = has_root ? covariance.root.size() / size : size;
  std::vector<double> meat(rank * rank), whitened(rank);
  const std::size_t units = scores.for_each(parameters, [&](const Score& score) {
    has_root ? add_whitened_product(score, covariance.root, size, whitened, meat)
             : add_outer_product(score, size, meat.data());
  });
  if (scores.is_clustered() && units < 2) return false;
  (has_root ? wrap_root : wrap_matrix)(std::move(meat), size, covariance);
  return true;
}

}  // namespace thetahat::intervals

#include "inference/marginal/generalised_inverse.hpp"

#include <cmath>
#include <optional>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/dense.hpp"

namespace thetahat::marginal {
namespace {

/// The others determine a coefficient if they explain all but this part of its information.
constexpr double least_own_information = 1e3 * sdk::negligible_pivot;

}  // namespace

/// The quick way for a large matrix. Gives false if a coefficient may have to be left out.
bool GeneralisedInverse::sweep(const auto& entry, std::size_t size) {
  const std::size_t stride = numerics::dense_stride(size);
  numerics::Buffer matrix(size * stride), scratch;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) matrix[i * stride + j] = entry(i, j);
  }
  log_determinant = numerics::sweep(matrix.data(), size, size, scratch);
  if (std::isnan(log_determinant)) return false;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      inverse[i * size + j] = inverse[j * size + i] = -matrix[i * stride + j];
    if (!(inverse[i * (size + 1)] * entry(i, i) * least_own_information < 1)) return false;
  }
  rank = static_cast<double>(size);
  return true;
}

void GeneralisedInverse::invert(const double* entries, std::size_t stride, double scale,
                                std::size_t size) {
  const auto entry = [=](std::size_t i, std::size_t j) { return entries[i * stride + j] / scale; };
  inverse.resize(size * size);
  if (size >= numerics::fewest_columns_to_multiply && sweep(entry, size)) return;
  rank = log_determinant = 0;
  factors_.resize(size * size);
  sdk::factor_ldl(size, entry, factors_.data(),
                  [this](double pivot, double diagonal) -> std::optional<double> {
                    if (!(pivot > least_own_information * diagonal)) return 0;
                    log_determinant += std::log(pivot);
                    ++rank;
                    return 1 / pivot;
                  });
  inverse.assign(size * size, 0.0);
  for (std::size_t i = 0; i < size; ++i) {
    inverse[i * size + i] = 1;
    sdk::solve_ldl(size, factors_.data(), &inverse[i * size]);
  }
}

}  // namespace thetahat::marginal

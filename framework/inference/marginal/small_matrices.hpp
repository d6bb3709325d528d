// Square matrices of one level's variables, row after row. A size is a number, or a constant of
// `with_width`.
#pragma once
#include <cmath>
#include <cstddef>
#include <thetahat/sizes.hpp>

namespace thetahat::marginal {

template <class Body>
[[gnu::always_inline]] inline auto with_width(std::size_t width, Body body) {
  return width == 1 ? body(std::integral_constant<std::size_t, 1>())
                    : sdk::with_size<2>(width, body);
}

/// Replaces a symmetric matrix's lower triangle by its Cholesky factor, and clears the rest.
/// `adjust(k, pivot)` gives the pivot to use. Gives the product of those, or 0 unless all are
/// positive.
template <class Adjust>
inline double take_cholesky(auto n, double* matrix, Adjust adjust) {
  double determinant = 1;
  for (std::size_t j = 0; j < n; ++j) {
    double pivot = matrix[j * n + j];
    for (std::size_t k = 0; k < j; ++k) pivot -= matrix[j * n + k] * matrix[j * n + k];
    pivot = adjust(j, pivot);
    if (!(pivot > 0)) return 0;
    determinant *= pivot;
    matrix[j * n + j] = std::sqrt(pivot);
    for (std::size_t i = j + 1; i < n; ++i) {
      double entry = matrix[i * n + j];
      for (std::size_t k = 0; k < j; ++k) entry -= matrix[i * n + k] * matrix[j * n + k];
      matrix[i * n + j] = entry / matrix[j * n + j];
      matrix[j * n + i] = 0;
    }
  }
  return determinant;
}

inline double take_cholesky(auto n, double* matrix) {
  return take_cholesky(n, matrix, [](std::size_t /*k*/, double pivot) { return pivot; });
}

/// Inverts a lower triangular matrix in place.
inline void invert_lower(auto n, double* lower) {
  for (std::size_t i = 0; i < n; ++i) {
    const double reciprocal = 1 / lower[i * n + i];
    for (std::size_t j = 0; j < i; ++j) {
      double sum = 0;
      for (std::size_t k = j; k < i; ++k) sum += lower[i * n + k] * lower[k * n + j];
      lower[i * n + j] = -sum * reciprocal;
    }
    lower[i * n + i] = reciprocal;
  }
}

/// result = T' S T, for a symmetric S, which it may replace. With `IsTransposed`, T S T'.
template <bool IsTransposed = false>
inline void take_congruence(auto n, const double* t, const double* s, double* scratch,
                            double* result) {
  const auto factor = [&](std::size_t k, std::size_t j) {
    return t[IsTransposed ? j * n + k : k * n + j];
  };
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k < n; ++k) sum += s[i * n + k] * factor(k, j);
      scratch[i * n + j] = sum;
    }
  }
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k < n; ++k) sum += factor(k, i) * scratch[k * n + j];
      result[i * n + j] = sum;
    }
  }
}

}  // namespace thetahat::marginal

// Against exact arithmetic.
#include "base/numerics/matrix.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <thetahat/linear_algebra.hpp>

namespace thetahat {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

/// min(i, j), from 1. Its root is a triangle of ones, and its inverse is the second difference.
std::vector<double> brownian_covariance(std::size_t n) {
  std::vector<double> matrix(n * n);
  for (std::size_t i = 0; i < n * n; ++i) matrix[i] = std::min(i / n, i % n) + 1;
  return matrix;
}

TEST(Cholesky, InvertsAtEverySizeWhetherUnrolledOrNot) {
  for (std::size_t n = 1; n <= 12; ++n) {
    std::vector<double> inverse(n * n), scratch(n * n), expected(n * n);
    for (std::size_t i = 0; i < n; ++i) {
      expected[i * n + i] = i + 1 < n ? 2 : 1;
      if (i > 0) expected[i * n + i - 1] = expected[(i - 1) * n + i] = -1;
    }
    EXPECT_DOUBLE_EQ(numerics::invert_positive_definite(brownian_covariance(n).data(), n,
                                                        inverse.data(), scratch.data()),
                     1.0 / n);
    EXPECT_THAT(inverse, Pointwise(DoubleNear(1e-13), expected)) << n;
  }
}

TEST(Cholesky, InvertsUnequalPivots) {
  const std::vector<double> matrix{4, 2, 2, 2, 10, 7, 2, 7, 21};  // The determinant is 576.
  std::vector<double> inverse(9), scratch(9), expected{161, -28, -6, -28, 80, -24, -6, -24, 36};
  for (double& entry : expected) entry /= 576;
  numerics::invert_positive_definite(matrix.data(), 3, inverse.data(), scratch.data());
  EXPECT_THAT(inverse, Pointwise(DoubleNear(1e-15), expected));
}

TEST(Cholesky, RefusesAnIndefiniteMatrix) {
  const std::vector<double> matrix{1, 2, 2, 1};
  std::vector<double> inverse(4), scratch(4);
  EXPECT_EQ(numerics::invert_positive_definite(matrix.data(), 2, inverse.data(), scratch.data()),
            0);
}

TEST(Cholesky, GivesADependentVariableARowOfZerosInTheRoot) {
  // The second variable is half of the first.
  std::vector<double> matrix{4, 2, 6, 2, 1, 3, 6, 3, 25};
  sdk::take_root(matrix.data(), 3);
  EXPECT_THAT(matrix, Pointwise(DoubleNear(1e-15), std::vector<double>{2, 1, 3, 0, 0, 0, 0, 0, 4}));
}

}  // namespace
}  // namespace thetahat

#include "base/numerics/dense.hpp"

#include <algorithm>

#include "base/numerics/at_each_width.hpp"

namespace thetahat::testing {
namespace {

// The matrix min(i, j) + 1 has the determinant 1, and an inverse with -1 beside a diagonal of 2s
// that ends in 1.
TEST(Dense, SweepInvertsAMatrixOfAnySizeWithTheSameBitsAtEachWidth) {
  for (const std::size_t size : {1, 7, 8, 9, 61, 300}) {
    at_each_width([size] {
      const std::size_t stride = numerics::dense_stride(size);
      numerics::Buffer matrix(size * stride), scratch, triangle;
      for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j <= i; ++j) matrix[i * stride + j] = static_cast<double>(j + 1);
      }
      EXPECT_NEAR(numerics::sweep(matrix.data(), size, size, scratch), 0, 1e-9);
      double worst = 0;
      for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
          const double inverse = j + 1 == i ? -1 : j < i ? 0 : i + 1 < size ? 2 : 1;
          worst =
              std::max(worst, std::abs(triangle.emplace_back(matrix[i * stride + j]) + inverse));
        }
      }
      EXPECT_LT(worst, 1e-9) << size;
      return triangle;
    });
  }
}

}  // namespace
}  // namespace thetahat::testing

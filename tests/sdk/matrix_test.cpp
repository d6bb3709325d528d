#include <gtest/gtest.h>

#include <array>
#include <thetahat/matrix.hpp>

namespace thetahat::sdk {
namespace {

// Exactly L L', for the rows of L: (2), (6, 1) and (-8, 5, 3).
constexpr std::array<double, 9> entries{4, 12, -16, 12, 37, -43, -16, -43, 98};

TEST(Matrix, IsFactoredAndInverted) {
  const Matrix a(3, 3, entries.data());
  const Cholesky factors(a);
  ASSERT_TRUE(factors);
  EXPECT_NEAR(factors.log_determinant(), std::log(36), 1e-13);
  EXPECT_NEAR(factors.root()(2, 1), 5, 1e-13);
  const Matrix error = factors.inverse() * a - Matrix::identity(3),
               square = factors.root() * factors.root().transposed() - a;
  for (std::size_t k = 0; k < entries.size(); ++k)
    EXPECT_NEAR(std::abs(error.data()[k]) + std::abs(square.data()[k]), 0, 1e-11);
}

TEST(Matrix, RefusesWhatIsSingularOrDoesNotFit) {
  const Matrix x(3, 1, entries.data());
  EXPECT_FALSE(Cholesky(x * x.transposed()));
  EXPECT_THROW(Cholesky(x * x.transposed()).inverse(), std::domain_error);
  EXPECT_THROW(x * x, std::invalid_argument);
}

}  // namespace
}  // namespace thetahat::sdk

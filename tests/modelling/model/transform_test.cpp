// The transform's derivatives are compared with central differences.
#include "modelling/model/transform.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "base/numerics/matrix.hpp"

namespace thetahat::model {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;
using Numbers = std::vector<double>;

constexpr double step = 1e-5;

/// One parameter for each kind of bound, then a simplex of three, then a 2 by 2 covariance.
class EveryKind : public ::testing::Test {
 protected:
  Numbers parameters_at(const Numbers& at) {
    Numbers result(values.size());
    transform.to_parameters(at.data(), result.data());
    return result;
  }

  Numbers moved(std::size_t coordinate, double by) const {
    Numbers result = point;
    result[coordinate] += by;
    return result;
  }

  /// A row for each coordinate.
  std::vector<Numbers> differenced_jacobian() {
    std::vector<Numbers> jacobian;
    for (std::size_t j = 0; j < n; ++j) {
      Numbers& row = jacobian.emplace_back(parameters_at(moved(j, step)));
      const Numbers below = parameters_at(moved(j, -step));
      for (std::size_t i = 0; i < row.size(); ++i) row[i] = (row[i] - below[i]) / (2 * step);
    }
    return jacobian;
  }

  /// Of the sum over i of (i + 1) x[i]^2 / 2.
  void derivatives_at(const Numbers& at, Numbers& gradient, Numbers& hessian) {
    Numbers by_parameter = parameters_at(at), second(values.size() * values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      by_parameter[i] *= second[i * values.size() + i] = i + 1.0;
    gradient.resize(n);
    hessian.resize(n * n);
    transform.pull_back(by_parameter.data(), second.data(), gradient.data(), hessian.data());
  }

  void SetUp() override { transform.from_parameters(values.data(), point.data()); }

  const std::vector<compiler::Parameter> parameters{{"real"},
                                                    {"above", {2, infinity}},
                                                    {"below", {-infinity, 1}},
                                                    {"between", {-1, 3}},
                                                    {"p", {0, 1}},
                                                    {"q", {0, 1}},
                                                    {"r", {0, 1}},
                                                    {"S11", {0, infinity}},
                                                    {"S21"},
                                                    {"S22", {0, infinity}}};
  const Numbers values{-0.7, 2.5, -3, 0.2, 0.2, 0.5, 0.3, 4, 1, 2};
  Transform transform{parameters, {{4, 5, 6}}, {{7, 8, 9}}};
  const std::size_t n = transform.dimension();
  Numbers point = Numbers(n);
};

TEST_F(EveryKind, GoesThereAndBack) {
  EXPECT_EQ(n, 9);
  EXPECT_THAT(parameters_at(point), Pointwise(DoubleNear(1e-14), values));
  EXPECT_DOUBLE_EQ(point[1], std::log(0.5));
  EXPECT_DOUBLE_EQ(point[3], std::log(1.2 / 2.8));
}

TEST_F(EveryKind, PullsBackBothDerivatives) {
  const std::vector<Numbers> jacobian = differenced_jacobian();
  Numbers gradient, hessian, above, below, unused;
  derivatives_at(point, gradient, hessian);
  for (std::size_t j = 0; j < n; ++j) {
    double expected = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      expected += (i + 1) * values[i] * jacobian[j][i];
    EXPECT_NEAR(gradient[j], expected, 1e-6) << j;
    derivatives_at(moved(j, step), above, unused);
    derivatives_at(moved(j, -step), below, unused);
    for (std::size_t k = 0; k < n; ++k)
      EXPECT_NEAR(hessian[j * n + k], (above[k] - below[k]) / (2 * step), 1e-6) << j << k;
  }
}

TEST_F(EveryKind, PushesTheIdentityForwardToTheJacobiansSquare) {
  Numbers root, identity(n * n);
  for (const Numbers& row : differenced_jacobian()) root.insert(root.end(), row.begin(), row.end());
  for (std::size_t j = 0; j < n; ++j) identity[j * n + j] = 1;
  Numbers expected(values.size() * values.size()), covariance(expected.size());
  numerics::cross_product(root, values.size(), expected.data());
  parameters_at(point);
  transform.push_forward(identity.data(), covariance.data());
  EXPECT_THAT(covariance, Pointwise(DoubleNear(1e-7), expected));
}

TEST_F(EveryKind, HasTheLogJacobianOfItsFactors) {
  parameters_at(point);
  // 0.5, 4 and 1.2 * 2.8 / 4 for the bounds; the simplex's product; and D = (4, 1.75) gives
  // 4^2 1.75.
  EXPECT_NEAR(transform.add_log_jacobian(point.data(), nullptr, nullptr),
              std::log(0.5 * 4 * 0.84 * 0.03 * 28), 1e-13);
}

TEST_F(EveryKind, PutsAnInfiniteCoordinateOnItsBound) {
  point[1] = -infinity;
  point[3] = infinity;
  EXPECT_EQ(parameters_at(point)[1], 2);
  EXPECT_EQ(parameters_at(point)[3], 3);
}

TEST_F(EveryKind, RebasesASimplexWithoutMovingIt) {
  point[n - 1] = 5;
  const Numbers before = parameters_at(point);
  const std::uint64_t version = transform.version();
  transform.rebase(point.data());
  EXPECT_GT(transform.version(), version);
  EXPECT_LT(std::max(point[n - 2], point[n - 1]), 0);
  EXPECT_THAT(parameters_at(point), Pointwise(DoubleNear(1e-15), before));
}

}  // namespace
}  // namespace thetahat::model

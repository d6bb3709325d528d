// The transform's derivatives are compared with central differences.
#include "modelling/model/transform.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "base/numerics/matrix.hpp"
#include "modelling/graph/algebra.hpp"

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

/// Dependent bounds of each kind, then a 4 by 4 correlation matrix.
class Linked : public ::testing::Test {
 protected:
  std::vector<compiler::Parameter> described() {
    const auto p = [&](std::uint32_t i) { return graph.parameter(i); };
    std::vector<compiler::Parameter> all{
        {.name = "first", .bounds = {0, infinity}},
        {.name = "above", .dependent_lower = p(0)},
        {.name = "below", .dependent_upper = p(0) * p(3)},
        {.name = "between", .dependent_lower = sqrt(p(0)), .dependent_upper = p(0) * p(1)},
        {.name = "capped", .bounds = {-infinity, 9}, .dependent_lower = p(3) * p(5)}};
    all.resize(size, {.bounds = {-1, 1}, .is_correlation = true});
    return all;
  }

  /// The sum over i of (i + 1) x[i]^2 / 2, plus the log Jacobian.
  double function_at(const Numbers& at, Numbers& gradient, Numbers& hessian) {
    Numbers x(size), second(size * size);
    transform.to_parameters(at.data(), x.data());
    double value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      value += (i + 1) * x[i] * x[i] / 2;
      x[i] *= second[i * size + i] = i + 1.0;
    }
    gradient.resize(size);
    hessian.resize(size * size);
    transform.pull_back(x.data(), second.data(), gradient.data(), hessian.data());
    return value + transform.add_log_jacobian(at.data(), gradient.data(), hessian.data());
  }

  void SetUp() override { transform.from_parameters(values.data(), point.data()); }

  static constexpr std::size_t size = 11;
  Graph graph;
  const std::vector<compiler::Parameter> parameters = described();
  const Numbers values{1.5, 2, 0.4, 2.2, 3, 0.5, -0.3, 0.2, 0.1, 0.4, -0.25};
  Transform transform{parameters, {}, {{5, 6, 7, 8, 9, 10}}};
  Numbers point = Numbers(size);
};

TEST_F(Linked, GoesThereAndBack) {
  Numbers back(size);
  transform.to_parameters(point.data(), back.data());
  EXPECT_THAT(back, Pointwise(DoubleNear(1e-14), values));
}

TEST_F(Linked, HasBothDerivatives) {
  Numbers gradient, hessian, above, below, unused;
  function_at(point, gradient, hessian);
  for (std::size_t j = 0; j < size; ++j) {
    Numbers up = point, down = point;
    up[j] += step;
    down[j] -= step;
    const double change = function_at(up, above, unused) - function_at(down, below, unused);
    EXPECT_NEAR(gradient[j], change / (2 * step), 1e-6) << j;
    for (std::size_t k = 0; k < size; ++k)
      EXPECT_NEAR(hessian[j * size + k], (above[k] - below[k]) / (2 * step), 1e-6) << j << k;
  }
}

TEST_F(Linked, HasTheLogJacobianOfItsDifferences) {
  Numbers root, up(size), down(size), pushed(size);
  for (std::size_t j = 0; j < size; ++j) {
    Numbers moved = point, unit(size);
    moved[j] += step;
    transform.to_parameters(moved.data(), up.data());
    moved[j] -= 2 * step;
    transform.to_parameters(moved.data(), down.data());
    transform.to_parameters(point.data(), pushed.data());
    unit[j] = 1;
    transform.push_change(unit.data(), pushed.data());
    for (std::size_t i = 0; i < size; ++i)
      EXPECT_NEAR(pushed[i], root.emplace_back((up[i] - down[i]) / (2 * step)), 1e-7) << i << j;
  }
  Numbers square(size * size);
  numerics::cross_product(root, size, square.data());
  double log_determinant = 0;
  for (const double value : numerics::symmetric_spectrum(square.data(), size).values)
    log_determinant += std::log(value) / 2;
  EXPECT_NEAR(transform.add_log_jacobian(point.data(), nullptr, nullptr), log_determinant, 1e-6);
}

}  // namespace
}  // namespace thetahat::model

#include "plugins/optimizers/problems.hpp"

#include <cmath>
#include <numeric>
#include <string_view>

#include "base/numerics/hash.hpp"

namespace thetahat::testing {
namespace {

/// The problem in the coordinates u of x = origin + unit u.
Problem in_coordinates(const Problem& problem, const Vector& origin, const Vector& unit) {
  const std::size_t n = origin.size();
  Problem moved = problem;
  for (std::size_t i = 0; i < n; ++i) {
    moved.start[i] = (problem.start[i] - origin[i]) / unit[i];
    moved.optimum[i] = (problem.optimum[i] - origin[i]) / unit[i];
  }
  moved.function = [=, function = problem.function](Vector point) {
    for (std::size_t i = 0; i < n; ++i) point[i] = origin[i] + unit[i] * point[i];
    Evaluation at = function(point);
    for (std::size_t i = 0; i < n; ++i) at.gradient[i] *= unit[i];
    for (std::size_t k = 0; k < n * n; ++k) at.hessian[k] *= unit[k / n] * unit[k % n];
    return std::isnan(at.value) ? infeasible(n) : at;
  };
  return moved;
}

}  // namespace

double Problem::standard_errors_off(const Vector& point) const {
  const std::size_t n = point.size();
  const Vector hessian = function(optimum).hessian;
  double sum = 0;
  for (std::size_t k = 0; k < n * n; ++k) {
    sum += (point[k / n] - optimum[k / n]) * hessian[k] * (point[k % n] - optimum[k % n]);
  }
  return std::sqrt(sum);
}

Problem Problem::scaled() const {
  const std::size_t n = start.size();
  const Vector hessian = function(start).hessian;
  Vector unit(n);
  for (std::size_t i = 0; i < n; ++i) unit[i] = 1 / std::sqrt(std::abs(hessian[i * n + i]));
  return in_coordinates(*this, start, unit);
}

Problem Problem::in_unit_cube() const {
  Vector corner = start;
  for (double& coordinate : corner) coordinate -= reach;
  return in_coordinates(*this, corner, Vector(start.size(), 2 * reach));
}

Problem Problem::raised_by(double offset) const {
  Problem raised = *this;
  raised.function = [offset, original = function](const Vector& point) {
    Evaluation at = original(point);
    at.value += offset;
    return at;
  };
  return raised;
}

Problem quadratic(std::size_t dimension, double correlation, double distance) {
  const std::size_t n = dimension;
  Vector optimum(n);
  for (std::size_t i = 0; i < n; ++i) optimum[i] = distance * std::cos(1.0 + 2.0 * i);
  const auto function = [=](const Vector& x) {
    Evaluation at{0, Vector(n), Vector(n * n, correlation)};
    double total = 0;
    for (std::size_t i = 0; i < n; ++i) total += x[i] - optimum[i];
    for (std::size_t i = 0; i < n; ++i) {
      const double gap = x[i] - optimum[i];
      at.gradient[i] = (1 - correlation) * gap + correlation * total;
      at.hessian[i * n + i] = 1;
      at.value += (1 - correlation) * gap * gap / 2;
    }
    at.value += correlation * total * total / 2;
    return at;
  };
  return {"quadratic in " + std::to_string(n), function, Vector(n), optimum, 2 * distance};
}

Problem rosenbrock() {
  const auto function = [](const Vector& point) -> Evaluation {
    const double x = point[0];
    const double gap = point[1] - x * x;
    return {100 * gap * gap + (1 - x) * (1 - x),
            {-400 * x * gap - 2 * (1 - x), 200 * gap},
            {800 * x * x - 400 * gap + 2, -400 * x, -400 * x, 200}};
  };
  return {"Rosenbrock", function, {-1.2, 1}, {1, 1}};
}

Problem normal_likelihood(double start_mean, double start_log_sd) {
  constexpr double n = 1000;
  constexpr double mean = 3;
  constexpr double variance = 4;
  const auto function = [](const Vector& point) -> Evaluation {
    const double gap = point[0] - mean;
    const double precision = n * std::exp(-2 * point[1]);
    const double squares = precision * (variance + gap * gap);
    return {n * point[1] + squares / 2,
            {precision * gap, n - squares},
            {precision, -2 * precision * gap, -2 * precision * gap, 2 * squares}};
  };
  return {
      "normal likelihood", function, {start_mean, start_log_sd}, {mean, std::log(variance) / 2}};
}

Problem poisson_likelihood(double start) {
  const auto function = [](const Vector& point) -> Evaluation {
    const double expected = 100 * std::exp(point[0]);
    return {expected - 500 * point[0], {expected - 500}, {expected}};
  };
  return {"Poisson likelihood", function, {start}, {std::log(5.0)}};
}

Problem barrier(std::size_t dimension) {
  const std::size_t n = dimension;
  const auto function = [n](const Vector& x) {
    Evaluation at{0, Vector(n), Vector(n * n)};
    for (std::size_t i = 0; i < n; ++i) {
      if (x[i] <= 0) return infeasible(n);
      at.value += x[i] - std::log(x[i]);
      at.gradient[i] = 1 - 1 / x[i];
      at.hessian[i * n + i] = 1 / (x[i] * x[i]);
    }
    return at;
  };
  Vector start(n);
  std::iota(start.begin(), start.end(), 20);
  return {"barrier in " + std::to_string(n), function, start, Vector(n, 1), 40};
}

Problem saddle(double x, double y) {
  const auto function = [](const Vector& p) -> Evaluation {
    const double well = p[1] * p[1] - 1;
    return {p[0] * p[0] / 2 + well * well / 4, {p[0], p[1] * well}, {1, 0, 0, 3 * well + 2}};
  };
  return {"saddle", function, {x, y}, {0, 1}};
}

Evaluation infeasible(std::size_t dimension) {
  return {INFINITY, Vector(dimension, NAN), Vector(dimension * dimension, NAN)};
}

double jitter(const Vector& point) {
  const std::string_view bytes(reinterpret_cast<const char*>(point.data()),
                               point.size() * sizeof(double));
  return std::ldexp(static_cast<double>(numerics::hash64(bytes)), -63) - 1;
}

}  // namespace thetahat::testing

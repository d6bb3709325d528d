// Random expressions, each written twice: as a node, and as plain C++ that owes the graph nothing.
#pragma once

#include <cmath>
#include <functional>
#include <random>

#include "modelling/graph/algebra.hpp"

namespace thetahat::testing {

using Numbers = std::vector<double>;

inline constexpr std::size_t parameter_count = 5;

/// The columns, in the order of their slots. `group` is 0, 1 or 2.
struct Row {
  double x, z, group, weight;
};

struct Twin {
  Node node;
  std::function<double(const Row&, const Numbers&)> plain;
};

/// Its expressions are smooth in the parameters, and of a moderate size where those are near 0.
class ExpressionMaker {
 public:
  ExpressionMaker(Graph& graph, unsigned seed) : graph_(graph), generator_(seed) {}

  Twin make(int depth) {
    if (depth == 0) return leaf();
    const Twin a = make(depth - 1);
    if (choose(3) == 0) return function_of(a);
    return combination_of(a, make(static_cast<int>(choose(depth))));
  }

 private:
  using At = const Numbers&;

  std::uint32_t choose(std::uint32_t count) { return generator_() % count; }

  Twin leaf() {
    const std::uint32_t i = choose(parameter_count), j = (i + 1) % parameter_count;
    const Node x = graph_.column(0), z = graph_.column(1);
    switch (choose(7)) {
      case 0: return {graph_.constant(i - 1.0), [i](const Row&, At) { return i - 1.0; }};
      case 1: return {x, [](const Row& row, At) { return row.x; }};
      case 2:
        return {graph_.intern({.kind = graph::Kind::linear, .inputs = {x, z}, .table = {i, j}}),
                [i, j](const Row& row, At p) { return p[i] * row.x + p[j] * row.z; }};
      case 3:
        return {
            graph_.intern(
                {.kind = graph::Kind::linear, .inputs = {graph_.constant(1), z}, .table = {i, j}}),
            [i, j](const Row& row, At p) { return p[i] + p[j] * row.z; }};
      case 4: {
        const Nodes choices{graph_.parameter(i), graph_.parameter(j), graph_.parameter(0)};
        return {pick(choices, graph_.column(2)), [i, j](const Row& row, At p) {
                  return p[row.group == 0 ? i : row.group == 1 ? j : 0];
                }};
      }
      default: return {graph_.parameter(i), [i](const Row&, At p) { return p[i]; }};
    }
  }

  Twin function_of(const Twin& a) {
    const auto twin = [&](Node node, double (*plain)(double)) {
      return Twin{node, [a, plain](const Row& row, At p) { return plain(a.plain(row, p)); }};
    };
    const Node u = a.node, positive = 1.5 + apply(numerics::Operation::sin, u);
    switch (choose(12)) {
      case 0: return twin(-u, [](double v) { return -v; });
      case 1: return twin(exp(-(u * u)), [](double v) { return std::exp(-v * v); });
      case 2: return twin(log1p(u * u), [](double v) { return std::log1p(v * v); });
      case 3: return twin(sqrt(1 + u * u), [](double v) { return std::hypot(1, v); });
      case 4: return twin(inv_logit(u), [](double v) { return 1 / (1 + std::exp(-v)); });
      case 5: return twin(log(1 - inv_logit(u)), [](double v) { return -std::log1p(std::exp(v)); });
      case 6:
        return twin(apply(numerics::Operation::atan, u), [](double v) { return std::atan(v); });
      case 7:
        return twin(apply(numerics::Operation::tanh, u), [](double v) { return std::tanh(v); });
      case 8: return twin(apply(numerics::Operation::cos, u), [](double v) { return std::cos(v); });
      case 9: return twin(log(positive), [](double v) { return std::log(1.5 + std::sin(v)); });
      case 10:
        return twin(log1mexp(-positive),
                    [](double v) { return std::log1p(-std::exp(-1.5 - std::sin(v))); });
      default:
        return twin(apply(numerics::Operation::lgamma, positive),
                    [](double v) { return std::lgamma(1.5 + std::sin(v)); });
    }
  }

  Twin combination_of(const Twin& a, const Twin& b) {
    const auto twin = [&](Node node, double (*plain)(double, double, double)) {
      return Twin{node, [a, b, plain](const Row& row, At p) {
                    return plain(a.plain(row, p), b.plain(row, p), row.x);
                  }};
    };
    const Node u = a.node, v = b.node, x = graph_.column(0);
    switch (choose(7)) {
      case 0: return twin(u + v, [](double s, double t, double) { return s + t; });
      case 1: return twin(u - v, [](double s, double t, double) { return s - t; });
      case 2:
        return twin(u / (1 + v * v), [](double s, double t, double) { return s / (1 + t * t); });
      case 3:
        return twin(
            apply(numerics::Operation::power, 1 + inv_logit(u), apply(numerics::Operation::sin, v)),
            [](double s, double t, double) {
              return std::pow(1 + 1 / (1 + std::exp(-s)), std::sin(t));
            });
      case 4:  // The branch that is not taken is NaN.
        return twin(
            select(less(0, x), u * sqrt(x), v * sqrt(-x)),
            [](double s, double t, double c) { return (c > 0 ? s : t) * std::sqrt(std::abs(c)); });
      default: return twin(u * v, [](double s, double t, double) { return s * t; });
    }
  }

  Graph& graph_;
  std::mt19937 generator_;
};

}  // namespace thetahat::testing

// What the host does for a formula, a kernel must do for itself: see th_kernel.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "app/plugin_check/check.hpp"
#include "app/plugin_check/family_checks.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/sums/sum_of_terms.hpp"

namespace thetahat::plugin_check {
namespace {

struct Function {
  std::string name;
  Node node;
};

/// The functions of an outcome that a likelihood can be made of.
std::vector<Function> functions_of(const Member& member,
                                   const distributions::Distribution& distribution,
                                   const Nodes& x) {
  std::vector<Function> functions{{"log_density", joint_log_density(distribution, x)}};
  if (distribution.length() > 0) return functions;
  if (member.defines(TH_LOG_CDF)) functions.push_back({"log_cdf", log_cdf(distribution, x[0])});
  if (member.defines(TH_LOG_SURVIVAL))
    functions.push_back({"log_survival", log_survival(distribution, x[0])});
  return functions;
}

std::vector<Function> functions_of(const Member& member) {
  return functions_of(member, member.distribution(), member.outcome());
}

/// A derivative may be NaN where the direction does not go, as by a count.
double derivative_along(const Numbers& direction, const double* derivatives) {
  double sum = 0;
  for (std::size_t i = 0; i < direction.size(); ++i) {
    if (direction[i] != 0) sum += direction[i] * derivatives[i];
  }
  return sum;
}

struct Derivatives {
  double value;
  Numbers gradient, hessian;
};

Derivatives derivatives_at(Member& member, graph::SumOfTerms& sum, const Numbers& point) {
  Derivatives derivatives{0, Numbers(point.size()), Numbers(point.size() * point.size())};
  member.set(point);
  derivatives.value = sum.evaluate(derivatives.gradient.data(), derivatives.hessian.data());
  return derivatives;
}

void check_derivatives_at(Member& member, graph::SumOfTerms& sum, const Numbers& point,
                          const std::string& what) {
  constexpr double step = 1e-5;
  const auto compare = [](double exact, double change, const std::string& which) {
    require_close(exact, change / (2 * step), 1e-3 * std::max(0.1, std::abs(exact)), which,
                  "a finite difference");
  };
  std::vector<Numbers> directions = argument_directions(member, point);
  if (!member.distribution().is_discrete() && member.distribution().length() == 0)
    directions.emplace_back(point.size()).back() = point.back();
  const Derivatives here = derivatives_at(member, sum, point);
  for (const Numbers& direction : directions) {
    const Derivatives above = derivatives_at(member, sum, moved(point, direction, step));
    const Derivatives below = derivatives_at(member, sum, moved(point, direction, -step));
    if (!std::isfinite(above.value + below.value)) continue;
    const std::string along = " of " + what + " along " + describe_numbers(direction);
    compare(derivative_along(direction, here.gradient.data()), above.value - below.value,
            "the derivative" + along);
    Numbers bend(point.size());
    for (std::size_t i = 0; i < bend.size(); ++i)
      bend[i] = derivative_along(direction, &here.hessian[i * bend.size()]);
    for (const Numbers& other : directions) {
      compare(derivative_along(other, bend.data()),
              derivative_along(other, above.gradient.data()) -
                  derivative_along(other, below.gradient.data()),
              "a second derivative" + along);
    }
  }
}

void compare_rows(Member& member, const distributions::Distribution& by_row,
                  const std::vector<Numbers>& points) {
  member.set_rows(points);
  const std::vector<Function> singles = functions_of(member);
  const std::vector<Function> batches = functions_of(member, by_row, member.outcome_columns());
  for (std::size_t k = 0; k < singles.size(); ++k) {
    graph::Tape& single = member.evaluator().compile(Nodes{singles[k].node});
    graph::Tape& batch = member.evaluator().compile(Nodes{broadcast(batches[k].node, per_row)});
    member.at(batch, member.arguments());
    const Numbers values(batch.result(0), batch.result(0) + points.size());
    for (std::size_t row = 0; row < points.size(); ++row) {
      const double alone = member.at(single, points[row]);
      require_close(values[row], alone, 1e-9 * (1 + std::abs(alone)),
                    fmt::format("{} in row {} of a batch", singles[k].name, row), "that row alone");
    }
  }
}

bool have_same_bits(const Numbers& a, const Numbers& b) {
  return std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0;
}

}  // namespace

void check_derivatives(Member& member, const Discretisation& grid) {
  for (const auto& [name, node] : functions_of(member)) {
    graph::SumOfTerms sum(member.graph(), member.evaluator(), {{node, {}, scalar}}, false);
    for (const Numbers& outcome : grid.typical_outcomes())
      check_derivatives_at(member, sum, member.point(outcome),
                           name + " at " + describe_numbers(outcome));
  }
}

/// First with arguments that all rows share, and then with each row's own.
void check_batches(Member& member, const Discretisation& grid) {
  constexpr int rows = 37;
  std::vector<Numbers> points(rows);
  for (int row = 0; row < rows; ++row)
    points[row] = member.point(grid.outcome_at((row + 0.5) / rows));
  compare_rows(member, member.distribution(), points);

  for (int row = 1; row < rows; row += 2)
    std::ranges::copy(member.rival_arguments(), points[row].begin());
  Nodes columns;
  for (std::size_t k = 0; k < member.arguments().size(); ++k) columns.push_back(member.column(k));
  compare_rows(member, *member.distribution().with_operands(member.graph(), columns), points);
}

/// Any answer will do, so long as one comes.
void check_any_number(Member& member, const Discretisation& grid) {
  const Numbers typical = member.point(grid.outcome_at(0.45));
  for (const Function& function : functions_of(member)) {
    graph::Tape& tape = member.evaluator().compile(Nodes{function.node});
    for (std::size_t i = 0; i < typical.size(); ++i) {
      for (const double odd : {not_a_number, -infinity, -1.0, 0.0, 1e-300, 1e300, infinity}) {
        Numbers point = typical;
        point[i] = odd;
        member.at(tape, point);
      }
    }
  }
}

void check_same_bits(Member& member, const Discretisation& grid) {
  for (const auto& [name, node] : functions_of(member)) {
    graph::Tape& tape = member.evaluator().compile(Nodes{node});
    const auto values = [&] {
      Numbers all;
      for (const Numbers& outcome : grid.typical_outcomes())
        all.push_back(member.at(tape, member.point(outcome)));
      return all;
    };
    const Numbers first = values();
    if (!have_same_bits(first, values()))
      throw CheckFailure(name + " changes from one call to the next");
  }
  if (!member.defines(TH_SAMPLE)) return;
  const std::vector<Numbers> first = draw_columns(member);
  if (!std::ranges::equal(first, draw_columns(member), have_same_bits))
    throw CheckFailure("the same random numbers give other draws");
}

}  // namespace thetahat::plugin_check

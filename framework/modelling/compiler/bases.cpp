// factor(x), poly(x, degree) and spline(x, df): the columns that a regression makes of one. What
// they take from the data are aggregates, which a prediction holds at their fitted values.
#include <utility>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

constexpr std::size_t most_degree = 20, most_spline_columns = 50;
/// A polynomial whose mean square is under this part of what its degree leads one to expect is 0 at
/// every value of x, but for rounding.
constexpr double vanishing_polynomial = 1e-20;

/// Orthonormal over the rows, by the three-term recurrence (Forsythe 1957), as R's poly.
Nodes orthogonal_polynomials(Node column, std::size_t degree, const graph::Rows& rows) {
  const Node centred = column - rows.mean(column);
  const Node variance = rows.mean(centred * centred);
  const Node x = centred / select(less(0, variance), sqrt(variance), 1);
  Node before = x->graph->constant(1), current = x, square_before = before;
  Node exists = less(0, variance);
  Nodes basis;
  while (true) {
    const Node square = rows.mean(current * current);
    exists = both(exists, less(vanishing_polynomial * square_before, square));
    basis.push_back(select(exists, current / sqrt(square * rows.sample_size()), 0));
    if (basis.size() == degree) return basis;
    const Node next =
        (x - rows.mean(x * current * current) / square) * current - square / square_before * before;
    before = std::exchange(current, next);
    square_before = square;
  }
}

/// The natural cubic spline that is 1 at the knot `one` and 0 at the others. Its second derivatives
/// m solve h[i-1] m[i-1] + 2 (h[i-1] + h[i]) m[i] + h[i] m[i+1] = 6 (slope[i] - slope[i-1]).
Node cardinal_spline(Node x, const Nodes& knots, std::size_t one) {
  const std::size_t last = knots.size() - 1;
  const Node zero = x->graph->constant(0);
  const auto rise = [&](std::size_t i) { return i + 1 == one ? 1.0 : i == one ? -1.0 : 0.0; };
  const auto h = [&](std::size_t i) { return knots[i + 1] - knots[i]; };
  const auto slope = [&](std::size_t i) { return rise(i) == 0 ? zero : rise(i) / h(i); };

  Nodes m(knots.size(), zero), ratio(knots.size(), zero);
  for (std::size_t i = 1; i < last; ++i) {
    const Node pivot = 2 * (h(i - 1) + h(i)) - h(i - 1) * ratio[i - 1];
    ratio[i] = h(i) / pivot;
    m[i] = (6 * (slope(i) - slope(i - 1)) - h(i - 1) * m[i - 1]) / pivot;
  }
  for (std::size_t i = last; i-- > 1;) m[i] = m[i] - ratio[i] * m[i + 1];

  Nodes parts{smaller(x - knots[0], 0) * (slope(0) - h(0) * m[1] / 6),
              larger(x - knots[last], 0) * (slope(last - 1) + h(last - 1) * m[last - 1] / 6)};
  for (std::size_t i = 0; i < last; ++i) {
    const Node u = smaller(larger((x - knots[i]) / h(i), 0), 1), v = 1 - u, scale = h(i) * h(i) / 6;
    if (rise(i) != 0) parts.push_back(rise(i) * u);
    if (i > 0) parts.push_back((scale * m[i]) * (v * v * v - v));
    if (i + 1 < last) parts.push_back((scale * m[i + 1]) * (u * u * u - u));
  }
  return add_all(parts);
}

/// With the knots of R's ns. Where two coincide the columns are 0, so the fit is `not_identified`.
Nodes natural_splines(Node x, std::size_t count, const graph::Rows& rows) {
  Nodes knots;
  Node are_distinct = x->graph->constant(1);
  for (std::size_t k = 0; k <= count; ++k) {
    const Node share = x->graph->constant(static_cast<double>(k) / static_cast<double>(count));
    knots.push_back(k == 0       ? rows.least(x)
                    : k == count ? rows.greatest(x)
                                 : quantile_of_column(x, share, rows));
    if (k > 0) are_distinct = both(are_distinct, less(knots[k - 1], knots[k]));
  }
  Nodes basis;
  for (std::size_t k = 1; k <= count; ++k)
    basis.push_back(select(are_distinct, cardinal_spline(x, knots, k), 0));
  return basis;
}

void require_one_column(const Value& value, const language::Expression& call) {
  if (value.is_single() && value.extent() == per_row && !value.nodes[0]->has_parameters()) return;
  throw InputError(call.where,
                   call.text + " takes a single column of the data, without parameters");
}

Value as_factor(Compiler& compiler, const language::Expression& call) {
  const language::Expression& given = *match_arguments(call, {"x"}, 1)[0];
  Value value = compiler.compile(given);
  if (value.text) return value;
  require_numbers(value, given.where);
  require_one_column(value, call);
  value.listed = compiler.levels_of(value, given.where);
  return value;
}

}  // namespace

std::optional<Value> compile_basis(Compiler& compiler, const language::Expression& call) {
  if (call.text == "factor") return as_factor(compiler, call);
  const bool is_spline = call.text == "spline";
  if (!is_spline && call.text != "poly") return std::nullopt;
  const auto given = match_arguments(call, {"x", is_spline ? "df" : "degree"}, 2);
  const Value x = compiler.numbers(*given[0]);
  require_one_column(x, call);
  const std::size_t count = is_spline ? compiler.count(*given[1], "the df", most_spline_columns)
                                      : compiler.count(*given[1], "the degree", most_degree);
  const graph::Rows& rows = compiler.rows(call.where);
  return Value{.shape = {{count}},
               .nodes = is_spline ? natural_splines(x.nodes[0], count, rows)
                                  : orthogonal_polynomials(x.nodes[0], count, rows)};
}

}  // namespace thetahat::compiler

#include "gamma_draw.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <thetahat/kernel.hpp>

namespace thetahat::distributions {
namespace {

/// Marsaglia and Tsang propose d (1 + y)^3 for a shape of d + 1/3, where y = z / sqrt(9 d) for a
/// normal z. They accept it if log u < -3d I, for a uniform u and I the integral of t^3 / (1 + t)
/// from 0 to y.
template <class Number>
Number proposal(Number d, Number y) {
  return d * (square(1 + y) * (1 + y));
}

/// Nearly all are settled without a logarithm, by two pairs of bounds:
///   2 (1 - u) / (1 + u) <= -log u <= (1 - u) / sqrt(u), and
///   1 / (1 + 0.8 y) <= 4 I / y^4 <= (1 + 0.2 y) / (1 + y),
/// of which the second is Jensen's and the chord's for the mean of 1 / (1 + y T), T ~ beta(4, 1).
/// No normal draw takes y below -5, where this would fail.
template <class Number>
auto is_plainly_accepted(Number d, Number y, Number u) {
  return square(square(y)) * ((0.375 * d + (0.075 * d) * y) * (1 + u)) < (1 - u) * (1 + y);
}

bool is_plainly_rejected(double d, double y, double u) {
  return y <= -1 || square((1 - u) * (1 + 0.8 * y)) < u * square(0.75 * d * square(square(y)));
}

bool is_accepted_after_all(double d, double y, double u) {
  return !is_plainly_rejected(d, y, u) && log(u) < 3 * d * (log1p(y) - y * (1 - y * (0.5 - y / 3)));
}

/// Finishes a draw whose first attempt was not plainly accepted.
double settle(Random& random, double d, double y, double u) {
  if (!(d > 0 && d < infinity)) return not_a_number;
  while (!is_accepted_after_all(d, y, u)) {
    y = random.normal() / sqrt(9 * d);
    u = random.uniform();
    if (is_plainly_accepted(d, y, u)) break;
  }
  return proposal(d, y);
}

/// The inputs are the first attempts, NaN where in doubt, and their d, y and u. Few attempts are in
/// doubt, so all are copied, and four rows are passed over if their sum is a number.
th_status redraw_if_rejected(const th_batch* batch, th_error* /*error*/) {
  double* const values = batch->value;
  const std::size_t rows = batch->rows;
  if (batch->strides[0] == 0) {
    std::fill_n(values, rows, batch->inputs[0][0]);
  } else {
    std::copy_n(batch->inputs[0], rows, values);
  }
  for (std::size_t first = 0; first < rows; first += 4) {
    const double* const four = values + first;
    if (first + 4 <= rows && !std::isnan((four[0] + four[2]) + (four[1] + four[3]))) continue;
    for (std::size_t row = first; row < std::min(first + 4, rows); ++row) {
      if (!std::isnan(values[row])) continue;
      Random random(*batch->random, row);
      const auto input = [&](std::size_t i) { return batch->inputs[i][row * batch->strides[i]]; };
      values[row] = settle(random, input(1), input(2), input(3));
    }
  }
  return TH_OK;
}

Expr with_redraws(Expr d, Expr y, Expr u) {
  const Expr first_attempt = if_else(is_plainly_accepted(d, y, u), proposal(d, y), not_a_number);
  static constexpr th_kernel kernel{
      .size = sizeof(th_kernel), .flags = TH_KERNEL_RANDOM, .evaluate = redraw_if_rejected};
  const th_builder& builder = BuilderScope::current();
  const std::array inputs{first_attempt.node(), d.node(), y.node(), u.node()};
  return Expr::from_node(builder.call(builder.context, &kernel, inputs.data(), inputs.size()));
}

}  // namespace

// Over 90% of attempts plainly succeed, so the first is a formula, and runs on all rows at once. A
// shape below 1 is raised by 1, and the draw then multiplied by u^(1/shape).
GammaDraw standard_gamma_draw(Expr shape) {
  const Expr d = if_else(shape < 1, shape + 1, shape) - 1.0 / 3;
  const Expr y = normal_draw() * (1 / sqrt(9 * d));
  const Expr base = with_redraws(d, y, uniform_draw());
  return {base, if_else(shape < 1, log(uniform_draw()) * (1 / shape), 0)};
}

Expr beta_draw(Expr alpha, Expr beta) {
  const GammaDraw x = standard_gamma_draw(alpha);
  const GammaDraw y = standard_gamma_draw(beta);
  return x.base / (x.base + y.base * exp(y.log_boost - x.log_boost));
}

}  // namespace thetahat::distributions

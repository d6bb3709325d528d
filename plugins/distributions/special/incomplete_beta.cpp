#include "incomplete_beta.hpp"

#include <algorithm>
#include <thetahat/kernel.hpp>
#include <utility>

#include "log_gamma.hpp"
#include "normal_tail.hpp"
#include "quantile_search.hpp"
#include "saddle_point.hpp"

namespace thetahat::distributions {
namespace {

/// I_x(a, b), with y = 1 - x. Of x and y, the smaller has all its digits.
template <class Number>
struct IncompleteBeta {
  Number a, b, x, y;

  /// I_x(a, b) = 1 - I_y(b, a).
  IncompleteBeta mirrored() const { return {b, a, y, x}; }

  Number log_x() const { return x < y ? log(x) : log1p(-y); }

  /// (a + b) x - a, which is 0 at the mean.
  Number excess() const { return b * x - a * y; }

  bool near_mode() const { return near_large_mode(std::min(a, b), excess()); }

  /// log(x^a y^b / B(a, b)), a factor of both tails.
  Number log_factor() const {
    if (near_mode()) return binomial_saddle_point(a, b, excess()) - log(1 / a + 1 / b);
    return a * log_x() + b * mirrored().log_x() - log_beta(a, b);
  }

  /// I = x^a / (a B(a, b)) (1 + a sum (1 - b)_n x^n / (n! (a + n))). Each part of its logarithm is
  /// of order a, so 1 - I keeps its digits where a is tiny and I nearly 1.
  Number log_for_small_shape() const {
    Number power = 1;
    const Number sum = sum_series(Number(0), [&](double n) {
      power *= (n - b) * x / n;
      return power / (a + n);
    });
    return a * log_x() + log_rising_factorial(b, a) - log_gamma_1p(a) + log1p(a * sum);
  }

  /// The continued fraction of DiDonato and Morris (1992), ACM algorithm 708. Unlike the usual one,
  /// it is written in the excess, and so stays accurate for x near 1.
  Number log_by_fraction() const {
    const Number shortfall = 1 - excess();
    const Number fraction = continued_fraction(shortfall * (a / (a + 1)), [&](double n) {
      const Number below = 1 / (a + (2 * n - 1));
      const Number common = n * (b - n) * x * below;
      return std::pair(common * ((a + (n - 1)) * below) * ((a + b + (n - 1)) * x),
                       n + common + (a + n) / (a + (2 * n + 1)) * (shortfall + n * (1 + y)));
    });
    return log_factor() - log(fraction);
  }

  /// Integrates the density at x - v x y over v > 0.
  Number log_by_quadrature() const {
    const Number slope = x - y - excess();
    const double curvature = value_of(a * square(y) + b * square(x));
    return log_factor() + log(integrate_tail(value_of(slope), curvature, [&](double v) {
             return (a - 1) * log1pmx(-v * y) + (b - 1) * log1pmx(v * x) - slope * v;
           }));
  }

  /// For x <= (a + 1)/(a + b + 2).
  Number log_lower_tail() const {
    if (x == 0) return -infinity;
    if (std::min(a, b) > quadrature_shape && near_mode()) return log_by_quadrature();
    return a < 1 ? log_for_small_shape() : log_by_fraction();
  }

  LogTail<Number> tail() const {
    if (!(a > 0 && b > 0 && a + b < infinity && x >= 0 && y >= 0)) {
      return {Side::lower, not_a_number};
    }
    if ((b + 1) * x <= (a + 1) * y) return {Side::lower, log_lower_tail()};
    return {Side::upper, mirrored().log_lower_tail()};
  }
};

/// `offset` is x, or x - 1 where that is nearer to 0.
template <Side Wanted>
constexpr auto beta_tail_on = []<class Number>(Number a, Number b, Number offset) {
  using Integral = IncompleteBeta<Number>;
  const Integral integral =
      offset < 0 ? Integral{a, b, 1 + offset, -offset} : Integral{a, b, offset, 1 - offset};
  return integral.tail().on(Wanted);
};

/// Searches for the odds x/(1 - x), starting from a normal approximation to their logarithm.
double beta_quantile_of(double a, double b, double p) {
  if (!(a > 0 && b > 0 && a + b < infinity && p > 0 && p < 1)) return not_a_number;
  const double guess = exp(log(a) - log(b) + standard_normal_quantile(p) * sqrt(1 / a + 1 / b));
  const double odds = positive_quantile(p, guess, [&](const Jet<1>& at) {
    return IncompleteBeta<Jet<1>>{a, b, at / (1 + at), 1 / (1 + at)}.tail();
  });
  return odds < 1 ? odds / (1 + odds) : 1 - 1 / (1 + odds);
}

/// At most k of n uniform draws are below p if the next one in order is above it.
double binomial_quantile_of(double n, double p, double level) {
  const double sd = sqrt(n * p * (1 - p));
  return count_quantile(level, {n * p, sd, (1 - 2 * p) / sd, n}, [&](double k) {
    return IncompleteBeta<double>{k + 1, n - k, p, 1 - p}.tail().mirrored();
  });
}

/// There are at most k failures before `size` successes if a beta variable is below their chance.
double negative_binomial_quantile_of(double mean, double size, double level) {
  const double sd = sqrt(mean) * sqrt(1 + mean / size);
  const CountSummary counts{mean, sd, (1 + 2 * mean / size) / sd, infinity};
  return count_quantile(level, counts, [&](double k) {
    return IncompleteBeta<double>{size, k + 1, size / (size + mean), mean / (size + mean)}.tail();
  });
}

}  // namespace

template <class Number>
LogTail<Number> BetaPoint<Number>::tail() const {
  return IncompleteBeta<Number>{a, b, x, y}.tail();
}

template <class Number>
Number BetaPoint<Number>::log_density_of_logit() const {
  return IncompleteBeta<Number>{a, b, x, y}.log_factor();
}

template struct BetaPoint<double>;
template struct BetaPoint<Jet<1>>;
template struct BetaPoint<Jet<2>>;

Expr beta_log_tail(Side side, Expr a, Expr b, Expr x, Expr y) {
  const Expr offset = if_else(x < y || y == 0, x, -y);
  return side == Side::lower ? kernel<beta_tail_on<Side::lower>>(a, b, offset)
                             : kernel<beta_tail_on<Side::upper>>(a, b, offset);
}

Expr beta_quantile(Expr a, Expr b, Expr p) { return kernel<beta_quantile_of>(a, b, p); }

Expr binomial_quantile(Expr trials, Expr p, Expr level) {
  return kernel<binomial_quantile_of>(trials, p, level);
}

Expr negative_binomial_quantile(Expr mean, Expr size, Expr level) {
  return kernel<negative_binomial_quantile_of>(mean, size, level);
}

double binomial_log_probability(double successes, double trials, double p) {
  const IncompleteBeta<double> integral{successes + 1, trials - successes + 1, p, 1 - p};
  return integral.log_factor() - log((trials + 1) * p * (1 - p));
}

}  // namespace thetahat::distributions

// Jet<N>: a number with its first and second derivatives by N variables. A kernel written on Jets,
// loops and branches included, gives exact derivatives.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <thetahat/math.hpp>

namespace thetahat::sdk {

template <std::size_t N>
struct Jet {
  double value = 0;
  std::array<double, N> gradient{};
  std::array<double, N*(N + 1) / 2> hessian{};  ///< The lower triangle, row after row.

  Jet() = default;
  Jet(double constant) : value(constant) {}

  static Jet variable(double at, std::size_t index) {
    Jet jet(at);
    jet.gradient[index] = 1;
    return jet;
  }

  /// The derivative by variables i and j, for j <= i.
  double second(std::size_t i, std::size_t j) const { return hessian[i * (i + 1) / 2 + j]; }

  /// Sets every second derivative to entry(k, i, j), where k is its place in `hessian`.
  template <class Entry>
  void fill_hessian(Entry entry) {
    for (std::size_t i = 0, k = 0; i < N; ++i) {
      for (std::size_t j = 0; j <= i; ++j, ++k) hessian[k] = entry(k, i, j);
    }
  }

  friend Jet operator+(Jet a, const Jet& b) {
    a.value += b.value;
    for (std::size_t i = 0; i < N; ++i) a.gradient[i] += b.gradient[i];
    for (std::size_t k = 0; k < a.hessian.size(); ++k) a.hessian[k] += b.hessian[k];
    return a;
  }

  friend Jet operator+(Jet a, double b) {
    a.value += b;
    return a;
  }

  friend Jet operator*(Jet a, double b) {
    a.value *= b;
    for (double& derivative : a.gradient) derivative *= b;
    for (double& derivative : a.hessian) derivative *= b;
    return a;
  }

  friend Jet operator*(const Jet& a, const Jet& b) {
    Jet product(a.value * b.value);
    for (std::size_t i = 0; i < N; ++i) {
      product.gradient[i] = a.gradient[i] * b.value + a.value * b.gradient[i];
    }
    product.fill_hessian([&](std::size_t k, std::size_t i, std::size_t j) {
      return a.hessian[k] * b.value + a.value * b.hessian[k] + a.gradient[i] * b.gradient[j] +
             a.gradient[j] * b.gradient[i];
    });
    return product;
  }

  friend Jet operator/(const Jet& a, double b) {
    Jet quotient = a * (1 / b);
    quotient.value = a.value / b;
    return quotient;
  }

  friend Jet operator/(const Jet& a, const Jet& b) {
    Jet quotient(a.value / b.value);
    const double reciprocal = 1 / b.value;
    for (std::size_t i = 0; i < N; ++i) {
      quotient.gradient[i] = (a.gradient[i] - quotient.value * b.gradient[i]) * reciprocal;
    }
    quotient.fill_hessian([&](std::size_t k, std::size_t i, std::size_t j) {
      return (a.hessian[k] - quotient.value * b.hessian[k] - quotient.gradient[i] * b.gradient[j] -
              quotient.gradient[j] * b.gradient[i]) *
             reciprocal;
    });
    return quotient;
  }

  friend Jet operator-(const Jet& a) { return a * -1.0; }
  friend Jet operator+(double a, const Jet& b) { return b + a; }
  friend Jet operator-(const Jet& a, const Jet& b) { return a + -b; }
  friend Jet operator-(const Jet& a, double b) { return a + -b; }
  friend Jet operator-(double a, const Jet& b) { return -b + a; }
  friend Jet operator*(double a, const Jet& b) { return b * a; }

  Jet& operator+=(const auto& b) { return *this = *this + b; }
  Jet& operator-=(const auto& b) { return *this = *this - b; }
  Jet& operator*=(const auto& b) { return *this = *this * b; }
  Jet& operator/=(const auto& b) { return *this = *this / b; }

  // Comparisons look at the values alone.
  friend bool operator==(const Jet& a, const Jet& b) { return a.value == b.value; }
  friend std::partial_ordering operator<=>(const Jet& a, const Jet& b) {
    return a.value <=> b.value;
  }
};

inline double value_of(double x) { return x; }

template <std::size_t N>
double value_of(const Jet<N>& x) {
  return x.value;
}

/// f(x), from f, f' and f'' at the value of x: the way to teach Jets a new function.
template <std::size_t N>
Jet<N> chain(const Jet<N>& x, double value, double derivative, double second_derivative) {
  Jet<N> result(value);
  for (std::size_t i = 0; i < N; ++i) result.gradient[i] = derivative * x.gradient[i];
  result.fill_hessian([&](std::size_t k, std::size_t i, std::size_t j) {
    return derivative * x.hessian[k] + second_derivative * x.gradient[i] * x.gradient[j];
  });
  return result;
}

template <std::size_t N>
Jet<N> exp(const Jet<N>& x) {
  const double value = exp(x.value);
  return chain(x, value, value, value);
}

template <std::size_t N>
Jet<N> expm1(const Jet<N>& x) {
  const double derivative = exp(x.value);
  return chain(x, expm1(x.value), derivative, derivative);
}

/// It divides by x before it multiplies, as 1/x^2 overflows long before the derivatives do.
template <std::size_t N>
Jet<N> log(const Jet<N>& x) {
  return chain(x / x.value, log(x.value), 1, -1);
}

template <std::size_t N>
Jet<N> log1p(const Jet<N>& x) {
  return chain(x / (1 + x.value), log1p(x.value), 1, -1);
}

template <std::size_t N>
Jet<N> log1pmx(const Jet<N>& x) {
  return chain(x / (1 + x.value), log1pmx(x.value), -x.value, -1);
}

template <std::size_t N>
Jet<N> log1mexp(const Jet<N>& x) {
  const double derivative = -1 / expm1(-x.value);
  return chain(x, log1mexp(x.value), derivative, derivative * (1 - derivative));
}

template <std::size_t N>
Jet<N> sqrt(const Jet<N>& x) {
  const double root = sqrt(x.value);
  return chain(x / x.value, root, root / 2, -root / 4);
}

template <std::size_t N>
Jet<N> erf(const Jet<N>& x) {
  const double derivative = 2 * std::numbers::inv_sqrtpi * exp(-square(x.value));
  return chain(x, erf(x.value), derivative, -2 * x.value * derivative);
}

template <std::size_t N>
Jet<N> erfc(const Jet<N>& x) {
  Jet<N> result = -erf(x);
  result.value = erfc(x.value);
  return result;
}

template <std::size_t N>
Jet<N> abs(const Jet<N>& x) {
  return x.value < 0 ? -x : x;
}

/// Whether a series may stop: `term` would not change `sum`. A NaN stops it too.
inline bool negligible(double term, double sum) { return !(abs(term) > epsilon / 8 * abs(sum)); }

/// The derivatives of a series converge later than its value, and go on where it terminates.
template <std::size_t N>
bool negligible(const Jet<N>& term, const Jet<N>& sum) {
  if (!negligible(term.value, sum.value)) return false;
  for (std::size_t i = 0; i < N; ++i) {
    if (!negligible(term.gradient[i], sum.gradient[i])) return false;
  }
  for (std::size_t k = 0; k < term.hessian.size(); ++k) {
    if (!negligible(term.hessian[k], sum.hessian[k])) return false;
  }
  return true;
}

}  // namespace thetahat::sdk

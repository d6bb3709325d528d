#include "base/numerics/operation.hpp"

#include <cmath>

#include "base/numerics/special.hpp"

namespace thetahat::numerics {
namespace {

double truth(bool condition) { return condition ? 1 : 0; }

}  // namespace

double compute(Operation operation, double a, double b, double c) {
  switch (operation) {
    case Operation::copy: return a;
    case Operation::negate: return -a;
    case Operation::logical_not: return truth(a == 0);
    case Operation::exp: return std::exp(a);
    case Operation::expm1: return std::expm1(a);
    case Operation::log: return std::log(a);
    case Operation::log1p: return std::log1p(a);
    case Operation::log1pmx: return log1pmx(a);
    case Operation::log10: return std::log10(a);
    case Operation::sqrt: return std::sqrt(a);
    case Operation::abs: return std::abs(a);
    case Operation::sin: return std::sin(a);
    case Operation::cos: return std::cos(a);
    case Operation::tan: return std::tan(a);
    case Operation::atan: return std::atan(a);
    case Operation::tanh: return std::tanh(a);
    case Operation::floor: return std::floor(a);
    case Operation::ceil: return std::ceil(a);
    case Operation::round: return std::nearbyint(a);
    case Operation::lgamma: return log_gamma(a);
    case Operation::digamma: return digamma(a);
    case Operation::trigamma: return trigamma(a);
    case Operation::tetragamma: return tetragamma(a);
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return std::pow(a, b);
    case Operation::min: return a < b || std::isnan(a) ? a : b;
    case Operation::max: return a > b || std::isnan(a) ? a : b;
    case Operation::equal: return truth(a == b);
    case Operation::less: return truth(a < b);
    case Operation::less_equal: return truth(a <= b);
    case Operation::logical_and: return truth(a != 0 && b != 0);
    case Operation::logical_or: return truth(a != 0 || b != 0);
    case Operation::weigh: return a == 0 ? 0 : a * b;
    case Operation::absorb: return a == 0 || b == 0 ? 0 : a * b;
    case Operation::select: return a != 0 ? b : c;
  }
  return NAN;
}

}  // namespace thetahat::numerics

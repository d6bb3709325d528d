// Arithmetic on single numbers: the definition that the vector kernels are tested against.
#pragma once

#include <cstddef>
#include <cstdint>

namespace thetahat::numerics {

/// Truth is 1 or 0, and any number but 0 counts as true. A comparison with NaN is false.
enum class Operation : std::uint8_t {
  // One operand.
  copy,
  negate,
  logical_not,
  exp,
  expm1,
  log,
  log1p,
  log1pmx,  ///< log(1 + a) - a
  log10,
  sqrt,
  abs,
  sin,
  cos,
  tan,
  atan,
  tanh,
  floor,
  ceil,
  round,  ///< halves go to the even number, as in R
  lgamma,
  digamma,
  trigamma,
  tetragamma,
  // Two.
  add,
  subtract,
  multiply,
  divide,
  power,
  min,  ///< NaN if either is
  max,
  equal,
  less,
  less_equal,
  logical_and,
  logical_or,
  weigh,   ///< a * b, but 0 where a is 0
  absorb,  ///< a * b, but 0 where either is 0
  // Three.
  select,  ///< a ? b : c
};

inline constexpr std::size_t operation_count = static_cast<std::size_t>(Operation::select) + 1;

constexpr std::size_t operand_count(Operation operation) {
  return operation < Operation::add ? 1 : operation < Operation::select ? 2 : 3;
}

double compute(Operation operation, double a, double b = 0, double c = 0);

}  // namespace thetahat::numerics

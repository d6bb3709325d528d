#pragma once

#include <string_view>

namespace thetahat::language {

/// How tightly an operator binds, loosest first.
enum class Precedence {
  either,
  both,
  negation,
  comparison,
  sum,
  product,
  interaction,
  sign,
  power,
  operand
};

inline Precedence precedence_of_infix(std::string_view sign) {
  if (sign == "or") return Precedence::either;
  if (sign == "and") return Precedence::both;
  if (sign == "+" || sign == "-") return Precedence::sum;
  if (sign == "*" || sign == "/") return Precedence::product;
  if (sign == ":") return Precedence::interaction;
  return sign == "^" ? Precedence::power : Precedence::comparison;
}

/// Whether `a ? b ? c` means `(a ? b) ? c`.
inline bool groups_from_left(Precedence precedence) {
  return precedence != Precedence::comparison && precedence != Precedence::power;
}

}  // namespace thetahat::language

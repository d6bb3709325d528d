// The terms of a formula, by the rules of R (Chambers and Hastie 1992, chapter 2).
#pragma once

#include <set>
#include <vector>

#include "input/language/syntax.hpp"

namespace thetahat::language {

struct Formula {
  /// The places of the variables that it multiplies.
  using Term = std::set<std::size_t>;

  std::vector<const Expression*> variables;  ///< in the order in which they first appear
  std::vector<Term> terms;                   ///< main effects, then pairs, and so on
  bool has_intercept = true;
};

inline bool is_formula(const Expression& expression) {
  return expression.kind == Expression::Kind::prefix && expression.text == "~";
}

/// The result points into `formula`. Throws an InputError.
Formula expand_formula(const Expression& formula);

}  // namespace thetahat::language

// What a nonlinear parameter does to the columns that it meets. That tells which of its values are
// worth a try, in any units: in exp(-k*t), those for which k*t changes by about 1 over the rows.
#pragma once
#include <vector>

#include "inference/solve/starts/parameter_function.hpp"

namespace thetahat::solve {

/// The nearest nonlinear function around a parameter has the argument rest + factor * f^power,
/// where f is a function of the parameter.
struct Role {
  enum class Kind {
    location,   ///< is added to a column inside an exponential, a square or a comparison
    rate,       ///< multiplies a column inside an exponential
    phase,      ///< is added inside a sine
    frequency,  ///< multiplies a column inside a sine
    shift,      ///< is added inside a denominator, a logarithm or the base of a power
    ratio,      ///< multiplies a column inside one of those
  };

  Kind kind;
  ParameterFunction function;
  Node factor, rest;
  double power = 1;
  Node site;  ///< the nonlinear function

  bool is_added() const {
    return kind == Kind::location || kind == Kind::phase || kind == Kind::shift;
  }
};

/// A role for each leaf of `roots` that has one, but for those with a parameter in `linear`. They
/// are in the order in which values can be chosen: inner functions first, and factors before terms.
std::vector<Role> find_roles(NodeSpan roots, const std::vector<std::uint32_t>& linear);

}  // namespace thetahat::solve

// In a study of a closed form, the steps of a general fit cost more than the formulas. This does
// the same arithmetic in one tape, and leaves any data set that is out of the ordinary to
// SingleFit.
#pragma once

#include <vector>

#include "inference/fit/closed_form.hpp"
#include "inference/fit/method.hpp"
#include "inference/fit/procedure.hpp"

namespace thetahat::fit {

class ClosedFormShortcut {
 public:
  /// Whether the method wants only its closed form's parameters, with their Wald intervals.
  static bool serves(const Method& method, const Context& context);

  /// `blank` is the method's fit before any data.
  ClosedFormShortcut(const Context& context, Fit blank);

  /// Null if the data may be invalid, or the formulas do not answer.
  const Fit* fit();

 private:
  const Method& method_;
  graph::Evaluator evaluator_;
  graph::Tape& tape_;
  intervals::CriticalValue critical_value_;
  Fit fit_;
};

}  // namespace thetahat::fit

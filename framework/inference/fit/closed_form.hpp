// The maximum of a likelihood from its family's own formulas: see model::Model::closed_form.
#pragma once

#include "inference/fit/fit.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/model.hpp"

namespace thetahat::fit {

class ClosedForm {
 public:
  ClosedForm(graph::Evaluator& evaluator, const model::Model& model)
      : evaluator_(evaluator), model_(model) {}

  /// Gives whether the formulas answer for the current data: they do not on a bound.
  bool solve();
  bool is_solved() const { return is_solved_; }
  void forget() { is_solved_ = false; }

  /// Sets the fit's finite parameters, covariance, log likelihood and objective.
  void copy_to(Fit& fit) const;

 private:
  graph::Evaluator& evaluator_;
  const model::Model& model_;
  graph::Tape* tape_ = nullptr;
  Fit found_;
  bool is_solved_ = false;
};

}  // namespace thetahat::fit

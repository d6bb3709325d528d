// The maximum of a likelihood from its family's own formulas: see model::Model::closed_form.
#pragma once

#include "inference/fit/fit.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/model.hpp"

namespace thetahat::fit {

/// From a tape whose results begin with a model's closed form, into a fit that has room for them.
void copy_closed_form(const model::ClosedForm& form, const graph::Tape& tape, Fit& fit);
/// Whether the estimates are inside their bounds, with a finite likelihood and positive variances.
bool is_regular(const model::Model& model, const Fit& fit);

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

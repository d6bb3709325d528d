#include "inference/fit/closed_form.hpp"

#include <cmath>

namespace thetahat::fit {

bool ClosedForm::solve() {
  if (model_.closed_form.empty()) return false;
  if (tape_ == nullptr) tape_ = &evaluator_.compile(model_.closed_form);
  tape_->run();
  const std::size_t size = model_.parameters.size();
  const double log_likelihood = tape_->number(size + size * size);
  bool is_regular = std::isfinite(log_likelihood);
  for (std::size_t i = 0; i < size; ++i) {
    const graph::Bounds bounds = model_.parameters[i].bounds;
    const double estimate = tape_->number(i);
    const double variance = tape_->number(size + i * size + i);
    is_regular &=
        estimate > bounds.lower && estimate < bounds.upper && variance > 0 && variance < infinity;
  }
  return is_solved_ = is_regular;
}

void ClosedForm::copy_to(Fit& fit) const {
  fit.covariance.root.clear();
  fit.covariance.matrix.resize(model_.parameters.size() * model_.parameters.size());
  std::size_t next = 0;
  for (double& value : fit.finite_parameters) value = tape_->number(next++);
  for (double& value : fit.covariance.matrix) value = tape_->number(next++);
  fit.log_likelihood = tape_->number(next);
  fit.objective = -fit.log_likelihood;
}

}  // namespace thetahat::fit

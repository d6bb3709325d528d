#include "inference/fit/closed_form.hpp"

#include <cmath>

namespace thetahat::fit {

namespace {

void copy_closed_form(const model::ClosedForm& form, const graph::Tape& tape, Fit& fit) {
  const std::size_t size = fit.finite_parameters.size(), first = 2 + size;
  fit.log_likelihood = tape.number(0);
  fit.weight = tape.number(1);
  for (std::size_t j = 0; j < size; ++j) fit.finite_parameters[j] = tape.number(2 + j);
  for (std::size_t k = 0; k < size * size; ++k)
    fit.covariance.matrix[k] =
        (form.places.empty() ? tape.number(first + k) : tape.result(first)[form.places[k]]) /
        fit.weight;
  fit.objective = -fit.log_likelihood;
}

/// Whether the estimates are inside their bounds, with a finite likelihood and positive variances.
bool is_regular(const model::Model& model, const Fit& fit) {
  const std::size_t size = model.parameters.size();
  bool holds = std::isfinite(fit.log_likelihood);
  for (std::size_t j = 0; j < size; ++j) {
    const graph::Bounds bounds = model.parameters[j].bounds;
    const double estimate = fit.finite_parameters[j],
                 variance = fit.covariance.matrix[j * size + j];
    holds &=
        estimate > bounds.lower && estimate < bounds.upper && variance > 0 && variance < infinity;
  }
  return holds;
}

}  // namespace

bool ClosedForm::solve() {
  if (model_.closed_form.empty()) return false;
  if (tape_ == nullptr) {
    tape_ = &evaluator_.compile(model_.closed_form.results);
    found_.finite_parameters.resize(model_.parameters.size());
    found_.covariance.matrix.resize(model_.parameters.size() * model_.parameters.size());
  }
  tape_->run();
  copy_closed_form(model_.closed_form, *tape_, found_);
  return is_solved_ = is_regular(model_, found_);
}

void ClosedForm::copy_to(Fit& fit) const {
  fit.finite_parameters = found_.finite_parameters;
  fit.covariance = found_.covariance;
  fit.log_likelihood = found_.log_likelihood;
  fit.objective = found_.objective;
}

}  // namespace thetahat::fit

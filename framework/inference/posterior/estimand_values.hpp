// The parameters and the estimands at the points of a posterior, with label switching undone.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "inference/posterior/relabelling.hpp"
#include "modelling/model/estimands.hpp"

namespace thetahat::posterior {

class EstimandValues {
 public:
  EstimandValues(graph::Evaluator& evaluator, const std::vector<model::Estimand>& estimands,
                 PosteriorDensity& density, Relabelling& relabelling);

  const std::vector<model::Estimand>& estimands() const { return estimands_; }
  std::size_t dimension() const { return density_.dimension(); }
  bool has_label_switching() const { return relabelling_.has_switches(); }

  /// Valid until the next call.
  std::span<const double> parameters_at(const double* point);
  /// Computes every estimand, for `operator[]` to give.
  void compute_at(const double* point);
  void compute_at_parameters(std::span<const double> parameters) {
    std::ranges::copy(parameters, evaluator_.parameters().begin());
    tape_->run();
  }
  /// Likewise, but only the estimands that read no parameter are then right.
  void compute_constants() { tape_->run(); }
  double operator[](std::size_t estimand) const { return *values_[estimand]; }

 private:
  graph::Evaluator& evaluator_;
  const std::vector<model::Estimand>& estimands_;
  PosteriorDensity& density_;
  Relabelling& relabelling_;
  graph::Tape* tape_;
  std::vector<const double*> values_;
};

}  // namespace thetahat::posterior

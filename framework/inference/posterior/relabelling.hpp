// Undoes label switching: at each point of a posterior, it puts the exchangeable components of a
// mixture in order (Stephens 2000, section 3).
#pragma once

#include <vector>

#include "inference/posterior/posterior_density.hpp"

namespace thetahat::posterior {

class Relabelling {
 public:
  Relabelling(graph::Evaluator& evaluator, const std::vector<model::LabelSwitch>& switches,
              PosteriorDensity& density);

  /// Whether the likelihood has exchangeable components. A prior may still tell them apart.
  bool may_switch() const { return !switches_.empty(); }
  /// For a new fit. Keeps the switches that leave the posterior as it is at `point`.
  void begin(const double* point);

  bool has_switches() const { return !kept_.empty(); }
  /// How many orders of the components have the same posterior.
  double labellings() const;

  /// Changes the evaluator's parameters, and gives whether it did.
  bool put_in_order();

 private:
  void apply(std::size_t which);

  graph::Evaluator& evaluator_;
  const std::vector<model::LabelSwitch>& switches_;
  PosteriorDensity& density_;
  std::vector<graph::Tape*> tests_, results_;
  std::vector<std::size_t> kept_;
  std::vector<double> switched_;
};

}  // namespace thetahat::posterior

// Puts the components of a mixture in order at each point of a posterior, where they could swap.
#pragma once

#include <vector>

#include "inference/posterior/posterior_density.hpp"

namespace thetahat::posterior {

class ComponentOrder {
 public:
  ComponentOrder(graph::Evaluator& evaluator, const std::vector<model::LabelSwitch>& swaps,
                 PosteriorDensity& density);

  /// For a new fit. Keeps the swaps that leave the posterior as it is at the evaluator's
  /// parameters.
  void begin();

  bool has_swaps() const { return !kept_.empty(); }
  /// How many orders of the components have the same posterior.
  double orders() const;

  /// Changes the evaluator's parameters, and gives whether it did.
  bool put_in_order();

 private:
  void swap(std::size_t which);

  graph::Evaluator& evaluator_;
  const std::vector<model::LabelSwitch>& swaps_;
  PosteriorDensity& density_;
  std::vector<graph::Tape*> tests_, results_;
  std::vector<std::size_t> kept_;
  std::vector<double> swapped_;
};

}  // namespace thetahat::posterior

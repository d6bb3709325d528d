#include "inference/posterior/relabelling.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace thetahat::posterior {

ComponentOrder::ComponentOrder(graph::Evaluator& evaluator,
                               const std::vector<model::LabelSwitch>& swaps,
                               PosteriorDensity& density)
    : evaluator_(evaluator), swaps_(swaps), density_(density) {
  for (const model::LabelSwitch& each : swaps) {
    tests_.push_back(&evaluator.compile({&each.is_out_of_order, 1}));
    results_.push_back(&evaluator.compile(each.parameters));
  }
}

/// A result may be a parameter's own slot, so all are read before any is written.
void ComponentOrder::swap(std::size_t which) {
  results_[which]->run();
  swapped_.resize(evaluator_.parameters().size());
  for (std::size_t i = 0; i < swapped_.size(); ++i) swapped_[i] = results_[which]->number(i);
  std::ranges::copy(swapped_, evaluator_.parameters().begin());
}

void ComponentOrder::begin() {
  kept_.clear();
  if (swaps_.empty()) return;
  const std::vector<double> parameters(evaluator_.parameters().begin(),
                                       evaluator_.parameters().end());
  const double before = density_.log_joint();
  for (std::size_t which = 0; which < swaps_.size(); ++which) {
    swap(which);
    if (std::abs(density_.log_joint() - before) <= 1e-11 * (1 + std::abs(before)))
      kept_.push_back(which);
    std::ranges::copy(parameters, evaluator_.parameters().begin());
  }
}

double ComponentOrder::orders() const {
  std::map<const distributions::Distribution*, int> partners;
  double count = 1;
  for (const std::size_t which : kept_) {
    const int so_far = ++partners[swaps_[which].component.get()];
    count = count * (so_far + 1) / so_far;
  }
  return count;
}

bool ComponentOrder::put_in_order() {
  bool has_moved = false;
  for (const std::size_t which : kept_) {
    tests_[which]->run();
    if (tests_[which]->number(0) == 0) continue;
    swap(which);
    has_moved = true;
  }
  return has_moved;
}

}  // namespace thetahat::posterior

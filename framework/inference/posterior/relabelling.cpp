#include "inference/posterior/relabelling.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace thetahat::posterior {
namespace {

/// The relative difference between log densities that is rounding error.
constexpr double same_density = 1e-11;

}  // namespace

Relabelling::Relabelling(graph::Evaluator& evaluator,
                         const std::vector<model::LabelSwitch>& switches, PosteriorDensity& density)
    : evaluator_(evaluator), switches_(switches), density_(density) {
  for (const model::LabelSwitch& each : switches) {
    tests_.push_back(&evaluator.compile({&each.is_out_of_order, 1}));
    results_.push_back(&evaluator.compile(each.parameters));
  }
}

/// A result may be a parameter's own slot, so all are read before any is written.
void Relabelling::apply(std::size_t which) {
  results_[which]->run();
  switched_.resize(evaluator_.parameters().size());
  for (std::size_t i = 0; i < switched_.size(); ++i) switched_[i] = results_[which]->number(i);
  std::ranges::copy(switched_, evaluator_.parameters().begin());
}

void Relabelling::begin(const double* point) {
  kept_.clear();
  density_.to_parameters(point);
  const std::vector<double> parameters(evaluator_.parameters().begin(),
                                       evaluator_.parameters().end());
  const double before = density_.log_joint();
  for (std::size_t which = 0; which < switches_.size(); ++which) {
    apply(which);
    if (std::abs(density_.log_joint() - before) <= same_density * (1 + std::abs(before)))
      kept_.push_back(which);
    std::ranges::copy(parameters, evaluator_.parameters().begin());
  }
}

double Relabelling::labellings() const {
  std::map<const distributions::Distribution*, int> partners;
  double count = 1;
  for (const std::size_t which : kept_) {
    const int so_far = ++partners[switches_[which].component.get()];
    count = count * (so_far + 1) / so_far;
  }
  return count;
}

bool Relabelling::put_in_order() {
  bool has_moved = false;
  for (const std::size_t which : kept_) {
    tests_[which]->run();
    if (tests_[which]->number(0) == 0) continue;
    apply(which);
    has_moved = true;
  }
  return has_moved;
}

}  // namespace thetahat::posterior

#include "inference/solve/running_off.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

/// A parameter stays if the moves that it gets from those named cancel.
Termination RunningOff::in_users_parameters(Termination termination) {
  const std::size_t size = termination.direction.size();
  if (size == 0) return termination;
  if (users_ == nullptr) {
    Nodes parameters;
    for (std::uint32_t i = 0; i < size; ++i) parameters.push_back(structure_.graph.parameter(i));
    users_ = &structure_.evaluator.compile(structure_.model.centring.to_working(parameters));
  }
  const std::span<double> working = structure_.evaluator.parameters();
  std::vector<double> gross(size);
  for (const std::uint32_t j : termination.parameters) {
    std::ranges::fill(working, 0.0);
    working[j] = termination.direction[j];
    users_->run();
    for (std::size_t i = 0; i < size; ++i) gross[i] += std::abs(users_->number(i));
  }
  std::ranges::copy(termination.direction, working.begin());
  users_->run();
  std::vector<std::uint32_t> named;
  for (std::uint32_t i = 0; i < size; ++i) {
    if (gross[i] > 0 && std::abs(users_->number(i)) > tolerance::moving_fraction * gross[i])
      named.push_back(i);
  }
  if (!named.empty()) termination.parameters = std::move(named);
  return termination;
}

}  // namespace thetahat::solve

#include "inference/solve/nonsmooth/smoothing.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::solve {

Rounding::Rounding(Corners& corners, graph::Evaluator& evaluator, model::Transform& coordinates,
                   const Search& search, std::function<void()> on_change)
    : corners_(corners),
      evaluator_(evaluator),
      coordinates_(coordinates),
      search_(search),
      on_change_(std::move(on_change)),
      scales_(corners.size()) {}

void Rounding::begin(double first_share) {
  first_share_ = first_share;
  if (!corners_.empty()) set(0);
}

void Rounding::set(double share) {
  share_ = share;
  for (std::size_t k = 0; k < scales_.size(); ++k) corners_.set(k, share * scales_[k]);
  on_change_();
}

void Rounding::lean(double share) {
  share_ = 0;
  for (std::size_t k = 0; k < scales_.size(); ++k) corners_.set(k, 0, share * scales_[k]);
  on_change_();
}

void Rounding::measure(const double* point) {
  coordinates_.to_parameters(point, evaluator_.parameters().data());
  corners_.measure();
}

/// The rows' mean distance from their corners follows the data's units. A single corner has no such
/// spread, and a search often starts on it, so its scale comes from its effect.
void Rounding::start(const th_objective& objective, const double* point) {
  if (corners_.empty()) return;
  set(0);
  measure(point);
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    const double distance = corners_.mean_distance(k);
    const bool is_spread = corners_.is_by_row(k) && distance > 0;
    scales_[k] = is_spread ? distance : std::max(distance, telling_width(k, objective, point));
    if (!std::isnormal(scales_[k])) scales_[k] = 1;
  }
  set(first_share_);
}

/// The width at which this corner alone changes the objective by about 1, or 0 if none does.
double Rounding::telling_width(std::size_t corner, const th_objective& objective,
                               const double* point) {
  const double sharp = search_.evaluate(objective, point);
  double width = corners_.mean_distance(corner) > 0 ? corners_.mean_distance(corner) : 1;
  for (int round = 0; round < 20 && std::isfinite(sharp); ++round) {
    corners_.set(corner, width);
    on_change_();
    const double change = std::abs(search_.evaluate(objective, point) - sharp);
    corners_.set(corner, 0);
    on_change_();
    if (change > 0.2 && change < 5) return width;
    width /= std::clamp(std::sqrt(change), 1e-3, 1e3);
  }
  return 0;
}

std::vector<std::size_t> Rounding::reached(const double* point, double share) {
  measure(point);
  std::vector<std::size_t> found;
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    if (!corners_.is_by_row(k) && corners_.least_distance(k) <= share * scales_[k])
      found.push_back(k);
  }
  return found;
}

}  // namespace thetahat::solve

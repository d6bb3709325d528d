#include "inference/solve/nonsmooth/smoothing.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

void Smoothing::begin(double first_width) {
  first_width_ = first_width;
  set(0);
}

void Smoothing::set(double width) {
  width_ = width;
  for (std::size_t k = 0; k < scales_.size(); ++k) kinks_.set(k, width * scales_[k]);
}

void Smoothing::take_one_side(double width) {
  width_ = 0;
  for (std::size_t k = 0; k < scales_.size(); ++k) kinks_.set(k, 0, width * scales_[k]);
}

void Smoothing::measure(const Iterate& at) {
  at.transform().to_parameters(at.point.data(), evaluator_.parameters().data());
  kinks_.measure();
}

/// The rows' mean distance from their kinks follows the data's units. A lone kink has no such
/// spread, and a search often starts on it, so its scale comes from its effect.
void Smoothing::start(const Iterate& at) {
  set(0);
  measure(at);
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    const double distance = kinks_.mean_distance(k);
    const bool is_spread = kinks_.is_by_row(k) && distance > 0;
    scales_[k] = is_spread ? distance : std::max(distance, scale_by_effect(k, at));
    if (!std::isnormal(scales_[k])) scales_[k] = 1;
  }
  set(first_width_);
}

/// The smoothing at which this kink alone changes the objective by about 1, or 0 if none does.
double Smoothing::scale_by_effect(std::size_t kink, const Iterate& at) {
  namespace limits = tolerance::kink;
  const double exact = at.value();
  double scale = kinks_.mean_distance(kink) > 0 ? kinks_.mean_distance(kink) : 1;
  for (int trial = 0; trial < limits::most_scale_trials && std::isfinite(exact); ++trial) {
    kinks_.set(kink, scale);
    const double effect = std::abs(at.value() - exact);
    kinks_.set(kink, 0);
    if (effect > limits::least_effect && effect < limits::most_effect) return scale;
    scale /= std::clamp(std::sqrt(effect), limits::least_scale_change, limits::most_scale_change);
  }
  return 0;
}

std::vector<std::size_t> Smoothing::kinks_within(double width, const Iterate& at) {
  measure(at);
  std::vector<std::size_t> found;
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    if (!kinks_.is_by_row(k) && kinks_.least_distance(k) <= width * scales_[k]) found.push_back(k);
  }
  return found;
}

}  // namespace thetahat::solve

// A posterior that is a smooth map of standard normals z. Each estimand takes the best of three
// ways: the estimator's exact marginal; a line, if it depends on one direction of z alone, as any
// function of one parameter or of one linear predictor does; or a net of points.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/posterior/posterior.hpp"

namespace thetahat::posterior {
namespace {

constexpr std::size_t most_at_once = 128;

}  // namespace

void Posterior::summarise_transport(fit::Fit& fit) {
  std::vector<std::size_t> left;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Node value = method_.estimands[i].value;
    std::optional<intervals::Estimate> estimate;
    if (!value->has_parameters()) {
      estimands_->run();
      estimate = intervals::Estimate{value_of(i)};
    } else if (value->kind == graph::Kind::parameter && !order_.has_swaps()) {
      estimate = figures_of_marginal(*table_, value->index, request_for(i));
    }
    if (estimate) fit.estimates[i] = *estimate;
    if (!estimate) left.push_back(i);
  }
  if (left.empty()) return;

  const std::vector<Values> directions = steepest_directions(left);
  std::vector<std::size_t> last;
  for (std::size_t k = 0; k < left.size(); ++k) {
    const std::optional<intervals::Estimate> estimate = along_ridge(left[k], directions[k]);
    if (estimate) fit.estimates[left[k]] = *estimate;
    if (!estimate) last.push_back(left[k]);
  }
  for (std::size_t first = 0; first < last.size(); first += most_at_once)
    over_points(std::span(last).subspan(first, std::min(most_at_once, last.size() - first)), fit);
}

/// Of length 1, or NaN for an estimand that is level at z = 0.
std::vector<Posterior::Values> Posterior::steepest_directions(
    const std::vector<std::size_t>& estimands) {
  std::vector<Values> directions(estimands.size(), Values(normal_.size()));
  std::ranges::fill(normal_, 0.0);
  for (std::size_t j = 0; j < normal_.size(); ++j) {
    for (const double sign : {-1.0, 1.0}) {
      normal_[j] = sign * 1e-3;
      go_to_normals(normal_.data());
      estimands_->run();
      for (std::size_t k = 0; k < estimands.size(); ++k)
        directions[k][j] += sign * value_of(estimands[k]);
    }
    normal_[j] = 0;
  }
  for (Values& direction : directions) {
    const double length =
        std::sqrt(std::inner_product(direction.begin(), direction.end(), direction.begin(), 0.0));
    for (double& part : direction) part /= length;
  }
  return directions;
}

std::optional<intervals::Estimate> Posterior::along_ridge(std::size_t estimand,
                                                          const Values& direction) {
  if (direction.empty() || std::isnan(direction[0])) return std::nullopt;
  const auto value_at = [&](const double* z) {
    go_to_normals(z);
    estimands_->run();
    return value_of(estimand);
  };
  const auto on_line = [&](double distance) {
    for (std::size_t j = 0; j < normal_.size(); ++j) normal_[j] = distance * direction[j];
    return value_at(normal_.data());
  };
  const double slack = 1e-5 * std::abs(on_line(0.5) - on_line(-0.5));
  const WeightedPoints& probes = normals(16);
  for (std::size_t k = 0; k < probes.size() && direction.size() > 1; ++k) {
    const double distance = std::inner_product(direction.begin(), direction.end(), probes[k], 0.0);
    if (!(std::abs(value_at(probes[k]) - on_line(distance)) <= slack)) return std::nullopt;
  }
  return figures_of_curve(on_line, request_for(estimand));
}

void Posterior::over_points(std::span<const std::size_t> estimands, fit::Fit& fit) {
  const WeightedPoints& standard = normals(normal_.size() == 1 ? 1 << 13 : 1 << 16);
  std::vector<Values> values(estimands.size(), Values(standard.size()));
  for (std::size_t i = 0; i < standard.size(); ++i) {
    go_to_normals(standard[i]);
    estimands_->run();
    for (std::size_t k = 0; k < estimands.size(); ++k) values[k][i] = value_of(estimands[k]);
  }
  for (std::size_t k = 0; k < estimands.size(); ++k) {
    intervals::Estimate& estimate = fit.estimates[estimands[k]];
    estimate = figures_of_weighted(values[k], standard.weights, request_for(estimands[k]));
    // A variance that rests on a few far points is infinite, or too large to find from these.
    double in_far_tails = 0;
    for (std::size_t i = 0; i < standard.size(); ++i) {
      const double distance = (values[k][i] - estimate.value) / estimate.se;
      if (std::abs(distance) > 100) in_far_tails += standard.weights[i] * distance * distance;
    }
    if (in_far_tails > 0.05) {
      fit.note(
          fmt::format("the posterior of {} has so heavy a tail that its mean and sd may not exist",
                      method_.estimands[estimands[k]].name));
    }
  }
}

}  // namespace thetahat::posterior

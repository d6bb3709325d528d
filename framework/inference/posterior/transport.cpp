#include "inference/posterior/transport.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text/text.hpp"

namespace thetahat::posterior {
namespace {

/// Numbers of points, in one dimension and in more: for summaries, and for predictions and plots.
constexpr std::size_t summary_points_on_line = 1 << 13, summary_points = 1 << 16;
constexpr std::size_t kept_points_on_line = 512, kept_points = 8192;
constexpr std::size_t points_as_draws = 4096;
constexpr std::size_t most_estimands_at_once = 128;

constexpr double difference_step = 1e-3;
/// An estimand depends on one direction if, at so many points, it is within this part of a standard
/// deviation of its value on the line.
constexpr std::size_t line_probes = 16;
constexpr double off_line = 1e-5;
/// A variance is infinite, or too large to find, if this part of it is from beyond so many standard
/// deviations.
constexpr double far_tail_variance = 0.05, far_tail = 100;

/// A bounded estimand has every moment. One that is nearly always the same, as a rare condition is,
/// has a small sd for that reason, and not for its tail.
bool may_have_heavy_tail(const model::Estimand& estimand, const intervals::Estimate& estimate) {
  return !estimand.value->is_logical && estimate.lower != estimate.upper &&
         !std::isfinite(estimand.domain.upper - estimand.domain.lower);
}

}  // namespace

const WeightedPoints& Transport::normals(std::size_t count) {
  WeightedPoints& known = normals_[count];
  if (known.size() == 0) known = normal_points(point_.size(), count);
  return known;
}

const double* Transport::transported(const th_posterior& table, const double* normals) {
  table.transport(table.context, normals, point_.data());
  return point_.data();
}

const double* Transport::general_point(const th_posterior& table) {
  for (std::size_t j = 0; j < normal_.size(); ++j) normal_[j] = 0.3 + 0.1 * std::sin(j);
  return transported(table, normal_.data());
}

WeightedPoints Transport::points(const th_posterior& table) {
  return parameters_at(table, normals(point_.size() == 1 ? kept_points_on_line : kept_points));
}

WeightedPoints Transport::unweighted_points(const th_posterior& table) {
  if (unweighted_normals_.size() == 0)
    unweighted_normals_ = unweighted_normal_points(point_.size(), points_as_draws);
  return parameters_at(table, unweighted_normals_);
}

WeightedPoints Transport::parameters_at(const th_posterior& table, const WeightedPoints& standard) {
  WeightedPoints points{.weights = standard.weights};
  for (std::size_t i = 0; i < standard.size(); ++i) {
    const std::span<const double> parameters =
        values_.parameters_at(transported(table, standard[i]));
    points.dimension = parameters.size();
    points.numbers.insert(points.numbers.end(), parameters.begin(), parameters.end());
  }
  return points;
}

Findings Transport::summarise(const th_posterior& table, const SummaryRequests& requests,
                              std::span<intervals::Estimate> estimates) {
  std::vector<std::size_t> without_marginal;
  for (std::size_t i = 0; i < values_.estimands().size(); ++i) {
    const Node value = values_.estimands()[i].value;
    std::optional<intervals::Estimate> estimate;
    if (!value->has_parameters()) {
      values_.compute_constants();
      estimate = intervals::Estimate{values_[i]};
    } else if (value->kind == graph::Kind::parameter && !values_.has_label_switching()) {
      estimate = summary_of_marginal(table, value->index, requests[i]);
    }
    if (estimate) estimates[i] = *estimate;
    if (!estimate) without_marginal.push_back(i);
  }
  if (without_marginal.empty()) return {};

  const std::vector<Direction> directions = steepest_directions(table, without_marginal);
  std::vector<std::size_t> rest;
  for (std::size_t k = 0; k < without_marginal.size(); ++k) {
    const std::size_t i = without_marginal[k];
    const std::optional<intervals::Estimate> estimate =
        along_line(table, i, directions[k], requests[i]);
    if (estimate) estimates[i] = *estimate;
    if (!estimate) rest.push_back(i);
  }
  Findings findings;
  for (std::size_t first = 0; first < rest.size(); first += most_estimands_at_once) {
    const std::size_t count = std::min(most_estimands_at_once, rest.size() - first);
    over_points(table, std::span(rest).subspan(first, count), requests, estimates, findings);
  }
  return findings;
}

/// Each is of length 1, or NaN for an estimand that is level at z = 0.
std::vector<Transport::Direction> Transport::steepest_directions(
    const th_posterior& table, const std::vector<std::size_t>& estimands) {
  std::vector<Direction> directions(estimands.size(), Direction(normal_.size()));
  std::ranges::fill(normal_, 0.0);
  for (std::size_t j = 0; j < normal_.size(); ++j) {
    for (const double sign : {-1.0, 1.0}) {
      normal_[j] = sign * difference_step;
      values_.compute_at(transported(table, normal_.data()));
      for (std::size_t k = 0; k < estimands.size(); ++k)
        directions[k][j] += sign * values_[estimands[k]];
    }
    normal_[j] = 0;
  }
  for (Direction& direction : directions) {
    const double length =
        std::sqrt(std::inner_product(direction.begin(), direction.end(), direction.begin(), 0.0));
    for (double& part : direction) part /= length;
  }
  return directions;
}

std::optional<intervals::Estimate> Transport::along_line(const th_posterior& table,
                                                         std::size_t estimand,
                                                         const Direction& direction,
                                                         SummaryRequest request) {
  if (direction.empty() || std::isnan(direction[0])) return std::nullopt;
  const auto value_at = [&](const double* z) {
    values_.compute_at(transported(table, z));
    return values_[estimand];
  };
  const auto on_line = [&](double distance) {
    for (std::size_t j = 0; j < normal_.size(); ++j) normal_[j] = distance * direction[j];
    return value_at(normal_.data());
  };
  const double slack = off_line * std::abs(on_line(0.5) - on_line(-0.5));
  const WeightedPoints& probes = normals(line_probes);
  for (std::size_t k = 0; k < probes.size() && direction.size() > 1; ++k) {
    const double distance = std::inner_product(direction.begin(), direction.end(), probes[k], 0.0);
    if (!(std::abs(value_at(probes[k]) - on_line(distance)) <= slack)) return std::nullopt;
  }
  return summary_of_curve(on_line, request);
}

void Transport::over_points(const th_posterior& table, std::span<const std::size_t> estimands,
                            const SummaryRequests& requests,
                            std::span<intervals::Estimate> estimates, Findings& findings) {
  const WeightedPoints& standard =
      normals(normal_.size() == 1 ? summary_points_on_line : summary_points);
  std::vector<std::vector<double>> values(estimands.size(), std::vector<double>(standard.size()));
  for (std::size_t i = 0; i < standard.size(); ++i) {
    values_.compute_at(transported(table, standard[i]));
    for (std::size_t k = 0; k < estimands.size(); ++k) values[k][i] = values_[estimands[k]];
  }
  for (std::size_t k = 0; k < estimands.size(); ++k) {
    intervals::Estimate& estimate = estimates[estimands[k]];
    estimate = summary_of_weighted(values[k], standard.weights, requests[estimands[k]]);
    if (!may_have_heavy_tail(values_.estimands()[estimands[k]], estimate)) continue;
    double in_far_tails = 0;
    for (std::size_t i = 0; i < standard.size(); ++i) {
      const double distance = (values[k][i] - estimate.value) / estimate.se;
      if (std::abs(distance) > far_tail) in_far_tails += standard.weights[i] * distance * distance;
    }
    if (!(in_far_tails > far_tail_variance)) continue;
    text::add_remark(
        findings.remarks,
        fmt::format("the posterior of {} has so heavy a tail that its mean and sd may not exist",
                    values_.estimands()[estimands[k]].name));
  }
}

}  // namespace thetahat::posterior

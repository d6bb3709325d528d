#include "inference/posterior/normal_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>

#include "base/text/text.hpp"
#include "inference/posterior/chain_checks.hpp"

namespace thetahat::posterior {
namespace {

/// How far a coordinate's mean may be off, in sds, and by what factor its sd.
struct Discrepancy {
  double shift, stretch;
};
constexpr Discrepancy far_off{0.75, 2}, rough{0.35, 1.4};
/// The log evidence is far off beyond the first, plus the second for each coordinate.
constexpr double worst_log_ratio = 1, log_ratio_per_coordinate = 0.02;
/// Fewer effective points than this tell no moments. In a few dimensions that shows a poor normal.
/// In many, slight errors add up to it, so there the variance of the log ratios is judged for each
/// coordinate: the log of an exponential variable, which is far from normal, has 5/12.
constexpr double least_effective_points = 20;
constexpr std::size_t few_dimensions = 10;
constexpr double worst_variance_per_coordinate = 0.4;
constexpr double quartiles_of_normal = 1.349;

struct ImportanceSample {
  WeightedPoints points;           ///< weighted to stand for the posterior
  std::vector<double> log_ratios;  ///< of the posterior to the normal, where both have height 1
  double log_mean_ratio;
};

ImportanceSample importance_sample(const th_posterior& table, PosteriorDensity& density,
                                   const WeightedPoints& standard) {
  const std::size_t n = standard.dimension;
  ImportanceSample sample{standard};
  std::vector<double> mode(n);
  table.transport(table.context, std::vector<double>(n).data(), mode.data());
  const double height = density.evaluate(mode.data(), nullptr, nullptr);
  for (std::size_t i = 0; i < standard.size(); ++i) {
    double* const point = &sample.points.numbers[i * n];
    table.transport(table.context, standard[i], point);
    sample.log_ratios.push_back(density.evaluate(point, nullptr, nullptr) - height +
                                sdk::dot(standard[i], standard[i], n) / 2);
  }
  const double top = std::ranges::max(sample.log_ratios);
  double total = 0;
  for (std::size_t i = 0; i < standard.size(); ++i)
    total += sample.points.weights[i] *= std::exp(sample.log_ratios[i] - top);
  for (double& weight : sample.points.weights) weight /= total;
  sample.log_mean_ratio = top + std::log(total);
  return sample;
}

std::pair<double, double> mean_and_sd(const WeightedPoints& points,
                                      const std::vector<double>& weights, std::size_t j) {
  double mean = 0, variance = 0;
  for (std::size_t i = 0; i < points.size(); ++i)
    mean += weights[i] * (points[i][j] - points[0][j]);
  for (std::size_t i = 0; i < points.size(); ++i)
    variance += weights[i] * std::pow(points[i][j] - points[0][j] - mean, 2);
  return {mean, std::sqrt(variance)};
}

/// The first parameter whose moments are beyond the limit by two Monte Carlo errors, or null.
const th_parameter* first_beyond(Discrepancy limit, const ImportanceSample& sample,
                                 const WeightedPoints& standard, double effective_points,
                                 const PosteriorDensity& density) {
  const double noise = 2 / std::sqrt(effective_points);
  for (const th_parameter* parameter : density.parameters()) {
    const std::uint32_t j = parameter->coordinate;
    if (j == TH_NO_COORDINATE) continue;
    const auto [mean, sd] = mean_and_sd(sample.points, sample.points.weights, j);
    const auto [normal_mean, normal_sd] = mean_and_sd(sample.points, standard.weights, j);
    if (!(std::abs(mean - normal_mean) / sd - noise <= limit.shift &&
          std::abs(std::log(sd / normal_sd)) - noise / std::sqrt(2) <= std::log(limit.stretch))) {
      return parameter;
    }
  }
  return nullptr;
}

}  // namespace

void judge_normal_approximation(const th_posterior& table, PosteriorDensity& density,
                                const WeightedPoints& standard, Findings& findings) {
  ImportanceSample sample = importance_sample(table, density, standard);
  const std::vector<double>& weights = sample.points.weights;
  const double effective_points = 1 / sdk::dot(weights.data(), weights.data(), weights.size());
  const auto n = static_cast<double>(standard.dimension);
  bool is_far_off =
      !(std::abs(sample.log_mean_ratio) <= worst_log_ratio + log_ratio_per_coordinate * n);
  const th_parameter *worst = nullptr, *doubtful = nullptr;
  if (effective_points >= least_effective_points) {
    worst = first_beyond(far_off, sample, standard, effective_points, density);
    doubtful = first_beyond(rough, sample, standard, effective_points, density);
  } else if (!is_far_off) {
    std::ranges::sort(sample.log_ratios);
    const double sd =
        (sample_quantile(sample.log_ratios, 0.75) - sample_quantile(sample.log_ratios, 0.25)) /
        quartiles_of_normal;
    is_far_off =
        standard.dimension <= few_dimensions || !(sd * sd <= worst_variance_per_coordinate * n);
  }

  const auto note = [&](const char* verdict, const th_parameter* parameter) {
    text::add_remark(
        findings.remarks,
        fmt::format("importance sampling shows that the normal approximation is {}{}{}; "
                    "use \"nuts\", or \"quadrature\" for one or two parameters",
                    verdict, parameter != nullptr ? " for " : "",
                    parameter != nullptr ? parameter->name : ""));
  };
  if (is_far_off || worst != nullptr) {
    findings.has_converged = false;
    note("far off", worst);
  } else if (doubtful != nullptr) {
    note("rough", doubtful);
  }
}

}  // namespace thetahat::posterior

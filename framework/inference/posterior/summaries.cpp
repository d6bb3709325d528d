#include "inference/posterior/summaries.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "inference/posterior/chain_checks.hpp"

namespace thetahat::posterior {
namespace {

/// For the z at which a curve reaches a value.
constexpr int most_chord_steps = 60;
constexpr double narrowest_chord = 1e-10;
/// The trapezoid rule is believed if half of its nodes give moments within this many sds.
constexpr double quadrature_error = 2e-4;
/// A variance with a greater weighted part from an outermost node is infinite, or too large to
/// find.
constexpr double variance_at_end = 1e-3;
/// The weight of a point whose infinite value is ignored, and of all that may be no number.
constexpr double negligible_weight = 1e-9, most_lost_weight = 1e-6;

struct Spread {
  double mean, sd;
};

/// `weight(i)` need not sum to 1. Equal values have exactly their own mean.
template <class Weight>
Spread spread_of(std::span<const double> values, Weight weight) {
  const double middle = values[values.size() / 2];
  const double origin = std::isfinite(middle) ? middle : 0;
  double total = 0;
  double shift = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    total += weight(i);
    if (weight(i) > 0) shift += weight(i) * (values[i] - origin);
  }
  const double mean = origin + shift / total;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (weight(i) > 0) squares += weight(i) * (values[i] - mean) * (values[i] - mean);
  }
  return {mean, std::isinf(mean) ? infinity : std::sqrt(squares / total)};
}

template <class Quantile, class Cdf>
intervals::Estimate summary(Spread spread, Quantile quantile, Cdf cdf, SummaryRequest request) {
  return {request.reports_median ? quantile(0.5) : spread.mean, spread.sd, quantile(request.tail),
          quantile(1 - request.tail),
          std::isnan(request.truth) ? not_a_number : cdf(request.truth)};
}

/// The z at which a rising f is `target`, between two at which it is below and not. Each step
/// follows the chord, and the end that stays has its height halved (the Illinois method).
double solve(const std::function<double(double)>& f, double target, double low, double high) {
  double below = f(low) - target;
  double above = f(high) - target;
  double z = high;
  for (int round = 0; round < most_chord_steps && above > 0 && high - low > narrowest_chord;
       ++round) {
    z = (low * above - high * below) / (above - below);
    const double miss = f(z) - target;
    (miss < 0 ? low : high) = z;
    (miss < 0 ? below : above) = miss;
    (miss < 0 ? above : below) /= 2;
  }
  return z;
}

}  // namespace

std::optional<intervals::Estimate> summary_of_marginal(const th_posterior& posterior,
                                                       std::uint32_t parameter,
                                                       SummaryRequest request) {
  bool is_known = posterior.marginal != nullptr;
  const auto ask = [&](std::uint32_t question, double at = 0) {
    double answer = not_a_number;
    is_known = is_known && posterior.marginal(posterior.context, parameter, question, at, &answer);
    return answer;
  };
  const intervals::Estimate estimate = summary(
      {ask(TH_MARGINAL_MEAN), ask(TH_MARGINAL_SD)},
      [&](double p) { return ask(TH_MARGINAL_QUANTILE, p); },
      [&](double x) { return ask(TH_MARGINAL_CDF, x); }, request);
  return is_known ? std::optional(estimate) : std::nullopt;
}

/// The trapezoid rule converges faster than any power for a smooth f, so if every other node gives
/// nearly the same answer, all of them give a very good one.
std::optional<intervals::Estimate> summary_of_curve(const std::function<double(double)>& f,
                                                    SummaryRequest request) {
  constexpr std::size_t count = 33;
  const auto node = [](std::size_t i) { return static_cast<double>(i) / 2 - 8; };
  std::array<double, count> values{}, weights{};
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = f(node(i));
    weights[i] = std::exp(-node(i) * node(i) / 2);
    if (!std::isfinite(values[i])) return std::nullopt;
  }
  const Spread fine = spread_of(values, [&](std::size_t i) { return weights[i]; });
  const Spread coarse =
      spread_of(values, [&](std::size_t i) { return i % 2 == 0 ? weights[i] : 0; });
  const double doubt = std::abs(fine.mean - coarse.mean) + std::abs(fine.sd - coarse.sd);
  if (!(doubt <= quadrature_error * fine.sd && fine.sd > 0)) return std::nullopt;
  if (!std::is_sorted(values.begin() + 4, values.end() - 4)) return std::nullopt;

  const auto gains_at = [&](std::size_t i) {
    return weights[i] * std::pow((values[i] - fine.mean) / fine.sd, 2) > variance_at_end;
  };
  if (gains_at(0) || gains_at(count - 1)) return std::nullopt;

  const auto cdf = [&](double x) {
    const std::size_t above =
        std::ranges::find_if(values, [x](double y) { return y >= x; }) - values.begin();
    if (above == 0 || above == count) return above == 0 ? 0.0 : 1.0;
    return numerics::normal_cdf(solve(f, x, node(above - 1), node(above)));
  };
  return summary(
      fine, [&](double p) { return f(numerics::normal_quantile(p)); }, cdf, request);
}

intervals::Estimate summary_of_draws(std::span<const double> sorted, SummaryRequest request) {
  const auto count = static_cast<double>(sorted.size());
  Spread spread = spread_of(sorted, [](std::size_t /*i*/) { return 1.0; });
  spread.sd *= std::sqrt(count / (count - 1));
  const auto cdf = [&](double x) {
    return static_cast<double>(std::ranges::lower_bound(sorted, x) - sorted.begin()) / count;
  };
  return summary(
      spread, [&](double p) { return sample_quantile(sorted, p); }, cdf, request);
}

intervals::Estimate summary_of_weighted(std::span<const double> values,
                                        std::span<const double> weights, SummaryRequest request) {
  // Far in a tail a parameter can round to its bound, where an estimand may be no number.
  std::vector<std::pair<double, double>> points;
  double lost = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) lost += weights[i];
    if (std::isfinite(values[i]) || (weights[i] > negligible_weight && !std::isnan(values[i])))
      points.emplace_back(values[i], weights[i]);
  }
  if (lost > most_lost_weight || points.empty()) return {};
  std::ranges::sort(points);
  std::vector<double> sorted, below{0};
  for (const auto& [value, weight] : points) {
    sorted.push_back(value);
    below.push_back(below.back() + weight);
  }

  // A point stands at the middle of its weight.
  const auto middle = [&](std::size_t i) { return (below[i] + below[i + 1]) / 2; };
  const auto quantile = [&](double p) {
    std::size_t i = std::ranges::upper_bound(below, p) - below.begin() - 1;
    i = std::min(i, sorted.size() - 1);
    if (middle(i) > p && i > 0) --i;
    if (i + 1 == sorted.size() || !std::isfinite(sorted[i + 1] - sorted[i])) return sorted[i];
    const double fraction = (p - middle(i)) / (middle(i + 1) - middle(i));
    return std::lerp(sorted[i], sorted[i + 1], std::clamp(fraction, 0.0, 1.0));
  };
  const auto cdf = [&](double x) {
    return std::min(below[std::ranges::lower_bound(sorted, x) - sorted.begin()], 1.0);
  };
  return summary(spread_of(sorted, [&](std::size_t i) { return points[i].second; }), quantile, cdf,
                 request);
}

}  // namespace thetahat::posterior

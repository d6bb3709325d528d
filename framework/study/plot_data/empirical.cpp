#include "study/plot_data/empirical.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/numerics/special.hpp"

namespace thetahat::plot_data {
namespace {

double total_weight(const SamplePoints& sightings) {
  double total = 0;
  for (const SamplePoint& each : sightings) total += each.weight;
  return total;
}

/// An exact value is the narrowest of intervals.
double open_end(const SamplePoint& each) {
  return each.is_exact() ? std::nextafter(each.low, -infinity) : each.low;
}

/// Only these can have any probability: the intervals from a lower end to an upper one with no
/// other end between.
std::vector<Jump> innermost_intervals(const SamplePoints& sightings) {
  std::vector<std::pair<double, bool>> ends;  // true for a lower end, which is open and so later
  for (const SamplePoint& each : sightings)
    ends.insert(ends.end(), {{open_end(each), true}, {each.high, false}});
  std::ranges::sort(ends);
  std::vector<Jump> intervals;
  for (std::size_t i = 1; i < ends.size(); ++i) {
    if (ends[i - 1].second && !ends[i].second)
      intervals.push_back({ends[i - 1].first, ends[i].first});
  }
  return intervals;
}

/// The innermost intervals within a sighting are `first` to `end` - 1.
struct Reach {
  std::size_t first, end;
  double share;
  bool is_exact;
};

/// Each censored row passes its weight on to those that outlast it, which is the product limit.
std::vector<double> kaplan_meier(const std::vector<Reach>& reaches, std::size_t count) {
  std::vector<double> events(count), withdrawn(count), masses(count);
  for (const Reach& reach : reaches)
    (reach.is_exact ? events : withdrawn)[reach.first] += reach.share;
  // Summed from the end, so that the last few do not drown in rounding.
  std::vector<double> at_risk = events;
  for (std::size_t j = count - 1; j > 0; --j) at_risk[j - 1] += at_risk[j] + withdrawn[j];
  double surviving = 1;
  for (std::size_t j = 0; j < count; ++j) {
    masses[j] = j + 1 == count ? surviving : surviving * (events[j] / at_risk[j]);
    surviving -= masses[j];
  }
  return masses;
}

/// Each row's weight is shared among its intervals as their masses are, until that changes nothing.
std::vector<double> turnbull(const std::vector<Reach>& reaches, std::size_t count) {
  const std::size_t most_rounds = std::min<std::size_t>(4'000'000 / reaches.size(), 20'000);
  std::vector<double> masses(count, 1 / static_cast<double>(count)), below(count + 1),
      gains(count + 1);
  double change = 1;
  for (std::size_t round = 0; round < most_rounds && change > 1e-9; ++round) {
    std::partial_sum(masses.begin(), masses.end(), below.begin() + 1);
    std::ranges::fill(gains, 0);
    for (const Reach& reach : reaches) {
      const double gain = reach.share / (below[reach.end] - below[reach.first]);
      gains[reach.first] += gain;
      gains[reach.end] -= gain;
    }
    std::partial_sum(gains.begin(), gains.end(), gains.begin());
    change = 0;
    for (std::size_t j = 0; j < count; ++j) {
      change += masses[j] * std::abs(gains[j] - 1);
      masses[j] *= gains[j];
    }
  }
  return masses;
}

/// Without censoring, each value's mass is its share of the weight.
std::vector<Jump> empirical_distribution(SamplePoints sightings) {
  const double total = total_weight(sightings);
  std::ranges::stable_sort(sightings, {}, &SamplePoint::high);
  std::vector<Jump> jumps;
  jumps.reserve(sightings.size());
  double below = 0;
  for (const SamplePoint& each : sightings) {
    if (jumps.empty() || jumps.back().high != each.high)
      jumps.push_back({each.high, each.high, below / total, 0});
    jumps.back().after = (below += each.weight) / total;
  }
  if (!jumps.empty()) jumps.back().after = 1;
  return jumps;
}

struct Bulk {
  double least, greatest, quartile_range;
};

Bulk bulk_of(const SamplePoints& sightings) {
  const std::vector<Jump> jumps = estimate_distribution(sightings);
  const auto quantile = [&](double p) {
    return std::ranges::lower_bound(jumps, p, {}, &Jump::after)->high;
  };
  const double low = quantile(0.25), high = quantile(0.75);
  const double reach = high > low ? 10 * (high - low) : infinity;
  return {std::ranges::lower_bound(jumps, low - reach, {}, &Jump::high)->high,
          std::prev(std::ranges::upper_bound(jumps, high + reach, {}, &Jump::high))->high,
          high - low};
}

/// The nearest of 1, 2 and 5 times a power of ten.
double round_width(double width) {
  const double unit = std::pow(10.0, std::floor(std::log10(width)));
  return unit * (width < 1.5 * unit ? 1 : width < 3.2 * unit ? 2 : width < 7.1 * unit ? 5 : 10);
}

/// A bin has its lower edge, and the last has `greatest` too.
store::MarginalPlot tally(const SamplePoints& sightings, double first, double width, double bins,
                          double greatest) {
  store::MarginalPlot marginal;
  for (std::size_t bin = 0; bin <= static_cast<std::size_t>(bins); ++bin)
    marginal.observed.add(first + width * bin, 0);
  const double total = total_weight(sightings);
  for (const SamplePoint& each : sightings) {
    const double bin = std::min(std::floor((each.high - first) / width + 1e-9), bins - 1);
    const bool is_beyond = bin < 0 || each.high > std::max(greatest, first + width * (bins - 1));
    (is_beyond ? marginal.share_beyond : marginal.observed.y[static_cast<std::size_t>(bin)]) +=
        each.weight / total;
  }
  return marginal;
}

}  // namespace

std::vector<Jump> estimate_distribution(const SamplePoints& sightings) {
  if (std::ranges::all_of(sightings, &SamplePoint::is_exact))
    return empirical_distribution(sightings);
  std::vector<Jump> jumps = innermost_intervals(sightings);
  if (jumps.empty()) return jumps;
  const double total = total_weight(sightings);
  std::vector<Reach> reaches;
  bool is_right_censored = true;
  for (const SamplePoint& each : sightings) {
    const std::size_t first =
        std::ranges::lower_bound(jumps, open_end(each), {}, &Jump::low) - jumps.begin();
    const std::size_t end =
        std::ranges::upper_bound(jumps, each.high, {}, &Jump::high) - jumps.begin();
    if (first < end) reaches.push_back({first, end, each.weight / total, each.is_exact()});
    is_right_censored &= each.is_exact() || each.high == infinity;
  }
  const std::vector<double> masses =
      (is_right_censored ? kaplan_meier : turnbull)(reaches, jumps.size());
  double below = 0;
  for (std::size_t j = 0; j < jumps.size(); ++j) {
    Jump& jump = jumps[j];
    if (std::nextafter(jump.low, infinity) == jump.high) jump.low = jump.high;
    jump.before = below;
    jump.after = below += masses[j];
  }
  // Turnbull's algorithm only approaches the masses that are 0.
  std::erase_if(jumps, [](const Jump& jump) {
    return jump.low < jump.high && jump.after - jump.before < 1e-6;
  });
  return jumps;
}

store::Curve survival_steps(const std::vector<Jump>& jumps) {
  const std::size_t stride = 1 + jumps.size() / 300;
  store::Curve steps;
  for (std::size_t j = 0; j < jumps.size(); ++j) {
    if (j % stride != 0 && j + 1 < jumps.size()) continue;
    if (jumps[j].low > -infinity) steps.add(jumps[j].low, 1 - jumps[j].before);
    if (jumps[j].high < infinity) steps.add(jumps[j].high, 1 - jumps[j].after);
  }
  const bool starts_near_zero =
      !steps.empty() && steps.y[0] == 1 && steps.x[0] > 0 && 3 * steps.x[0] < steps.x.back();
  if (starts_near_zero) {
    steps.x.insert(steps.x.begin(), 0);
    steps.y.insert(steps.y.begin(), 1);
  }
  return steps;
}

// Within an interval F is unknown, but at its upper end it is the estimate.
store::Curve plotting_positions(const std::vector<Jump>& jumps) {
  constexpr std::size_t tail = 50;
  const std::size_t stride = 1 + jumps.size() / 200;
  store::Curve positions;
  for (std::size_t j = 0; j < jumps.size(); ++j) {
    const auto [low, high, before, after] = jumps[j];
    if (j % stride != 0 && j >= tail && j + tail < jumps.size()) continue;
    if (low == high) positions.add((before + after) / 2, high);
    if (low < high && j + 1 < jumps.size()) positions.add(after, high);
  }
  return positions;
}

store::MarginalPlot histogram_of(const SamplePoints& sightings) {
  const auto [least, greatest, quartile_range] = bulk_of(sightings);
  const double range = greatest - least;
  const double rule = 2 * quartile_range / std::cbrt(std::ssize(sightings));
  const double fewest = std::clamp(std::sqrt(std::ssize(sightings)), 4.0, 14.0);
  const double width = round_width(std::clamp(rule, range / 45, range / fewest));
  if (!std::isnormal(width) || width < 1e-12 * std::abs(least)) return {};
  const double first = width * std::floor(least / width + 1e-9);
  store::MarginalPlot marginal =
      tally(sightings, first, width, std::ceil((greatest - first) / width - 1e-9), greatest);
  for (double& height : marginal.observed.y) height /= width;
  return marginal;
}

store::MarginalPlot shares_of(const SamplePoints& sightings, std::size_t categories) {
  constexpr double most_bars = 60;
  Bulk bulk = bulk_of(sightings);
  if (categories > 0) bulk = {0, static_cast<double>(categories) - 1};
  const double range = bulk.greatest - bulk.least;
  const double width = range < most_bars ? 1 : round_width(range / 30);
  if (bulk.least > 0 && bulk.least <= range / 3) bulk.least = 0;
  const double first = width * std::floor(bulk.least / width);
  const double bins = std::floor((bulk.greatest - first) / width) + 1;
  store::MarginalPlot marginal = tally(sightings, first, width, bins, first + bins * width - 1);
  marginal.form = store::MarginalPlot::Form::shares;
  return marginal;
}

}  // namespace thetahat::plot_data

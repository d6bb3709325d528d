#include "curve.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace thetahat::bayes {
namespace {

constexpr double tolerance = 2e-9;
constexpr double negligible = 1e-11;
constexpr std::size_t most_panels = 1500;

/// cos(pi k / 16), for k to 31.
const std::array<double, 32> cosines = [] {
  std::array<double, 32> all{};
  for (std::size_t k = 0; k < all.size(); ++k)
    all[k] = std::cos(std::numbers::pi * static_cast<double>(k) / 16);
  return all;
}();

/// Clenshaw's (1955) recurrence, for x from -1 to 1.
double chebyshev_sum(std::span<const double> series, double x) {
  double next = 0;
  double after = 0;
  for (std::size_t k = series.size(); k-- > 1;)
    after = std::exchange(next, series[k] + 2 * x * next - after);
  return series[0] + x * next - after;
}

/// The series through values at the points cos(pi k / 16).
std::array<double, 17> series_through(std::array<double, 17> values) {
  values.front() /= 2;
  values.back() /= 2;
  std::array<double, 17> series{};
  for (std::size_t j = 0; j < series.size(); ++j) {
    for (std::size_t k = 0; k < values.size(); ++k)
      series[j] += values[k] * cosines[j * k % 32] / 8;
  }
  series.front() /= 2;
  series.back() /= 2;
  return series;
}

}  // namespace

Curve::Curve(const Task& task)
    : powers_(task.value ? 3 : 1),
      centre_value_(task.value ? task.value(task.hints[0].centre) : task.hints[0].centre) {
  lay_panels(task);
  if (panels_.empty()) return;
  // An improper density is not worth refining.
  do {
    add_up(task);
  } while (panels_.size() < most_panels && (extend(task, false) || extend(task, true) ||
                                            (far_fraction() < 0.5 && split_worst(task))));
  finish();
}

Curve::Panel Curve::sampled(const Task& task, double low, double high) const {
  Panel panel{low, high};
  const double half = (high - low) / 2;
  std::array<double, degree + 1> values{}, distances{};
  for (std::size_t k = 0; k <= degree; ++k) {
    const double u = k == 0 ? high : k == degree ? low : low + half * (1 + cosines[k]);
    values[k] = task.log_density(u);
    distances[k] = (task.value ? task.value(u) : u) - centre_value_;
  }
  panel.top = std::ranges::max(values);
  if (panel.top == -infinity) return panel;
  for (double& value : values) value = half * std::exp(value - panel.top);

  for (std::size_t power = 0; power < 3; ++power) {
    const std::array series = series_through(values);
    for (std::size_t j = 0; j <= degree; j += 2)
      panel.integrals[power] += 2 * series[j] / (1 - static_cast<double>(j * j));
    panel.errors[power] = (std::abs(series[degree - 1]) + std::abs(series[degree])) / 4;
    if (power == 0) panel.series = series;
    for (std::size_t k = 0; k <= degree; ++k) values[k] *= distances[k];
  }
  for (std::size_t j = 1; j <= degree + 1; ++j) {
    const double before = panel.series[j - 1] * (j == 1 ? 2 : 1);
    const double after = j < degree ? panel.series[j + 1] : 0;
    panel.antiderivative[j] = (before - after) / static_cast<double>(2 * j);
  }
  panel.antiderivative[0] = -chebyshev_sum(panel.antiderivative, -1);
  return panel;
}

void Curve::lay_panels(const Task& task) {
  const double middle = task.hints[0].centre;
  Numbers ends;
  for (const auto [centre, scale] : task.hints) {
    const double unit = std::max(std::min(scale, task.reach / 100), 1e-14 * std::abs(centre));
    for (const double z : {-8.0, -5.0, -2.5, 0.0, 2.5, 5.0, 8.0})
      ends.push_back(std::clamp(centre + z * unit, middle - task.reach, middle + task.reach));
  }
  std::ranges::sort(ends);
  for (std::size_t k = 1; k < ends.size(); ++k) {
    if (ends[k] > ends[k - 1]) panels_.push_back(sampled(task, ends[k - 1], ends[k]));
  }
}

void Curve::add_up(const Task& task) {
  top_ = std::ranges::max(panels_, {}, &Panel::top).top;
  totals_ = sizes_ = far_[0] = far_[1] = {};
  for (const Panel& panel : panels_) {
    if (panel.top == -infinity) continue;
    const double unit = std::exp(panel.top - top_);
    const bool is_far_above = panel.low - task.hints[0].centre >= task.far;
    const bool is_far = is_far_above || task.hints[0].centre - panel.high >= task.far;
    for (std::size_t power = 0; power < 3; ++power) {
      totals_[power] += unit * panel.integrals[power];
      sizes_[power] += unit * std::abs(panel.integrals[power]);
      if (is_far) far_[is_far_above ? 1 : 0][power] += unit * std::abs(panel.integrals[power]);
    }
  }
}

/// A tail goes on while the density at its end, held for as far again, would count.
bool Curve::extend(const Task& task, bool is_upper) {
  const Panel& last = is_upper ? panels_.back() : panels_.front();
  const double end = is_upper ? last.high : last.low;
  const double distance = std::abs(end - task.hints[0].centre);
  if (distance >= 0.999 * task.reach || last.top == -infinity) return false;
  const double height =
      std::abs(chebyshev_sum(last.series, is_upper ? 1 : -1)) - 1e-14 * last.integrals[0];
  double beyond = std::exp(last.top - top_) * height * distance / (last.high - last.low);
  bool counts = false;
  for (std::size_t power = 0; power < powers_; ++power) {
    counts = counts || beyond > negligible * sizes_[power];
    if (task.value) beyond *= std::abs(task.value(end) - centre_value_);
  }
  if (!counts) return false;
  const double growth = distance > 1e3 * task.hints[0].scale ? 2 : 0.7;
  const double width = std::min(growth * distance, task.reach - distance);
  const Panel panel = is_upper ? sampled(task, end, end + width) : sampled(task, end - width, end);
  panels_.insert(is_upper ? panels_.end() : panels_.begin(), panel);
  return true;
}

bool Curve::split_worst(const Task& task) {
  const auto error_of = [this](const Panel& panel) {
    const double width = panel.high - panel.low;
    if (panel.top == -infinity || width < 1e-14 * std::abs(panel.high)) return 0.0;
    double worst = 0;
    for (std::size_t power = 0; power < powers_; ++power)
      worst = std::max(worst, panel.errors[power] / sizes_[power]);
    return worst * std::exp(panel.top - top_);
  };
  const auto worst = std::ranges::max_element(panels_, {}, error_of);
  if (!(error_of(*worst) > tolerance)) return false;
  const double high = worst->high;
  const double middle = worst->low + (high - worst->low) / 2;
  *worst = sampled(task, worst->low, middle);
  panels_.insert(worst + 1, sampled(task, middle, high));
  return true;
}

void Curve::finish() {
  below_.assign(panels_.size() + 1, 0);
  above_.assign(panels_.size() + 1, 0);
  const auto unit_of = [this](const Panel& panel) {
    return panel.top == -infinity ? 0 : std::exp(panel.top - top_);
  };
  const auto fraction_of = [&](const Panel& panel) {
    return unit_of(panel) * panel.integrals[0] / totals_[0];
  };
  for (std::size_t k = 0; k < panels_.size(); ++k) {
    const Panel& panel = panels_[k];
    const std::size_t mirror = panels_.size() - 1 - k;
    below_[k + 1] = below_[k] + fraction_of(panel);
    above_[mirror] = above_[mirror + 1] + fraction_of(panels_[mirror]);
    error_ += unit_of(panel) * panel.errors[0] / totals_[0];
  }
}

double Curve::mean() const {
  double mean = centre_value_ + totals_[1] / totals_[0];
  if (powers_ > 1 && far_[0][1] > 1e-6 * sizes_[1]) mean -= infinity;
  if (powers_ > 1 && far_[1][1] > 1e-6 * sizes_[1]) mean += infinity;
  return mean;
}

double Curve::sd() const {
  if (powers_ > 1 && !(far_[0][2] + far_[1][2] <= 1e-5 * sizes_[2])) return infinity;
  const double shift = totals_[1] / totals_[0];
  return std::sqrt(std::max(totals_[2] / totals_[0] - shift * shift, 0.0));
}

double Curve::cdf(double u) const {
  const auto panel = std::ranges::upper_bound(panels_, u, {}, &Panel::high);
  if (panel == panels_.end() || u < panel->low) return panel == panels_.end() ? 1 : 0;
  const std::size_t k = panel - panels_.begin();
  if (panel->top == -infinity) return below_[k];
  const double x = 2 * (u - panel->low) / (panel->high - panel->low) - 1;
  const double fraction = chebyshev_sum(panel->antiderivative, x) / panel->integrals[0];
  return std::clamp(std::lerp(below_[k], below_[k + 1], fraction), 0.0, 1.0);
}

/// Newton's method, kept within a bracket.
double Curve::solve(const Panel& panel, double fraction_below) {
  double low = -1;
  double high = 1;
  double x = 2 * fraction_below - 1;
  for (int round = 0; round < 50; ++round) {
    const double miss =
        chebyshev_sum(panel.antiderivative, x) - fraction_below * panel.integrals[0];
    (miss < 0 ? low : high) = x;
    const double next = x - miss / chebyshev_sum(panel.series, x);
    const bool is_inside = next >= low && next <= high;
    const bool is_done = is_inside && std::abs(next - x) < 1e-6;
    x = is_inside ? next : (low + high) / 2;
    if (is_done) break;
  }
  return panel.low + (panel.high - panel.low) * (1 + x) / 2;
}

/// Each tail is counted from its own end, where it has all its digits.
double Curve::quantile_at_z(double z) const {
  const double tail = std::max(normal_cdf(-std::abs(z)), 1e-300);
  const auto after = z < 0
                         ? std::ranges::lower_bound(below_, tail) - below_.begin()
                         : std::ranges::upper_bound(above_, tail, std::greater()) - above_.begin();
  const std::size_t k = std::clamp<std::size_t>(after, 1, panels_.size()) - 1;
  const double fraction = z < 0 ? (tail - below_[k]) / (below_[k + 1] - below_[k])
                                : (above_[k] - tail) / (above_[k] - above_[k + 1]);
  return solve(panels_[k], std::clamp(fraction, 0.0, 1.0));
}

}  // namespace thetahat::bayes

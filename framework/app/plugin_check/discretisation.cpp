#include "app/plugin_check/discretisation.hpp"

#include <algorithm>
#include <array>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numbers>

#include "modelling/distributions/functions.hpp"

namespace thetahat::plugin_check {
namespace {

constexpr std::array typical_probabilities{0.02, 0.2, 0.45, 0.75, 0.97};
constexpr double far_tail = 1e-4;

// An integral runs over t, in cells. At the last t, an infinite support has reached 1e137.
constexpr int cells_each_way = 192;
constexpr double cell_width = 1.0 / 32;

struct Abscissa {
  double x, weight;
};

/// The double exponential map of t onto the support, and its derivative (Takahasi and Mori 1974).
Abscissa place(double t, double lower, double upper) {
  const double u = std::numbers::pi / 2 * std::sinh(t);
  const double derivative = std::numbers::pi / 2 * std::cosh(t);
  if (std::isinf(lower) && std::isinf(upper)) return {std::sinh(u), std::cosh(u) * derivative};
  if (std::isinf(upper)) return {lower + std::exp(u), std::exp(u) * derivative};
  if (std::isinf(lower)) return {upper - std::exp(-u), std::exp(-u) * derivative};
  const double width = upper - lower;
  return {lower + width / (1 + std::exp(-2 * u)), width * derivative / (1 + std::cosh(2 * u))};
}

double probability_of(const std::vector<Atom>& atoms) {
  double sum = 0;
  for (const Atom& atom : atoms) sum += atom.probability;
  return sum;
}

}  // namespace

Discretisation::Discretisation(Member& member)
    : member_(member),
      log_density_(member.evaluator().compile(
          Nodes{joint_log_density(member.distribution(), member.outcome())})) {
  const distributions::Distribution& distribution = member.distribution();
  const Node sum = distribution.outcome_sum();
  const Numbers ends = member.values({distribution.support().lower, distribution.support().upper,
                                      sum ? sum : member.graph().constant(not_a_number)});
  outcome_sum_ = ends[2];
  lower_ = std::fmax(ends[0], outcome_sum_ - ends[1]);
  upper_ = std::fmin(ends[1], outcome_sum_ - ends[0]);
  if (distribution.is_discrete()) lower_ = std::ceil(lower_), upper_ = std::floor(upper_);
  if (!(lower_ <= upper_)) return;
  if (distribution.length() > 0 && !sum) {
    cover_plane();
  } else if (distribution.is_discrete()) {
    sum_line();
  } else {
    integrate_line();
  }
}

Atom Discretisation::weigh(Numbers outcome, double weight) {
  const double log_density = member_.at(log_density_, member_.point(outcome));
  is_defined_ = is_defined_ || std::isfinite(log_density);
  const double probability = weight * std::exp(log_density);
  return {std::move(outcome), std::isfinite(probability) ? probability : 0, log_density};
}

Atom Discretisation::weigh_on_line(double x, double weight) {
  return weigh(std::isnan(outcome_sum_) ? Numbers{x} : Numbers{x, outcome_sum_ - x}, weight);
}

void Discretisation::keep(Atom atom) {
  if (atom.probability == 0) return;
  cumulative_.push_back(total_ += atom.probability);
  atoms_.push_back(std::move(atom));
}

/// Outwards from the count nearest to 0. Far out, the middle one of a run stands for the run.
void Discretisation::sum_line() {
  const double origin = std::clamp(0.0, lower_, upper_);
  std::vector<std::pair<Atom, double>> runs;
  for (const double way : {-1.0, 1.0}) {
    const double room = way < 0 ? origin - lower_ : upper_ - origin;
    for (double done = way < 0 ? 0 : -1; done < std::min(room, 1e15);) {
      const double wanted = 1 + 2 * std::floor(std::max(done, 0.0) / 2000);
      const double length = done + wanted <= room ? wanted : 1;
      runs.emplace_back(weigh_on_line(origin + way * (done + (length + 1) / 2), length), length);
      done += length;
      if (length > 1 && runs.back().first.probability < 1e-18) break;
    }
  }
  std::ranges::sort(runs, {}, [](const auto& run) { return run.first.outcome[0]; });
  for (const auto& [atom, length] : runs) {
    keep(atom);
    if (length == 1) cdf_.push_back({atom.outcome[0], total_, atom.probability});
  }
}

void Discretisation::integrate_line() {
  for (int cell = -cells_each_way; cell < cells_each_way; ++cell) {
    const double from = cell * cell_width;
    const double to = from + cell_width;
    refine(from, to, probability_of(gauss_atoms(from, to)), 0);
    cdf_.push_back({place(to, lower_, upper_).x, total_, 0});
  }
}

std::vector<Atom> Discretisation::gauss_atoms(double from, double to) {
  using Rule = boost::math::quadrature::gauss<double, 10>;
  constexpr std::size_t half_count = 5;
  const double half_width = (to - from) / 2;
  std::vector<Atom> atoms;
  for (std::size_t k = 0; k < 2 * half_count; ++k) {
    const std::size_t i = k < half_count ? half_count - 1 - k : k - half_count;
    const double offset = k < half_count ? -Rule::abscissa()[i] : Rule::abscissa()[i];
    const auto [x, derivative] = place(from + half_width * (1 + offset), lower_, upper_);
    atoms.push_back(weigh_on_line(x, derivative * half_width * Rule::weights()[i]));
  }
  return atoms;
}

/// Halves a cell until its halves agree with the whole, as they do not at once around a corner.
void Discretisation::refine(double from, double to, double estimate, int depth) {
  if (estimate == 0) return;
  const double middle = (from + to) / 2;
  std::array halves{gauss_atoms(from, middle), gauss_atoms(middle, to)};
  const double first = probability_of(halves[0]);
  const double second = probability_of(halves[1]);
  if (std::abs(first + second - estimate) > 1e-10 * std::max(1.0, estimate) && depth < 24) {
    refine(from, middle, first, depth + 1);
    refine(middle, to, second, depth + 1);
    return;
  }
  for (std::vector<Atom>& half : halves) {
    for (Atom& atom : half) keep(std::move(atom));
  }
}

/// The trapezoid rule in each element, or the counts nearest to 0.
void Discretisation::cover_plane() {
  std::vector<Abscissa> axis;
  for (int k = -cells_each_way; k <= cells_each_way; ++k) {
    const auto [x, derivative] = place(k * cell_width, lower_, upper_);
    axis.push_back(member_.distribution().is_discrete()
                       ? Abscissa{std::clamp(0.0, lower_, upper_) + k, 1}
                       : Abscissa{x, derivative * cell_width});
  }
  for (const Abscissa& first : axis) {
    for (const Abscissa& second : axis)
      keep(weigh({first.x, second.x}, first.weight * second.weight));
  }
}

double Discretisation::mean(const std::function<double(const Atom&)>& function) const {
  double sum = 0;
  for (const Atom& atom : atoms_) sum += atom.probability * function(atom);
  return sum / total_;
}

bool Discretisation::converges(const std::function<double(const Atom&)>& function) const {
  const double all = mean([&](const Atom& atom) { return std::abs(function(atom)); });
  const double far = mean(
      [&](const Atom& atom) { return atom.probability < 1e-16 ? std::abs(function(atom)) : 0; });
  return std::isfinite(all) && far <= 1e-7 * all;
}

const Numbers& Discretisation::outcome_at(double probability) const {
  const auto reached = std::ranges::lower_bound(cumulative_, probability * total_);
  return atoms_.at(reached - cumulative_.begin()).outcome;
}

std::vector<Numbers> Discretisation::typical_outcomes() const {
  std::vector<Numbers> outcomes;
  outcomes.reserve(typical_probabilities.size());
  for (const double probability : typical_probabilities)
    outcomes.push_back(outcome_at(probability));
  return outcomes;
}

std::vector<CdfPoint> Discretisation::typical_cdf_points() const {
  std::vector<CdfPoint> points;
  Numbers probabilities(typical_probabilities.begin(), typical_probabilities.end());
  probabilities.insert(probabilities.end(), {far_tail, 1 - far_tail});
  for (const double probability : probabilities) {
    const auto reached =
        std::ranges::lower_bound(cdf_, probability * total_, {}, &CdfPoint::cumulative);
    if (reached != cdf_.end()) points.push_back(*reached);
  }
  return points;
}

}  // namespace thetahat::plugin_check

#include "inference/solve/starts/curve_starts.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numbers>

#include "modelling/model/optima/thresholds.hpp"

namespace thetahat::solve {
namespace {

using std::numbers::pi;

constexpr std::size_t candidates_per_role = 24, most_candidates = 120;
/// A frequency has about as many local optima as there are rows.
constexpr double candidates_per_row = 4, most_frequency_candidates = 1000;
constexpr int most_pivot_trials = 8;

/// An exponent changes over the rows by between the first two, or is between the next two on one
/// row.
constexpr double least_spread = 0.2, most_spread = 100, least_exponent = 0.2, most_exponent = 5;
/// A term is within this factor of the others in its sum.
constexpr double term_ratio = 20;
/// How often a location is at a row, or else between the rows' ends. The rest lie beyond them.
constexpr double location_at_row = 0.4, location_inside = 0.85;
constexpr double same_sign = 0.8;  ///< how often a term has the sign of the others in its sum

/// Candidate n draws its k-th role at the fraction of n sqrt(prime k), which fills the cube evenly.
constexpr std::array<double, 12> first_primes{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};

/// The least and the greatest finite value of a function of the rows.
template <class Function>
graph::Bounds finite_range(std::size_t rows, Function value_at) {
  graph::Bounds range{infinity, -infinity};
  for (std::size_t row = 0; row < rows; ++row) {
    const double value = value_at(row);
    if (std::isfinite(value)) range = {std::min(range.lower, value), std::max(range.upper, value)};
  }
  return range;
}

bool is_single_leaf(const Role& role) { return role.function.leaf()->inputs.empty(); }

}  // namespace

CurveStarts::CurveStarts(std::vector<Role> roles, RowSample& sample,
                         std::deque<LinearPart>& linear_parts, const model::Transform& transform,
                         const model::Centring& centring)
    : sample_(sample), linear_parts_(linear_parts), transform_(transform) {
  for (Role& role : roles) {
    const Node leaf = role.function.leaf();
    Nodes results{role.factor, role.rest, centring.to_working({&leaf, 1})[0]};
    role.function.add_inputs_to(results);
    has_frequency_ = has_frequency_ || role.kind == Role::Kind::frequency;
    has_levels_ = has_levels_ || !is_single_leaf(role);
    const Nodes parts = model::parametric_parts({&role.site, 1});
    std::size_t term = drawn_.size();
    for (const Drawn& inner : drawn_) {
      if (std::ranges::count(parts, inner.role.function.leaf()) > 0)
        term = std::min(term, inner.term);
    }
    has_several_terms_ = has_several_terms_ || term > 0;
    drawn_.push_back({role, &sample.compile(results), term});
  }
  if (linear_parts.size() == 1) projection_.emplace(linear_parts[0], sample, transform);
}

std::size_t CurveStarts::fewest_rounds(double /*rows*/) const {
  return std::min<std::size_t>(2 + drawn_.size() + (has_frequency_ || has_levels_ ? 3 : 0), 10);
}

std::size_t CurveStarts::begin_round(std::size_t round, const Progress& progress) {
  std::size_t count = std::min(candidates_per_role * drawn_.size(), most_candidates);
  if (has_frequency_) {
    count += static_cast<std::size_t>(
        std::min(candidates_per_row * progress.rows, most_frequency_candidates));
  }
  uniforms_.begin_round(round);
  rows_ = progress.rows;
  is_even_round_ = round % 2 == 0;
  first_candidate_ = round * count + 1;
  changes_best_ = (has_several_terms_ || has_levels_) && round % 3 != 0;
  return count;
}

bool CurveStarts::propose(std::size_t candidate, const Progress& progress, Start& start) {
  const std::span<const double> base = changes_best_ ? progress.best : progress.first;
  start.parameters.assign(base.begin(), base.end());
  const std::size_t term = drawn_[uniforms_.below(drawn_.size())].term;
  const std::size_t row_of_level = uniforms_.below(sample_.rows());
  for (std::size_t k = 0; k < drawn_.size(); ++k) {
    if (changes_best_ && drawn_[k].term != term) continue;
    const double u =
        k < first_primes.size()
            ? std::fmod(
                  static_cast<double>(first_candidate_ + candidate) * std::sqrt(first_primes[k]), 1)
            : uniforms_.next();
    draw(k, u, row_of_level, start.parameters);
  }
  return solve_linear(start.parameters);
}

/// Under heavy tails least squares would lead every start to one place, so half are left as drawn.
bool CurveStarts::refine(Start& start) {
  if (!projection_ || (!linear_parts_[0].is_concave() && !is_even_round_)) return false;
  projection_->descend(start.parameters);
  return true;
}

/// A draw outside the parameter's bounds gives way to one across them.
void CurveStarts::draw(std::size_t which, double u, std::size_t row_of_level,
                       std::span<double> parameters) {
  const Drawn& drawn = drawn_[which];
  const ParameterFunction& function = drawn.role.function;
  sample_.set_parameters(parameters);
  drawn.tape->run();
  const std::uint32_t i = function.parameter(*drawn.tape, row_of_level);
  const auto [lower, upper] = transform_.bounds(i);
  double value = not_a_number;
  const auto is_allowed = [&, lower = lower, upper = upper] {
    return value > lower && value < upper;
  };
  for (int trial = 0; trial < most_pivot_trials && !is_allowed(); ++trial) {
    const std::size_t row = uniforms_.below(sample_.rows());
    const double term = drawn_value(drawn, trial == 0 ? u : uniforms_.next(), row);
    const double f = std::copysign(std::pow(std::abs(term), 1 / drawn.role.power),
                                   std::abs(drawn.role.power) == 1 ? term : 1);
    value = function.solve(f, *drawn.tape, row);
    if (!is_allowed() && !drawn.role.is_added()) value = function.solve(-f, *drawn.tape, row);
    if (!is_allowed() && std::isfinite(upper - lower)) value = lower + u * (upper - lower);
  }
  if (!is_allowed()) return;
  parameters[i] = value;
  if (changes_best_) return;
  for (const std::uint32_t of_level : function.leaf()->table) parameters[of_level] = value;
}

/// A value for f^power.
double CurveStarts::drawn_value(const Drawn& drawn, double u, std::size_t row) {
  const double* const factors = drawn.tape->result(0);
  const double rest = drawn.tape->result(1)[row];
  switch (drawn.role.kind) {
    case Role::Kind::location: return drawn_location(drawn, u, row);
    case Role::Kind::shift: return drawn_shift(drawn, u, row);
    case Role::Kind::rate: return drawn_rate(drawn, u, row);
    case Role::Kind::phase: return pi * (2 * u - 1) / factors[row];
    case Role::Kind::frequency: {
      // Up to Nyquist's frequency for rows at equal steps, with more of the low ones.
      const auto [least, most] = finite_range(sample_.rows(), [&](auto i) { return factors[i]; });
      return pi * rows_ * u * std::sqrt(u) / (most - least);
    }
    case Role::Kind::ratio: break;
  }
  return (uniforms_.next() < same_sign ? 1 : -1) * log_uniform(u, 1 / term_ratio, term_ratio) *
         (rest != 0 ? rest : 1) / factors[row];
}

/// The argument is 0 at a row, between the rows, or beyond them.
double CurveStarts::drawn_location(const Drawn& drawn, double u, std::size_t row) {
  const auto root = [&](std::size_t i) {
    return -drawn.tape->result(1)[i] / drawn.tape->result(0)[i];
  };
  const double choice = uniforms_.next();
  if (choice < location_at_row) return root(row);
  const auto [least, most] = finite_range(sample_.rows(), root);
  if (choice < location_inside) return least + u * (most - least);
  return u < 0.5 ? least - 2 * u * (most - least) : most + (2 * u - 1) * (most - least);
}

/// The term is of the size of a row's, or puts the argument's zero to one side of the rows.
double CurveStarts::drawn_shift(const Drawn& drawn, double u, std::size_t row) {
  const auto other_terms = [&](std::size_t i) {
    return drawn.tape->result(1)[i] / drawn.tape->result(0)[i];
  };
  const double multiple = log_uniform(u, 1 / term_ratio, term_ratio);
  const double choice = uniforms_.next();
  if (choice < 0.5) return multiple * other_terms(row);
  const auto [least, most] = finite_range(sample_.rows(), other_terms);
  return choice < same_sign ? multiple * (most - least) - least : -multiple * (most - least) - most;
}

double CurveStarts::drawn_rate(const Drawn& drawn, double u, std::size_t row) {
  const double* const factors = drawn.tape->result(0);
  const double sign = u < 0.5 ? 1 : -1;
  const double size = std::abs(2 * u - 1);
  const auto [least, most] = finite_range(sample_.rows(), [&](auto i) { return factors[i]; });
  // Rows may be spaced by factors of 10, so the size on one of them counts as well as the spread.
  if (uniforms_.next() < 1.0 / 3 && std::abs(most + least) < term_ratio * (most - least))
    return sign * log_uniform(size, least_exponent, most_exponent) / std::abs(factors[row]);
  const double spread = log_uniform(size, least_spread, most_spread);
  return sign * std::pow(spread, std::abs(drawn.role.power)) / (most - least);
}

bool CurveStarts::solve_linear(std::span<double> parameters) {
  return std::ranges::all_of(linear_parts_,
                             [&](LinearPart& part) { return part.solve(parameters); });
}

bool CurveStarts::follow(Convention convention, std::span<double> parameters) {
  if (convention == Convention::small_phases) return turn_phases(false, parameters);
  bool has_changed = false;
  if (convention == Convention::rising_terms) has_changed = put_terms_in_order(parameters);
  if (convention == Convention::positive_amplitudes) has_changed = turn_phases(true, parameters);
  for (const Drawn& drawn : drawn_) {
    const std::uint32_t i = drawn.role.function.leaf()->index;
    if (convention != Convention::positive_scales || drawn.role.is_added() ||
        !is_single_leaf(drawn.role) || !(parameters[i] < 0) ||
        !transform_.bounds(i).is_whole_line())
      continue;
    parameters[i] = -parameters[i];
    has_changed = true;
  }
  return has_changed && solve_linear(parameters);
}

/// Terms with the same roles take their values in the order of their first parameters'.
bool CurveStarts::put_terms_in_order(std::span<double> parameters) const {
  using Indices = std::vector<std::uint32_t>;
  std::map<std::size_t, std::pair<std::vector<Role::Kind>, Indices>> terms;
  for (const Drawn& drawn : drawn_) {
    if (!is_single_leaf(drawn.role)) return false;
    terms[drawn.term].first.push_back(drawn.role.kind);
    terms[drawn.term].second.push_back(drawn.role.function.leaf()->index);
  }
  std::map<std::vector<Role::Kind>, std::vector<Indices>> alike;
  for (const auto& entry : terms) alike[entry.second.first].push_back(entry.second.second);
  bool has_changed = false;
  for (const auto& entry : alike) {
    std::vector<std::vector<double>> values;
    for (const Indices& term : entry.second) {
      values.emplace_back();
      for (const std::uint32_t i : term) values.back().push_back(parameters[i]);
    }
    has_changed = has_changed || !std::ranges::is_sorted(values);
    std::ranges::sort(values);
    for (std::size_t t = 0; t < values.size(); ++t) {
      for (std::size_t k = 0; k < values[t].size(); ++k)
        parameters[entry.second[t][k]] = values[t][k];
    }
  }
  return has_changed;
}

/// Brings each phase within half a turn of 0; or adds half a turn where that makes more of the
/// linear parameters positive.
bool CurveStarts::turn_phases(bool for_amplitudes, std::span<double> parameters) {
  const auto negatives = [](std::span<const double> values) {
    return std::ranges::count_if(values, [](double value) { return value < 0; });
  };
  bool has_changed = false;
  for (const Drawn& drawn : drawn_) {
    if (drawn.role.kind != Role::Kind::phase || !is_single_leaf(drawn.role)) continue;
    sample_.set_parameters(parameters);
    drawn.tape->run();
    const ParameterFunction& function = drawn.role.function;
    const std::uint32_t i = function.leaf()->index;
    const double zero = function.solve(0, *drawn.tape, 0);
    const double turn =
        std::abs(function.solve(2 * pi / drawn.tape->result(0)[0], *drawn.tape, 0) - zero);
    std::vector<double> turned(parameters.begin(), parameters.end());
    const double as_written = drawn.tape->result(2)[0];
    turned[i] += std::remainder(as_written + (for_amplitudes ? turn / 2 : 0), turn) - as_written;
    const auto [lower, upper] = transform_.bounds(i);
    if (turned[i] <= lower) turned[i] += turn;
    if (!(turned[i] > lower && turned[i] < upper) || std::abs(turned[i] - parameters[i]) < turn / 4)
      continue;
    if (for_amplitudes &&
        (!solve_linear(turned) || negatives(turned) - (turned[i] < 0 ? 1 : 0) >=
                                      negatives(parameters) - (parameters[i] < 0 ? 1 : 0)))
      continue;
    std::ranges::copy(turned, parameters.begin());
    has_changed = true;
  }
  return has_changed;
}

}  // namespace thetahat::solve

#include "modelling/model/transform.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/sizes.hpp>

namespace thetahat::model {
namespace {

/// A value on or beyond its bound moves inside: by this fraction of one bound, or to this logit
/// between two.
constexpr double inside_fraction = 1e-3, inside_logit = 4;
/// A value within this fraction of itself from a dependent bound is on it, but for rounding.
constexpr double tie_rounding = 1e-13;

/// On a bound a parameter's derivative is 0, and what that multiplies may be anything.
double weigh(double derivative, double value) { return derivative == 0 ? 0 : derivative * value; }

/// J M J, for the diagonal J of parameters that each have a coordinate of their own.
void scale_by_derivatives(const std::vector<double>& derivatives, const double* matrix,
                          double* scaled) {
  if (std::ranges::all_of(derivatives, [](double derivative) { return derivative == 1; }))
    return sdk::copy_few(matrix, derivatives.size() * derivatives.size(), scaled);
  for (const double of_row : derivatives) {
    for (const double of_column : derivatives)
      *scaled++ = weigh(of_row, weigh(of_column, *matrix++));
  }
}

double log_distance(double distance, double bound) {
  if (distance > 0 && std::isfinite(distance)) return std::log(distance);
  return bound != 0 ? std::log(inside_fraction * std::abs(bound)) : 0;
}

double coordinate_of(double value, graph::Bounds bounds) {
  const auto [lower, upper] = bounds;
  if (bounds.is_whole_line()) return std::isfinite(value) ? value : 0;
  if (upper == infinity) return log_distance(value - lower, lower);
  if (lower == -infinity) return -log_distance(upper - value, upper);
  if (value > lower && value < upper) return std::log((value - lower) / (upper - value));
  return value <= lower ? -inside_logit : value >= upper ? inside_logit : 0;
}

}  // namespace

Transform::Transform(std::span<const compiler::Parameter> parameters,
                     const std::vector<compiler::Simplex>& simplexes,
                     const std::vector<compiler::Covariance>& covariances)
    : parameters_(parameters), values_(parameters.size()) {
  for (const compiler::Parameter& parameter : parameters) bounds_.push_back(parameter.bounds);
  std::vector<bool> is_single(parameters.size(), true);
  for (const auto* lists : {&simplexes, &covariances}) {
    for (const auto& list : *lists) {
      for (const std::uint32_t member : list) is_single[member] = false;
    }
  }
  for (std::uint32_t i = 0; i < parameters.size(); ++i) {
    if (is_single[i]) parameter_of_.push_back(i);
  }
  single_count_ = parameter_of_.size();
  current_bounds_ = bounds_;
  dependents_ = DependentBounds(parameters, parameter_of_);
  for (const compiler::Covariance& covariance : covariances) {
    if (parameters[covariance[0]].is_correlation) {
      correlations_.emplace_back(covariance, parameter_of_.size());
    } else {
      covariances_.emplace_back(covariance, parameter_of_.size());
    }
    parameter_of_.insert(parameter_of_.end(), covariance.begin(), covariance.end());
  }
  first_of_simplexes_ = parameter_of_.size();
  for (const compiler::Simplex& simplex : simplexes) {
    simplexes_.push_back({simplex, parameter_of_.size()});
    parameter_of_.insert(parameter_of_.end(), simplex.begin() + 1, simplex.end());
  }
  derivatives_.resize(single_count_);
  second_derivatives_.resize(single_count_);
}

inline double Transform::single_to_parameter(std::size_t coordinate, double u,
                                             graph::Bounds bounds) {
  const auto [lower, upper] = bounds;
  double& derivative = derivatives_[coordinate];
  double& second_derivative = second_derivatives_[coordinate];
  if (lower == -infinity && upper == infinity) {
    derivative = 1;
    second_derivative = 0;
    return u;
  }
  if (upper == infinity || lower == -infinity) {
    const double distance = std::exp(upper == infinity ? u : -u);
    derivative = std::isinf(u) ? 0 : distance;
    second_derivative = upper == infinity ? derivative : -derivative;
    return upper == infinity ? lower + distance : upper - distance;
  }
  const double lesser = 1 / (1 + std::exp(std::abs(u)));
  const double distance = (upper - lower) * lesser;
  derivative = distance * (1 - lesser);
  second_derivative = std::copysign(derivative * (1 - 2 * lesser), -u);
  return u < 0 ? lower + distance : upper - distance;
}

void Transform::to_parameters(const double* point, double* parameters) {
  for (std::size_t j = 0; j < single_count_; ++j)
    parameters[parameter_of_[j]] = single_to_parameter(j, point[j], bounds_[parameter_of_[j]]);
  for (auto& covariance : covariances_) covariance.to_parameters(point, parameters);
  for (auto& correlation : correlations_) correlation.to_parameters(point, parameters);
  for (const Simplex& simplex : simplexes_) simplex_to_parameters(simplex, point, parameters);
  for (auto& entry : dependents_.entries())
    dependent_to_parameter(entry, point[entry.coordinate], parameters);
}

void Transform::dependent_to_parameter(DependentBounds::Entry& entry, double u,
                                       double* parameters) {
  const std::uint32_t i = entry.parameter;
  current_bounds_[i] = dependents_.load(entry, parameters, bounds_[i]);
  parameters[i] = single_to_parameter(entry.coordinate, u, current_bounds_[i]);
  DependentBounds::place(entry, u);
}

void Transform::simplex_to_parameters(const Simplex& simplex, const double* point,
                                      double* parameters) {
  const std::span logs(point + simplex.first_coordinate, simplex.members.size() - 1);
  double top = 0;
  for (const double u : logs) top = std::max(top, u);
  double total = 0;
  for (std::size_t k = 0; k <= logs.size(); ++k) {
    total += values_[simplex.members[k]] = std::exp((k == 0 ? 0 : logs[k - 1]) - top);
  }
  for (const std::uint32_t member : simplex.members) parameters[member] = values_[member] /= total;
}

void Transform::from_parameters(const double* parameters, double* point) {
  ++version_;
  for (std::size_t j = 0; j < single_count_; ++j) {
    point[j] = coordinate_of(parameters[parameter_of_[j]], bounds_[parameter_of_[j]]);
  }
  for (auto& covariance : covariances_) covariance.from_parameters(parameters, point);
  for (auto& correlation : correlations_) correlation.from_parameters(parameters, point);
  for (Simplex& simplex : simplexes_) simplex_from_parameters(simplex, parameters, point);
  if (!dependents_.empty()) dependents_from_parameters(parameters, point);
}

/// Each is measured against bounds at the values that the others have after moving inside.
void Transform::dependents_from_parameters(const double* parameters, double* point) {
  moved_inside_.clear();
  std::vector<double> inside(bounds_.size());
  to_parameters(point, inside.data());
  for (auto& entry : dependents_.entries()) {
    const graph::Bounds bounds = dependents_.load(entry, inside.data(), bounds_[entry.parameter]);
    const double value = parameters[entry.parameter];
    const double rounding = tie_rounding * std::abs(value);
    const int side = value - bounds.lower <= rounding   ? -1
                     : bounds.upper - value <= rounding ? 1
                                                        : 0;
    double& u = point[entry.coordinate];
    u = coordinate_of(side == 0 ? value : side < 0 ? bounds.lower : bounds.upper, bounds);
    if (side != 0) {
      u = entry.inside.value_or(u);
      moved_inside_.emplace_back(entry.coordinate, side);
    }
    dependent_to_parameter(entry, u, inside.data());
  }
}

void Transform::move_inside_as(const double* point) {
  for (auto& entry : dependents_.entries())
    entry.inside = point != nullptr ? std::optional(point[entry.coordinate]) : std::nullopt;
}

std::vector<std::uint32_t> Transform::parameters_followed(std::size_t coordinate) const {
  const auto& entries = dependents_.entries();
  const auto entry = std::ranges::find(entries, coordinate, &DependentBounds::Entry::coordinate);
  std::vector<std::uint32_t> followed;
  for (std::size_t k = 0; entry != entries.end() && k < entry->reads.size(); ++k) {
    if (entry->slopes[k] != 0) followed.push_back(entry->reads[k]);
  }
  return followed;
}

/// The members of a simplex or a matrix move together, and not all have a coordinate of their own.
std::vector<std::uint8_t> Transform::coordinates_behind(
    const std::vector<std::uint32_t>& parameters) const {
  std::vector<bool> is_behind(bounds_.size());
  for (const std::uint32_t i : parameters) is_behind[i] = true;
  const auto& entries = dependents_.entries();
  for (std::size_t e = entries.size(); e-- > 0;) {
    if (!is_behind[entries[e].parameter]) continue;
    for (const std::uint32_t i : entries[e].reads) is_behind[i] = true;
  }
  std::vector<std::uint8_t> moves(dimension(), parameters.empty() ? 0 : 1);
  for (std::size_t j = 0; j < single_count_; ++j) moves[j] = is_behind[parameter_of_[j]] ? 1 : 0;
  return moves;
}

void Transform::simplex_from_parameters(Simplex& simplex, const double* parameters, double* point) {
  if (!keeps_references_) {
    // Sorted first, so that the order owes nothing to an earlier data set.
    std::ranges::sort(simplex.members);
    const auto largest =
        std::ranges::max_element(simplex.members, {}, [&](auto i) { return parameters[i]; });
    std::rotate(simplex.members.begin(), largest, largest + 1);
  }
  for (std::size_t k = 1; k < simplex.members.size(); ++k) {
    const std::size_t j = simplex.first_coordinate + k - 1;
    parameter_of_[j] = simplex.members[k];
    point[j] = std::log(parameters[simplex.members[k]] / parameters[simplex.members[0]]);
  }
}

void Transform::rebase(double* point) {
  if (keeps_references_) return;
  for (Simplex& simplex : simplexes_) {
    const std::span logs(point + simplex.first_coordinate, simplex.members.size() - 1);
    if (std::ranges::none_of(logs, [](double u) { return u > 1; })) continue;
    simplex_to_parameters(simplex, point, values_.data());
    simplex_from_parameters(simplex, values_.data(), point);
    ++version_;
  }
}

std::optional<std::size_t> Transform::singular_coordinate(const double* point) const {
  const auto is_too_singular = [&](const auto& matrix) {
    return !parameter_at(matrix.first_coordinate()).is_of_effects &&
           matrix.least_unexplained(point) < distributions::nearly_singular;
  };
  for (const CovarianceTransform& covariance : covariances_) {
    if (is_too_singular(covariance)) return covariance.first_coordinate();
  }
  for (const CorrelationTransform& correlation : correlations_) {
    if (is_too_singular(correlation)) return correlation.first_coordinate();
  }
  return std::nullopt;
}

// For a simplex p, the derivative of p[i] by the coordinate of p[k] is p[i] ([i = k] - p[k]).

void Transform::times_transpose(const double* in, std::size_t in_stride, double* out,
                                std::size_t out_stride) const {
  if (!dependents_.empty()) {
    passed_back_.resize(bounds_.size());
    for (std::size_t i = 0; i < passed_back_.size(); ++i) passed_back_[i] = in[i * in_stride];
    dependents_.pass_back(passed_back_.data());
    in = passed_back_.data();
    in_stride = 1;
  }
  for (std::size_t j = 0; j < single_count_; ++j) {
    out[j * out_stride] = weigh(derivatives_[j], in[parameter_of_[j] * in_stride]);
  }
  for (const auto& each : covariances_) each.times_transpose(in, in_stride, out, out_stride);
  for (const auto& each : correlations_) each.times_transpose(in, in_stride, out, out_stride);
  for (const auto& [members, first] : simplexes_) {
    double average = 0;
    for (const std::uint32_t i : members) average += weigh(values_[i], in[i * in_stride]);
    for (std::size_t k = 1; k < members.size(); ++k) {
      out[(first + k - 1) * out_stride] =
          weigh(values_[members[k]], in[members[k] * in_stride] - average);
    }
  }
}

void Transform::times_jacobian(const double* in, std::size_t in_stride, double* out,
                               std::size_t out_stride) const {
  for (std::size_t j = 0; j < single_count_; ++j) {
    out[parameter_of_[j] * out_stride] = weigh(derivatives_[j], in[j * in_stride]);
  }
  for (const auto& each : covariances_) each.times_jacobian(in, in_stride, out, out_stride);
  for (const auto& each : correlations_) each.times_jacobian(in, in_stride, out, out_stride);
  for (const auto& [members, first] : simplexes_) {
    const auto change = [&, first = first](std::size_t k) {
      return k == 0 ? 0 : in[(first + k - 1) * in_stride];
    };
    double average = 0;
    for (std::size_t k = 0; k < members.size(); ++k)
      average += weigh(values_[members[k]], change(k));
    for (std::size_t k = 0; k < members.size(); ++k) {
      out[members[k] * out_stride] = weigh(values_[members[k]], change(k) - average);
    }
  }
  if (!dependents_.empty()) dependents_.pass_on(out, out_stride);
}

void Transform::pull_back(const double* gradient, const double* hessian, double* point_gradient,
                          double* point_hessian) {
  times_transpose(gradient, 1, point_gradient, 1);
  if (hessian == nullptr) return;
  const std::size_t size = bounds_.size();
  const std::size_t n = dimension();
  if (is_diagonal()) {
    scale_by_derivatives(derivatives_, hessian, point_hessian);
  } else {
    scratch_.resize(size * n);
    for (std::size_t i = 0; i < size; ++i)
      times_transpose(hessian + i * size, 1, &scratch_[i * n], 1);
    for (std::size_t j = 0; j < n; ++j) times_transpose(&scratch_[j], n, point_hessian + j, n);
  }

  std::vector<double> whole;
  if (!dependents_.empty()) {
    whole.assign(gradient, gradient + size);
    dependents_.pass_back(whole.data());
    gradient = whole.data();
    const auto row_of = [&](std::uint32_t parameter) {
      std::vector<double> pick(size), row(n);
      pick[parameter] = 1;
      times_transpose(pick.data(), 1, row.data(), 1);
      return row;
    };
    dependents_.add_curvature(gradient, row_of, point_hessian, n);
  }
  for (std::size_t j = 0; j < single_count_; ++j) {
    point_hessian[j * n + j] += weigh(second_derivatives_[j], gradient[parameter_of_[j]]);
  }
  for (const auto& each : covariances_)
    each.add_curvature(gradient, point_gradient, point_hessian, n);
  for (const auto& each : correlations_) each.add_curvature(gradient, point_hessian, n);
  for (const auto& [members, first] : simplexes_) {
    const std::size_t end = first + members.size() - 1;
    for (std::size_t j = first; j < end; ++j) {
      point_hessian[j * n + j] += point_gradient[j];
      for (std::size_t k = first; k < end; ++k) {
        point_hessian[j * n + k] -= point_gradient[j] * values_[parameter_of_[k]] +
                                    point_gradient[k] * values_[parameter_of_[j]];
      }
    }
  }
}

/// Between two bounds the Jacobian has their distance as a factor, which other coordinates move.
void Transform::add_derivatives_of_widths(double* gradient, double* hessian) {
  const std::size_t size = bounds_.size();
  const std::size_t n = dimension();
  const bool has_hessian = hessian != nullptr;
  std::vector<double> first(size), second(has_hessian ? size * size : 0);
  std::vector<double> point_first(n), point_second(has_hessian ? n * n : 0);
  dependents_.add_log_widths(first.data(), has_hessian ? second.data() : nullptr, size);
  pull_back(first.data(), has_hessian ? second.data() : nullptr, point_first.data(),
            point_second.data());
  for (std::size_t j = 0; j < n; ++j) gradient[j] += point_first[j];
  for (std::size_t k = 0; k < point_second.size(); ++k) hessian[k] += point_second[k];
}

double Transform::add_log_jacobian(const double* point, double* gradient, double* hessian) {
  const std::size_t n = dimension();
  double total = 0;
  for (std::size_t j = 0; j < single_count_; ++j) {
    const auto [lower, upper] = current_bounds_[parameter_of_[j]];
    if (lower == -infinity && upper == infinity) continue;
    double derivative = upper == infinity ? 1 : -1;
    if (lower == -infinity || upper == infinity) {
      total += derivative * point[j];
    } else {
      const double odds = std::exp(-std::abs(point[j]));
      total += std::log(upper - lower) - std::abs(point[j]) - 2 * std::log1p(odds);
      derivative = std::copysign((1 - odds) / (1 + odds), -point[j]);
      if (hessian != nullptr) hessian[j * n + j] -= 2 * odds / ((1 + odds) * (1 + odds));
    }
    if (gradient != nullptr) gradient[j] += derivative;
  }
  for (const auto& each : covariances_) total += each.add_log_jacobian(point, gradient);
  for (const auto& each : correlations_)
    total += each.add_log_jacobian(point, gradient, hessian, n);
  if (!dependents_.empty() && gradient != nullptr) add_derivatives_of_widths(gradient, hessian);
  // A simplex's Jacobian is the product of its elements.
  for (const auto& [members, first] : simplexes_) {
    const auto count = static_cast<double>(members.size());
    for (const std::uint32_t i : members) total += std::log(values_[i]);
    for (std::size_t j = first; gradient != nullptr && j + 1 < first + members.size(); ++j) {
      const double element = values_[parameter_of_[j]];
      gradient[j] += 1 - count * element;
      for (std::size_t k = first; hessian != nullptr && k + 1 < first + members.size(); ++k)
        hessian[j * n + k] -= count * element * ((j == k ? 1 : 0) - values_[parameter_of_[k]]);
    }
  }
  return total;
}

void Transform::push_forward(const double* point_covariance, double* covariance) {
  const std::size_t size = bounds_.size();
  const std::size_t n = dimension();
  if (is_diagonal()) return scale_by_derivatives(derivatives_, point_covariance, covariance);
  scratch_.resize(size * n);
  for (std::size_t j = 0; j < n; ++j)
    times_jacobian(point_covariance + j * n, 1, &scratch_[j * size], 1);
  for (std::size_t i = 0; i < size; ++i)
    times_jacobian(scratch_.data() + i, size, covariance + i, size);
}

}  // namespace thetahat::model

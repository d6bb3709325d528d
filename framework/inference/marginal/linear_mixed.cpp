#include "inference/marginal/linear_mixed.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/vector_kernels.hpp"
#include "inference/marginal/small_matrices.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::marginal {
namespace {

using distributions::triangle_place;

/// A variance is at least this part of a level's sampling variance, as its derivative is a
/// difference over the variance.
constexpr double least_variance = 1e-12;
/// A pivot below minus this part of its variance shows a matrix that is no covariance.
constexpr double indefinite = 1e-7;
constexpr int starting_em_steps = 1;
/// If the coefficients explain all but this part of the outcome's square, it is summed again.
constexpr double cancelled = 1e-3;
/// With so many columns, most are likely to be a factor's indicators.
constexpr std::size_t fewest_columns_for_sparsity = 32;

/// Gives false if over an eighth of the values are not 0.
bool list_few_nonzeros(std::span<const double> values, std::vector<std::uint32_t>& places) {
  places.clear();
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    if (values[i] != 0) places.push_back(i);
    if (8 * places.size() > values.size()) return false;
  }
  return true;
}

}  // namespace

LinearMixed::LinearMixed(const Workspace& space)
    : space_(space),
      form_(space.marginal.linear.value()),
      system_(space.marginal, space.levels, form_.x.size() + 1),
      variable_count_(form_.z.size()),
      origin_(form_.x.size()),
      informations_(variable_count_),
      outcome_(space.rows.capacity() + 1),
      weighted_(space.rows.capacity() + 1),
      roots_(space.marginal.groupings.size()),
      combination_(form_.x.size() + 1),
      reduced_(combination_.size()),
      adjoint_(combination_.size() * combination_.size()) {
  const Node one = space.graph.constant(1);
  Nodes columns = form_.z;
  columns.insert(columns.end(), form_.x.begin(), form_.x.end());
  columns.insert(columns.end(),
                 {form_.response, space.marginal.weights ? space.marginal.weights : one});
  columns_ = &space.rows.compile_columns(space.rows.copied(columns));

  Nodes variances{form_.scale};
  for (const model::Grouping& grouping : space.marginal.groupings)
    variances.insert(variances.end(), grouping.covariance.begin(), grouping.covariance.end());
  variances.push_back(broadcast(form_.precision, per_row));
  variance_parameters_ = graph::parameters_of(variances);
  Nodes results = variances = space.rows.copied(variances);
  graph::Differentiator differentiator;
  for (std::size_t k = 0; k < variances.size(); ++k) {
    for (const auto& [parameter, slope] : differentiator.by_parameter(variances[k])) {
      (variances[k]->is_vector() ? row_slopes_ : slopes_).push_back({k, parameter->index});
      results.push_back(broadcast(slope, variances[k]->extent));
    }
  }
  variance_tape_ = &space.rows.evaluator().compile(results);
  std::size_t next = variances.size();
  for (auto* list : {&slopes_, &row_slopes_}) {
    for (Slope& slope : *list) slope.value = variance_tape_->result(next++);
  }
  precisions_ = variance_tape_->result(variances.size() - 1);
  variances_.covariances.resize(variances.size() - 2);
  by_variance_.resize(variances.size() - 1);
}

void LinearMixed::load(bool has_new_levels, Rows which) {
  if (has_new_levels) system_.arrange();
  if (which == Rows::of_new_data) std::ranges::fill(origin_, 0.0);
  is_restricted_ = space_.marginal.is_restricted && which != Rows::part;
  is_summed_ = is_factored_ = false;
  columns_->run();
  const double* const weights = columns_->result(variable_count_ + origin_.size() + 1);
  const std::size_t rows = space_.rows.rows();
  total_weight_ = space_.marginal.weights ? std::accumulate(weights, weights + rows, 0.0)
                                          : static_cast<double>(rows);
}

void LinearMixed::sum_rows(const double* precisions) {
  const std::size_t rows = space_.rows.rows();
  const std::size_t last = variable_count_ + origin_.size();
  std::vector<const double*> columns;
  for (std::size_t k = 0; k <= last; ++k) columns.push_back(columns_->result(k));
  std::ranges::transform(origin_, combination_.begin(), std::negate());
  combination_.back() = 1;
  numerics::combine_columns(0, combination_.data(), &columns[variable_count_], combination_.size(),
                            outcome_.data(), rows);
  columns.back() = outcome_.data();

  const double* const weights = columns_->result(last + 1);
  const bool is_plain = !space_.marginal.weights && form_.precision->is_constant(1);
  log_precisions_ = 0;
  for (std::size_t i = 0; i < rows && !is_plain; ++i)
    log_precisions_ += weights[i] * std::log(precisions[i]);
  std::vector<std::uint32_t> nonzeros;
  system_.clear();
  for (std::size_t k = 0; k <= last; ++k) {
    for (std::size_t i = 0; i < rows && !is_plain; ++i)
      weighted_[i] = weights[i] * precisions[i] * columns[k][i];
    const double* const own = is_plain ? columns[k] : weighted_.data();
    const bool is_sparse =
        k >= fewest_columns_for_sparsity && list_few_nonzeros({own, rows}, nonzeros);
    for (std::size_t l = 0; l <= k; ++l)
      is_sparse ? system_.add(k, l, own, columns[l], nonzeros) : system_.add(k, l, own, columns[l]);
  }
  for (std::size_t k = 0; k < variable_count_; ++k) {
    const double information = system_.mean_diagonal(k);
    informations_[k] = information > 0 ? information : 1;
  }
  is_summed_ = true;
  is_factored_ = false;
}

const Variances& LinearMixed::variances_at(std::span<const double> parameters) {
  space_.set_parameters(parameters);
  variance_tape_->run();
  variances_.scale = variance_tape_->number(0);
  for (std::size_t k = 0; k < variances_.covariances.size(); ++k)
    variances_.covariances[k] = variance_tape_->number(k + 1);
  if (!row_slopes_.empty())
    variances_.precisions.assign(precisions_, precisions_ + space_.rows.rows());
  return variances_;
}

bool LinearMixed::set_factors(const Variances& variances) {
  const double* triangle = variances.covariances.data();
  for (std::size_t t = 0; t < roots_.size(); ++t) {
    const model::Grouping& grouping = space_.marginal.groupings[t];
    const std::size_t width = grouping.width;
    roots_[t].resize(width * width);
    for (std::size_t a = 0; a < width * width; ++a)
      roots_[t][a] = triangle[triangle_place(a / width, a % width)] / scale_;
    bool is_covariance = true;
    take_cholesky(width, roots_[t].data(), [&](std::size_t k, double pivot) {
      is_covariance =
          is_covariance && pivot >= -indefinite * triangle[triangle_place(k, k)] / scale_;
      return std::max(pivot, least_variance / informations_[grouping.first_variable + k]);
    });
    if (!is_covariance) return false;
    system_.set_factor(t, roots_[t]);
    triangle += distributions::triangle_size(width);
  }
  return true;
}

bool LinearMixed::factor(const Variances& variances) {
  if (is_factored_ && variances == factored_) return true;
  is_factored_ = false;
  scale_ = variances.scale;
  if (!(scale_ > 0 && scale_ < infinity)) return false;
  if (!variances.precisions.empty()) sum_rows(variances.precisions.data());
  if (!is_summed_) sum_rows(precisions_);
  if (!set_factors(variances) || !system_.factor()) return false;
  log_determinant_ = system_.log_determinant() + total_weight_ * std::log(scale_) - log_precisions_;
  rank_ = 0;
  if (is_restricted_) invert_information();
  factored_ = variances;
  return is_factored_ = std::isfinite(log_determinant_);
}

void LinearMixed::invert_information() {
  covariance_.invert(system_.reduced_border().data(), origin_.size() + 1, scale_, origin_.size());
  log_determinant_ += covariance_.log_determinant;
  rank_ += covariance_.rank;
}

/// Sets the combination of the border that is the residual y - X b, and gives its r'V^-1 r.
double LinearMixed::take_residual(std::span<const double> parameters) {
  const std::size_t n = combination_.size();
  for (std::size_t j = 0; j + 1 < n; ++j)
    combination_[j] = origin_[j] - parameters[coefficients()[j]];
  combination_.back() = 1;
  for (std::size_t i = 0; i < n; ++i)
    reduced_[i] = sdk::dot(&system_.reduced_border()[i * n], combination_.data(), n) / scale_;
  return sdk::dot(reduced_.data(), combination_.data(), n);
}

double LinearMixed::evaluate(std::span<const double> parameters, double* gradient) {
  if (!factor(variances_at(parameters))) return -infinity;
  const double squares = take_residual(parameters);
  if (gradient != nullptr) fill_gradient(squares, gradient);
  return -(log_determinant_ + squares + (total_weight_ - rank_) * std::log(2 * std::numbers::pi)) /
         2;
}

/// The inverse that is the derivative of minus twice the log likelihood by the equations' entries.
void LinearMixed::invert() {
  const std::size_t n = combination_.size();
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      const bool is_of_x = is_restricted_ && i + 1 < n && j + 1 < n;
      adjoint_[i * n + j] = (combination_[i] * combination_[j] +
                             (is_of_x ? covariance_.inverse[i * (n - 1) + j] : 0)) /
                            scale_;
    }
  }
  system_.invert(adjoint_.data(), !row_slopes_.empty());
}

void LinearMixed::sum_level_blocks(std::size_t grouping, double* sums) const {
  const std::size_t entries = roots_[grouping].size();
  const double* const blocks = system_.level_block(grouping, 0);
  for (std::size_t a = 0; a < entries; ++a) {
    double sum = 0;
    for (std::size_t level = 0; level < space_.levels.count(grouping); ++level)
      sum += blocks[level * entries + a];
    sums[a] = sum;
  }
}

/// With K the sum over a grouping's levels of I less the level's block of that inverse, the
/// derivative by G / scale is L^-T K L^-1.
void LinearMixed::fill_gradient(double squares, double* gradient) {
  invert();
  double by_log_scale = total_weight_ - rank_ - squares;
  double* by_covariance = &by_variance_[0] + 1;
  for (std::size_t t = 0; t < roots_.size(); ++t) {
    const std::size_t width = space_.marginal.groupings[t].width, entries = width * width;
    small_.resize(3 * entries);
    double *const k = small_.data(), *const inverse_root = k + entries;
    sum_level_blocks(t, k);
    for (std::size_t a = 0; a < entries; ++a) {
      const bool is_diagonal = a % (width + 1) == 0;
      k[a] = (is_diagonal ? static_cast<double>(space_.levels.count(t)) : 0) - k[a];
      if (is_diagonal) by_log_scale -= k[a];
    }
    std::ranges::copy(roots_[t], inverse_root);
    invert_lower(width, inverse_root);
    take_congruence(width, inverse_root, k, inverse_root + entries, k);
    for (std::size_t a = 0; a < width; ++a) {
      for (std::size_t b = 0; b <= a; ++b)
        *by_covariance++ = (a == b ? 1 : 2) * k[a * width + b] / scale_;
    }
  }
  by_variance_[0] = by_log_scale / scale_;

  sdk::clear_few(gradient, space_.model.parameters.size());
  for (std::size_t j = 0; j < origin_.size(); ++j) gradient[coefficients()[j]] = reduced_[j];
  for (const Slope& slope : slopes_)
    gradient[slope.parameter] -= by_variance_[slope.variance] * *slope.value / 2;
  if (!row_slopes_.empty()) add_row_gradient(gradient);
}

/// By a row's precision k, the derivative is w (d' inverse d - 1 / k), for its row d of the design.
void LinearMixed::add_row_gradient(double* gradient) {
  const std::size_t rows = space_.rows.rows();
  const std::size_t last = variable_count_ + origin_.size();
  std::vector<const double*> design;
  for (std::size_t k = 0; k < last; ++k) design.push_back(columns_->result(k));
  design.push_back(outcome_.data());
  std::vector<numerics::Buffer> scaled(variable_count_, numerics::Buffer(rows));
  for (std::size_t k = 0; k < variable_count_; ++k) {
    const std::size_t t = space_.marginal.variables[k].grouping;
    const model::Grouping& grouping = space_.marginal.groupings[t];
    for (std::size_t l = k; l < grouping.first_variable + grouping.width; ++l) {
      const double factor =
          roots_[t][(l - grouping.first_variable) * grouping.width + k - grouping.first_variable];
      for (std::size_t i = 0; i < rows; ++i) scaled[k][i] += factor * design[l][i];
    }
    design[k] = scaled[k].data();
  }
  std::vector<double> by_row(rows);
  for (std::size_t k = 0; k <= last; ++k) {
    for (std::size_t l = 0; l <= k; ++l) {
      system_.row_entries(k, l, weighted_.data());
      for (std::size_t i = 0; i < rows; ++i)
        by_row[i] += (k == l ? 1 : 2) * weighted_[i] * design[k][i] * design[l][i];
    }
  }
  for (std::size_t i = 0; i < rows; ++i)
    by_row[i] = columns_->result(last + 1)[i] * (by_row[i] - 1 / precisions_[i]);
  for (const Slope& slope : row_slopes_)
    gradient[slope.parameter] -= sdk::dot(by_row.data(), slope.value, rows) / 2;
}

/// Writes dV as a V + Z L E L' Z' scale. Multiplies the modes by E, and gives a.
double LinearMixed::move_modes(const std::vector<double>& change, std::vector<double>& modes) {
  std::ranges::fill(by_variance_, 0.0);
  for (const Slope& slope : slopes_)
    by_variance_[slope.variance] += change[slope.parameter] * *slope.value / scale_;
  const double* triangle = &by_variance_[0] + 1;
  for (std::size_t t = 0; t < roots_.size(); ++t) {
    const std::size_t width = space_.marginal.groupings[t].width, entries = width * width;
    small_.resize(3 * entries);
    double *const e = small_.data(), *const inverse_root = e + entries,
                  *const own = e + 2 * entries;
    for (std::size_t a = 0; a < entries; ++a) e[a] = triangle[triangle_place(a / width, a % width)];
    std::ranges::copy(roots_[t], inverse_root);
    invert_lower(width, inverse_root);
    take_congruence<true>(width, inverse_root, e, own, e);
    for (std::size_t i = system_.layout().first_effect(t); i < system_.layout().first_effect(t + 1);
         i += width) {
      sdk::copy_few(&modes[i], width, own);
      for (std::size_t a = 0; a < width; ++a)
        modes[i + a] = sdk::dot(e + a * width, own, width) - by_variance_[0] * own[a];
    }
    triangle += distributions::triangle_size(width);
  }
  return by_variance_[0];
}

/// dV V^-1 r is a r + Z L t, for the moved modes t; and L'Z'V^-1 Z L is (I - H^-1) / scale.
std::vector<double> LinearMixed::average_information(
    const std::vector<std::vector<double>>& changes) {
  const std::size_t n = changes.size(), count = system_.layout().effect_count();
  const double squares = sdk::dot(reduced_.data(), combination_.data(), reduced_.size());
  std::vector<double> modes(count), solved(count), rescalings, overlaps, information(n * n);
  system_.solve(nullptr, combination_.data(), modes.data());
  std::vector<std::vector<double>> moved(n, modes);
  for (std::size_t i = 0; i < n; ++i) {
    rescalings.push_back(move_modes(changes[i], moved[i]));
    overlaps.push_back(sdk::dot(moved[i].data(), modes.data(), count));
    system_.solve(moved[i].data(), nullptr, solved.data());
    for (std::size_t k = 0; k < count; ++k) solved[k] = moved[i][k] - solved[k];
    for (std::size_t j = 0; j <= i; ++j) {
      const double of_effects = rescalings[i] * overlaps[j] + rescalings[j] * overlaps[i] +
                                sdk::dot(moved[j].data(), solved.data(), count);
      information[i * n + j] = information[j * n + i] =
          (rescalings[i] * rescalings[j] * squares + of_effects / scale_) / 2;
    }
  }
  return information;
}

/// Generalised least squares. Gives r'V^-1 r.
double LinearMixed::solve_coefficients(std::span<double> parameters) {
  const std::size_t p = origin_.size();
  if (!is_restricted_) invert_information();
  take_residual(parameters);
  for (std::size_t j = 0; j < p; ++j)
    parameters[coefficients()[j]] += sdk::dot(&covariance_.inverse[j * p], reduced_.data(), p);
  return take_residual(parameters);
}

/// A few steps of the EM algorithm (Laird and Ware 1982), with the coefficients and the scale
/// solved for.
void LinearMixed::improve_start(std::span<double> parameters) {
  const auto move_origin = [&] {
    for (std::size_t j = 0; j < origin_.size(); ++j) origin_[j] = parameters[coefficients()[j]];
    sum_rows(precisions_);
  };
  const std::vector<double> given(parameters.begin(), parameters.end());
  variances_at(parameters);
  move_origin();
  std::vector<double> relative;  // G / scale, in the order of the covariances
  for (std::size_t t = 0; t < roots_.size(); ++t) {
    const model::Grouping& grouping = space_.marginal.groupings[t];
    for (std::size_t a = 0; a < grouping.width; ++a) {
      relative.resize(relative.size() + a);
      relative.push_back(starting_information(space_.levels, t) /
                         informations_[grouping.first_variable + a]);
    }
  }
  const auto set_covariances = [&](double scale) {
    const double* next = relative.data();
    for (const model::Grouping& grouping : space_.marginal.groupings) {
      for (const Node entry : grouping.covariance)
        start_variance_at(*next++ * scale, entry, space_.model, parameters);
    }
  };
  set_covariances(variances_.scale);
  for (int step = 0; step < starting_em_steps && factor(variances_at(parameters)); ++step) {
    const double whole = system_.reduced_border().back() / scale_;
    double squares = solve_coefficients(parameters);
    if (squares < cancelled * whole) {
      move_origin();
      if (factor(variances_)) squares = solve_coefficients(parameters);
    }
    const double scale = scale_ * squares / (total_weight_ - rank_);
    if (start_variance_at(scale, form_.scale, space_.model, parameters)) {
      for (double& entry : covariance_.inverse) entry *= scale / scale_;
      scale_ = scale;
      is_factored_ = false;
    }
    invert();
    relative.clear();
    for (std::size_t t = 0; t < roots_.size(); ++t) {
      const std::size_t width = space_.marginal.groupings[t].width;
      small_.resize(2 * width * width);
      sum_level_blocks(t, small_.data());
      take_congruence<true>(width, roots_[t].data(), small_.data(), &small_[width * width],
                            small_.data());
      for (std::size_t a = 0; a < width * width; ++a) {
        if (a % width <= a / width)
          relative.push_back(small_[a] / static_cast<double>(space_.levels.count(t)));
      }
    }
    set_covariances(scale_);
  }
  for (const std::uint32_t i : coefficients()) {
    if (space_.model.parameters[i].start) parameters[i] = given[i];
  }
}

Modes LinearMixed::modes_at(std::span<const double> parameters) {
  const SystemLayout& layout = system_.layout();
  Modes modes{&layout, std::vector(layout.effect_count(), not_a_number),
              std::vector(layout.block_entries(), not_a_number)};
  if (layout.effect_count() == 0 || evaluate(parameters, nullptr) == -infinity) return modes;
  system_.solve(nullptr, combination_.data(), modes.values.data());
  for (double& value : modes.values) value /= std::sqrt(scale_);
  std::ranges::fill(adjoint_, 0.0);
  system_.invert(adjoint_.data(), false);
  std::copy_n(system_.level_block(0, 0), modes.covariances.size(), modes.covariances.begin());
  return modes;
}

}  // namespace thetahat::marginal

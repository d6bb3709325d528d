#include "inference/marginal/marginal_likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "base/numerics/matrix.hpp"
#include "inference/marginal/differenced_hessian.hpp"
#include "inference/marginal/effect_estimates.hpp"
#include "inference/marginal/general_mixed.hpp"
#include "inference/marginal/restricted_errors.hpp"

namespace thetahat::marginal {
namespace {

/// A resample of whole groups may have up to this many times the rows of the data.
constexpr std::size_t resample_room = 4;

/// All but those of a linear model's coefficients, whose Hessian is known.
std::vector<std::size_t> coordinates_to_difference(const model::MarginalModel& model,
                                                   const model::Transform& transform) {
  std::vector<std::size_t> found;
  for (std::size_t j = 0; j < transform.dimension(); ++j) {
    if (!model.linear || transform.is_transformed(j) ||
        std::ranges::count(model.linear->coefficients, transform.parameter_of(j)) == 0)
      found.push_back(j);
  }
  return found;
}

}  // namespace

struct MarginalLikelihood::Parts {
  Parts(const model::Model& model, Graph& graph, graph::Evaluator& whole,
        const model::Transform& transform)
      : marginal(*model.marginal),
        levels(marginal, graph, whole),
        rows(graph, whole, whole.data().capacity * (marginal.copies ? resample_room : 1),
             model.parameters.size() + StandardVariables::further_parameters(marginal)),
        space{model, marginal, graph, levels, rows},
        linear(marginal.linear ? std::make_unique<LinearMixed>(space) : nullptr),
        general(linear ? nullptr : std::make_unique<GeneralMixed>(space)),
        integrator(linear ? static_cast<Integrator&>(*linear) : *general),
        hessian(transform, coordinates_to_difference(marginal, transform)) {}

  void load_rows(bool are_levels_new, Integrator::Rows which) {
    rows.load(levels.rows());
    integrator.load(are_levels_new, which);
  }

  const model::MarginalModel& marginal;
  Levels levels;
  graph::RowCopy rows;
  Workspace space;
  std::unique_ptr<LinearMixed> linear;  ///< this or the next is null
  std::unique_ptr<GeneralMixed> general;
  Integrator& integrator;
  DifferencedHessian hessian;
  RestrictedErrors errors;
  bool has_new_levels = true;  ///< since the integrator last loaded

  // Each of these is made when it is first needed.
  std::unique_ptr<EffectReader> reader;
  graph::Tape* clusters = nullptr;
};

MarginalLikelihood::MarginalLikelihood(const model::Model& model, Graph& graph,
                                       graph::Evaluator& evaluator, model::Transform& transform)
    : model_(model),
      graph_(graph),
      evaluator_(evaluator),
      transform_(transform),
      parameters_(model.parameters.size()),
      by_parameter_(parameters_.size()) {}

MarginalLikelihood::~MarginalLikelihood() = default;

std::optional<std::string> MarginalLikelihood::load() {
  if (!parts_) parts_ = std::make_unique<Parts>(model_, graph_, evaluator_, transform_);
  next_start_.clear();
  may_be_rough_ = false;
  parts_->hessian.forget();
  parts_->has_new_levels = parts_->levels.load() || parts_->has_new_levels;
  if (std::optional<std::string> fault = parts_->levels.fault()) return fault;
  if (parts_->levels.rows().size() > parts_->rows.capacity())
    return "this resample has too many rows";
  parts_->load_rows(std::exchange(parts_->has_new_levels, false), Integrator::Rows::of_new_data);
  return std::nullopt;
}

void MarginalLikelihood::improve_start(std::span<double> parameters) {
  if (next_start_.empty()) return parts_->integrator.improve_start(parameters);
  std::ranges::copy(next_start_, parameters.begin());
}

/// The gradient by the coordinates; and under a restricted likelihood, the coefficients'
/// covariance.
bool MarginalLikelihood::evaluate_values(const double* point, std::vector<double>& values) {
  transform_.to_parameters(point, parameters_.data());
  value_ = parts_->integrator.evaluate(parameters_, by_parameter_.data());
  if (!(value_ > -infinity)) return false;
  values.resize(transform_.dimension());
  transform_.pull_back(by_parameter_.data(), nullptr, values.data(), nullptr);
  if (parts_->marginal.is_restricted) {
    const std::vector<double>& covariance = parts_->linear->coefficient_covariance();
    values.insert(values.end(), covariance.begin(), covariance.end());
  }
  return true;
}

double MarginalLikelihood::evaluate(const double* point, double* gradient, double* hessian) {
  if (parts_->general) parts_->general->set_rough(may_be_rough_);
  const std::size_t n = transform_.dimension();
  if (gradient == nullptr) {
    transform_.to_parameters(point, parameters_.data());
    return parts_->integrator.evaluate(parameters_, nullptr);
  }
  if (!evaluate_values(point, values_)) {
    std::fill_n(gradient, n, not_a_number);
    if (hessian != nullptr) std::fill_n(hessian, n * n, not_a_number);
    return -infinity;
  }
  const double value = value_;
  std::copy_n(values_.begin(), n, gradient);
  if (hessian != nullptr) fill_hessian(point, hessian);
  return value;
}

void MarginalLikelihood::fill_hessian(const double* point, double* hessian) {
  const std::size_t n = transform_.dimension();
  std::fill_n(hessian, n * n, 0.0);
  if (const LinearMixed* linear = parts_->linear.get()) {
    const std::vector<std::uint32_t>& coefficients = linear->coefficients();
    std::vector<std::pair<std::size_t, std::size_t>> plain;  // a coordinate, and its coefficient
    for (std::size_t j = 0; j < n; ++j) {
      const auto found = std::ranges::find(coefficients, transform_.parameter_of(j));
      if (found != coefficients.end()) plain.emplace_back(j, found - coefficients.begin());
    }
    for (const auto& [i, a] : plain) {
      for (const auto& [j, b] : plain) hessian[i * n + j] = -linear->information(a, b);
    }
  }
  if (may_be_rough_ && has_rough_hessian()) return fill_rough_hessian(hessian);
  parts_->hessian.fill(
      [this](const double* at, std::vector<double>& values) { return evaluate_values(at, values); },
      point, values_, hessian);
  coefficient_covariance_.assign(values_.begin() + static_cast<std::ptrdiff_t>(n), values_.end());
  transform_.to_parameters(point, parameters_.data());
}

bool MarginalLikelihood::allow_rough_hessian(bool is_allowed) {
  may_be_rough_ = is_allowed;
  if (!is_allowed) evaluator_.forget_results();
  return has_rough_hessian();
}

bool MarginalLikelihood::has_rough_hessian() const {
  const LinearMixed* const linear = parts_->linear.get();
  return linear != nullptr && linear->has_average_information() &&
         parts_->hessian.coordinates().size() + linear->coefficients().size() ==
             transform_.dimension();
}

/// The average information fades as a variance nears 0. So the size of the gradient is added to the
/// diagonal, which keeps a step on a log scale under 1.
void MarginalLikelihood::fill_rough_hessian(double* hessian) {
  const std::size_t n = transform_.dimension();
  const std::vector<std::size_t>& coordinates = parts_->hessian.coordinates();
  std::vector<std::vector<double>> changes;
  std::vector<double> unit(n);
  for (const std::size_t j : coordinates) {
    unit[j] = 1;
    transform_.push_change(unit.data(), changes.emplace_back(parameters_.size()).data());
    unit[j] = 0;
  }
  const std::vector<double> information = parts_->linear->average_information(changes);
  for (std::size_t a = 0, next = 0; a < coordinates.size(); ++a) {
    const std::size_t i = coordinates[a];
    for (const std::size_t j : coordinates) hessian[i * n + j] = -information[next++];
    if (transform_.is_transformed(i)) hessian[i * n + i] -= std::abs(values_[i]);
    parts_->hessian.expect_curvature(a, -hessian[i * n + i]);
  }
}

bool MarginalLikelihood::add_points(std::span<const double> parameters) {
  if (!parts_->general || !parts_->general->add_points(parameters)) return false;
  next_start_.assign(parameters.begin(), parameters.end());
  evaluator_.forget_results();
  return true;
}

std::string MarginalLikelihood::remark() const {
  return parts_->general ? parts_->general->remark() : "";
}

bool MarginalLikelihood::restrict_covariance(std::span<const double> point,
                                             std::vector<double> hessian,
                                             const solve::Search& search,
                                             std::vector<double>& covariance) {
  LinearMixed& linear = *parts_->linear;
  RestrictedErrors& errors = parts_->errors;
  const std::size_t n = point.size();
  transform_.to_parameters(point.data(), parameters_.data());
  if (degrees_of_freedom_kind_ == TH_DF_KENWARD_ROGER) {
    if (!errors.set_by_kenward_and_roger(linear, parts_->marginal, parameters_)) return false;
  } else {
    for (std::size_t k = 0; k < n * n; ++k) {
      const bool is_fixed = search.is_fixed(k / n) || search.is_fixed(k % n);
      hessian[k] = is_fixed ? (k / n == k % n ? 1 : 0) : -hessian[k];
    }
    std::vector<double> inverse(2 * n * n), weights;
    std::vector<std::vector<double>> slopes;
    const std::vector<std::size_t>& coordinates = parts_->hessian.coordinates();
    const bool has_slopes = degrees_of_freedom_kind_ == TH_DF_SATTERTHWAITE;
    if (has_slopes &&
        numerics::invert_positive_definite(hessian.data(), n, inverse.data(), &inverse[n * n]) == 0)
      return false;
    for (std::size_t k = 0; k < coordinates.size() && has_slopes; ++k) {
      const std::vector<double>& derivatives = parts_->hessian.derivatives(k);
      slopes.emplace_back(derivatives.begin() + static_cast<std::ptrdiff_t>(n), derivatives.end());
      for (const std::size_t j : coordinates)
        weights.push_back(search.is_fixed(j) ? 0 : inverse[coordinates[k] * n + j]);
    }
    errors.set_by_satterthwaite(linear.coefficients(), coefficient_covariance_, std::move(slopes),
                                std::move(weights));
  }
  errors.copy_to(covariance, parameters_.size());
  return true;
}

double MarginalLikelihood::degrees_of_freedom(const model::SparseVector& gradient,
                                              double variance) const {
  return parts_->errors.degrees_of_freedom(gradient, variance);
}

std::optional<std::pair<double, double>> MarginalLikelihood::scaled_f(
    std::span<const model::SparseVector> gradients) const {
  return parts_->errors.scaled_f(gradients);
}

std::vector<std::vector<double>> MarginalLikelihood::cluster_scores(
    std::span<const double> parameters, Node cluster) {
  if (parts_->clusters == nullptr) parts_->clusters = &evaluator_.compile({&cluster, 1});
  parts_->clusters->run();
  const auto cluster_of = [values = parts_->clusters->result(0)](std::uint32_t row) {
    return values[row];
  };
  std::vector<std::uint32_t> rows(parts_->levels.rows().begin(), parts_->levels.rows().end());
  std::ranges::stable_sort(rows, {}, cluster_of);
  std::vector<std::vector<double>> scores;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end =
        std::ranges::upper_bound(first, rows.end(), cluster_of(*first), {}, cluster_of);
    parts_->levels.arrange({first, end});
    parts_->load_rows(true, Integrator::Rows::part);
    parts_->integrator.evaluate(parameters, scores.emplace_back(parameters.size()).data());
    first = end;
  }
  parts_->levels.load();
  parts_->load_rows(true, Integrator::Rows::whole);
  return scores;
}

FittedEffects MarginalLikelihood::effects(std::span<const double> parameters) {
  if (!parts_->reader) {
    parts_->reader = std::make_unique<EffectReader>(parts_->space);
    parts_->rows.load(parts_->levels.rows());
  }
  return parts_->reader->read(parameters, parts_->integrator.modes_at(parameters));
}

}  // namespace thetahat::marginal

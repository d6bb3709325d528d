#include "inference/fit/model_functions.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::fit {
namespace {

/// The scatter around an infeasible start spreads over one decade at first, and over one more after
/// each so many points.
constexpr std::uint32_t most_scattered_points = 600;
constexpr double points_per_decade = 40;

/// A start on a dependent bound is tried from so many logs nearer the bound than the transform puts
/// it, for so many logs, until the log density has fallen as it does in one standard error.
constexpr double nearer_logs = 10, gap_fall = 0.5;
constexpr int most_gap_logs = 90;

bool are_all_finite(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); });
}

}  // namespace

ModelFunctions::ModelFunctions(Graph& graph, graph::Evaluator& evaluator, const Method& method)
    : method_(method),
      transform_(method.model.parameters, method.model.simplexes, method.model.covariances),
      kinks_(evaluator, kinks_of(method), method.rows(graph)),
      log_likelihood_(graph, evaluator, transform_, kinks_.smoothed(method.model.likelihood),
                      method.model.is_fast),
      log_prior_(graph, evaluator, transform_, kinks_.smoothed(method.model.prior),
                 method.model.is_fast),
      structure_{graph, evaluator, method.model, method.weights, kinks_, log_prior_},
      start_(method.model.parameters.size()),
      gradient_(transform_.dimension()) {
  if (method.model.marginal) {
    marginal_ =
        std::make_unique<marginal::MarginalLikelihood>(method.model, graph, evaluator, transform_);
    log_likelihood_.stand_for(*marginal_);
  }
  if (method.traits.gives_posterior) {
    log_posterior_ =
        std::make_unique<posterior::PosteriorDensity>(graph, evaluator, method.model, transform_);
  }
}

void ModelFunctions::begin() {
  has_bounds_ = false;
  if (log_posterior_) log_posterior_->begin();
  evaluator().forget_results();
}

void ModelFunctions::compute_bounds() {
  const model::Model& model = method_.model;
  const std::size_t size = start_.size();
  if (starts_ == nullptr) {
    Nodes results = model.start;
    results.insert(results.end(), model.lower.begin(), model.lower.end());
    results.insert(results.end(), model.upper.begin(), model.upper.end());
    // The likelihood goes first, so that the starts can share its functions of the data.
    if (size > 0 && !log_posterior_) log_likelihood_.compile();
    starts_ = &evaluator().compile(results);
  }
  starts_->run();
  for (std::size_t i = 0; i < size; ++i) {
    // Estimating equations do not need the data to lie in the fitted support.
    const graph::Bounds supporting{starts_->number(size + i), starts_->number(2 * size + i)};
    transform_.set_bounds(
        i, method_.traits.solves_equations ? model.parameters[i].bounds : supporting);
  }
  if (log_posterior_) log_posterior_->describe_bounds();
  has_bounds_ = true;
}

void ModelFunctions::find_start(double* point) {
  load_bounds();
  for (std::size_t i = 0; i < start_.size(); ++i) start_[i] = starts_->number(i);
  if (marginal_) marginal_->improve_start(start_);
  transform_.move_inside_as(nullptr);
  transform_.from_parameters(start_.data(), point);
  for (const auto& [coordinate, side] : transform_.moved_inside())
    open_gap(coordinate, side, point);
  if (!is_feasible(point, true)) scatter_until_feasible(point);
  transform_.move_inside_as(point);
}

double ModelFunctions::log_height(const double* point) {
  if (log_posterior_) return log_posterior_->evaluate(point, nullptr, nullptr);
  return log_likelihood_.evaluate(point, nullptr, nullptr) +
         log_prior_.evaluate(point, nullptr, nullptr);
}

/// The elements of an ordered array often start as equals, and only the likelihood knows their
/// scale.
void ModelFunctions::open_gap(std::size_t coordinate, int side, double* point) {
  const double first = point[coordinate];
  double best = -infinity;
  for (int logs = 0; logs < most_gap_logs; ++logs) {
    point[coordinate] = first + side * (nearer_logs - logs);
    const double height = log_height(point);
    const graph::Bounds bounds = transform_.current_bounds(transform_.parameter_of(coordinate));
    const bool is_past_middle =
        std::isfinite(bounds.upper - bounds.lower) && side * point[coordinate] < 0;
    if (height < best - gap_fall || (is_past_middle && best > -infinity)) {
      point[coordinate] += side;
      return;
    }
    best = std::max(best, height);
  }
  point[coordinate] = first;
}

std::vector<double> ModelFunctions::prior_precision(std::span<const double> parameters) {
  if (!prior_by_parameters_) {
    prior_by_parameters_ = std::make_unique<graph::SumOfTerms>(structure_.graph, evaluator(),
                                                               method_.model.prior, false);
  }
  std::vector<double> gradient(parameters.size()), hessian(parameters.size() * parameters.size());
  std::ranges::copy(parameters, evaluator().parameters().begin());
  prior_by_parameters_->evaluate(gradient.data(), hessian.data());
  for (double& entry : hessian) entry = -entry;
  return hessian;
}

/// A search begins with the derivatives at its start, so asking for them here costs nothing.
bool ModelFunctions::is_feasible(const double* point, bool with_derivatives) {
  if (log_posterior_) {
    return log_posterior_->evaluate(point, gradient_.data(), nullptr) > -infinity &&
           are_all_finite(gradient_);
  }
  hessian_.resize(gradient_.size() * gradient_.size());
  if (!method_.model.prior.empty() && log_prior_.evaluate(point, nullptr, nullptr) == -infinity)
    return false;
  if (!with_derivatives) return log_likelihood_.evaluate(point, nullptr, nullptr) > -infinity;
  if (marginal_) {
    return log_likelihood_.evaluate(point, gradient_.data(), nullptr) > -infinity &&
           are_all_finite(gradient_);
  }
  return log_likelihood_.evaluate(point, gradient_.data(), hessian_.data()) > -infinity &&
         are_all_finite(hessian_);
}

/// Tries a fixed scatter of points, ever wider, around the start and around 0.
void ModelFunctions::scatter_until_feasible(double* point) {
  const std::vector<double> first(point, point + transform_.dimension());
  for (std::uint32_t attempt = 0; attempt < most_scattered_points; ++attempt) {
    const double decades = 1 + attempt / points_per_decade;
    for (std::uint32_t j = 0; j < first.size(); ++j) {
      const auto spread = [&](std::uint32_t site) {
        return 2 * numerics::uniform_at({}, site, j, attempt) - 1;
      };
      const double size = std::pow(10.0, decades * spread(0));
      if (transform_.is_transformed(j)) {
        point[j] = first[j] + std::log(size);
      } else if (attempt % 2 == 0) {
        point[j] =
            first[j] + std::copysign(size, spread(1)) * (first[j] != 0 ? std::abs(first[j]) : 1);
      } else {
        point[j] = std::copysign(size, spread(1));
      }
    }
    if (is_feasible(point, false) && is_feasible(point, true)) return;
  }
  std::ranges::copy(first, point);
}

}  // namespace thetahat::fit

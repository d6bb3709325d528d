#include "inference/posterior/posterior_density.hpp"

#include <cmath>
#include <utility>

#include "base/loader/plugin_call.hpp"

namespace thetahat::posterior {
namespace {

std::vector<graph::Summation> all_terms(const model::Model& model) {
  std::vector<graph::Summation> terms = model.likelihood;
  terms.insert(terms.end(), model.prior.begin(), model.prior.end());
  return terms;
}

std::vector<graph::Summation> noncentred_terms(const model::Model& model) {
  std::vector<graph::Summation> terms = all_terms(model);
  for (const model::HierarchyLevel& level : model.prior_outline.hierarchy) {
    for (const model::NestedVector& nested : level.vectors) {
      if (nested.normal_term) terms[model.likelihood.size() + *nested.normal_term].summand = {};
    }
  }
  std::erase_if(terms, [](const graph::Summation& term) { return !term.summand; });
  return terms;
}

}  // namespace

PosteriorDensity::PosteriorDensity(Graph& graph, graph::Evaluator& evaluator,
                                   const model::Model& model, model::Transform& transform)
    : graph_(graph),
      evaluator_(evaluator),
      model_(model),
      transform_(transform),
      sum_(graph, evaluator, all_terms(model), model.is_fast),
      trial_values_(evaluator, model),
      gradient_(model.parameters.size()),
      parameters_(model, transform, true) {
  transform.keep_references();
  const std::vector<std::uint8_t> kinds = posterior::prior_kinds(model);
  for (std::uint32_t j = 0; j < transform.dimension(); ++j)
    prior_kinds_.push_back(kinds[transform.parameter_of(j)]);
}

double PosteriorDensity::evaluate(const double* point, double* gradient, double* hessian) {
  if (hessian != nullptr) {
    if (is_noncentred_) throw loader::PluginError("there is no Hessian after decoupling");
    hessian_.resize(gradient_.size() * gradient_.size());
  }
  ++evaluations_;
  double* const by_parameters = hessian != nullptr ? hessian_.data() : nullptr;
  transform_.to_parameters(point, evaluator_.parameters().data());
  double value = is_noncentred_ ? noncentring_->to_parameters() : 0;
  graph::SumOfTerms& sum = is_noncentred_ ? *noncentred_sum_ : sum_;
  value += sum.evaluate(gradient != nullptr ? gradient_.data() : nullptr, by_parameters);
  if (gradient != nullptr) {
    if (is_noncentred_) noncentring_->pull_back(gradient_.data());
    transform_.pull_back(gradient_.data(), by_parameters, gradient, hessian);
  }
  value += transform_.add_log_jacobian(point, gradient, hessian);
  // It is +infinity only where rounding has put a parameter on its bound.
  return std::isfinite(value) ? value : -infinity;
}

void PosteriorDensity::to_parameters(const double* point) {
  transform_.to_parameters(point, evaluator_.parameters().data());
  if (is_noncentred_) noncentring_->to_parameters();
}

void PosteriorDensity::from_parameters(double* point) {
  if (is_noncentred_) noncentring_->from_parameters();
  transform_.from_parameters(evaluator_.parameters().data(), point);
}

std::vector<double> PosteriorDensity::trial_values(const double* point, std::size_t coordinate,
                                                   std::size_t room) {
  const std::uint32_t parameter = transform_.parameter_of(coordinate);
  if (parameters_.tables()[parameter]->group != 0 || prior_kinds_[coordinate] == TH_PRIOR_NESTED)
    return {};
  to_parameters(point);
  std::vector<double> parameters(evaluator_.parameters().begin(), evaluator_.parameters().end());
  std::vector<double> coordinates, moved(dimension());
  const graph::Bounds bounds = transform_.bounds(parameter);
  for (const double value : trial_values_.of(parameter, room)) {
    if (!(value > bounds.lower && value < bounds.upper)) continue;
    parameters[parameter] = value;
    transform_.from_parameters(parameters.data(), moved.data());
    coordinates.push_back(moved[coordinate]);
  }
  return coordinates;
}

bool PosteriorDensity::noncentre(double* point) {
  const auto& levels = model_.prior_outline.hierarchy;
  if (levels.empty()) return false;
  if (!noncentring_) {
    noncentring_ = std::make_unique<PartialNoncentring>(evaluator_, levels);
    noncentred_sum_ = std::make_unique<graph::SumOfTerms>(graph_, evaluator_,
                                                          noncentred_terms(model_), model_.is_fast);
  }
  to_parameters(point);
  if (!std::exchange(is_noncentred_, true)) {
    noncentring_->forget_data();
    // A z is its own coordinate.
    for (const model::HierarchyLevel& level : levels) {
      for (const model::Nested& nested : level.singles) transform_.set_bounds(nested.parameter, {});
    }
  }
  noncentring_->learn([this](double* gradient) {
    noncentring_->to_parameters();
    noncentred_sum_->evaluate(gradient, nullptr);
    noncentring_->pull_back(gradient);
  });
  from_parameters(point);
  return true;
}

}  // namespace thetahat::posterior

#include "modelling/model/log_density.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/sizes.hpp>

namespace thetahat::model {

LogDensity::LogDensity(Graph& graph, graph::Evaluator& evaluator, Transform& transform,
                       const std::vector<graph::Summation>& terms, bool rearrange)
    : evaluator_(evaluator),
      transform_(transform),
      sum_(graph, evaluator, terms, rearrange),
      parameter_gradient_(evaluator.parameters().size()),
      point_(transform.dimension()),
      gradient_(transform.dimension()) {}

double LogDensity::evaluate(const double* point, double* gradient, double* hessian) {
  const int order = point_.empty() || gradient == nullptr ? 0 : hessian == nullptr ? 1 : 2;
  if (!remembers(point, order)) compute(point, order);
  if (order >= 1) sdk::copy_few(gradient_.data(), gradient_.size(), gradient);
  if (order == 2) sdk::copy_few(hessian_.data(), hessian_.size(), hessian);
  return value_;
}

std::span<const double> LogDensity::gradient_at(const double* point) {
  if (!remembers(point, 1)) compute(point, 1);
  return gradient_;
}

double LogDensity::evaluate_sum(const double* point, int order) {
  if (order == 2)
    parameter_hessian_.resize(parameter_gradient_.size() * parameter_gradient_.size());
  double* const gradient = order >= 1 ? parameter_gradient_.data() : nullptr;
  double* const hessian = order == 2 ? parameter_hessian_.data() : nullptr;
  transform_.to_parameters(point, evaluator_.parameters().data());
  const double value = sum_.evaluate(gradient, hessian);
  if (order >= 1) transform_.pull_back(gradient, hessian, gradient_.data(), hessian_.data());
  return value;
}

void LogDensity::compute(const double* point, int order) {
  if (order == 2) hessian_.resize(point_.size() * point_.size());
  known_order_ = -1;
  value_ = other_ == nullptr ? evaluate_sum(point, order)
                             : other_->evaluate(point, order >= 1 ? gradient_.data() : nullptr,
                                                order == 2 ? hessian_.data() : nullptr);
  if (std::isnan(value_)) value_ = -infinity;
  sdk::copy_few(point, point_.size(), point_.data());
  known_order_ = order;
  known_epoch_ = evaluator_.epoch();
  known_version_ = transform_.version();
  ++evaluations_;
}

}  // namespace thetahat::model

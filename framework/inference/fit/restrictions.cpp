#include "inference/fit/restrictions.hpp"

#include <algorithm>

#include "base/numerics/matrix.hpp"
#include "inference/marginal/marginal_likelihood.hpp"

namespace thetahat::fit {

RestrictionErrors::RestrictionErrors(const Method& method, graph::Evaluator& evaluator,
                                     StackedErrors* stacked)
    : method_(method), stacked_(stacked) {
  for (const std::vector<model::Estimand>& test : method.restrictions)
    delta_methods_.emplace_back(evaluator, test);
}

void RestrictionErrors::compute(const intervals::Sandwich* sandwich, Fit& fit) {
  using experiment::ErrorKind;
  fit.restrictions.resize(delta_methods_.size());
  for (std::size_t k = 0; k < delta_methods_.size(); ++k) {
    const std::vector<model::Estimand>& test = method_.restrictions[k];
    intervals::Restrictions& own = fit.restrictions[k];
    estimates_.resize(test.size());
    gradients_.resize(test.size(), model::SparseVector(fit.parameters.size()));
    own.values.clear();
    delta_methods_[k].compute(fit.parameters, fit.covariance, estimates_.data());
    for (std::size_t i = 0; i < test.size(); ++i) {
      own.values.push_back(estimates_[i].value);
      delta_methods_[k].copy_gradient(i, gradients_[i]);
    }
    own.covariance = delta_methods_[k].covariance_of(test.size(), fit.covariance);
    own.reference = {fit.covariance_degrees_of_freedom};
    if (method_.se == ErrorKind::none || !fit.has_optimum) continue;
    if (stacked_ != nullptr && std::ranges::any_of(test, &model::Estimand::reads_results)) {
      own.covariance = stacked_->of_estimands(fit, test);
      own.reference = {};
    } else if (!intervals::inverse_of(own.covariance, test.size())) {
      continue;
    } else if (sandwich != nullptr) {
      own.reference = of_sandwich(*sandwich, own, fit);
    } else if (method_.se == ErrorKind::robust) {
      own.reference =
          intervals::Reference::hotelling(fit.covariance_degrees_of_freedom, test.size());
    } else if (method_.traits.restricts_likelihood && method_.se == ErrorKind::observed) {
      own.reference = of_restricted(own, fit);
    }
  }
}

intervals::Reference RestrictionErrors::of_sandwich(const intervals::Sandwich& sandwich,
                                                    const intervals::Restrictions& own,
                                                    const Fit& fit) const {
  const std::size_t count = gradients_.size();
  double least = infinity;
  for (std::size_t i = 0; i < count; ++i) {
    const std::optional<double> each =
        sandwich.degrees_of_freedom(gradients_[i], own.covariance[i * (count + 1)]);
    if (!each) return {not_a_number};
    least = std::min(least, *each);
  }
  if (method_.se != experiment::ErrorKind::robust) return {fit.covariance_degrees_of_freedom};
  return intervals::Reference::hotelling(
      count == 1 ? least : sandwich.joint_degrees_of_freedom(gradients_).value_or(least), count);
}

intervals::Reference RestrictionErrors::of_restricted(const intervals::Restrictions& own,
                                                      const Fit& fit) const {
  const std::size_t count = gradients_.size();
  if (const auto scaled = count > 1 ? fit.marginal->scaled_f(gradients_) : std::nullopt)
    return {scaled->first, scaled->second};
  const numerics::Spectrum spectrum = numerics::symmetric_spectrum(own.covariance.data(), count);
  std::vector<double> degrees_of_freedom;
  for (std::size_t k = 0; k < count; ++k) {
    model::SparseVector component(fit.parameters.size());
    for (std::size_t i = 0; i < count; ++i) {
      for (const std::uint32_t j : gradients_[i].places())
        component.add(j, spectrum.vectors[k][i] * gradients_[i][j]);
    }
    degrees_of_freedom.push_back(fit.marginal->degrees_of_freedom(component, spectrum.values[k]));
  }
  return intervals::Reference::of_components(degrees_of_freedom);
}

}  // namespace thetahat::fit

// What the Bayesian estimators share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <thetahat/estimator.hpp>
#include <thetahat/math.hpp>
#include <vector>

namespace thetahat::bayes {

using Numbers = std::vector<double>;

using sdk::infinity;
using sdk::log_sqrt_two_pi;
using sdk::not_a_number;

inline constexpr std::uint32_t posterior_flags =
    TH_ESTIMATOR_LIKELIHOOD | TH_ESTIMATOR_PRIOR | TH_ESTIMATOR_POSTERIOR;

inline constexpr std::array point_choices{"mean", "median"};
inline constexpr th_option point_option =
    sdk::choice_option("point", "Which figure of the posterior is the estimate", point_choices);

inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

inline th_posterior blank_posterior(const sdk::EstimatorSetup& setup) {
  return {.size = sizeof(th_posterior),
          .reports_median = static_cast<std::uint32_t>(setup.options()["point"]),
          .log_evidence = not_a_number};
}

/// The table that calls `owner.transport(normals, point)` and `owner.marginal(parameter, question,
/// at)`. `marginal` gives a std::optional, and neither function may throw.
template <class Owner>
th_posterior posterior_of(Owner& owner, const sdk::EstimatorSetup& setup) {
  th_posterior posterior = blank_posterior(setup);
  posterior.context = &owner;
  posterior.transport = [](void* self, const double* normals, double* point) {
    static_cast<Owner*>(self)->transport(normals, point);
  };
  posterior.marginal = [](void* self, std::uint32_t parameter, std::uint32_t question, double at,
                          double* answer) {
    const auto known = static_cast<Owner*>(self)->marginal(parameter, question, at);
    if (known) *answer = *known;
    return known ? 1 : 0;
  };
  return posterior;
}

/// -log posterior, as an objective.
class NegativeLogPosterior {
 public:
  explicit NegativeLogPosterior(sdk::Model model)
      : model_(model), objective_(sdk::objective_of(*this, model.dimension())) {}
  NegativeLogPosterior(const NegativeLogPosterior&) = delete;

  const th_objective& objective() const { return objective_; }

  double evaluate(const double* point, double* gradient, double* hessian) const {
    const std::size_t n = model_.dimension();
    const double value = model_.log_posterior(point, gradient, hessian);
    for (std::size_t j = 0; gradient != nullptr && j < n; ++j) gradient[j] = -gradient[j];
    for (std::size_t j = 0; hessian != nullptr && j < n * n; ++j) hessian[j] = -hessian[j];
    return -value;
  }

 private:
  sdk::Model model_;
  th_objective objective_;
};

/// Whether every parameter's posterior has a conjugate form, and so one mode.
inline bool is_conjugate(sdk::Model model) {
  return std::ranges::count(model.parameters(), TH_FORM_OTHER, &th_parameter::form) == 0;
}

/// Puts the model's start in `point`.
inline void start_feasibly(sdk::Model model, double* point) {
  model.start(point);
  if (model.log_posterior(point) > -infinity) return;
  throw sdk::Failure(TH_FAILURE_NOT_CONVERGED,
                     "the prior or the data are impossible at every point tried; give the "
                     "parameters a start");
}

}  // namespace thetahat::bayes

// Maximum likelihood: the parameters that minimise -log p(data | parameters).
#include <algorithm>
#include <functional>
#include <thetahat/estimator.hpp>

namespace thetahat {
namespace {

class Mle {
 public:
  static constexpr auto name = "mle";
  static constexpr auto summary = "Maximum likelihood, in closed form where the family has one";
  static constexpr auto flags = TH_ESTIMATOR_LIKELIHOOD | TH_ESTIMATOR_PLAIN_MLE;
  static constexpr auto optimizer = "newton";

  explicit Mle(const sdk::EstimatorSetup& setup)
      : model_(setup.model()), objective_(sdk::objective_of(*this, model_.dimension())) {}

  void fit(sdk::FitResult result) const {
    result.set_optimum(objective_);
    if (model_.dimension() == 0) return;
    if (model_.solve_in_closed_form()) {
      result.set_closed_form();
      return;
    }
    model_.start(result.point());
    model_.minimize(objective_, result.point());
  }

  double evaluate(const double* point, double* gradient, double* hessian) const {
    const std::size_t n = model_.dimension();
    const double log_likelihood = model_.log_likelihood(point, gradient, hessian);
    if (gradient != nullptr) std::transform(gradient, gradient + n, gradient, std::negate());
    if (hessian != nullptr) std::transform(hessian, hessian + n * n, hessian, std::negate());
    return -log_likelihood;
  }

 private:
  sdk::Model model_;
  th_objective objective_;
};

THETAHAT_ESTIMATOR(Mle)

}  // namespace
}  // namespace thetahat

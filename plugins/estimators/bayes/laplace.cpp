// Laplace's approximation (Tierney and Kadane 1986): the normal that matches the posterior of the
// unconstrained coordinates at its mode. The evidence is the posterior's height there over the
// normal's.
#include <optional>

#include "normal.hpp"

namespace thetahat::bayes {
namespace {

class Laplace {
 public:
  static constexpr auto name = "laplace";
  static constexpr auto summary =
      "A normal approximation to the posterior, on the unconstrained scale";
  static constexpr auto flags = posterior_flags;
  static constexpr auto optimizer = "newton";
  static constexpr std::array options{point_option};

  explicit Laplace(const sdk::EstimatorSetup& setup)
      : model_(setup.model()), target_(model_), posterior_(posterior_of(*this, setup)) {}

  void fit(sdk::FitResult result) {
    if (model_.dimension() == 0) {
      posterior_.log_evidence = model_.log_posterior(result.point());
    } else {
      model_.start(result.point());
      model_.minimize(target_.objective(), result.point());
      result.set_optimum(target_.objective());
    }
    result.set_posterior(posterior_);
  }

  void conclude(th_conclusion& mode) {
    const std::size_t n = model_.dimension();
    normal_.mean.assign(mode.point, mode.point + n);
    normal_.root.assign(mode.covariance_root, mode.covariance_root + n * n);
    double log_volume = 0;
    for (std::size_t j = 0; j < n; ++j) log_volume += std::log(std::abs(normal_.root[j * n + j]));
    posterior_.log_evidence =
        static_cast<double>(n) * log_sqrt_two_pi + log_volume - mode.objective;
  }

  void transport(const double* normals, double* point) const { normal_.transport(normals, point); }

  std::optional<double> marginal(std::size_t parameter, std::uint32_t question, double at) const {
    const th_parameter& own = *model_.parameters()[parameter];
    if (own.lower > -infinity || own.upper < infinity || own.group != 0) return std::nullopt;
    return normal_.marginal(own.coordinate, question, at);
  }

 private:
  sdk::Model model_;
  NegativeLogPosterior target_;
  th_posterior posterior_;
  Normal normal_;
};

THETAHAT_ESTIMATOR(Laplace)

}  // namespace
}  // namespace thetahat::bayes

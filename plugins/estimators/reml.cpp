// Restricted maximum likelihood (Patterson and Thompson 1971): the variances that make the
// residuals likeliest, and the generalised least-squares coefficients at those variances.
#include <array>

#include "penalised.hpp"

namespace thetahat {
namespace {

struct Reml : Penalised {
  static constexpr auto name = "reml";
  static constexpr auto summary = "Restricted maximum likelihood, for a normal linear mixed model";
  static constexpr auto flags = TH_ESTIMATOR_LIKELIHOOD | TH_ESTIMATOR_RESTRICTED;
  /// In the order of the TH_DF constants.
  static constexpr std::array df_names{"satterthwaite", "kenward_roger", "none"};
  static constexpr std::array options{
      sdk::choice_option("df", "The degrees of freedom of the coefficients", df_names)};

  explicit Reml(const sdk::EstimatorSetup& setup) : Penalised(setup) {
    const auto* restricted = setup.model().extension<th_restricted>(TH_EXTENSION_RESTRICTED);
    restricted->choose_degrees_of_freedom(restricted->context,
                                          static_cast<std::uint32_t>(setup.options()["df"]));
  }
};

THETAHAT_ESTIMATOR(Reml)

}  // namespace
}  // namespace thetahat

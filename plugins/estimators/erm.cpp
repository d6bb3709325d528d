// Empirical risk minimisation: the parameters that minimise mean(loss) + penalty. The host smooths
// any kinks, and reduces the smoothing as it follows the optimum.
#include "penalised.hpp"

namespace thetahat {
namespace {

struct Erm : Penalised {
  static constexpr auto name = "erm";
  static constexpr auto summary = "Empirical risk minimisation, for any loss and penalty";
  static constexpr auto flags = TH_ESTIMATOR_LOSS;

  using Penalised::Penalised;
};

THETAHAT_ESTIMATOR(Erm)

}  // namespace
}  // namespace thetahat

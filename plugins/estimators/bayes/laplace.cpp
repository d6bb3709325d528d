// Laplace's approximation (Tierney and Kadane 1986): the normal that matches the posterior of the
// unconstrained coordinates at its mode. The evidence is the posterior's height there over the
// normal's. Of several modes it takes the heaviest, and the host checks the result.
#include <optional>

#include "modes.hpp"
#include "propriety.hpp"

namespace thetahat::bayes {
namespace {

/// A larger model is searched once. The second is how many draws show which modes the normal
/// covers.
constexpr std::size_t most_for_mode_search = 100, covering_draws = 256;

class Laplace {
 public:
  static constexpr auto name = "laplace";
  static constexpr auto summary =
      "A normal approximation to the posterior, on the unconstrained scale";
  static constexpr auto flags = posterior_flags;
  static constexpr auto optimizer = "newton";
  static constexpr std::array options{point_option};

  explicit Laplace(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        data_(setup.data()),
        target_(model_),
        search_(model_, target_),
        posterior_(posterior_of(*this, setup)) {
    const auto is_normal = [](const th_parameter* own) { return own->form == TH_FORM_NORMAL; };
    posterior_.is_normal_approximation =
        std::ranges::all_of(model_.parameters(), is_normal) ? 0 : 1;
  }

  void fit(sdk::FitResult result) {
    if (model_.dimension() == 0) {
      posterior_.log_evidence = model_.log_posterior(result.point());
    } else {
      model_.start(result.point());
      const Numbers start(result.point(), result.point() + model_.dimension());
      model_.minimize(target_.objective(), result.point());
      if (posterior_.is_normal_approximation != 0) move_to_heaviest_mode(start, result.point());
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
    describe_modes();
  }

  void transport(const double* normals, double* point) const { normal_.transport(normals, point); }

  std::optional<double> marginal(std::size_t parameter, std::uint32_t question, double at) const {
    const th_parameter& own = *model_.parameters()[parameter];
    if (own.lower > -infinity || own.upper < infinity || own.group != 0) return std::nullopt;
    return normal_.marginal(own.coordinate, question, at);
  }

 private:
  void move_to_heaviest_mode(const Numbers& start, double* point) {
    search_.clear();
    if (model_.log_posterior(point) == -infinity) return;
    const Numbers end(point, point + start.size());
    require_proper(model_, start, end);
    if (end.size() > most_for_mode_search) return;
    sdk::RandomStream random(data_.seed(), 0);
    search_.run(start, end, random);
    if (!search_.modes().empty()) std::ranges::copy(search_.modes()[0].normal.mean, point);
  }

  /// The host may have searched on, to a mode that is new.
  void describe_modes() {
    const std::size_t n = model_.dimension();
    if (!search_.modes().empty()) search_.add(normal_.mean);
    Numbers draws, normals(n);
    if (search_.modes().size() > 1) {
      sdk::RandomStream random(data_.seed(), 1);
      draws.resize(covering_draws * n);
      for (std::size_t d = 0; d < covering_draws; ++d) {
        for (double& z : normals) z = random.normal();
        normal_.transport(normals.data(), &draws[d * n]);
      }
    }
    search_.describe(draws, posterior_);
  }

  sdk::Model model_;
  sdk::Data data_;
  NegativeLogPosterior target_;
  ModeSearch search_;
  th_posterior posterior_;
  Normal normal_;
};

THETAHAT_ESTIMATOR(Laplace)

}  // namespace
}  // namespace thetahat::bayes

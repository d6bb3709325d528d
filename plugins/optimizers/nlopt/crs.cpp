// Controlled random search with local mutation (Kaelo and Ali 2006). A population spread over the
// whole cube gathers in the deepest basin that it finds, and Nelder-Mead then finds the bottom.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <thetahat/optimizer.hpp>
#include <vector>

#include "restarts.hpp"

namespace thetahat {
namespace {

/// The global stage. NLopt's own tests look only at the best value, and so stop it too soon or
/// never; here it stops when a whole population's worth of trials in a row come close to the best.
class Exploration {
 public:
  explicit Exploration(Progress& progress)
      : progress_(progress),
        population_(std::max<unsigned>(100, 10 * (progress.best().size() + 1))),
        nlopt_(make_nlopt(NLOPT_GN_CRS2_LM, progress)) {}

  void run(std::uint64_t seed) {
    const auto callback = [](unsigned /*n*/, const double* point, double* /*gradient*/,
                             void* self) {
      return static_cast<Exploration*>(self)->evaluate(point);
    };
    nlopt_set_min_objective(nlopt_.get(), callback, this);
    nlopt_set_lower_bounds1(nlopt_.get(), 0);
    nlopt_set_upper_bounds1(nlopt_.get(), 1);
    nlopt_set_population(nlopt_.get(), population_);
    nlopt_srand((seed ^ (seed >> 32)) & 0xFFFFFFFF);  // NLopt's generator takes 32 bits.
    run_nlopt(nlopt_, {progress_.best().begin(), progress_.best().end()});
  }

 private:
  double evaluate(const double* point) {
    const double value = progress_.evaluate(point);
    close_trials_ = std::abs(value - progress_.least()) < 0.01 ? close_trials_ + 1 : 0;
    if (value < progress_.least()) progress_.record_best(point, value);
    const bool gathered = close_trials_ >= population_;
    const bool half_spent = progress_.evaluations() >= progress_.evaluations_left();
    if (gathered || half_spent || progress_.is_over()) nlopt_force_stop(nlopt_.get());
    return value;
  }

  Progress& progress_;
  unsigned population_;
  unsigned close_trials_ = 0;
  Nlopt nlopt_;
};

/// The objective in the angles t of x = sin(t)^2. A simplex would collapse against a face of the
/// cube, whereas in t an optimum there is a smooth one like any other.
struct InAngles {
  Progress& progress;
  std::vector<double> point;

  static double evaluate(void* self, const double* angles, double* /*gradient*/,
                         double* /*hessian*/) {
    auto& [progress, point] = *static_cast<InAngles*>(self);
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (std::abs(angles[i]) > std::numbers::pi) return infinity;
      point[i] = std::sin(angles[i]) * std::sin(angles[i]);
    }
    const double value = progress.evaluate(point.data());
    if (value < progress.least()) progress.record_best(point.data(), value);
    return value;
  }
};

/// The local stage.
void polish(Progress& progress) {
  std::vector<double> angles(progress.best().size());
  std::ranges::transform(progress.best(), angles.begin(),
                         [](double x) { return std::asin(std::sqrt(x)); });
  InAngles in_angles{progress, angles};
  const th_objective objective{.size = sizeof objective,
                               .dimension = static_cast<std::uint32_t>(angles.size()),
                               .context = &in_angles,
                               .evaluate = InAngles::evaluate};
  const th_search problem{.size = sizeof problem, .objective = &objective, .point = angles.data()};
  const sdk::Search search(problem);
  Progress local(search, {progress.evaluations_left(), progress.tolerance()});
  minimize_with_restarts({.algorithm = NLOPT_LN_NELDERMEAD}, local);
}

class Crs {
 public:
  static constexpr auto name = "crs";
  static constexpr auto summary = "Controlled random search: global, within bounds (NLopt)";
  static constexpr auto flags = TH_OPTIMIZER_UNIT_CUBE;
  static constexpr std::array options{max_evaluations_option(100'000), tolerance_option};

  Crs(const sdk::Options& values, std::size_t /*max_dimension*/) : limits_(Limits::from(values)) {}

  std::uint32_t minimize(const sdk::Search& search) const {
    Progress progress(search, limits_);
    if (!progress.is_over()) Exploration(progress).run(search.seed());
    if (!progress.is_over()) polish(progress);
    return progress.evaluations();
  }

 private:
  Limits limits_;
};

THETAHAT_OPTIMIZER(Crs)

}  // namespace
}  // namespace thetahat

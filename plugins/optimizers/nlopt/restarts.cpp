#include "restarts.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace thetahat {
namespace {

/// One run of NLopt. NLopt sees the coordinates u of x = origin + unit u, and the objective's
/// change from the origin, which is the best point so far.
class Round {
 public:
  Round(const LocalMethod& method, Progress& progress, const std::vector<double>& units)
      : method_(method),
        progress_(progress),
        units_(units),
        origin_(progress.best().begin(), progress.best().end()),
        origin_value_(progress.least()),
        point_(origin_.size()),
        nlopt_(make_nlopt(method.algorithm, progress)) {
    origin_gradient_.reserve(origin_.size());
  }

  /// Returns how far the objective fell.
  double run() {
    const auto callback = [](unsigned /*n*/, const double* u, double* gradient, void* round) {
      return static_cast<Round*>(round)->evaluate(u, gradient);
    };
    nlopt_set_min_objective(nlopt_.get(), callback, this);
    nlopt_set_initial_step1(nlopt_.get(), 1);
    nlopt_set_xtol_abs1(nlopt_.get(), std::max(progress_.tolerance(), 1e-14));
    nlopt_set_vector_storage(nlopt_.get(), 20);  // L-BFGS would otherwise fill 10 MB.
    // A round that crawls is cut short, as a fresh one with a new scale will be quicker.
    const std::size_t n = origin_.size();
    nlopt_set_maxeval(nlopt_.get(), static_cast<int>(std::min<std::size_t>(
                                        50 * (n + 1) * (n + 1), progress_.evaluations_left())));
    run_nlopt(nlopt_, std::vector<double>(n));
    return -least_change_;
  }

 private:
  double evaluate(const double* u, double* gradient) {
    const std::size_t n = origin_.size();
    for (std::size_t i = 0; i < n; ++i) point_[i] = origin_[i] + units_[i] * u[i];
    const double value = progress_.evaluate(point_.data(), gradient);
    double change = value - origin_value_;
    if (gradient != nullptr && std::isfinite(value)) {
      for (std::size_t i = 0; i < n; ++i) gradient[i] *= units_[i];
      change = all_finite(gradient, n) ? refine(change, u, gradient) : infinity;
    }
    if (change < least_change_) {
      least_change_ = change;
      progress_.record_best(point_.data(), value);
    }
    if (progress_.is_over()) nlopt_force_stop(nlopt_.get());
    if (std::isfinite(change) || !method_.interpolates) return change;

    // A finite stand-in: worse than the origin, by as much as the best point is better.
    if (gradient != nullptr) std::fill_n(gradient, n, 0.0);
    return std::isfinite(least_change_) ? 1 - least_change_ : 1;
  }

  /// The trapezoid rule on the gradients at the origin and at u also gives the change, and without
  /// the values' rounding error. That estimate is used wherever it agrees with `change` to within
  /// the rounding error.
  double refine(double change, const double* u, const double* gradient) {
    const std::size_t n = origin_.size();
    if (origin_gradient_.empty()) origin_gradient_.assign(gradient, gradient + n);
    const double by_gradients = (dot(origin_gradient_.data(), u, n) + dot(gradient, u, n)) / 2;
    return std::abs(by_gradients - change) <= rounding_noise(origin_value_) ? by_gradients : change;
  }

  const LocalMethod& method_;
  Progress& progress_;
  const std::vector<double>& units_;
  std::vector<double> origin_;
  double origin_value_;
  std::vector<double> origin_gradient_;  ///< from NLopt's first evaluation
  std::vector<double> point_;
  double least_change_ = 0;
  Nlopt nlopt_;
};

/// The larger change in the objective over a step either way along an axis from the best point.
/// An infeasible side counts only if both are.
double change_over(double step, std::size_t axis, Progress& progress) {
  std::vector<double> point(progress.best().begin(), progress.best().end());
  const double centre = point[axis];
  const double centre_value = progress.least();
  double largest = -infinity;
  for (const double side : {centre + step, centre - step}) {
    point[axis] = side;
    const double value = progress.evaluate(point.data());
    if (value < progress.least() - rounding_noise(centre_value)) {
      progress.record_best(point.data(), value);
    }
    if (value < infinity) largest = std::max(largest, std::abs(value - centre_value));
  }
  return std::abs(largest);
}

/// About one standard error along an axis: a step that changes the objective by 0.05 to 2. An axis
/// that seems flat keeps its `unit`.
double measure_unit(double unit, std::size_t axis, Progress& progress) {
  double step = unit;
  double change = change_over(step, axis, progress);
  if (change > 2) {
    for (int tries = 0; tries < 40 && change > 2; ++tries) {
      change = change_over(step /= 4, axis, progress);
    }
    return step;
  }
  for (int tries = 0; tries < 40 && change < 0.05 && change > 0; ++tries) {
    change = change_over(step *= 4, axis, progress);
  }
  if (change < 0.05) return unit;
  return change > 2 ? step / 4 : step;
}

}  // namespace

void minimize_with_restarts(const LocalMethod& method, Progress& progress) {
  if (progress.least() == infinity) return;
  std::vector<double> units(progress.best().size(), 1);
  const double negligible_fall = progress.tolerance() * progress.tolerance() / 2;
  if (!progress.is_over()) Round(method, progress, units).run();
  while (!progress.is_over()) {
    for (std::size_t axis = 0; axis < units.size(); ++axis) {
      units[axis] = measure_unit(units[axis], axis, progress);
    }
    if (progress.is_over() || Round(method, progress, units).run() <= negligible_fall) return;
  }
}

}  // namespace thetahat

#include "inference/solve/nonsmooth/kink_covariance.hpp"

#include <algorithm>
#include <set>

#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

CovarianceSource KinkCovariance::find(const Iterate& at, double last_width, bool needs_hessian,
                                      QuadraticModel& local) {
  local.expand(at);
  CovarianceSource source = choose(at, tolerance::kink::on_kink * last_width, needs_hessian, local);
  if (!source.exists()) std::ranges::fill(local.covariance, not_a_number);
  std::ranges::fill(local.step, 0.0);
  local.decrement = 0;
  return source;
}

CovarianceSource KinkCovariance::choose(const Iterate& at, double on_kink, bool needs_hessian,
                                        QuadraticModel& local) {
  using Kind = CovarianceSource::Kind;
  std::set<std::uint32_t> parameters;
  for (const std::size_t kink : smoothing_.kinks_within(on_kink, at)) {
    for (const std::uint32_t i : structure_.kinks.parameters_at(kink)) parameters.insert(i);
  }
  if (!parameters.empty()) return {Kind::none_on_kink, {parameters.begin(), parameters.end()}};
  if (at.objective.has_residuals() || has_own_curvature(at, local)) return {Kind::curvature};
  if (!structure_.kinks.has_any_by_row()) return {Kind::none_without_curvature};
  if (needs_hessian)
    return {invert_kernel_hessian(at, local.covariance) ? Kind::kernel
                                                        : Kind::none_without_curvature};
  const bool has_products = invert_score_products(at, on_kink, local.covariance);
  return {has_products ? Kind::score_products : Kind::none_without_curvature};
}

/// Whether the exact Hessian has most of the curvature that there is with the rows' kinks smoothed
/// widely. It has where the kinks' bends cancel, as at the joint of a broken line.
bool KinkCovariance::has_own_curvature(const Iterate& at, const QuadraticModel& local) {
  if (!(local.independence > tolerance::flat_curvature)) return false;
  Kinks& kinks = structure_.kinks;
  for (std::size_t k = 0; k < kinks.size(); ++k) {
    if (kinks.is_by_row(k)) kinks.set(k, tolerance::kink::curvature_width * kinks.mean_distance(k));
  }
  const std::size_t n = at.point.size();
  std::vector<double> gradient(n);
  Hessian smoothed(n);
  at.search.evaluate(at.objective, at.point.data(), gradient.data(), &smoothed);
  smoothing_.set(0);
  for (std::size_t j = 0; j < n; ++j) {
    if (!(local.hessian.diagonal(j) > tolerance::kink::own_curvature * smoothed.diagonal(j)))
      return false;
  }
  return true;
}

/// It leaves each row that is on its kink with the derivatives of one side, so that the scores do
/// not depend on rounding.
bool KinkCovariance::invert_kernel_hessian(const Iterate& at, std::vector<double>& covariance) {
  Kinks& kinks = structure_.kinks;
  at.transform().to_parameters(at.point.data(), structure_.evaluator.parameters().data());
  const std::vector<double> bandwidths = kinks.bandwidths();
  for (std::size_t k = 0; k < kinks.size(); ++k) kinks.set_bandwidth(k, bandwidths[k]);
  std::vector<double> gradient(at.point.size());
  Hessian hessian(at.point.size());
  at.search.evaluate(at.objective, at.point.data(), gradient.data(), &hessian);
  for (std::size_t k = 0; k < kinks.size(); ++k)
    kinks.set(k, 0, tolerance::kink::on_kink_of_bandwidth * bandwidths[k]);
  return hessian.is_finite() && hessian.invert(covariance) > tolerance::flat_curvature;
}

/// The information is the sum of s s' over the rows, less the log prior's Hessian. A row that is on
/// its kink counts half on each side.
bool KinkCovariance::invert_score_products(const Iterate& at, double on_kink,
                                           std::vector<double>& covariance) {
  if (!scores_) {
    scores_.emplace(structure_.evaluator, structure_.kinks.smoothed(structure_.model.likelihood),
                    model::ScoreUnits{structure_.weights});
  }
  const std::size_t n = at.point.size();
  std::vector<double> gradient(n), parameters(at.transform().parameters().size());
  Hessian information(n), of_rows(n);
  structure_.log_prior.evaluate(at.point.data(), gradient.data(), information.dense());
  information.scale(-1);

  const std::vector<double> no_gradient(parameters.size());
  for (const double side : {-1.0, 1.0}) {
    smoothing_.take_one_side(side * on_kink);
    at.transform().to_parameters(at.point.data(), parameters.data());
    at.transform().pull_back(no_gradient.data(), scores_->outer_product(parameters).data(),
                             gradient.data(), of_rows.dense());
    information.add(0.5, of_rows);
  }
  smoothing_.set(0);

  information.scale(at.search.objective_scale());
  for (std::size_t j = 0; j < n; ++j) {
    if (at.search.is_fixed(j)) information.fix(j);
  }
  return information.invert(covariance) > tolerance::flat_curvature;
}

}  // namespace thetahat::solve

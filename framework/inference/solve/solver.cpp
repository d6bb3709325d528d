#include "inference/solve/solver.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>
#include <thetahat/sizes.hpp>
#include <utility>

#include "inference/solve/loss_scaling.hpp"
#include "inference/solve/mixture/multistart.hpp"
#include "inference/solve/nonsmooth/kink_covariance.hpp"
#include "inference/solve/nonsmooth/smoothing_continuation.hpp"
#include "inference/solve/optimality_check.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

Solver::Solver(Options options)
    : options_(std::move(options)),
      search_(options_.transform, options_.optimizer, options_.trace),
      local_(options_.transform.dimension()),
      gauss_newton_(options_.needs_root),
      restarts_(options_.structure) {
  for (auto* numbers : {&solution_.point, &solution_.checked_point, &solution_.last_step})
    numbers->resize(options_.transform.dimension());
  solution_.parameters.resize(options_.transform.parameters().size());
  if (search_.has_default_options())
    search_.take_gradient_steps_first(options_.allow_rough_hessian);
  const ModelStructure* const structure = options_.structure;
  if (structure == nullptr) return;
  if (!structure->model.mixtures.starts.empty())
    multistart_ = std::make_unique<Multistart>(*structure);
  if (!structure->kinks.empty()) {
    smoothing_ = std::make_unique<Smoothing>(structure->kinks, structure->evaluator);
    kink_covariance_ = std::make_unique<KinkCovariance>(*structure, *smoothing_);
  }
  if (structure->model.loss) loss_scaling_ = std::make_unique<LossScaling>(*structure);
}

Solver::~Solver() = default;

void Solver::begin(const Conditions& conditions) {
  conditions_ = conditions;
  is_from_first_start_ = true;
  // Weights that sum to 1 would make every point look close to the optimum in standard errors.
  const double scale = conditions.rows / conditions.total_weight;
  first_scale_ = conditions.are_weights_counts ? std::max(1.0, scale) : scale;
  search_.begin(conditions.seed, first_scale_);
  set_aside_.clear();
  if (smoothing_) smoothing_->begin(conditions.smoothing);
}

void Solver::set_aside(std::size_t coordinate) {
  search_.set_held(coordinate, true);
  set_aside_.push_back(coordinate);
}

void Solver::minimize(Objective& objective, double* point) {
  const Iterate at{search_, objective, {point, solution_.point.size()}};
  if (loss_scaling_) {
    search_.set_objective_scale(first_scale_);
    return loss_scaling_->minimize(at, smoothing_.get());
  }
  if (smoothing_) smoothing_->start(at);
  at.minimize();
}

bool Solver::start_again(Objective& objective, std::span<const double> parameters, double smoothing,
                         std::span<double> point) {
  is_from_first_start_ = false;
  search_.restart();
  if (smoothing_) smoothing_->begin(smoothing);
  options_.transform.from_parameters(parameters.data(), point.data());
  const Iterate at{search_, objective, point};
  if (at.value() == infinity) return false;
  if (smoothing_ && smoothing > 0) smoothing_->start(at);
  return true;
}

void Solver::stop_smoothing() {
  if (smoothing_) smoothing_->set(0);
}

void Solver::save(std::span<const double> point, SearchEnd& end) const {
  end.point.assign(point.begin(), point.end());
  end.search = search_.state();
  end.is_from_first_start = is_from_first_start_;
  if (smoothing_) {
    end.kink_scales = smoothing_->scales();
    end.smoothing = smoothing_->width();
  }
  if (options_.structure != nullptr && !options_.structure->model.simplexes.empty())
    end.transform = options_.transform;
}

void Solver::resume(const SearchEnd& end) {
  search_.set_state(end.search);
  is_from_first_start_ = end.is_from_first_start;
  if (smoothing_) smoothing_->resume(end.kink_scales, end.smoothing);
  if (!end.transform) return;
  options_.transform = *end.transform;
  options_.structure->evaluator.forget_results();
}

Solution& Solver::finish(Objective& objective, std::span<const double> point) {
  sdk::copy_few(point.data(), point.size(), solution_.point.data());
  const Iterate at{search_, objective, solution_.point};
  Termination& termination = solution_.termination;
  solution_.covariance_source.kind = CovarianceSource::Kind::curvature;

  termination = check(at);
  if (termination.is_optimum() && smoothing_ && smoothing_->width() > 0)
    termination = remove_smoothing(at, std::move(termination.active_bounds));
  if (!termination.is_optimum()) return solution_;
  take_last_step();
  find_covariance(objective.has_residuals() && solution_.covariance_source.exists());
  return solution_;
}

const Solution& Solver::take_curvature(Objective& objective, std::span<const double> point) {
  sdk::copy_few(point.data(), point.size(), solution_.point.data());
  solution_.covariance_source =
      kink_covariance_->find({search_, objective, solution_.point}, 0, true, local_);
  options_.transform.to_parameters(solution_.point.data(), solution_.parameters.data());
  find_covariance(false);
  return solution_;
}

Termination Solver::check(const Iterate& at) {
  if (at.objective.has_residuals()) return gauss_newton_.check(at, local_);
  if (multistart_)
    return multistart_->search_on(at, local_, conditions_.total_weight, options_.starts);
  Termination termination = check_optimality(at, local_);
  // Whoever sets an optimizer's options wants to know what that search achieves.
  if (termination.is_optimum() || !search_.has_default_options() || !set_aside_.empty())
    return termination;
  return restarts_.recover(std::move(termination), at, local_, is_from_first_start_);
}

Termination Solver::remove_smoothing(const Iterate& at, std::vector<ActiveBound> bounds) {
  SmoothingContinuation continuation(*smoothing_, at, std::move(bounds));
  Termination termination = continuation.follow();
  if (!termination.is_optimum()) return termination;
  solution_.covariance_source =
      kink_covariance_->find(at, continuation.last_width(), options_.needs_hessian, local_);
  if (at.objective.has_residuals() && solution_.covariance_source.exists() &&
      !gauss_newton_.has_full_rank_at(at))
    return {Reason::flat_among_kinks};
  return termination;
}

void Solver::take_last_step() {
  for (std::size_t j = 0; j < solution_.point.size(); ++j) {
    solution_.checked_point[j] = solution_.point[j];
    solution_.last_step[j] = search_.is_fixed(j) ? 0 : local_.step[j];
    if (!search_.is_fixed(j)) solution_.point[j] += local_.step[j];
  }
  solution_.value = (local_.value - local_.decrement / 2) / search_.objective_scale() -
                    solution_.termination.further_fall;
  options_.transform.to_parameters(solution_.point.data(), solution_.parameters.data());
}

void Solver::find_covariance(bool is_from_jacobian) {
  Covariance& covariance = solution_.covariance;
  const std::size_t n = solution_.point.size();
  const double scale = search_.objective_scale();
  if (!is_from_jacobian && !options_.keeps_point_root) {
    covariance.root.clear();
    covariance.matrix.resize(solution_.parameters.size() * solution_.parameters.size());
    options_.transform.push_forward(local_.covariance.data(), covariance.matrix.data());
    for (double& entry : covariance.matrix) entry *= scale;
    return;
  }
  std::vector<double>& root = solution_.point_root;
  if (is_from_jacobian) {
    gauss_newton_.covariance_root(n, root);
  } else {
    root = local_.covariance;
    sdk::take_root(root.data(), n);
  }
  for (double& entry : root) entry *= std::sqrt(scale);
  if (!options_.keeps_point_root) return covariance.set_from_root(root, options_.transform);
  for (std::size_t j = 0; j < n; ++j) {
    if (search_.is_fixed(j)) root[j * n + j] = 0;
  }
}

Solution solve(Objective& objective, std::span<const double> start, const Options& options) {
  Solver solver(options);
  solver.begin({.smoothing = tolerance::kink::first_widths[0]});
  std::vector<double> point(start.begin(), start.end());
  solver.minimize(objective, point.data());
  return solver.finish(objective, point);
}

}  // namespace thetahat::solve

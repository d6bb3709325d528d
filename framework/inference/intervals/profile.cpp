#include "inference/intervals/profile.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/ridge_profile.hpp"
#include "inference/solve/tolerances.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::intervals {
namespace {

/// Beyond this many coordinates, an estimand's Hessian is not kept from fit to fit.
constexpr std::size_t most_kept_dimension = 50;

/// Off a bound, searches start at the first of so many places that is within this of the optimum.
constexpr int most_steps_off = 30;
constexpr double rise_off_bound = 1;

/// The penalty's stiffness, in squared standard errors: at first, its growth, and at most.
constexpr double first_firmness = 100, firmness_growth = 3, most_firmness = 1e6;
/// A search with a greater decrement stopped short, and would make the interval too narrow.
constexpr double probe_decrement = 1e-4;

/// For the ends of an interval. Distances are in standard errors.
namespace ends {
constexpr int most_probes = 80;
constexpr double root_error = 1e-4, last_step = 1e-3;
constexpr double longest_stride = 1.5;  ///< as a multiple of the distance so far
constexpr double no_progress = 1e-6;
/// The profile has levelled off if, this far out and after a step of this part of the distance, it
/// has risen by less than this.
constexpr double level_distance = 10, level_step = 0.25, level_rise = 1e-5;
constexpr double farthest_log = 200;
}  // namespace ends

/// For a curve, whose steps each aim to add `pace` to the root of twice the rise.
namespace curves {
constexpr int most_probes = 50;
constexpr double pace = 0.2, longest_pace = 2.5 * pace;
constexpr double step_growth = 1.5, step_shrinkage = 2;
constexpr double shortest_step = 1e-3, farthest = 30;  ///< in standard errors
constexpr double other_optimum = -1e-3;                ///< a rise that leads to one
}  // namespace curves

/// The estimand on the scale that carries its domain to the whole line.
graph::Summation unconstrained_function(const model::Estimand& estimand) {
  const auto [lower, upper] = estimand.domain;
  const Node x = estimand.value;
  const Node zero = x->graph->constant(0);
  const Node h = estimand.domain.is_whole_line() ? x
                                                 : (lower > -infinity ? log(x - lower) : zero) -
                                                       (upper < infinity ? log(upper - x) : zero);
  if (!x->is_vector()) return {h, {}, scalar};
  return {h, equal(x->graph->counter(per_row), static_cast<double>(estimand.row)), per_row};
}

/// f + stiffness (h - target)^2 / 2.
class Penalised final : public solve::Objective {
 public:
  Penalised(solve::Objective& f, model::LogDensity& h, double target, double stiffness,
            std::size_t dimension)
      : f_(f),
        h_(h),
        target_(target),
        stiffness_(stiffness),
        gradient_(dimension),
        hessian_(dimension) {}

  double evaluate(const double* point, double* gradient, solve::Hessian* hessian) override {
    const double value = f_.evaluate(point, gradient, hessian);
    const double miss = h_.evaluate(point, gradient != nullptr ? gradient_.data() : nullptr,
                                    hessian != nullptr ? hessian_.dense() : nullptr) -
                        target_;
    for (std::size_t i = 0; i < gradient_.size() && gradient != nullptr; ++i)
      gradient[i] += stiffness_ * miss * gradient_[i];
    if (hessian != nullptr) hessian->add_square(stiffness_, miss, gradient_, hessian_);
    return value + stiffness_ * miss * miss / 2;
  }

 private:
  solve::Objective& f_;
  model::LogDensity& h_;
  double target_, stiffness_;
  std::vector<double> gradient_;
  solve::Hessian hessian_;
};

}  // namespace

Profile::Profile(Graph& graph, graph::Evaluator& evaluator, solve::Search& search,
                 const std::vector<model::Estimand>& estimands)
    : graph_(graph),
      evaluator_(evaluator),
      search_(search),
      estimands_(estimands),
      functions_(estimands.size()) {}

void Profile::begin(solve::Objective& objective, std::span<const double> point, double least,
                    const std::vector<solve::ActiveBound>& bounds) {
  objective_ = &objective;
  least_ = least;
  bounds_ = bounds;
  centre_.assign(point.begin(), point.end());
  search_.anchor(objective, centre_.data());
  for (const solve::ActiveBound bound : bounds) {
    if (bound.side == 0) search_.release(bound.coordinate);
  }
  for (const solve::ActiveBound bound : bounds) {
    if (bound.side != 0) step_off(bound);
  }
}

/// On a bound a coordinate has no derivative to lead it back, so searches start where it has one.
/// The other coordinates follow, if they must.
void Profile::step_off(solve::ActiveBound bound) {
  const auto is_close = [&] {
    return objective_->evaluate(centre_.data(), nullptr, nullptr) < least_ + rise_off_bound;
  };
  search_.fix(bound.coordinate);
  for (int steps = 0; steps < most_steps_off; ++steps) {
    centre_[bound.coordinate] = place_towards(bound, steps, search_);
    if (!is_close()) search_.minimize(*objective_, centre_.data());
    if (is_close()) break;
  }
  search_.release(bound.coordinate);
}

model::LogDensity& Profile::function_of(std::size_t estimand) {
  std::unique_ptr<model::LogDensity>& function = functions_[estimand];
  if (function) return *function;
  if (centre_.size() > most_kept_dimension) std::ranges::fill(functions_, nullptr);
  function = std::make_unique<model::LogDensity>(
      graph_, evaluator_, search_.transform(),
      std::vector{unconstrained_function(estimands_[estimand])}, false);
  return *function;
}

/// Aims at `distance`, where the profile is expected to have `derivative`.
Profile::Probe Profile::probe(const Ray& ray, const std::vector<double>& from, double distance,
                              double derivative, double stiffness) {
  const double target = ray.origin + ray.side * (distance + derivative / stiffness);
  std::vector<double> point = from;
  for (const solve::ActiveBound bound : bounds_)
    point[bound.coordinate] = centre_[bound.coordinate];
  Penalised penalised(*objective_, ray.h, target, ray.variance_ratio * stiffness, point.size());
  search_.minimize(penalised, point.data());
  const double h = ray.h.evaluate(point.data(), nullptr, nullptr);
  const double rise =
      (objective_->evaluate(point.data(), nullptr, nullptr) - least_) / ray.variance_ratio;
  return {ray.side * (h - ray.origin),
          rise,
          stiffness * ray.side * (target - h),
          std::move(point),
          target,
          stiffness};
}

bool Profile::is_minimum(const Ray& ray, const Probe& at) {
  Penalised penalised(*objective_, ray.h, at.target, ray.variance_ratio * at.stiffness,
                      at.point.size());
  solve::QuadraticModel local(at.point.size());
  local.expand(search_, penalised, at.point.data());
  if (!local.is_finite()) return false;
  if (local.independence < solve::tolerance::flat_curvature) local.decompose(search_.units());
  return local.decrement < probe_decrement;
}

bool Profile::set_interval(std::size_t estimand, const Request& request, Estimate& estimate) {
  model::LogDensity& h = function_of(estimand);
  const graph::Bounds domain = estimands_[estimand].domain;
  const double x = estimate.value;
  const double best = unconstrained(x, domain);
  const double inside = h.evaluate(centre_.data(), nullptr, nullptr);
  const bool on_bound = std::isinf(best);
  double scale = unconstrained_error(estimate, domain);
  if (!std::isnormal(scale))
    scale = !on_bound ? std::abs(inside - best) : domain.is_whole_line() ? std::abs(inside) : 1;

  const auto ray_to = [&](double side) {
    return Ray{h,        on_bound ? inside : best, side, scale, !domain.is_whole_line(),
               on_bound, request.variance_ratio};
  };
  const auto end = [&](double side) {
    if (side * best == infinity || (scale == 0 && bounds_.empty())) return x;
    const Ray ray = ray_to(side);
    const std::optional<double> distance =
        scale > 0 ? find_end(ray, request.critical_value) : std::nullopt;
    if (!distance) return not_a_number;
    return *distance == 0 && !on_bound ? x : constrained(ray.origin + side * *distance, domain);
  };
  estimate.lower = end(-1);
  estimate.upper = end(1);
  if (!(estimate.lower <= estimate.upper)) {
    estimate.lower = estimate.upper = not_a_number;
    return false;
  }
  if (std::isnan(request.null_value) || !(scale > 0)) return true;
  const Ray ray = ray_to(request.null_value < x ? -1 : 1);
  const double root =
      request.null_value == x
          ? 0
          : root_at(ray, ray.side * (unconstrained(request.null_value, domain) - ray.origin));
  set_p_value(estimate, 2 * numerics::student_t_cdf(estimate.degrees_of_freedom, -root),
              request.null_value, request.level);
  return true;
}

/// The root of twice the rise at a distance, which it approaches in strides. It is infinite if the
/// estimand cannot get there, and NaN if the profile cannot be followed.
double Profile::root_at(const Ray& ray, double distance) {
  const double unit = ray.is_logarithmic ? std::min(ray.scale, 1.0) : ray.scale;
  Probe last{0, 0, 0, centre_};
  double firmness = first_firmness;
  for (int round = 0; round < ends::most_probes; ++round) {
    const double stride = ends::longest_stride * std::max(std::abs(last.distance), unit);
    const double step = std::clamp(distance - last.distance, -stride, stride);
    const Probe at =
        probe(ray, last.point, last.distance + step, last.derivative, firmness / (unit * unit));
    if (!std::isfinite(at.distance) || !std::isfinite(at.rise)) return not_a_number;
    const double miss = distance - at.distance;
    if (std::abs(miss) < ends::last_step * unit) {
      return is_minimum(ray, at) ? std::sqrt(2 * std::max(at.rise + at.derivative * miss, 0.0))
                                 : not_a_number;
    }
    const bool is_stuck = std::abs(at.distance - last.distance) < ends::no_progress * unit;
    if (is_stuck && firmness == most_firmness) return infinity;
    if (std::abs(step) < stride || is_stuck)
      firmness = std::min(firmness_growth * firmness, most_firmness);
    last = at;
  }
  return not_a_number;
}

std::optional<double> Profile::find_end(const Ray& ray, double critical_value) {
  const double z = critical_value;
  const double unit = ray.is_logarithmic ? std::min(ray.scale, 1.0) : ray.scale;
  Probe within{ray.starts_on_bound ? -infinity : 0, 0, 0, centre_};
  double beyond = infinity;
  double wanted = ray.starts_on_bound ? 0 : z * unit;
  double derivative = z * unit / (ray.scale * ray.scale);
  double firmness = first_firmness;

  for (int round = 0; round < ends::most_probes; ++round) {
    const double reach = std::max(std::abs(wanted), unit);
    const Probe at = probe(ray, within.point, wanted, derivative, firmness / (reach * reach));
    if (!std::isfinite(at.distance) || !std::isfinite(at.rise)) return std::nullopt;
    const double root = at.root();
    const double step =
        at.derivative > 0 && root > 0 ? (z - root) * root / at.derivative : infinity;
    const auto checked = [&](double end) {
      return is_minimum(ray, at) ? std::optional(end) : std::nullopt;
    };
    if (std::abs(z - root) < ends::root_error && std::abs(step) < ends::last_step * reach)
      return checked(at.distance + step);

    if (root < z) {
      const double progress = at.distance - within.distance;
      // The estimand can go no further; or it can go for ever, as the profile has levelled off.
      if (progress < ends::no_progress * unit) return checked(within.distance);
      const bool is_level = beyond == infinity && at.distance > ends::level_distance * unit &&
                            progress > ends::level_step * at.distance &&
                            std::abs(at.rise - within.rise) < ends::level_rise;
      if (is_level || (ray.is_logarithmic && at.distance > ends::farthest_log)) return infinity;
      within = at;
    } else {
      beyond = at.distance;
    }

    const double stride = ends::longest_stride * std::max(std::abs(at.distance), unit);
    wanted = at.distance + std::clamp(step, -stride, stride);
    if (beyond < infinity && !(wanted > within.distance && wanted < beyond))
      wanted = std::isfinite(within.distance) ? (within.distance + beyond) / 2 : beyond - stride;
    const bool is_near = std::abs(step) < stride;
    derivative = is_near ? at.derivative * z / root : 0;
    if (is_near || beyond < infinity)
      firmness = std::min(firmness_growth * firmness, most_firmness);
  }
  return std::nullopt;
}

std::vector<Profile::Probe> Profile::follow(const Ray& ray, double depth) {
  const double stiffness = first_firmness / (ray.scale * ray.scale);
  std::vector<Probe> probes{{0, 0, 0, centre_}};
  double step = curves::pace * ray.scale;
  for (int round = 0; round < curves::most_probes && step > curves::shortest_step * ray.scale;
       ++round) {
    const Probe& last = probes.back();
    Probe next = probe(ray, last.point, last.distance + step, last.derivative, stiffness);
    const double gain = next.root() - last.root();
    if (!(next.distance > last.distance && gain <= curves::longest_pace) ||
        !is_minimum(ray, next)) {
      step /= curves::step_shrinkage;
      continue;
    }
    if (next.rise < curves::other_optimum) break;
    step *= std::clamp(curves::pace / std::max(gain, 0.0), 1 / curves::step_shrinkage,
                       curves::step_growth);
    probes.push_back(std::move(next));
    if (probes.back().rise > depth || probes.back().distance > curves::farthest * ray.scale) break;
  }
  probes.erase(probes.begin());
  return probes;
}

std::vector<Profile::Point> Profile::trace(std::size_t estimand, const Estimate& estimate,
                                           double depth) {
  const graph::Bounds domain = estimands_[estimand].domain;
  const double origin = unconstrained(estimate.value, domain);
  const double scale = unconstrained_error(estimate, domain);
  if (!std::isfinite(origin) || !std::isnormal(scale)) return {};

  std::vector<Point> curve{{estimate.value, 0}};
  for (const double side : {-1.0, 1.0}) {
    const std::vector<Probe> probes =
        follow({function_of(estimand), origin, side, scale, !domain.is_whole_line(), false}, depth);
    if (probes.empty()) return {};
    for (const Probe& at : probes) {
      curve.push_back({constrained(origin + side * at.distance, domain), at.rise});
      if (std::abs(curve.back().estimand - estimate.value) > curves::farthest * estimate.se) break;
    }
    if (side < 0) std::ranges::reverse(curve);
  }
  return curve;
}

}  // namespace thetahat::intervals

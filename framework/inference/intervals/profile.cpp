#include "inference/intervals/profile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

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
/// A coordinate with a dependent bound that has moved by so many logs has closed on that bound.
constexpr double closed_tie = 4;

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

/// For a set in two pieces, as a ratio's is where its denominator may be 0 (Fieller 1954).
namespace poles {
/// Multiples of the way to the last point on one side, at which the other piece is looked for.
constexpr std::array overshoots{1.001, 1.01, 1.03, 1.1, 1.3};
constexpr int halvings = 45;
constexpr double infinite_distance = 1e8;  ///< in standard errors
/// A coordinate that has grown by this factor is on its way to infinity, and one that has shrunk by
/// it to 0.
constexpr double vanishing_factor = 30;
}  // namespace poles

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
                 const std::vector<model::Estimand>& estimands,
                 const solve::ModelStructure* structure)
    : graph_(graph),
      evaluator_(evaluator),
      search_(search),
      estimands_(estimands),
      functions_(estimands.size()) {
  if (structure != nullptr && solve::LogBarrier::is_needed_by(structure->model))
    barrier_ = std::make_unique<solve::LogBarrier>(*structure, search.transform());
}

void Profile::begin(solve::Objective& objective, std::span<const double> point, double least,
                    const std::vector<solve::ActiveBound>& bounds) {
  objective_ = &objective;
  least_ = least;
  bounds_ = bounds;
  optima_.clear();
  centre_.assign(point.begin(), point.end());
  search_.anchor(objective, centre_.data());
  for (const solve::ActiveBound bound : bounds) {
    if (bound.side == 0) search_.release(bound.coordinate);
  }
  std::vector<double> stepped_off = centre_;
  for (const solve::ActiveBound bound : bounds) {
    if (bound.side != 0) step_off(bound);
    stepped_off[bound.coordinate] = centre_[bound.coordinate];
  }
  // The searches for a later bound may have taken an earlier coordinate back to its own.
  for (const solve::ActiveBound bound : bounds) {
    const double before = objective.evaluate(centre_.data(), nullptr, nullptr);
    const double was = std::exchange(centre_[bound.coordinate], stepped_off[bound.coordinate]);
    if (!(objective.evaluate(centre_.data(), nullptr, nullptr) < before + 2 * rise_off_bound))
      centre_[bound.coordinate] = was;
  }
}

void Profile::add_optimum(std::vector<double> point) {
  search_.minimize(*objective_, point.data());
  optima_.push_back(std::move(point));
}

/// A dependent bound that one search has closed on would hold the next, as it leaves no derivative.
void Profile::reopen_ties(std::vector<double>& point, const std::vector<double>& open) const {
  for (std::size_t j = 0; j < point.size(); ++j) {
    if (search_.transform().parameter_at(j).has_dependent_bound() && !search_.is_fixed(j) &&
        !(std::abs(point[j] - open[j]) < closed_tie)) {
      point[j] = open[j];
    }
  }
}

/// On a bound a coordinate has no derivative to lead it back, so searches start where it has one.
/// The other coordinates follow, if they must.
void Profile::step_off(solve::ActiveBound bound) {
  const auto is_close = [&] {
    return objective_->evaluate(centre_.data(), nullptr, nullptr) < least_ + rise_off_bound;
  };
  search_.fix(bound.coordinate);
  const std::vector<double> before = centre_;
  for (int steps = 0; steps < most_steps_off; ++steps) {
    reopen_ties(centre_, before);
    centre_[bound.coordinate] = place_towards(bound, steps, search_);
    if (!is_close()) search_.minimize(*objective_, centre_.data());
    if (is_close()) break;
  }
  reopen_ties(centre_, before);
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
  reopen_ties(point, centre_);
  for (const solve::ActiveBound bound : bounds_)
    point[bound.coordinate] = centre_[bound.coordinate];
  Penalised penalised(*objective_, ray.h, target, ray.variance_ratio * stiffness, point.size());
  search_.minimize(penalised, point.data());
  bool is_constrained = false;
  if (barrier_ && !is_minimum(ray, {0, 0, 0, point, target, stiffness})) {
    std::vector<double> inside = centre_;
    is_constrained = barrier_->minimize({search_, penalised, inside}).has_converged;
    if (is_constrained) point = std::move(inside);
  }
  const double h = ray.h.evaluate(point.data(), nullptr, nullptr);
  const double rise = rise_at(ray, point);
  return {ray.side * (h - ray.origin),
          rise,
          stiffness * ray.side * (target - h),
          std::move(point),
          target,
          stiffness,
          is_constrained};
}

double Profile::rise_at(const Ray& ray, const std::vector<double>& point) {
  return (objective_->evaluate(point.data(), nullptr, nullptr) - least_) / ray.variance_ratio;
}

/// The standard error of h that the curvature would give, with the coordinates on bounds held; or
/// 0.
double Profile::scale_at_centre(model::LogDensity& h) {
  const std::size_t n = centre_.size();
  const auto has_side = [](solve::ActiveBound bound) { return bound.side != 0; };
  for (const solve::ActiveBound bound : bounds_) {
    if (has_side(bound)) search_.fix(bound.coordinate);
  }
  solve::QuadraticModel local(n);
  local.expand(search_, *objective_, centre_.data());
  const std::span<const double> derivatives = h.gradient_at(centre_.data());
  std::vector<double> gradient(derivatives.begin(), derivatives.end());
  for (const solve::ActiveBound bound : bounds_) {
    search_.release(bound.coordinate);
    // A profile cannot move a change point.
    if (search_.is_fixed(bound.coordinate) && gradient[bound.coordinate] != 0)
      gradient[bound.coordinate] = not_a_number;
    if (has_side(bound)) gradient[bound.coordinate] = 0;
  }
  double variance = 0;
  for (std::size_t j = 0; j < n; ++j) {
    // Against a constraint there may be no curvature.
    if (!(local.independence > solve::tolerance::flat_curvature)) {
      variance += std::pow(gradient[j] * search_.units()[j], 2);
      continue;
    }
    for (std::size_t k = 0; k < n; ++k)
      variance += gradient[j] * local.covariance[j * n + k] * gradient[k];
  }
  return std::isfinite(variance) ? std::sqrt(variance) : 0;
}

bool Profile::is_minimum(const Ray& ray, const Probe& at) {
  if (at.is_constrained) return true;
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
  if (std::isnan(estimate.se) && !on_bound && !bounds_.empty())
    scale = std::max(scale, scale_at_centre(h));

  const auto ray_to = [&](double side) {
    return Ray{h,        on_bound ? inside : best, side, scale, !domain.is_whole_line(),
               on_bound, request.variance_ratio};
  };
  const auto stays = [&](double side) {
    return side * best == infinity || (scale == 0 && bounds_.empty());
  };
  const auto end_to = [&](double side) {
    return stays(side) || !(scale > 0) ? std::nullopt
                                       : find_end(ray_to(side), request.critical_value, centre_);
  };
  std::optional<End> below = end_to(-1), above = end_to(1);
  has_gap_ = false;
  if (below && above) {
    const End first_below = *below;
    take_in_other_pieces(ray_to(-1), request.critical_value, *below, *above);
    take_in_other_pieces(ray_to(1), request.critical_value, *above, first_below);
  }
  const auto value_at = [&](const std::optional<End>& end, double side) {
    if (!end) return stays(side) ? x : not_a_number;
    if (end->distance == 0 && !on_bound) return x;
    return constrained(ray_to(side).origin + side * end->distance, domain);
  };
  estimate.lower = value_at(below, -1);
  estimate.upper = value_at(above, 1);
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

/// An estimand that runs off on the `other` side may come back from beyond this `end`, as the
/// parameters go on in the same direction. Gives the first point at which it has.
std::optional<std::vector<double>> Profile::across_pole(const Ray& ray, const End& end,
                                                        const End& other) {
  if (other.distance < infinity) return std::nullopt;
  std::vector<double> point(centre_.size());
  const auto is_across = [&](double multiple) {
    for (std::size_t j = 0; j < point.size(); ++j)
      point[j] = centre_[j] + multiple * (other.point[j] - centre_[j]);
    return ray.side * (ray.h.evaluate(point.data(), nullptr, nullptr) - ray.origin) > end.distance;
  };
  const auto first = std::ranges::find_if(poles::overshoots, is_across);
  if (first == poles::overshoots.end()) return std::nullopt;
  double before = 1, after = *first;
  for (int round = 0; round < poles::halvings; ++round) {
    const double middle = (before + after) / 2;
    (is_across(middle) ? after : before) = middle;
  }
  is_across(after);
  return point;
}

/// The pole may be in the parameters, as in b*(x - c), where c runs off as b goes to 0. The model
/// then goes on with both signs changed. If a coordinate has run off by the `end`, this adds two
/// such points: one far enough in for a search to go on from, and the mirror image of the end.
void Profile::add_through_infinity(const End& end, std::vector<std::vector<double>>& seeds) const {
  const std::size_t n = centre_.size();
  std::vector<int> powers(n);
  double excess = 1;
  for (std::size_t j = 0; j < n; ++j) {
    if (search_.transform().is_transformed(j)) continue;
    const double size = std::abs(end.point[j]), at_centre = std::abs(centre_[j]);
    const double growth = size / (poles::vanishing_factor * (at_centre + search_.units()[j]));
    powers[j] = growth > 1 ? 1 : poles::vanishing_factor * size < at_centre ? -1 : 0;
    excess = std::max(excess, growth);
  }
  if (excess == 1) return;
  for (const double factor : {-1 / excess, -1.0}) {
    std::vector<double>& point = seeds.emplace_back(end.point);
    for (std::size_t j = 0; j < n; ++j) point[j] *= std::pow(factor, powers[j]);
  }
}

/// Moves `end` out past each piece of the set that lies beyond it.
void Profile::take_in_other_pieces(const Ray& ray, double critical_value, End& end,
                                   const End& other) {
  std::vector<std::vector<double>> seeds = optima_;
  if (auto point = across_pole(ray, end, other)) seeds.push_back(std::move(*point));
  add_through_infinity(end, seeds);
  add_through_infinity(other, seeds);
  for (const std::vector<double>& seed : seeds) {
    Ray onward = ray;
    onward.origin = ray.h.evaluate(seed.data(), nullptr, nullptr);
    const double distance = ray.side * (onward.origin - ray.origin);
    if (!(distance > end.distance && 2 * rise_at(ray, seed) < critical_value * critical_value))
      continue;
    has_gap_ = true;
    if (distance > poles::infinite_distance * ray.scale) {
      end.distance = infinity;
    } else {
      const std::optional<End> farther = find_end(onward, critical_value, seed);
      end.distance = farther ? distance + farther->distance : not_a_number;
    }
  }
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

std::optional<Profile::End> Profile::find_end(const Ray& ray, double critical_value,
                                              const std::vector<double>& from) {
  const double z = critical_value;
  const double unit = ray.is_logarithmic ? std::min(ray.scale, 1.0) : ray.scale;
  Probe within{ray.starts_on_bound ? -infinity : 0, 0, 0, from};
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
      return is_minimum(ray, at) ? std::optional(End{end, within.point}) : std::nullopt;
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
      if (is_level || (ray.is_logarithmic && at.distance > ends::farthest_log))
        return End{infinity, at.point};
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

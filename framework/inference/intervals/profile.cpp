#include "inference/intervals/profile.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/ridge_profile.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::intervals {
namespace {

/// Beyond this many coordinates, an estimand's Hessian is not kept from fit to fit.
constexpr std::size_t most_kept_dimension = 50;

/// The estimand on the scale that carries its domain to the whole line.
graph::Summation unconstrained(const model::Estimand& estimand) {
  const auto [lower, upper] = estimand.domain;
  const Node x = estimand.value;
  const Node zero = x->graph->constant(0);
  const Node h = estimand.domain.is_whole_line() ? x
                                                 : (lower > -infinity ? log(x - lower) : zero) -
                                                       (upper < infinity ? log(upper - x) : zero);
  if (!x->is_vector()) return {h, {}, scalar};
  return {h, equal(x->graph->counter(per_row), static_cast<double>(estimand.row)), per_row};
}

double unconstrained(double x, graph::Bounds domain) {
  if (domain.is_whole_line()) return x;
  return (domain.lower > -infinity ? std::log(x - domain.lower) : 0) -
         (domain.upper < infinity ? std::log(domain.upper - x) : 0);
}

double constrained(double h, graph::Bounds domain) {
  if (domain.is_whole_line()) return h;
  if (domain.upper == infinity) return domain.lower + std::exp(h);
  if (domain.lower == -infinity) return domain.upper - std::exp(-h);
  return domain.lower + (domain.upper - domain.lower) / (1 + std::exp(-h));
}

}  // namespace

Profiler::Profiler(Graph& graph, graph::Evaluator& evaluator, model::Transform& coordinates,
                   solve::Search& search, const std::vector<model::Estimand>& estimands)
    : graph_(graph),
      evaluator_(evaluator),
      coordinates_(coordinates),
      search_(search),
      estimands_(estimands),
      functions_(estimands.size()),
      local_(coordinates.dimension()),
      gradient_(coordinates.dimension()),
      hessian_(gradient_.size() * gradient_.size()),
      penalised_{sizeof(th_objective), static_cast<std::uint32_t>(gradient_.size()), this,
                 [](void* self, const double* point, double* gradient, double* hessian) {
                   return static_cast<Profiler*>(self)->penalised(point, gradient, hessian);
                 }} {}

void Profiler::begin(const th_objective& objective, std::span<const double> point, double least,
                     const std::vector<solve::Edge>& edges) {
  objective_ = &objective;
  least_ = least;
  edges_ = edges;
  centre_.assign(point.begin(), point.end());
  search_.anchor(objective, centre_.data());
  for (const solve::Edge edge : edges) {
    if (edge.side == 0) search_.hold(edge.coordinate, false);
  }
  for (const solve::Edge edge : edges) {
    if (edge.side != 0) step_off(edge);
  }
}

/// On an edge a coordinate has no slope to lead it back, so searches start where it has one. The
/// other coordinates follow, if they must.
void Profiler::step_off(solve::Edge edge) {
  const auto is_close = [&] {
    return objective_->evaluate(objective_->context, centre_.data(), nullptr, nullptr) < least_ + 1;
  };
  search_.hold(edge.coordinate, true);
  for (int steps = 0; steps < 30; ++steps) {
    centre_[edge.coordinate] = place_towards(edge, steps, search_, coordinates_);
    if (!is_close()) search_.minimize(*objective_, centre_.data());
    if (is_close()) break;
  }
  search_.hold(edge.coordinate, false);
}

bool Profiler::set_interval(std::size_t estimand, double z, Estimate& estimate) {
  std::unique_ptr<model::LogDensity>& function = functions_[estimand];
  if (!function) {
    function = std::make_unique<model::LogDensity>(
        graph_, evaluator_, coordinates_, std::vector{unconstrained(estimands_[estimand])}, false);
  }
  function_ = function.get();
  function_->forget();

  const graph::Bounds domain = estimands_[estimand].domain;
  const double x = estimate.value;
  const double best = unconstrained(x, domain);
  const double inside = function_->evaluate(centre_.data(), nullptr, nullptr);
  const bool on_edge = std::isinf(best);
  const double stretch =
      domain.is_whole_line() ? 1 : 1 / (x - domain.lower) + 1 / (domain.upper - x);
  double scale = estimate.se * stretch;
  if (!std::isnormal(scale)) {
    scale = !on_edge ? std::abs(inside - best) : domain.is_whole_line() ? std::abs(inside) : 1;
  }

  const auto end = [&](double side) {
    if (side * best == infinity || (scale == 0 && edges_.empty())) return x;
    const Ray ray{on_edge ? inside : best, side, scale, !domain.is_whole_line(), on_edge};
    const std::optional<double> distance = scale > 0 ? find_end(ray, z) : std::nullopt;
    if (!distance) return not_a_number;
    return *distance == 0 && !on_edge ? x : constrained(ray.origin + side * *distance, domain);
  };
  estimate.lower = end(-1);
  estimate.upper = end(1);
  if (gradient_.size() > most_kept_dimension) function.reset();
  if (estimate.lower <= estimate.upper) return true;
  estimate.lower = estimate.upper = not_a_number;
  return false;
}

std::optional<double> Profiler::find_end(const Ray& ray, double z) {
  const double unit = ray.is_logarithmic ? std::min(ray.scale, 1.0) : ray.scale;
  Probe within{ray.starts_on_edge ? -infinity : 0, 0, 0};
  double beyond = infinity;
  double wanted = ray.starts_on_edge ? 0 : z * unit;
  double slope = z * unit / (ray.scale * ray.scale);
  double firmness = 100;
  inside_ = centre_;

  for (int round = 0; round < 80; ++round) {
    const double reach = std::max(std::abs(wanted), unit);
    const Probe at = probe(ray, wanted, slope, firmness / (reach * reach));
    if (!std::isfinite(at.distance) || !std::isfinite(at.rise)) return std::nullopt;
    const double root = std::sqrt(2 * std::max(at.rise, 0.0));
    const double step = at.slope > 0 && root > 0 ? (z - root) * root / at.slope : infinity;
    const auto checked = [&](double end) {
      return is_minimum() ? std::optional(end) : std::nullopt;
    };
    if (std::abs(z - root) < 1e-4 && std::abs(step) < 1e-3 * reach)
      return checked(at.distance + step);

    if (root < z) {
      const double gained = at.distance - within.distance;
      // The estimand can go no further; or it can go for ever, as the profile has levelled off.
      if (gained < 1e-6 * unit) return checked(within.distance);
      if (beyond == infinity && at.distance > 10 * unit && gained > at.distance / 4 &&
          std::abs(at.rise - within.rise) < 1e-5) {
        return infinity;
      }
      if (ray.is_logarithmic && at.distance > 200) return infinity;
      within = at;
      inside_ = point_;
    } else {
      beyond = at.distance;
    }

    const double stride = 1.5 * std::max(std::abs(at.distance), unit);
    wanted = at.distance + std::clamp(step, -stride, stride);
    if (beyond < infinity && !(wanted > within.distance && wanted < beyond)) {
      wanted = std::isfinite(within.distance) ? (within.distance + beyond) / 2 : beyond - stride;
    }
    const bool is_near = std::abs(step) < stride;
    slope = is_near ? at.slope * z / root : 0;
    if (is_near || beyond < infinity) firmness = std::min(3 * firmness, 1e6);
  }
  return std::nullopt;
}

/// Aims at `distance`, where the profile is expected to have `slope`.
Profiler::Probe Profiler::probe(const Ray& ray, double distance, double slope, double stiffness) {
  stiffness_ = stiffness;
  target_ = ray.origin + ray.side * (distance + slope / stiffness);
  point_ = inside_;
  for (const solve::Edge edge : edges_) point_[edge.coordinate] = centre_[edge.coordinate];
  search_.minimize(penalised_, point_.data());
  const double h = function_->evaluate(point_.data(), nullptr, nullptr);
  const double value = objective_->evaluate(objective_->context, point_.data(), nullptr, nullptr);
  return {ray.side * (h - ray.origin), value - least_, stiffness * ray.side * (target_ - h)};
}

/// A search that stopped short would make the interval too narrow.
bool Profiler::is_minimum() {
  local_.take(search_, penalised_, point_.data());
  if (!local_.is_finite()) return false;
  if (local_.independence < solve::flat_curvature) local_.decompose(search_.unit());
  return local_.decrement < 1e-4;
}

double Profiler::penalised(const double* point, double* gradient, double* hessian) {
  const double value = objective_->evaluate(objective_->context, point, gradient, hessian);
  const double gap = function_->evaluate(point, gradient != nullptr ? gradient_.data() : nullptr,
                                         hessian != nullptr ? hessian_.data() : nullptr) -
                     target_;
  const std::size_t n = gradient_.size();
  for (std::size_t i = 0; i < n && gradient != nullptr; ++i) {
    gradient[i] += stiffness_ * gap * gradient_[i];
    for (std::size_t j = 0; j < n && hessian != nullptr; ++j) {
      hessian[i * n + j] += stiffness_ * (gradient_[i] * gradient_[j] + gap * hessian_[i * n + j]);
    }
  }
  return value + stiffness_ * gap * gap / 2;
}

}  // namespace thetahat::intervals

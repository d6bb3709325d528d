#include "inference/solve/optimality_check.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::solve {
namespace {

/// Squares of distances from the optimum, in standard errors.
constexpr double converged = 1e-6;
constexpr double exact = 1e-12;

/// Below this, a scaled curvature is low enough that its direction needs a closer look.
constexpr double weak_curvature = 1e-4;

constexpr int most_walks = 4;

}  // namespace

Examiner::Examiner(Search& search, model::Transform& coordinates,
                   const std::vector<compiler::Parameter>& parameters,
                   std::function<void()> on_rebase)
    : search_(search),
      coordinates_(coordinates),
      parameters_(parameters),
      on_rebase_(std::move(on_rebase)),
      local_(coordinates.dimension()) {}

Verdict Examiner::examine(const th_objective& objective, double* point) {
  objective_ = &objective;
  point_ = {point, coordinates_.dimension()};
  search_.anchor(objective, point);
  if (const auto singular = coordinates_.singular_coordinate(point))
    return unbounded({*singular, -1});
  local_.take(search_, objective, point);
  if (!is_plain_optimum()) return investigate();
  if (local_.decrement > exact) {
    for (std::size_t j = 0; j < point_.size(); ++j) point[j] += local_.step[j];
    local_.take(search_, objective, point);
    if (!is_plain_optimum()) return investigate();
  }
  return {};
}

/// A small decrement is not enough: it is as small where the objective only levels off, as under
/// separation. But there the curvature has faded, and Newton's step is still a long one.
bool Examiner::is_plain_optimum() const {
  if (!std::isfinite(local_.value) || local_.independence < weak_curvature ||
      !(local_.decrement <= converged)) {
    return false;
  }
  const std::size_t n = point_.size();
  for (std::size_t j = 0; j < n; ++j) {
    const double unit = search_.unit()[j];
    if (!search_.is_held(j) && !(std::abs(local_.step[j]) <= 1e-2 * unit &&
                                 local_.covariance[j * n + j] * weak_curvature <= unit * unit)) {
      return false;
    }
  }
  return true;
}

Verdict Examiner::investigate() {
  if (local_.value == infinity) {
    return {Status::not_converged,
            "the data are impossible at every point tried; give the parameters a start, or bounds"};
  }
  std::vector<Edge> limits;  // those reached along a valley
  Edges edges(search_, coordinates_, *objective_, point_.data());
  Verdict verdict;
  for (int round = 0;; ++round) {
    settle_on(edges);
    if (edges.unbounded()) return unbounded(*edges.unbounded());
    local_.take(search_, *objective_, point_.data());
    const bool is_plain = is_plain_optimum();
    verdict = is_plain && local_.decrement <= exact ? Verdict() : judge_interior();
    if ((is_plain && verdict.status == Status::ok) || round == most_walks) break;

    const Valley::Finding finding = explore(verdict.status);
    if (finding.kind == Valley::Finding::nothing) break;
    if (finding.kind == Valley::Finding::level_ground) {
      if (verdict.status == Status::ok) verdict = flat_in(names_moved_to(finding.point));
      break;
    }
    if (const auto runaways = names_running_off(finding.edges); !runaways.empty()) {
      return running_off(runaways);
    }
    go_to(finding);
    limits.insert(limits.end(), finding.edges.begin(), finding.edges.end());
  }

  // A coordinate that ran off with another may since have been held on its own.
  for (const Edge edge : edges.held()) {
    if (std::ranges::count(limits, edge.coordinate, &Edge::coordinate) == 0) limits.push_back(edge);
  }
  if (limits.empty()) return verdict;
  if (verdict.status == Status::not_identified) return flat_on(limits, verdict);
  if (verdict.status != Status::ok) return verdict;
  std::ranges::sort(limits, {}, &Edge::coordinate);
  return {Status::boundary, describe_edges(limits), limits};
}

void Examiner::settle_on(Edges& edges) {
  if (coordinates_.rebase(point_.data())) on_rebase_();
  while (!edges.unbounded() &&
         (edges.hold_those_no_worse() || edges.release_those_better_inside())) {
    if (!edges.unbounded()) search_.minimize(*objective_, point_.data());
    if (coordinates_.rebase(point_.data())) on_rebase_();
  }
}

/// Newton steps that leave flat directions alone. What gradient is left bends the Hessian, and
/// would hide a curved ridge such as that of a*b.
void Examiner::polish() {
  local_.decompose(search_.unit());
  for (int round = 0; round < 4 && local_.decrement <= converged && local_.decrement > 1e-24;
       ++round) {
    const Quadratic before = local_;
    const std::vector<double> was(point_.begin(), point_.end());
    for (std::size_t j = 0; j < point_.size(); ++j) point_[j] += local_.step[j];
    local_.take(search_, *objective_, point_.data());
    if (local_.is_finite()) local_.decompose(search_.unit());
    if (!local_.is_finite() || local_.decrement > before.decrement ||
        local_.value > before.value + negligible(before.value)) {
      std::ranges::copy(was, point_.begin());
      local_ = before;
      return;
    }
  }
}

Verdict Examiner::judge_interior() {
  if (!local_.is_finite()) return not_converged();
  polish();
  if (const auto direction = open_direction()) {
    return running_off(names_along({*direction}, search_.unit()));
  }
  if (local_.decrement > converged || local_.spectrum.values[0] < -1e-7) return not_converged();

  std::vector<Direction> flat;
  for (std::size_t k = 0; k < point_.size() && local_.spectrum.values[k] < flat_curvature; ++k) {
    flat.push_back(local_.standard_error_along(k));
  }
  return flat.empty() ? Verdict() : flat_in(names_along(flat, local_.units));
}

double Examiner::rise_along(const Direction& direction, double length) {
  std::vector<double> moved(point_.begin(), point_.end());
  for (std::size_t j = 0; j < moved.size(); ++j) {
    if (!search_.is_held(j)) moved[j] += length * direction[j];
  }
  return search_.evaluate(*objective_, moved.data()) - local_.value;
}

/// A direction in which the objective never rises, though it does the other way. At a true
/// optimum it rises both ways within a standard error or so.
std::optional<Examiner::Direction> Examiner::open_direction() {
  const std::size_t n = point_.size();
  std::vector<Direction> candidates(3, Direction(n));
  for (std::size_t j = 0; j < n; ++j) {
    const bool is_real = !coordinates_.is_transformed(j);
    candidates[0][j] = local_.decrement > 0 ? local_.step[j] / std::sqrt(local_.decrement) : 0;
    candidates[1][j] = is_real ? point_[j] - search_.origin()[j] : 0;
    candidates[2][j] = is_real ? point_[j] : 0;
  }
  for (std::size_t k = 0; k < n && local_.spectrum.values[k] < weak_curvature; ++k) {
    candidates.push_back(local_.standard_error_along(k));
  }
  const double level = 1000 * negligible(local_.value);
  for (const Direction& direction : candidates) {
    for (const double sign : {1.0, -1.0}) {
      const auto is_level = [&](double length) {
        return rise_along(direction, sign * length) <= level;
      };
      const bool is_near = local_.decrement <= converged;
      if (is_level(1) && is_level(0.25) && is_level(4) && (is_near || is_level(1e6)) &&
          rise_along(direction, -sign) > 1000 * level) {
        return direction;
      }
    }
  }
  return std::nullopt;
}

Verdict Examiner::not_converged() const {
  // A search that has carried a scale or shape over nine decades has met the end of the doubles.
  for (std::size_t j = 0; j < point_.size(); ++j) {
    const double travelled = point_[j] - search_.origin()[j];
    if (coordinates_.is_transformed(j) && !coordinates_.is_share(j) && !search_.is_held(j) &&
        std::abs(travelled) > 21) {
      return unbounded({j, travelled < 0 ? -1 : 1});
    }
  }
  if (local_.value == -infinity)
    return {Status::no_maximum, "the likelihood is infinite at some parameter values"};
  return {Status::not_converged,
          "the optimizer stopped short of an optimum; give the parameters a start, raise its "
          "max_iterations, or try another"};
}

}  // namespace thetahat::solve

#include "inference/solve/log_barrier.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/graph/algebra.hpp"

namespace thetahat::solve {
namespace {

/// The barrier's height falls from 1 by this many decades.
constexpr int decades = 10;

/// Like log(gap) near a wall, and smoothly 0 as the wall moves off to infinity.
std::vector<graph::Summation> clearances(const std::vector<model::SupportConstraint>& walls,
                                         Node weights) {
  std::vector<graph::Summation> terms;
  terms.reserve(walls.size());
  for (const model::SupportConstraint& wall : walls) {
    const Node nearness = 1 / wall.gap;
    terms.push_back({select(is_finite(wall.gap), -0.5 * log1p(nearness * nearness), 0), weights});
  }
  return terms;
}

}  // namespace

Walls::Walls(Graph& graph, graph::Evaluator& evaluator, model::Transform& coordinates,
             Search& search, const std::vector<model::SupportConstraint>& walls, Node weights)
    : evaluator_(evaluator),
      coordinates_(coordinates),
      search_(search),
      walls_(walls),
      clearance_(graph, evaluator, coordinates, clearances(walls, weights), false),
      gradient_(coordinates.dimension()),
      hessian_(gradient_.size() * gradient_.size()) {
  Nodes gaps;
  for (const model::SupportConstraint& wall : walls) {
    gaps.push_back(
        graph::Rows(graph, weights).least(select(is_finite(wall.gap), wall.gap, infinity)));
  }
  gaps_ = &evaluator.compile(gaps);
}

/// Where the optimum is on a wall, the gap shrinks in step with the barrier. Where the objective
/// falls like a log(gap), the gap closes all at once as the height passes a.
Walls::Approach Walls::approach(const th_objective& objective, double* point) {
  objective_ = &objective;
  clearance_.forget();
  const th_objective barred{sizeof(th_objective), objective.dimension, this,
                            [](void* self, const double* at, double* gradient, double* hessian) {
                              return static_cast<Walls*>(self)->with_barrier(at, gradient, hessian);
                            }};
  double gap = 1e-6;
  for (int decade = 0; decade <= decades; ++decade) {
    height_ = std::pow(10.0, -decade);
    search_.minimize(barred, point);
    const double before = std::min(gap, 1.0);
    gap = least_gap(point);
    if (decade <= 4 && gap < 1e-4 * before && gap < 1e-6) return {true, coordinates_within(1e-6)};
  }
  return {false, coordinates_within(1e-6)};
}

double Walls::with_barrier(const double* point, double* gradient, double* hessian) {
  const double value = objective_->evaluate(objective_->context, point, gradient, hessian);
  const double clearance =
      clearance_.evaluate(point, gradient != nullptr ? gradient_.data() : nullptr,
                          hessian != nullptr ? hessian_.data() : nullptr);
  for (std::size_t i = 0; i < gradient_.size() && gradient != nullptr; ++i) {
    gradient[i] -= height_ * gradient_[i];
  }
  for (std::size_t i = 0; i < hessian_.size() && hessian != nullptr; ++i) {
    hessian[i] -= height_ * hessian_[i];
  }
  return value - height_ * clearance;
}

double Walls::least_gap(const double* point) {
  coordinates_.to_parameters(point, evaluator_.parameters().data());
  gaps_->run();
  double least = infinity;
  for (std::size_t k = 0; k < walls_.size(); ++k) least = std::min(least, gaps_->number(k));
  return least;
}

std::vector<std::size_t> Walls::coordinates_within(double gap) const {
  Nodes ends;
  for (std::size_t k = 0; k < walls_.size(); ++k) {
    if (gaps_->number(k) < gap) ends.push_back(walls_[k].end);
  }
  const std::vector<std::uint32_t> parameters = graph::parameters_of(ends);
  std::vector<std::size_t> found;
  for (std::size_t j = 0; j < coordinates_.dimension(); ++j) {
    if (std::ranges::binary_search(parameters, coordinates_.parameter_of(j))) found.push_back(j);
  }
  return found;
}

}  // namespace thetahat::solve

#include "study/plot_data/lone_parameter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "study/plot_data/profile_curves.hpp"

namespace thetahat::plot_data {

LoneParameter::LoneParameter(Graph& graph, graph::Evaluator& evaluator, const model::Model& model,
                             const intervals::Estimate& estimate)
    : evaluator_(evaluator),
      likelihood_(graph, evaluator, model.likelihood, model.is_fast),
      prior_(graph, evaluator, model.prior, model.is_fast),
      bounds_(parameter_bounds(evaluator, model)[0]),
      estimate_(estimate) {}

double LoneParameter::evaluate(graph::SumOfTerms& sum, double parameter) {
  evaluator_.parameters()[0] = parameter;
  const double value = sum.evaluate(nullptr, nullptr);
  return std::isnan(value) ? -infinity : value;
}

double LoneParameter::reach(const Function& function, double side, double depth, double& best) {
  const bool has_error = std::isnormal(estimate_.se);
  double step =
      has_error ? estimate_.se : 1e-6 * (estimate_.value == 0 ? 1 : std::abs(estimate_.value));
  double inside = estimate_.value, beyond = inside, last = function(inside);
  for (int doublings = 0; doublings < 50; ++doublings, step *= 2) {
    beyond = std::clamp(estimate_.value + side * step, bounds_.lower, bounds_.upper);
    const double value = function(beyond);
    if (std::isfinite(value)) best = std::max(best, value);
    if (!(value > best - depth)) break;
    const bool is_level = has_error && doublings >= 5 && value < last + 0.01;
    if (beyond == inside || is_level) return beyond;
    inside = beyond;
    last = value;
  }
  for (int halvings = 0; halvings < 10; ++halvings) {
    const double middle = std::midpoint(inside, beyond);
    (function(middle) > best - depth ? inside : beyond) = middle;
  }
  return beyond;
}

store::Curve LoneParameter::tabulate(const Function& function, double depth) {
  double best = function(estimate_.value);
  if (!std::isfinite(best)) return {};
  const double from = reach(function, -1, depth, best), to = reach(function, 1, depth, best);
  if (!(from < to)) return {};
  store::Curve curve{evenly_spaced(from, to, 161)};
  curve.x.insert(std::ranges::upper_bound(curve.x, estimate_.value), estimate_.value);
  for (const double x : curve.x) {
    curve.y.push_back(function(x));
    if (std::isfinite(curve.y.back())) best = std::max(best, curve.y.back());
  }
  for (double& y : curve.y) y -= best;
  return curve;
}

store::Curve LoneParameter::log_likelihood(double depth) {
  return tabulate([this](double x) { return evaluate(likelihood_, x); }, depth);
}

store::Curve LoneParameter::against(const model::Estimand& estimand, store::Curve curve) {
  graph::Tape& tape = evaluator_.compile({&estimand.value, 1});
  for (double& x : curve.x) {
    evaluator_.parameters()[0] = x;
    tape.run();
    x = tape.number(0);
  }
  const bool is_monotone =
      std::ranges::is_sorted(curve.x) || std::ranges::is_sorted(curve.x, std::greater());
  return is_monotone && !curve.empty() && curve.x.front() != curve.x.back() ? curve
                                                                            : store::Curve();
}

store::Curve LoneParameter::posterior() {
  constexpr double depth = 8;
  store::Curve curve =
      tabulate([this](double x) { return evaluate(likelihood_, x) + evaluate(prior_, x); }, depth);
  const auto is_end = [&](std::size_t i) {
    return curve.y[i] < 1 - depth || curve.x[i] == bounds_.lower || curve.x[i] == bounds_.upper;
  };
  if (curve.empty() || !is_end(0) || !is_end(curve.x.size() - 1)) return {};
  for (double& y : curve.y) y = std::exp(y);
  double area = 0;
  for (std::size_t i = 1; i < curve.x.size(); ++i)
    area += (curve.x[i] - curve.x[i - 1]) * (curve.y[i] + curve.y[i - 1]) / 2;
  for (double& y : curve.y) y /= area;
  return std::isnormal(area) ? curve : store::Curve();
}

}  // namespace thetahat::plot_data

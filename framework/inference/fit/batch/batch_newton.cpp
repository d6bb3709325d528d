#include "inference/fit/batch/batch_newton.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/tolerances.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::fit {
namespace {

namespace tolerance = solve::tolerance;

/// A search that needs more is running off, or began far away.
constexpr int most_batch_iterations = 12;
/// A step succeeds if the objective falls by this part of what was predicted.
constexpr double least_agreement = 0.25;
/// Under this decrement a fall is mostly rounding error, and the decrement must shrink instead.
constexpr double unreliable_decrement = 2e-3;
/// A step is bent only if its squared length is at most this part of the last one's, and the
/// correction's at most that part of its own.
constexpr double shrinking_step = 0.1, small_correction = 0.025;

/// A parameter at the coordinate u, as model::Transform has it, and its two derivatives by u.
struct Transformed {
  Node value, slope, curvature;
};

Transformed transformed(Node u, graph::Bounds bounds) {
  const auto [lower, upper] = bounds;
  if (bounds.is_whole_line()) return {u, u->graph->constant(1), u->graph->constant(0)};
  if (upper == infinity) return {lower + exp(u), exp(u), exp(u)};
  if (lower == -infinity) return {upper - exp(-u), exp(-u), -exp(-u)};
  const Node p = inv_logit(u), q = inv_logit(-u);
  const double width = upper - lower;
  const Node slope = width * p * q;
  return {select(less(u, 0), lower + width * p, upper - width * q), slope, slope * (q - p)};
}

/// It is not finite unless the value is inside its bounds.
Node coordinate_at(Node value, graph::Bounds bounds) {
  const auto [lower, upper] = bounds;
  if (bounds.is_whole_line()) return value;
  if (upper == infinity) return log(value - lower);
  if (lower == -infinity) return -log(upper - value);
  return log((value - lower) / (upper - value));
}

/// The parameters that a leaf reads, each with its column of the design.
std::vector<std::pair<std::size_t, Node>> design_of(Node leaf) {
  if (leaf->kind == graph::Kind::parameter) return {{leaf->index, leaf->graph->constant(1)}};
  std::vector<std::pair<std::size_t, Node>> design;
  for (std::size_t j = 0; j < leaf->table.size(); ++j) {
    design.emplace_back(leaf->table[j], leaf->kind == graph::Kind::linear
                                            ? leaf->inputs[j]
                                            : equal(leaf->inputs[0], static_cast<double>(j)));
  }
  return design;
}

void add_derivative(const graph::SumForm::Derivative& derivative, Nodes& gradient,
                    NodeMatrix& hessian) {
  const auto total = [&](Node x, Node y) {
    if (!derivative.vector) return derivative.scale;
    return absorb(derivative.scale, reduce(graph::Kind::sum, (derivative.vector * x) * y));
  };
  const Node one = derivative.first->graph->constant(1);
  const auto first = design_of(derivative.first);
  if (!derivative.second) {
    for (const auto& [i, x] : first) gradient[i] = gradient[i] + total(one, x);
    return;
  }
  const auto second = design_of(derivative.second);
  const bool is_square = derivative.first == derivative.second;
  for (std::size_t a = 0; a < first.size(); ++a) {
    for (std::size_t b = 0; b < (is_square ? a + 1 : second.size()); ++b) {
      const std::size_t i = first[a].first, j = second[b].first;
      const Node entry = total(first[a].second, second[b].second);
      hessian[i][j] = hessian[i][j] + entry;
      if (!is_square || a != b) hessian[j][i] = hessian[j][i] + entry;
    }
  }
}

}  // namespace

/// The objective, which is minus the scaled log likelihood, and its derivatives by the coordinates.
struct BatchNewton::Expansion {
  Node value;
  Nodes gradient;
  NodeMatrix hessian;
};

/// Once a data set's search has ended, its sums are no longer computed and its state stands still.
struct BatchNewton::State {
  Nodes point, units;
  Nodes last_step;  ///< that led to `point`; or at the end, Newton's step from it
  /// Where that step began.
  Node value, decrement;
  NodeMatrix hessian;
  Node iterations, goes_on, has_converged;
};

void BatchNewton::Assignment::add(Node parameter, Node value) {
  parameters.push_back(parameter);
  values.push_back(value);
}

void BatchNewton::Assignment::compile(graph::BatchEvaluator& batch) {
  tape = &batch.compile(values);
  for (const Node parameter : parameters) columns.push_back(batch.parameter(parameter->index));
}

void BatchNewton::Assignment::run(std::size_t count, const double* is_wanted) {
  tape->run(count, is_wanted);
  for (std::size_t k = 0; k < columns.size(); ++k) std::copy_n(tape->result(k), count, columns[k]);
}

BatchNewton::BatchNewton(const BatchProblem& problem) {
  const std::size_t n = problem.start.size();
  Graph& graph = *problem.has_form->graph;
  std::uint32_t used = n;
  const auto next = [&] { return graph.parameter(used++); };
  State state{Nodes(n), Nodes(n), Nodes(n), next(), next(), NodeMatrix(n, Nodes(n)),
              next(),   next(),   next()};
  for (std::size_t i = 0; i < n; ++i) {
    for (Nodes* list : {&state.point, &state.units, &state.last_step}) (*list)[i] = next();
    for (std::size_t j = 0; j <= i; ++j) state.hessian[i][j] = state.hessian[j][i] = next();
  }
  goes_on_ = state.goes_on;
  write_start(problem, state);
  write_step(problem, state);
  write_maximum(problem, state);
}

void BatchNewton::write_start(const BatchProblem& problem, const State& state) {
  Graph& graph = *state.value->graph;
  for (std::uint32_t j = 0; j < state.point.size(); ++j) {
    const Node u = coordinate_at(problem.start[j], problem.bounds[j]);
    start_.add(state.point[j], u);
    start_.add(graph.parameter(j), transformed(u, problem.bounds[j]).value);
  }
  start_.add(state.iterations, graph.constant(0));
  start_.add(state.goes_on, graph.constant(1));
}

BatchNewton::Expansion BatchNewton::expand(const BatchProblem& problem, const State& state) {
  const std::size_t n = state.point.size();
  const Node zero = state.value->graph->constant(0), scale = -problem.objective_scale;
  Expansion at{scale * problem.log_likelihood.value, Nodes(n, zero), NodeMatrix(n, Nodes(n, zero))};
  for (const graph::SumForm::Derivative& derivative : problem.log_likelihood.derivatives)
    add_derivative(derivative, at.gradient, at.hessian);
  for (std::size_t i = 0; i < n; ++i) {
    const Transformed own = transformed(state.point[i], problem.bounds[i]);
    for (std::size_t j = 0; j <= i; ++j) {
      Node entry =
          own.slope * transformed(state.point[j], problem.bounds[j]).slope * at.hessian[i][j];
      if (j == i) entry = entry + weigh(own.curvature, at.gradient[i]);
      at.hessian[i][j] = at.hessian[j][i] = scale * entry;
    }
    at.gradient[i] = scale * (own.slope * at.gradient[i]);
  }
  return at;
}

void BatchNewton::write_step(const BatchProblem& problem, const State& state) {
  const std::size_t n = state.point.size();
  const Expansion at = expand(problem, state);
  const NodeFactors factors(at.hessian);
  const Nodes back = factors.solve(at.gradient);  // minus Newton's step
  const Node decrement = dot(back, at.gradient);
  const Node is_first = equal(state.iterations, 0);

  const Node has_fallen =
      select(less(state.decrement, unreliable_decrement),
             less(decrement, (1 - least_agreement) * state.decrement),
             at_most(least_agreement / 2 * state.decrement, state.value - at.value));
  const Node is_sound =
      both(both(problem.has_form, is_finite(at.value + decrement)),
           both(factors.are_pivots_above(tolerance::weak_curvature), either(is_first, has_fallen)));
  const Node is_there = at_most(decrement, tolerance::exact_decrement);
  const Node moves = both(state.goes_on, both(is_sound, negation(is_there)));

  // Chebyshev's method adds -H^-1 T[p, p] / 2 to the step p. With p = a s + the rest, for the last
  // step s, T[p, p] is about a (H - H before)(2 p - a s).
  const Node last_size = dot(state.last_step, times(at.hessian, state.last_step));
  const Node a = -dot(at.gradient, state.last_step) / last_size;
  Nodes across(n), pull(n);
  for (std::size_t j = 0; j < n; ++j) across[j] = back[j] + a / 2 * state.last_step[j];
  for (std::size_t i = 0; i < n; ++i) {
    Nodes change(n);
    for (std::size_t j = 0; j < n; ++j) change[j] = at.hessian[i][j] - state.hessian[i][j];
    pull[i] = a * dot(change, across);
  }
  const Nodes correction = factors.solve(pull);
  const Node bends = both(both(moves, negation(is_first)),
                          both(at_most(decrement, shrinking_step * last_size),
                               at_most(dot(correction, pull), small_correction * decrement)));

  const auto set = [&](Node own, Node value) { step_.add(own, select(state.goes_on, value, own)); };
  for (std::uint32_t i = 0; i < n; ++i) {
    const Node step = weigh(bends, correction[i]) - back[i];
    const Node u = state.point[i] + weigh(moves, step);
    Node unit = 1 / sqrt(at.hessian[i][i]);
    if (!problem.bounds[i].is_whole_line()) unit = smaller(unit, 1);
    set(state.point[i], u);
    set(u->graph->parameter(i), transformed(u, problem.bounds[i]).value);
    set(state.last_step[i], step);
    set(state.units[i], select(is_first, unit, state.units[i]));
    for (std::size_t j = 0; j <= i; ++j) set(state.hessian[i][j], at.hessian[i][j]);
  }
  set(state.value, at.value);
  set(state.decrement, decrement);
  set(state.has_converged, both(is_sound, is_there));
  step_.add(state.iterations, state.iterations + moves);
  step_.add(state.goes_on, moves);
}

/// The last step is taken without evaluating its end, as the solver takes it.
void BatchNewton::write_maximum(const BatchProblem& problem, const State& state) {
  const std::size_t n = state.point.size();
  maximum_ = {.covariance = NodeFactors(state.hessian).inverse(),
              .log_likelihood = (state.decrement / 2 - state.value) / problem.objective_scale,
              .iterations = state.iterations,
              .evaluations = state.iterations + 1,
              .is_regular = state.has_converged};
  Nodes slopes;
  for (std::size_t i = 0; i < n; ++i) {
    const Node unit = state.units[i];
    const Node is_sharp =
        both(at_most(abs(state.last_step[i]), tolerance::converged_step * unit),
             at_most(maximum_.covariance[i][i] * tolerance::weak_curvature, unit * unit));
    maximum_.is_regular = both(maximum_.is_regular, is_sharp);
    const Transformed end = transformed(state.point[i] + state.last_step[i], problem.bounds[i]);
    maximum_.parameters.push_back(end.value);
    slopes.push_back(end.slope);
  }
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      Node& entry = maximum_.covariance[i][j];
      entry = problem.objective_scale * (slopes[i] * slopes[j] * entry);
    }
  }
}

bool BatchNewton::compile(graph::BatchEvaluator& batch) {
  if (!graph::BatchEvaluator::can_compile(start_.values) ||
      !graph::BatchEvaluator::can_compile(step_.values))
    return false;
  start_.compile(batch);
  step_.compile(batch);
  going_on_ = batch.parameter(goes_on_->index);
  return true;
}

void BatchNewton::search(std::size_t count) {
  start_.run(count, nullptr);
  const auto is_true = [](double flag) { return flag != 0; };
  for (int round = 0;
       round <= most_batch_iterations && std::any_of(going_on_, going_on_ + count, is_true);
       ++round)
    step_.run(count, going_on_);
}

}  // namespace thetahat::fit

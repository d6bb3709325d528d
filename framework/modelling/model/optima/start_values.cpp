#include "modelling/model/optima/start_values.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modelling/graph/algebra.hpp"
#include "modelling/model/node_kinds.hpp"

namespace thetahat::model {
namespace {

constexpr int deepest = 3000;
/// A prior on positive numbers is vague if its quartiles differ by this factor.
constexpr double vague_quartile_ratio = 1e3;

/// The operand with parameters, if `node` only multiplies or divides it by data, or negates it.
Node scaled_operand(Node node) {
  if (node->is(numerics::Operation::negate) || node->is(numerics::Operation::copy))
    return node->inputs[0];
  if (!node->is(numerics::Operation::multiply) && !node->is(numerics::Operation::divide)) return {};
  if (!node->inputs[1]->has_parameters()) return node->inputs[0];
  return node->is(numerics::Operation::multiply) && !node->inputs[0]->has_parameters()
             ? node->inputs[1]
             : Node();
}

/// Whether `node` is a sum of parameters times data, so that it is 0 when they are.
bool is_slopes(Node node) {
  return std::ranges::all_of(graph::reachable({&node, 1}), [](Node part) {
    if (!part->has_parameters() || is_parameter(part) || scaled_operand(part)) return true;
    return is_sum(part) && part->inputs[0]->has_parameters() && part->inputs[1]->has_parameters();
  });
}

bool has_intercept(Node node, int& budget) {
  if (is_parameter(node)) return true;
  if (!node->has_parameters() || --budget < 0) return false;
  if (is_sum(node))
    return has_intercept(node->inputs[0], budget) || has_intercept(node->inputs[1], budget);
  const Node operand = scaled_operand(node);
  return operand && operand->extent == node->extent && has_intercept(operand, budget) &&
         std::ranges::all_of(node->inputs, [&](Node x) { return x == operand || !x->is_vector(); });
}

double plain_start(graph::Bounds bounds) {
  if (std::isfinite(bounds.lower) && std::isfinite(bounds.upper))
    return std::midpoint(bounds.lower, bounds.upper);
  if (std::isfinite(bounds.lower)) return bounds.lower + std::max(1.0, std::abs(bounds.lower));
  return std::isfinite(bounds.upper) ? bounds.upper - std::max(1.0, std::abs(bounds.upper)) : 1;
}

class Starts {
 public:
  Starts(Graph& graph, const std::vector<compiler::Parameter>& parameters, const graph::Rows& rows)
      : graph_(graph), parameters_(parameters), rows_(rows), values_(parameters.size()) {
    for (std::uint32_t i = 0; i < values_.size(); ++i) {
      if (parameters[i].start) set(i, graph.constant(*parameters[i].start));
    }
  }

  /// Chooses the unset parameters in `node` so that its average is about `target`.
  void aim(Node node, Node target, int depth = 0) {
    if (!node->has_parameters() || depth > deepest) return;
    if (is_parameter(node)) {
      for (const std::uint32_t index : graph::parameters_of({&node, 1})) set(index, target);
    } else if (node->kind == graph::Kind::inv_logit) {
      aim(node->inputs[0], logit(target), depth + 1);
    } else if (node->kind == graph::Kind::log_tail) {
      aim_at_median(node->inputs[0], depth + 1);
    } else if (node->kind == graph::Kind::elementwise && node->inputs.size() == 1) {
      if (const Node inner = undone(node, target)) aim(node->inputs[0], inner, depth + 1);
    } else if (node->kind == graph::Kind::elementwise && node->inputs.size() == 2) {
      aim_pair(node, target, depth + 1);
    } else if (node->is(numerics::Operation::select)) {
      aim(node->inputs[1], target, depth + 1);
      if (is_parameter(node->inputs[2]) || depth < 12) aim(node->inputs[2], target, depth + 1);
    }
  }

  /// A loss says nothing of where to start, and at 0 a slope can do no harm.
  void start_at_zero() {
    for (std::uint32_t i = 0; i < values_.size(); ++i) set(i, graph_.constant(0));
  }

  /// For parameters that the likelihood has not set: a prior's location
  /// starts where its outcome does; and what is left starts at its own prior's median.
  void follow_priors(const std::vector<Observation>& prior_terms) {
    for (const Observation& prior_term : prior_terms) {
      const Node start = values_[prior_term.outcome->index];
      if (prior_term.distribution->operands().empty()) continue;
      const Node location = prior_term.distribution->operands().front();
      if (start && location->has_parameters() && unset_in(location) > 0 &&
          has_location(prior_term)) {
        aim(location, start);
      }
    }
    for (const Observation& prior_term : prior_terms) {
      const Node median = values_[prior_term.outcome->index] ? Node() : median_of(prior_term);
      if (median && !median->has_parameters()) set(prior_term.outcome->index, median);
    }
  }

  Nodes finish() {
    for (std::uint32_t i = 0; i < values_.size(); ++i) set(i, {});
    return values_;
  }

 private:
  /// Families on the whole line have their location as their first argument.
  static bool has_location(const Observation& prior_term) {
    return prior_term.distribution->arguments().front().domain == distributions::Domain::real &&
           prior_term.distribution->support().lower->is_constant(-infinity);
  }

  /// The prior's median, or none if its quantile has no formula. A vague prior such as
  /// gamma(0.001, 0.001) has its median at 5e-299, which is no place to start: that gives NaN.
  Node median_of(const Observation& prior_term) const {
    const distributions::Distribution& prior = *prior_term.distribution;
    if (prior.length() > 0 || !prior.parts().empty()) return {};
    const Node median = prior.quantile(graph_.constant(0.5));
    if (!median || !prior.support().lower->is_constant(0)) return median;
    const Node ratio =
        prior.quantile(graph_.constant(0.75)) / prior.quantile(graph_.constant(0.25));
    return select(less(ratio, vague_quartile_ratio), median, not_a_number);
  }

  /// A distribution function of one standardised argument starts with that at 0.
  void aim_at_median(Node tail, int depth) {
    for (const Node part : graph::reachable({&tail, 1})) {
      const bool is_standard = part->kind == graph::Kind::log_inv_logit ||
                               (part->kind == graph::Kind::call && part->inputs.size() == 1);
      if (is_standard) aim(part->inputs[0], graph_.constant(0), depth);
    }
  }

  /// The x for which the unary `node` of x is `target`, or none if no inverse is known.
  static Node undone(Node node, Node target) {
    using numerics::Operation;
    if (node->is(Operation::copy) || node->is(Operation::abs)) return target;
    if (node->is(Operation::negate)) return -target;
    if (node->is(Operation::exp)) return log(target);
    if (node->is(Operation::expm1)) return log1p(target);
    if (node->is(Operation::log)) return exp(target);
    return node->is(Operation::sqrt) ? target * target : Node();
  }

  void set(std::uint32_t index, Node value) {
    if (values_[index]) return;
    const graph::Bounds bounds = parameters_[index].bounds;
    const Node plain = graph_.constant(plain_start(bounds));
    values_[index] =
        value ? select(both(less(bounds.lower, value), less(value, bounds.upper)), value, plain)
              : plain;
  }

  std::size_t unset_in(Node node) const {
    return std::ranges::count_if(graph::parameters_of({&node, 1}),
                                 [&](auto i) { return !values_[i]; });
  }

  /// The average of `node` once its unset parameters have neutral starts: slopes 0, others plain.
  Node settle(Node node, bool is_added) {
    const Node zero = graph_.constant(0);
    const Node exponent = node->is(numerics::Operation::exp) ? node->inputs[0] : Node();
    const Node slopes = is_added ? node : exponent;
    if (slopes && slopes->has_parameters() && is_slopes(slopes)) {
      const std::vector<std::uint32_t> indices = graph::parameters_of({&slopes, 1});
      for (const std::uint32_t index : indices) set(index, zero);
      if (std::ranges::all_of(indices, [&](auto i) { return values_[i] == zero; })) {
        return is_added ? zero : graph_.constant(1);
      }
    }
    for (const std::uint32_t index : graph::parameters_of({&node, 1})) set(index, {});
    const auto started = [&](Node x) {
      return x->kind == graph::Kind::parameter ? values_[x->index] : Node();
    };
    return rows_.average(graph::substitute({&node, 1}, started)[0]);
  }

  /// Which operand to solve for: by preference one with an unset parameter, then an intercept, then
  /// a bare parameter.
  std::size_t solved_side(Node node) const {
    const Node a = node->inputs[0];
    const Node b = node->inputs[1];
    if (!a->has_parameters() || !b->has_parameters()) return a->has_parameters() ? 0 : 1;
    if (unset_in(a) == 0 || unset_in(b) == 0) return unset_in(a) == 0 ? 1 : 0;
    int budget = deepest;
    if (is_sum(node))
      return !has_intercept(a, budget) && has_intercept(b, budget = deepest) ? 1 : 0;
    return node->is(numerics::Operation::multiply) && !is_parameter(a) && is_parameter(b) ? 1 : 0;
  }

  void aim_pair(Node node, Node target, int depth) {
    if (node->inputs[0] == node->inputs[1]) {
      if (node->is(numerics::Operation::multiply)) aim(node->inputs[0], sqrt(target), depth);
      return;
    }
    const std::size_t side = solved_side(node);
    const Node other = settle(node->inputs[1 - side], is_sum(node));
    const Node solved = node->inputs[side];
    if (const Node inner = solved_operand(node, side, other, target)) aim(solved, inner, depth);
  }

  /// The operand on `side` for which the binary `node` is `target`, or none if no inverse is known.
  static Node solved_operand(Node node, std::size_t side, Node other, Node target) {
    using numerics::Operation;
    if (node->is(Operation::add)) return target - other;
    if (node->is(Operation::subtract)) return side == 0 ? target + other : other - target;
    if (node->is(Operation::multiply)) return target / other;
    if (node->is(Operation::divide)) return side == 0 ? target * other : other / target;
    if (!node->is(Operation::power)) return {};
    return side == 0 ? apply(Operation::power, target, 1 / other) : log(target) / log(other);
  }

  Graph& graph_;
  const std::vector<compiler::Parameter>& parameters_;
  const graph::Rows& rows_;
  Nodes values_;
};

Nodes starts_of(const std::vector<compiler::Parameter>& parameters, const ModelStatements& model,
                const graph::Rows& rows, std::size_t attempt) {
  Starts starts(model.compiler.graph(), parameters, rows);
  std::vector<std::pair<Node, Node>> aims;
  for (const Observation& observation : model.likelihood) {
    const Nodes operands = observation.distribution->operands();
    const Nodes estimates = observation.distribution->start(observation.outcomes(), rows, attempt);
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (estimates[k]) aims.emplace_back(operands[k], rows.average(estimates[k]));
    }
  }
  // A parameter that is an argument outright is known best, and next one that has few beside it.
  std::ranges::stable_sort(aims, {}, [](const auto& aim) {
    return is_parameter(aim.first) ? 0 : graph::parameters_of({&aim.first, 1}).size();
  });
  for (const auto& [operand, estimate] : aims) starts.aim(operand, estimate);
  if (model.loss) starts.start_at_zero();
  starts.follow_priors(model.prior_terms);
  return starts.finish();
}

}  // namespace

Nodes start_values(const ModelStatements& model, const graph::Rows& rows, std::size_t attempt) {
  return starts_of(model.parameters->elements(), model, rows, attempt);
}

Nodes own_start_values(const ModelStatements& model, const graph::Rows& rows) {
  std::vector<compiler::Parameter> parameters = model.parameters->elements();
  for (compiler::Parameter& parameter : parameters) parameter.start.reset();
  return starts_of(parameters, model, rows, 0);
}

}  // namespace thetahat::model

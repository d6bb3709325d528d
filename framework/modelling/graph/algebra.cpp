#include "modelling/graph/algebra.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numerics/special.hpp"

namespace thetahat::graph {
namespace {

/// Outside these logs of a hazard H, log(1 - exp(-H)) is log(H) - H/2, or 0, to the last digit.
constexpr double small_log_hazard = -20, large_log_hazard = 7;

Node node_of(Operand operand, Graph& graph) {
  return operand.node ? operand.node : graph.constant(operand.number);
}

Node alias(Kind kind, Node meaning, Node value) {
  if (!meaning->has_parameters() && !value->has_parameters() && kind == Kind::refined) return value;
  return value->graph->intern({.kind = kind, .inputs = {meaning, value}});
}

/// The constant inv_logit(t) or its negative. The node keeps t in its table, as the number may have
/// rounded to 1.
Node folded_link(double number, Node t) {
  return t->graph->intern({.number = number, .table = {t->id}});
}

/// An operation as it is written.
Node unsimplified(Operation operation, Node a) {
  if (a->is_constant()) return apply(operation, a);
  return a->graph->intern({.kind = Kind::elementwise, .operation = operation, .inputs = {a}});
}

/// t, if `a` is written out as 1/(1 + exp(-t)) or as exp(t)/(1 + exp(t)).
Node written_out_link(Node a) {
  if (!a->is(Operation::divide) || !a->inputs[1]->is(Operation::add)) return {};
  const Nodes& terms = a->inputs[1]->inputs;
  const bool has_one_first = terms[0]->is_constant(1);
  const Node odds = terms[has_one_first ? 1 : 0];
  if (!odds->is(Operation::exp) || !(has_one_first || terms[1]->is_constant(1))) return {};
  if (a->inputs[0] == odds) return odds->inputs[0];
  return a->inputs[0]->is_constant(1) ? -odds->inputs[0] : Node();
}

/// t, if `a` is 1 - exp(t) or -expm1(t).
Node complemented_log(Node a) {
  const Node last = a->inputs.empty() ? a : a->inputs.back();
  const bool is_one_less = a->is(Operation::subtract) && a->inputs[0]->is_constant(1);
  const bool matches = is_one_less ? last->is(Operation::exp)
                                   : a->is(Operation::negate) && last->is(Operation::expm1);
  return matches ? last->inputs[0] : Node();
}

/// t, if `a` is inv_logit(t).
Node link_of(Node a) {
  if (a->kind == Kind::inv_logit) return a->inputs[0];
  if (const Node t = a->has_parameters() ? written_out_link(a) : Node()) return t;
  const bool is_folded = a->is_constant() && !a->table.empty() && !std::signbit(a->number);
  return is_folded ? a->graph->node(a->table[0]) : Node();
}

/// t, if `a` is -inv_logit(t).
Node complemented_logit(Node a) {
  return a->is(Operation::negate) || a->is_constant() ? link_of(-a) : Node();
}

/// log(1 - exp(t)). Where -t is a hazard exp(u), as under the complementary log-log link, it stays
/// finite with its derivatives though that hazard underflows or overflows.
Node log_of_complement(Node t) {
  if (!t->is(Operation::negate) || !t->inputs[0]->is(Operation::exp)) return log1mexp(t);
  const Node u = t->inputs[0]->inputs[0];
  return select(less(u, small_log_hazard), u + t / 2,
                select(less(large_log_hazard, u), 0, log1mexp(t)));
}

/// The logarithm undoes a link, so that a rate of exp(-800) or a probability of inv_logit(40) keeps
/// its digits.
Node simplify_log(Node a) {
  if (a->is(Operation::exp)) return a->inputs[0];
  if (const Node t = link_of(a)) return log_inv_logit(t);
  if (const Node t = complemented_log(a)) return log_of_complement(t);
  // A column with one number in place of some rows shares the column's own logarithm.
  if (a->is(Operation::select) && a->inputs[1]->kind == Kind::column && !a->inputs[2]->is_vector())
    return select(a->inputs[0], log(a->inputs[1]), log(a->inputs[2]));
  const bool is_product = a->is(Operation::multiply);
  if (is_product || a->is(Operation::divide)) {
    const Node left = a->inputs[0];
    const Node right = a->inputs[1];
    if (left->is(Operation::exp) || right->is(Operation::exp)) {
      return is_product ? log(left) + log(right) : log(left) - log(right);
    }
  }
  return {};
}

Node simplify_log1p(Node a) {
  if (const Node t = complemented_logit(a)) return log_inv_logit(-t);
  if (a->is(Operation::expm1)) return a->inputs[0];
  if (a->is(Operation::negate) && a->inputs[0]->is(Operation::exp))
    return log1mexp(a->inputs[0]->inputs[0]);
  // log1p(-(1 - b)), which is the log of a failure whose chance is b
  if (a->is(Operation::negate) && a->inputs[0]->is(Operation::subtract) &&
      a->inputs[0]->inputs[0]->is_constant(1))
    return log(a->inputs[0]->inputs[1]);
  return {};
}

Node simplify_sum(Node a, Node b) {
  if (a->is_constant(0)) return b;
  if (b->is_constant(0)) return a;
  if (b->is(Operation::negate)) return a - b->inputs[0];
  return a->is(Operation::negate) ? b - a->inputs[0] : Node();
}

Node simplify_difference(Node a, Node b) {
  if (b->is_constant(0)) return a;
  if (a->is_constant(1) && link_of(b)) return inv_logit(-link_of(b));
  return b->is(Operation::negate) ? a + b->inputs[0] : Node();
}

/// Whether `a` is finite and not 0, and so neither masks another factor nor needs masking.
bool is_plain_factor(Node a) {
  const auto is_plain = [](Node x) {
    return x->is_constant() && std::isfinite(x->number) && x->number != 0;
  };
  if (a->is(Operation::negate)) a = a->inputs[0];
  return a->is(Operation::select) ? is_plain(a->inputs[1]) && is_plain(a->inputs[2]) : is_plain(a);
}

Node simplify_product(Operation operation, Node a, Node b) {
  if (a->is_constant(1)) return b;
  if (b->is_constant(1)) return a;
  if (a->is_constant(-1)) return -b;
  if (b->is_constant(-1)) return -a;
  if (operation == Operation::multiply) return {};
  if (a->is_constant(0)) return a;
  if (operation == Operation::absorb && b->is_constant(0)) return b;
  return is_plain_factor(a) || (operation == Operation::absorb && is_plain_factor(b)) ? a * b
                                                                                      : Node();
}

Node simplify_power(Node a, Node b) {
  if (!b->is_constant()) return {};
  if (b->number == 0) return a->graph->constant(1);
  if (b->number == 1) return a;
  if (b->number == 2) return a * a;
  if (b->number == 3) return a * a * a;
  if (b->number == 0.5) return sqrt(a);
  if (b->number == -1) return 1 / a;
  return {};
}

Node simplify_logic(bool is_and, Node a, Node b) {
  if (b->is_constant()) std::swap(a, b);
  if (!a->is_constant()) return a == b && a->is_logical ? a : Node();
  if ((a->number != 0) != is_and) return a->graph->constant(is_and ? 0 : 1);
  return b->is_logical ? b : Node();
}

Node simplify_select(Node condition, Node a, Node b) {
  if (condition->is_constant()) return condition->number != 0 ? a : b;
  if (a == b) return a;
  if (condition->is(Operation::logical_not)) return select(condition->inputs[0], b, a);
  if (condition->is_logical && a->is_constant(1) && b->is_constant(0)) return condition;
  // One costly function of the chosen argument, in place of two.
  if (a->kind == Kind::log_inv_logit && b->kind == Kind::log_inv_logit) {
    const Node t = a->inputs[0];
    const Node u = b->inputs[0];
    return log_inv_logit(u == -t ? t * select(condition, 1, -1) : select(condition, t, u));
  }
  return {};
}

/// A simpler node with the same value, or none.
Node simplify(Operation operation, NodeSpan operands) {
  const Node a = operands.front();
  const Node b = operands.back();
  switch (operation) {
    case Operation::negate: return a->is(Operation::negate) ? a->inputs[0] : Node();
    case Operation::abs: return a->is(Operation::negate) ? abs(a->inputs[0]) : Node();
    case Operation::log: return simplify_log(a);
    case Operation::log1p: return simplify_log1p(a);
    case Operation::logical_not:
      return a->is(Operation::logical_not) && a->inputs[0]->is_logical ? a->inputs[0] : Node();
    case Operation::add: return simplify_sum(a, b);
    case Operation::subtract: return simplify_difference(a, b);
    case Operation::multiply:
    case Operation::weigh:
    case Operation::absorb: return simplify_product(operation, a, b);
    case Operation::divide:
      if (b->is(Operation::exp) && b->is_vector()) return a * exp(-b->inputs[0]);
      return b->is_constant(1) ? a : Node();
    case Operation::power: return simplify_power(a, b);
    case Operation::logical_and: return simplify_logic(true, a, b);
    case Operation::logical_or: return simplify_logic(false, a, b);
    case Operation::select: return simplify_select(a, operands[1], b);
    case Operation::copy:
    case Operation::exp:
    case Operation::expm1:
    case Operation::log1pmx:
    case Operation::log10:
    case Operation::sqrt:
    case Operation::sin:
    case Operation::cos:
    case Operation::tan:
    case Operation::atan:
    case Operation::tanh:
    case Operation::floor:
    case Operation::ceil:
    case Operation::round:
    case Operation::lgamma:
    case Operation::digamma:
    case Operation::trigamma:
    case Operation::tetragamma:
    case Operation::min:
    case Operation::max:
    case Operation::equal:
    case Operation::less:
    case Operation::less_equal: break;
  }
  return {};
}

/// -p, log(p), log1p(-p) and 1 - p keep their digits for a constant p = inv_logit(t), as they do
/// for a p that varies. None for any other operation on constants.
Node fold_link(Operation operation, NodeSpan operands) {
  const Node p = operands.back();
  if (p->table.empty()) return {};
  if (operation == Operation::negate) return folded_link(-p->number, p->graph->node(p->table[0]));
  if (operation == Operation::log) return simplify_log(p);
  if (operation == Operation::log1p) return simplify_log1p(p);
  return operation == Operation::subtract ? simplify_difference(operands[0], p) : Node();
}

}  // namespace

Node apply(Operation operation, NodeSpan operands) {
  Graph& graph = *operands[0]->graph;
  if (std::ranges::all_of(operands, [](Node operand) { return operand->is_constant(); })) {
    if (const Node careful = fold_link(operation, operands)) return careful;
    std::array<double, 3> x{};
    std::ranges::transform(operands, x.begin(), [](Node operand) { return operand->number; });
    return graph.constant(compute(operation, x[0], x[1], x[2]));
  }
  if (const Node simpler = simplify(operation, operands)) return simpler;
  Nodes inputs(operands.begin(), operands.end());
  if (commutes(operation)) std::ranges::sort(inputs, ById());
  return graph.intern(
      {.kind = Kind::elementwise, .operation = operation, .inputs = std::move(inputs)});
}

Node apply(Operation operation, Node a) { return apply(operation, NodeSpan(&a, 1)); }

Node apply(Operation operation, Operand a, Operand b) {
  Graph& graph = *(a.node ? a.node : b.node)->graph;
  const std::array operands{node_of(a, graph), node_of(b, graph)};
  return apply(operation, NodeSpan(operands));
}

Node select(Node condition, Operand if_true, Operand if_false) {
  Graph& graph = *condition->graph;
  const std::array operands{condition, node_of(if_true, graph), node_of(if_false, graph)};
  return apply(Operation::select, NodeSpan(operands));
}

Node is_finite(Node a) { return less(abs(a), infinity); }

// inv_logit(a), inv_logit(-a) and their logarithms share one exponential, which cannot overflow.

Node inv_logit(Node a) {
  const Node tail = exp(-abs(a));
  const Node greater = 1 / (1 + tail);
  const Node lesser = tail * greater;
  const Node value = a->is(Operation::negate) ? select(less(a->inputs[0], 0), greater, lesser)
                                              : select(less(a, 0), lesser, greater);
  return a->is_constant() ? folded_link(value->number, a) : alias(Kind::inv_logit, a, value);
}

Node log_inv_logit(Node a) {
  const Node value = smaller(a, 0) - log1p(exp(-abs(a)));
  return a->is_constant() ? value : alias(Kind::log_inv_logit, a, value);
}

Node logit(Node p) { return log(p) - log1p(-p); }

/// Mächler 2012, "Accurately computing log(1 - exp(-|a|))".
Node log1mexp(Node a) {
  if (a->kind == Kind::log1mexp) return a->inputs[0];
  if (a->kind == Kind::log_tail) return log_tail(a->inputs[2], a->inputs[0]);
  const Node near_zero = less(-0.6931471805599453, a);
  const Node value = select(near_zero, unsimplified(Operation::log, -apply(Operation::expm1, a)),
                            unsimplified(Operation::log1p, -exp(a)));
  return a->is_constant() ? value : alias(Kind::log1mexp, a, value);
}

Node log_tail(Node own, Node opposite) {
  if (!own->has_parameters()) return own;
  own = broadcast(own, opposite->extent);
  return own->graph->intern({.kind = Kind::log_tail, .inputs = {own, own, opposite}});
}

/// The greatest term is taken out as a plain number, which leaves the derivatives as they are. A
/// term too small to count is masked, as its own derivatives may be infinite.
Node log_sum_exp(NodeSpan terms) {
  Node top = terms[0];
  for (const Node term : terms.subspan(1)) top = larger(top, term);
  top = frozen(top);
  Nodes parts;
  for (const Node term : terms) parts.push_back(select(less(-700, term - top), exp(term - top), 0));
  return select(equal(top, infinity), infinity, top + log(add_all(parts)));
}

Node refined(Node simple, Node careful) {
  return alias(Kind::refined, simple, broadcast(careful, simple->extent));
}

Node frozen(Node a) { return refined(a->graph->constant(0), a); }

Node broadcast(Node a, Extent extent) {
  if (a->is_vector() || extent == scalar) return a;
  return a->graph->intern({.kind = Kind::elementwise, .extent = extent, .inputs = {a}});
}

Node add_all(NodeSpan terms) {
  if (terms.size() == 1) return terms[0];
  const std::size_t half = (terms.size() + 1) / 2;
  const Node left = add_all(terms.first(half));
  return left + add_all(terms.subspan(half));
}

Node reduce(Kind kind, Node vector) {
  return vector->graph->intern({.kind = kind, .inputs = {vector}});
}

Node call(std::shared_ptr<const Kernel> kernel, Nodes inputs, Extent extent, std::uint32_t site) {
  Graph& graph = *inputs.at(0)->graph;
  if (kernel->is_random() ||
      !std::ranges::all_of(inputs, [](Node input) { return input->is_constant(); })) {
    return graph.intern({.kind = Kind::call,
                         .extent = extent,
                         .index = site,
                         .inputs = std::move(inputs),
                         .kernel = std::move(kernel)});
  }
  std::vector<const double*> numbers;
  for (const Node input : inputs) numbers.push_back(&input->number);
  const std::vector<std::uint32_t> strides(inputs.size(), 0);
  double value = not_a_number;
  kernel->evaluate({.size = sizeof(th_batch),
                    .rows = 1,
                    .input_count = static_cast<std::uint32_t>(inputs.size()),
                    .inputs = numbers.data(),
                    .strides = strides.data(),
                    .value = &value});
  return graph.constant(value);
}

}  // namespace thetahat::graph

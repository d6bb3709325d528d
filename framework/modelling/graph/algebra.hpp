// Arithmetic on nodes. Constants are folded, and an expression is rewritten only into one that is
// at least as accurate.
#pragma once

#include <functional>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// A node, or a number that becomes a constant in the graph of the other operands.
struct Operand {
  Operand(Node given) : node(given) {}
  Operand(double given) : number(given) {}

  Node node;
  double number = 0;
};

Node apply(Operation operation, NodeSpan operands);
Node apply(Operation operation, Node a);
Node apply(Operation operation, Operand a, Operand b);
Node select(Node condition, Operand if_true, Operand if_false);

inline Node operator-(Node a) { return apply(Operation::negate, a); }
inline Node operator+(Operand a, Operand b) { return apply(Operation::add, a, b); }
inline Node operator-(Operand a, Operand b) { return apply(Operation::subtract, a, b); }
inline Node operator*(Operand a, Operand b) { return apply(Operation::multiply, a, b); }
inline Node operator/(Operand a, Operand b) { return apply(Operation::divide, a, b); }

inline Node exp(Node a) { return apply(Operation::exp, a); }
inline Node log(Node a) { return apply(Operation::log, a); }
inline Node log1p(Node a) { return apply(Operation::log1p, a); }
inline Node sqrt(Node a) { return apply(Operation::sqrt, a); }
inline Node abs(Node a) { return apply(Operation::abs, a); }
inline Node floor(Node a) { return apply(Operation::floor, a); }
inline Node ceil(Node a) { return apply(Operation::ceil, a); }
inline Node smaller(Operand a, Operand b) { return apply(Operation::min, a, b); }
inline Node larger(Operand a, Operand b) { return apply(Operation::max, a, b); }
inline Node weigh(Operand weight, Operand value) { return apply(Operation::weigh, weight, value); }
inline Node absorb(Operand a, Operand b) { return apply(Operation::absorb, a, b); }

inline Node equal(Operand a, Operand b) { return apply(Operation::equal, a, b); }
inline Node less(Operand a, Operand b) { return apply(Operation::less, a, b); }
inline Node at_most(Operand a, Operand b) { return apply(Operation::less_equal, a, b); }
inline Node negation(Node a) { return apply(Operation::logical_not, a); }
inline Node both(Node a, Node b) { return apply(Operation::logical_and, a, b); }
inline Node either(Node a, Node b) { return apply(Operation::logical_or, a, b); }
/// Either condition may be none, and is then left out.
inline Node both_if_any(Node a, Node b) { return !a ? b : !b ? a : both(a, b); }
inline Node either_if_any(Node a, Node b) { return !a ? b : !b ? a : either(a, b); }
Node is_finite(Node a);

Node inv_logit(Node a);
Node log_inv_logit(Node a);
Node logit(Node p);
Node log1mexp(Node a);
/// The log probability `own`, whose log1mexp is `opposite`. So a probability that rounds to 1 still
/// has a complement.
Node log_tail(Node own, Node opposite);
/// log(exp(a) + exp(b) + ...), which neither overflows nor underflows. A term may be -infinity.
Node log_sum_exp(NodeSpan terms);

/// The value of `careful` with the derivatives of `simple`.
Node refined(Node simple, Node careful);
/// The value of `a` with no derivatives.
Node frozen(Node a);

/// `a` itself if `a` is a vector, else a vector of copies.
Node broadcast(Node a, Extent extent);

/// The sum of one or more terms, in a balanced tree.
Node add_all(NodeSpan terms);

/// Kind::sum, mean, least or greatest of a vector.
Node reduce(Kind kind, Node vector);

/// elements[index], kept in a form whose derivatives are cheap even for many elements.
Node pick(NodeSpan elements, Node index);

/// A random kernel gives a vector of `extent` even if its inputs are single numbers.
Node call(std::shared_ptr<const Kernel> kernel, Nodes inputs, Extent extent = scalar,
          std::uint32_t site = 0);

/// `roots` built again, with replacement(node) in place of each node for which that is not null.
Nodes substitute(NodeSpan roots, const std::function<Node(Node)>& replacement);

}  // namespace thetahat::graph

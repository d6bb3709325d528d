#include "modelling/distributions/functions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "modelling/distributions/numerical.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

/// A distribution function, given its limits below and above the support.
template <class Inside>
Node between_ends(const Distribution& distribution, Node x, double below, double above,
                  Inside inside) {
  const auto [lower, upper] = distribution.support();
  const bool discrete = distribution.is_discrete();
  const Node value = inside(discrete ? floor(x) : x);
  return select(discrete ? less(x, lower) : at_most(x, lower), below,
                select(at_most(upper, x), above, value));
}

/// The quantile q solves F(q) = p. Two Newton steps q - (F(q) - p)/f from the answer, with the
/// density f held fixed, have the first and second derivatives of q (Griewank and Walther 2008,
/// chapter 15). Each tail is solved on its own log scale.
Node with_implicit_derivatives(const Distribution& distribution, Node p, Node value) {
  const Node answer = frozen(value);
  const Node is_low = less(p, 0.5);
  const Node log_tail = select(is_low, log(p), log1p(-p));
  const Node step = frozen(exp(log_tail - distribution.log_density(answer)));
  Node q = answer;
  for (int order = 0; order < 2; ++order) {
    const Node miss =
        select(is_low, distribution.log_cdf(q) - log_tail, log_tail - distribution.log_survival(q));
    q = refined(q - step * miss, answer);
  }
  return q;
}

/// log(exp(a) - exp(b)), or -infinity if that is not positive.
Node log_difference(Node a, Node b) {
  return select(at_most(a, b), -infinity, a + log1mexp(b - a));
}

/// Where the tails at the two ends agree to five digits, their difference has few digits left.
/// Unless the density is far from even, the midpoint rule is then good to eleven digits.
Node unless_narrow(const Distribution& distribution, Node lower, Node upper, Node log_tail,
                   Node difference) {
  const Node width = upper - lower;
  const Node height = log_density(distribution, lower + 0.5 * width);
  const Node is_even = less(abs(log_density(distribution, lower) - height), 1e-4);
  const Node is_narrow = both(less(0, width), less(difference, log_tail + std::log(1e-5)));
  return select(both(is_narrow, is_even), height + log(width), difference);
}

void require_formula(const Distribution& distribution, const std::string& what) {
  if (distribution.length() == 0) return;
  throw Unsupported(distribution.name() + " has no formula for " + what);
}

Nodes unbounded_sample(const Distribution& distribution, Draws& draws) {
  if (Nodes draw = distribution.sample(draws); !draw.empty()) return draw;
  require_formula(distribution, "a draw");
  const Node p = draws.next(distribution.graph(), graph::Kind::uniform);
  const Node exact = distribution.quantile(p);
  return {exact ? exact : numerical_quantile(distribution, p)};
}

/// Whether a draw, beyond the `arguments` that it reads, has a step that can overflow. Sums,
/// products and logarithms of uniform and normal draws do not, and so need no check.
bool may_overflow(Node draw, const Nodes& arguments) {
  using Operation = numerics::Operation;
  const Nodes given = graph::reachable(arguments);
  const std::set<Node, graph::ById> earlier(given.begin(), given.end());
  return std::ranges::any_of(graph::reachable({&draw, 1}), [&](Node step) {
    if (!step->is_random || earlier.contains(step)) return false;
    if (step->kind == graph::Kind::call) return true;
    return step->is(Operation::exp) || step->is(Operation::expm1) || step->is(Operation::power) ||
           (step->is(Operation::divide) && step->inputs[1]->is_random);
  });
}

/// An infinity is in no support, so a draw that overflows becomes the greatest finite number.
Node off_infinity(const Distribution& distribution, Node draw) {
  constexpr double greatest = std::numeric_limits<double>::max();
  const auto [lower, upper] = distribution.support();
  if (lower->is_constant(-infinity)) draw = larger(draw, -greatest);
  return upper->is_constant() && upper->number < infinity ? draw : smaller(draw, greatest);
}

}  // namespace

Node log_density(const Distribution& distribution, Node x) {
  const auto [lower, upper] = distribution.support();
  Node inside = both(both(at_most(lower, x), at_most(x, upper)), is_finite(x));
  if (distribution.is_discrete()) inside = both(inside, equal(x, floor(x)));
  return select(inside, distribution.log_density(x), select(equal(x, x), -infinity, not_a_number));
}

Node log_cdf(const Distribution& distribution, Node x) {
  return between_ends(distribution, x, -infinity, 0,
                      [&](Node at) { return distribution.log_cdf(at); });
}

Node log_survival(const Distribution& distribution, Node x) {
  return between_ends(distribution, x, 0, -infinity,
                      [&](Node at) { return distribution.log_survival(at); });
}

Node log_at_least(const Distribution& distribution, Node x) {
  return log_survival(distribution, distribution.is_discrete() ? ceil(x) - 1 : x);
}

Node log_between(const Distribution& distribution, Node lower, Node upper) {
  if (upper->is_constant(infinity)) return log_at_least(distribution, lower);
  if (lower->is_constant(-infinity)) return log_cdf(distribution, upper);
  if (const Node own = distribution.log_between(lower, upper)) return own;

  // The difference is taken in the smaller tail, where it keeps its digits.
  const Node before = distribution.is_discrete() ? ceil(lower) - 1 : lower;
  const Node from_lower = log_survival(distribution, before);
  const Node up_to_upper = log_cdf(distribution, upper);
  const Node is_high = less(from_lower, up_to_upper);
  const Node tail = select(is_high, from_lower, up_to_upper);
  const Node excess =
      select(is_high, log_survival(distribution, upper), log_cdf(distribution, before));
  const Node difference = log_difference(tail, excess);
  return distribution.is_discrete() ? difference
                                    : unless_narrow(distribution, lower, upper, tail, difference);
}

Node quantile(const Distribution& distribution, Node p) {
  Node value = distribution.quantile(p);
  if (!value) value = numerical_quantile(distribution, p);
  if (value->has_parameters()) {
    value = distribution.is_discrete() ? frozen(value)
                                       : with_implicit_derivatives(distribution, p, value);
  }
  const auto [lower, upper] = distribution.support();
  const Node first = distribution.is_discrete() ? ceil(lower) : lower;
  const Node last = distribution.is_discrete() ? floor(upper) : upper;
  const Node at_ends = select(equal(p, 0), first, select(equal(p, 1), last, not_a_number));
  return select(both(less(0, p), less(p, 1)), value, at_ends);
}

Node sample(const Distribution& distribution, Draws& draws) {
  return joint_sample(distribution, draws)[0];
}

Node joint_log_density(const Distribution& distribution, NodeSpan x) {
  return distribution.length() == 0 ? log_density(distribution, x[0])
                                    : distribution.joint_log_density(x);
}

Nodes joint_sample(const Distribution& distribution, Draws& draws) {
  Nodes sample = unbounded_sample(distribution, draws);
  if (distribution.is_discrete()) return sample;
  const bool can_be_infinite = may_overflow(sample[0], distribution.operands());
  for (Node& draw : sample) {
    draw = distribution.off_open_ends(can_be_infinite ? off_infinity(distribution, draw) : draw);
  }
  return sample;
}

Nodes mean(const Distribution& distribution) {
  if (Nodes exact = distribution.mean(); !exact.empty()) return exact;
  require_formula(distribution, "its mean");
  return {expectation(distribution, {}, [](const Distribution&, NodeSpan, Node x) { return x; })};
}

Nodes variance(const Distribution& distribution) {
  if (Nodes exact = distribution.variance(); !exact.empty()) return exact;
  require_formula(distribution, "its variance");
  const Node centre = mean(distribution)[0];
  const Node spread = expectation(
      distribution, {centre},
      [](const Distribution&, NodeSpan at, Node x) { return (x - at[0]) * (x - at[0]); });
  return {select(equal(abs(centre), infinity), infinity, spread)};
}

Node entropy(const Distribution& distribution) {
  if (const Node exact = distribution.entropy()) return exact;
  require_formula(distribution, "its entropy");
  return expectation(distribution, {}, [](const Distribution& own, NodeSpan, Node x) {
    return -log_density(own, x);
  });
}

Node kl(const Distribution& p, const Distribution& q) {
  if (p.is_discrete() != q.is_discrete()) {
    throw Unsupported("kl needs two discrete distributions, or two continuous ones");
  }
  if (p.length() != q.length()) throw Unsupported("kl needs two outcomes of the same length");
  if (const Node exact = p.kl(q)) return exact;
  require_formula(p, "kl from " + q.name());
  const Node integral =
      expectation(p, q.operands(), [&q](const Distribution& own, NodeSpan at, Node x) {
        return log_density(own, x) - log_density(*q.with_operands(own.graph(), at), x);
      });
  const Support ours = p.support();
  const Support theirs = q.support();
  return select(either(less(ours.lower, theirs.lower), less(theirs.upper, ours.upper)), infinity,
                larger(integral, 0));
}

Node careful_tail(Node log_tail, Node opposite) {
  return refined(log_tail, select(less(opposite, log_tail), log1mexp(opposite), log_tail));
}

void require_single_outcome(const Distribution& distribution, const std::string& user) {
  if (distribution.length() == 0) return;
  throw Unsupported(user + " needs a distribution of one number, but " + distribution.name() +
                    " has several outcomes");
}

Node has_support(const Distribution& distribution) {
  const auto [lower, upper] = distribution.support();
  return distribution.is_discrete() ? at_most(lower, upper) : less(lower, upper);
}

Node checked(const Distribution& distribution, Node value) {
  return checked(distribution, Nodes{value})[0];
}

Nodes checked(const Distribution& distribution, Nodes values) {
  Node valid = has_support(distribution);
  for (const Argument& argument : distribution.arguments()) valid = both(valid, is_valid(argument));
  for (const DistributionPointer& part : distribution.parts())
    valid = both(valid, has_support(*part));
  for (Node& value : values) value = select(valid, value, not_a_number);
  return values;
}

}  // namespace thetahat::distributions

#include "modelling/distributions/tails.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "modelling/distributions/functions.hpp"

namespace thetahat::distributions {
namespace {

/// Doubles as integers in the same order, so that bisection ends in 64 steps at any scale.
std::int64_t rank_of(double x) {
  const auto magnitude = std::bit_cast<std::int64_t>(std::abs(x));
  return x < 0 ? -magnitude : magnitude;
}

double with_rank(std::int64_t rank) {
  return std::copysign(std::bit_cast<double>(std::abs(rank)), static_cast<double>(rank));
}

}  // namespace

Tails::Tails(graph::Evaluator& evaluator, const Distribution& distribution, Node x)
    : x_(&evaluator.parameters().back()),
      ends_(&evaluator.compile(Nodes{checked(distribution, distribution.support().lower),
                                     distribution.support().upper})),
      below_(&evaluator.compile(Nodes{log_cdf(distribution, x)})),
      above_(&evaluator.compile(Nodes{log_survival(distribution, x)})) {}

bool Tails::load() {
  ends_->run();
  return !std::isnan(lower());
}

double Tails::quantile(double below, double above) {
  return quantile_of_tail(std::log(below <= above ? below : above), below > above);
}

double Tails::quantile_of_tail(double log_tail, bool is_upper) {
  graph::Tape& tail = is_upper ? *above_ : *below_;
  std::int64_t low = rank_of(lower()) - 1;
  std::int64_t high = rank_of(upper());
  while (low + 1 < high) {
    const std::int64_t middle = std::midpoint(low, high);
    *x_ = with_rank(middle);
    tail.run();
    const bool is_enough = is_upper ? tail.number(0) <= log_tail : tail.number(0) >= log_tail;
    (is_enough ? high : low) = middle;
  }
  return with_rank(high);
}

}  // namespace thetahat::distributions

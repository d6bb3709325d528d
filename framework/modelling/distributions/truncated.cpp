#include "modelling/distributions/truncated.hpp"

#include "modelling/distributions/censored.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/mixture.hpp"
#include "modelling/distributions/modified.hpp"
#include "modelling/distributions/numerical.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

Node higher_end(Node a, Node b) {
  return a->is_constant(-infinity) ? b : b->is_constant(-infinity) ? a : larger(a, b);
}

Node lower_end(Node a, Node b) {
  return a->is_constant(infinity) ? b : b->is_constant(infinity) ? a : smaller(a, b);
}

class Truncated final : public Modified {
 public:
  Truncated(DistributionPointer inner, Node lower, Node upper)
      : Modified(std::move(inner)), lower_(lower), upper_(upper) {}

  std::string name() const override { return "truncated " + inner().name(); }

  std::vector<Argument> arguments() const override {
    std::vector<Argument> all = inner().arguments();
    for (const Argument& bound : truncation_bounds(lower_, upper_)) all.push_back(bound);
    return all;
  }

  DistributionPointer with_operands(Graph& other, NodeSpan operands) const override {
    const std::size_t inner_count = operands.size() - 2;
    return make_truncated(inner().with_operands(other, operands.first(inner_count)),
                          operands[inner_count], operands.back());
  }

  Support support() const override {
    const Support whole = inner().support();
    return {higher_end(whole.lower, is_discrete() ? ceil(lower_) : lower_),
            lower_end(whole.upper, is_discrete() ? floor(upper_) : upper_)};
  }

  Node log_density(Node x) const override { return inner().log_density(x) - log_kept(); }
  Node log_cdf(Node x) const override { return careful_tail(log_up_to(x), log_beyond(x)); }
  Node log_survival(Node x) const override { return careful_tail(log_beyond(x), log_up_to(x)); }

  Node log_between(Node from, Node to) const override {
    return distributions::log_between(inner(), higher_end(from, lower_), lower_end(to, upper_)) -
           log_kept();
  }

  Node quantile(Node p) const override { return inverse_cdf(p, 1e-4 / smaller(p, 1 - p)); }

  Nodes sample(Draws& draws) const override {
    if (const auto* mixture = dynamic_cast<const Mixture*>(&inner())) {
      return distributed_over(*mixture).sample(draws);
    }
    return {inverse_cdf(draws.next(graph(), graph::Kind::uniform), graph().constant(1e-6))};
  }

  // A mixture's moments come from its components', each of whose tails falls as one power.
  Nodes mean() const override {
    const auto* mixture = dynamic_cast<const Mixture*>(&inner());
    return mixture != nullptr ? distributed_over(*mixture).mean() : Nodes();
  }
  Nodes variance() const override {
    const auto* mixture = dynamic_cast<const Mixture*>(&inner());
    return mixture != nullptr ? distributed_over(*mixture).variance() : Nodes();
  }

  RowLogLikelihood row_log_likelihood(NodeSpan x) const override {
    RowLogLikelihood row = inner().row_log_likelihood(x);
    row.log_likelihood = row.log_likelihood - log_kept();
    row.confine(x[0], lower_, true, false);
    row.confine(x[0], upper_, false, false);
    return row;
  }

  Nodes start(NodeSpan x, const graph::Rows& rows, std::size_t attempt) const override {
    Nodes estimates = inner().start(x, rows, attempt);
    const Node least = rows.least(x[0]);
    const Node greatest = rows.greatest(x[0]);
    // A bound beyond the support would not matter, and so could never be found.
    const auto margin = [&](Node extreme, Node end) {
      const Node usual = 0.01 * (greatest - least);
      return end->has_parameters() ? usual : smaller(usual, 0.5 * abs(end - extreme));
    };
    const Support whole = inner().support();
    estimates.push_back(least - margin(least, whole.lower));
    estimates.push_back(greatest + margin(greatest, whole.upper));
    return estimates;
  }

 private:
  /// log P(lower <= X <= upper); NaN if that probability is 0, as there is then no distribution.
  Node log_kept() const {
    const Node mass = distributions::log_between(inner(), lower_, upper_);
    return select(less(-infinity, mass), mass, not_a_number);
  }

  Node log_up_to(Node x) const {
    return distributions::log_between(inner(), lower_, x) - log_kept();
  }

  Node log_beyond(Node x) const {
    return distributions::log_between(inner(), is_discrete() ? x + 1 : x, upper_) - log_kept();
  }

  /// The whole distribution's quantile at P(X < lower) + p * kept. That sum loses the digits of p
  /// unless the kept mass is at least `least_fraction` of the sum. Other rows are solved by search:
  /// in the whole distribution's smaller tail if that keeps the digits, and else in the truncated
  /// distribution's.
  Node inverse_cdf(Node p, Node least_fraction) const {
    const Node kept = log_kept();
    const Node before = distributions::log_cdf(inner(), is_discrete() ? ceil(lower_) - 1 : lower_);
    const Node after = distributions::log_survival(inner(), upper_);
    const Node level = exp(before) + p * exp(kept);
    const Node direct = inner().quantile(level);
    const Node is_direct = direct ? both(both(less(1e-300, level), less(level, 1)),
                                         at_most(least_fraction * level, exp(kept)))
                                  : graph().constant(0);
    const Node below = log_sum_exp(std::array{before, log(p) + kept});
    const Node above = log_sum_exp(std::array{after, log1p(-p) + kept});
    const Node is_in_tail = at_most(log(least_fraction) + smaller(below, above), kept);

    // A search costs nothing on the rows where it is given NaN.
    const auto where = [&](Node is_wanted, Node x) {
      return select(both(negation(is_direct), is_wanted), x, not_a_number);
    };
    const Node searched =
        select(is_in_tail, numerical_quantile(inner(), where(is_in_tail, below), above),
               numerical_quantile(*this, where(negation(is_in_tail), p)));
    const auto [lower, upper] = support();
    return higher_end(lower,
                      lower_end(direct ? select(is_direct, direct, searched) : searched, upper));
  }

  /// This distribution as a mixture of truncated components, which is far quicker to draw from.
  Mixture distributed_over(const Mixture& mixture) const {
    Nodes shares = mixture.shares();
    std::vector<DistributionPointer> components = mixture.parts();
    for (std::size_t k = 0; k < shares.size(); ++k) {
      shares[k] = weigh(
          shares[k], exp(distributions::log_between(*components[k], lower_, upper_) - log_kept()));
      components[k] = make_truncated(components[k], lower_, upper_);
    }
    return {shares, components};
  }

  Node lower_, upper_;
};

}  // namespace

DistributionPointer make_truncated(const DistributionPointer& inner, Node lower, Node upper) {
  return beneath_censoring(inner, [&](DistributionPointer whole) {
    require_single_outcome(*whole, "truncated");
    return std::make_shared<Truncated>(std::move(whole), lower, upper);
  });
}

std::vector<Argument> truncation_bounds(Node lower, Node upper) {
  return {{"lower of truncated", Domain::bound, {lower}},
          {"upper of truncated", Domain::bound, {upper}}};
}

}  // namespace thetahat::distributions

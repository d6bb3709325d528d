#include "modelling/distributions/mixture.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {

Mixture::Mixture(Nodes weights, std::vector<DistributionPointer> components)
    : Distribution(components[0]->graph()),
      weights_(std::move(weights)),
      components_(std::move(components)) {
  const Distribution& first = *components_[0];
  for (const DistributionPointer& other : components_) {
    const auto refuse = [&](const std::string& reason) {
      throw Unsupported("cannot mix " + first.name() + " with " + other->name() + ": " + reason);
    };
    if (other->length() != first.length()) refuse("their outcomes differ in length");
    if (other->is_discrete() != first.is_discrete()) {
      refuse("a probability and a density do not add; model the two kinds of row apart");
    }
  }
}

Nodes Mixture::shares() const {
  return weights_.size() == components_.size() ? weights_ : Nodes{weights_[0], 1 - weights_[0]};
}

std::string Mixture::name() const {
  std::vector<std::string> names;
  for (const DistributionPointer& component : components_) names.push_back(component->name());
  return "mixture of " + text::list_of(names);
}

std::vector<Argument> Mixture::arguments() const {
  std::vector<Argument> all{weights_.size() == components_.size()
                                ? Argument{"weights of mixture", Domain::simplex, weights_}
                                : Argument{"weight of mixture", Domain::probability, weights_}};
  for (const DistributionPointer& component : components_) {
    for (const Argument& argument : component->arguments()) all.push_back(argument);
  }
  return all;
}

DistributionPointer Mixture::with_operands(Graph& other, NodeSpan operands) const {
  std::size_t next = weights_.size();
  std::vector<DistributionPointer> components;
  for (const DistributionPointer& component : components_) {
    const std::size_t count = component->operands().size();
    components.push_back(component->with_operands(other, operands.subspan(next, count)));
    next += count;
  }
  return std::make_shared<Mixture>(Nodes(operands.begin(), operands.begin() + weights_.size()),
                                   std::move(components));
}

Support Mixture::support() const {
  Support hull = components_[0]->support();
  for (const DistributionPointer& component : components_) {
    const auto [lower, upper] = component->support();
    if (lower != hull.lower && !hull.lower->is_constant(-infinity)) {
      hull.lower = lower->is_constant(-infinity) ? lower : smaller(hull.lower, lower);
    }
    if (upper != hull.upper && !hull.upper->is_constant(infinity)) {
      hull.upper = upper->is_constant(infinity) ? upper : larger(hull.upper, upper);
    }
  }
  return hull;
}

Node Mixture::log_weighted_sum(Nodes logs) const {
  for (std::size_t k = 0; k < logs.size(); ++k) {
    const Node log_share = k < weights_.size() ? log(weights_[k]) : log1p(-weights_[0]);
    logs[k] = log_share->is_constant(-infinity) ? log_share : log_share + logs[k];
  }
  return log_sum_exp(logs);
}

template <class Term>
Node Mixture::log_average(Term term) const {
  Nodes logs;
  for (const DistributionPointer& component : components_) logs.push_back(term(*component));
  return log_weighted_sum(std::move(logs));
}

Node Mixture::joint_log_density(NodeSpan x) const {
  return log_average([&](const Distribution& d) { return distributions::joint_log_density(d, x); });
}

Node Mixture::log_cdf(Node x) const {
  const Node below =
      log_average([&](const Distribution& d) { return distributions::log_cdf(d, x); });
  return careful_tail(
      below, log_average([&](const Distribution& d) { return distributions::log_survival(d, x); }));
}

Node Mixture::log_survival(Node x) const {
  const Node below =
      log_average([&](const Distribution& d) { return distributions::log_cdf(d, x); });
  return careful_tail(
      log_average([&](const Distribution& d) { return distributions::log_survival(d, x); }), below);
}

/// Between two modes the mixture's own tails are both near a half, and their difference is lost.
Node Mixture::log_between(Node lower, Node upper) const {
  return log_average(
      [&](const Distribution& d) { return distributions::log_between(d, lower, upper); });
}

Node Mixture::outcome_sum() const {
  const Node sum = components_[0]->outcome_sum();
  const auto agrees = [&](const DistributionPointer& other) { return other->outcome_sum() == sum; };
  return std::ranges::all_of(components_, agrees) ? sum : Node();
}

Nodes Mixture::sample(Draws& draws) const {
  const Node u = draws.next(graph(), graph::Kind::uniform);
  const Nodes share = shares();
  Nodes chosen = joint_sample(*components_[0], draws);
  Node passed = share[0];
  for (std::size_t k = 1; k < components_.size(); ++k) {
    const Nodes draw = joint_sample(*components_[k], draws);
    // Rounding must not leave room for a last component whose share is 0.
    const Node is_reached = both(at_most(passed, u), less(0, share[k]));
    for (std::size_t i = 0; i < draw.size(); ++i)
      chosen[i] = select(is_reached, draw[i], chosen[i]);
    passed = passed + share[k];
  }
  return chosen;
}

Nodes Mixture::mean() const {
  const Nodes share = shares();
  Nodes total(std::max<std::size_t>(length(), 1), graph().constant(0));
  for (std::size_t k = 0; k < components_.size(); ++k) {
    const Nodes own = distributions::mean(*components_[k]);
    for (std::size_t i = 0; i < own.size(); ++i) total[i] = total[i] + weigh(share[k], own[i]);
  }
  return total;
}

/// The law of total variance: the variance within components plus the variance between components.
Nodes Mixture::variance() const {
  const Nodes share = shares();
  const Nodes centre = mean();
  Nodes total(triangle_size(centre.size()), graph().constant(0));
  for (std::size_t k = 0; k < components_.size(); ++k) {
    const Nodes own = distributions::mean(*components_[k]);
    const Nodes within = distributions::variance(*components_[k]);
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        const std::size_t place = triangle_place(i, j);
        const Node between = (own[i] - centre[i]) * (own[j] - centre[j]);
        const Node spread =
            select(equal(within[place], infinity), infinity, within[place] + between);
        total[place] = total[place] + weigh(share[k], spread);
      }
    }
  }
  return total;
}

RowLogLikelihood Mixture::row_log_likelihood(NodeSpan x) const {
  std::vector<RowLogLikelihood> by_component;
  Nodes logs;
  Node possible = graph().constant(0);
  for (const DistributionPointer& component : components_) {
    const RowLogLikelihood& own = by_component.emplace_back(component->row_log_likelihood(x));
    logs.push_back(select(own.possible, own.log_likelihood, -infinity));
    possible = either(possible, own.possible);
  }
  RowLogLikelihood row{log_weighted_sum(logs), possible};

  // A component's support need hold only the rows that no other component could explain.
  for (const RowLogLikelihood& own : by_component) {
    for (SupportLimit limit : own.limits) {
      for (const RowLogLikelihood& other : by_component) {
        if (&other == &own) continue;
        limit.rows = select(other.possible, limit.is_lower_end ? infinity : -infinity, limit.rows);
      }
      row.limits.push_back(limit);
    }
  }
  return row;
}

}  // namespace thetahat::distributions

#include "modelling/model/constraints/prior_constraints.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "modelling/distributions/lkj.hpp"

namespace thetahat::model {
namespace {

bool are_same_prior(const distributions::Distribution& a, const distributions::Distribution& b) {
  const auto are_same_part = [](const auto& x, const auto& y) { return are_same_prior(*x, *y); };
  return a.length() == 0 && a.name() == b.name() && a.operands() == b.operands() &&
         std::ranges::equal(a.parts(), b.parts(), are_same_part);
}

}  // namespace

bool has_lkj_prior(const compiler::Covariance& matrix,
                   const std::vector<Observation>& prior_terms) {
  return std::ranges::any_of(prior_terms, [&](const Observation& term) {
    return is_lkj(*term.distribution) && term.outcome->index == matrix[0];
  });
}

std::optional<double> log_mass_in_order(const std::vector<Observation>& prior_terms,
                                        const std::vector<compiler::Parameter>& parameters) {
  std::vector<const distributions::Distribution*> priors(parameters.size());
  for (const Observation& term : prior_terms) {
    for (const Node outcome : term.outcomes()) priors[outcome->index] = term.distribution.get();
  }
  std::map<std::uint32_t, std::uint32_t> next_above;
  std::set<std::uint32_t> has_one_below;
  for (std::uint32_t i = 0; i < parameters.size(); ++i) {
    const compiler::Parameter& own = parameters[i];
    for (const bool is_lower : {true, false}) {
      const Node end = is_lower ? own.dependent_lower : own.dependent_upper;
      if (!end || end == (is_lower ? priors[i]->support().lower : priors[i]->support().upper))
        continue;
      if (end->kind != graph::Kind::parameter) return std::nullopt;
      const graph::Bounds other = parameters[end->index].bounds;
      const auto [low, high] = is_lower ? std::pair(end->index, i) : std::pair(i, end->index);
      if (!are_same_prior(*priors[low], *priors[high]) || !other.within(own.bounds) ||
          !own.bounds.within(other) || !next_above.emplace(low, high).second ||
          !has_one_below.insert(high).second) {
        return std::nullopt;
      }
    }
  }
  double log_mass = 0;
  for (const auto& pair : next_above) {
    if (has_one_below.contains(pair.first)) continue;
    int length = 1;
    for (std::uint32_t i = pair.first; next_above.contains(i); i = next_above.at(i))
      log_mass -= std::log(++length);
  }
  return log_mass;
}

}  // namespace thetahat::model

#include "inference/posterior/trial_values.hpp"

#include <algorithm>

#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::posterior {
namespace {

void add_trial_quantiles(const distributions::Distribution& prior, Nodes& values) {
  for (const distributions::DistributionPointer& part : prior.parts())
    add_trial_quantiles(*part, values);
  if (!prior.parts().empty() || prior.length() > 0) return;
  try {
    for (const double z : {0.0, -1.0, 1.0, -2.0, 2.0, -4.0, 4.0})
      values.push_back(quantile(prior, prior.graph().constant(numerics::normal_cdf(z))));
  } catch (const distributions::Unsupported&) {
    return;  // A family without a distribution function suggests nothing.
  }
}

/// The columns x for which the likelihood has x - t or x < t, either way round.
Nodes columns_compared_with(std::uint32_t parameter, const model::Model& model) {
  using numerics::Operation;
  Nodes summands, columns;
  for (const graph::Summation& term : model.likelihood) summands.push_back(term.summand);
  for (const Node node : graph::reachable(summands)) {
    if (!node->is(Operation::subtract) && !node->is(Operation::less) &&
        !node->is(Operation::less_equal)) {
      continue;
    }
    for (const std::size_t side : {0, 1}) {
      const Node own = node->inputs[side];
      const Node other = node->inputs[1 - side];
      if (own->kind == graph::Kind::parameter && own->index == parameter &&
          other->extent == per_row && !other->has_parameters() &&
          std::ranges::count(columns, other) == 0) {
        columns.push_back(other);
      }
    }
  }
  return columns;
}

}  // namespace

/// Under centring the prior is on the working parameter less a shift, which joins the quantiles.
TrialValues::Compiled TrialValues::compile(std::uint32_t parameter) {
  Nodes values;
  for (const model::Observation& statement : model_.prior_terms) {
    const Node own = statement.outcome;
    if (own->kind != graph::Kind::parameter || own->index != parameter) continue;
    Nodes quantiles{own};
    add_trial_quantiles(*statement.distribution, quantiles);
    quantiles = model_.centring.to_working(quantiles);
    for (std::size_t k = 1; k < quantiles.size(); ++k)
      values.push_back(quantiles[0] == own ? quantiles[k] : quantiles[k] + (own - quantiles[0]));
  }
  const std::size_t quantiles = values.size();
  for (const Node column : columns_compared_with(parameter, model_)) values.push_back(column);
  return {&evaluator_.compile(values), quantiles, values.size() - quantiles};
}

std::vector<double> TrialValues::of(std::uint32_t parameter, std::size_t room) {
  if (!compiled_.contains(parameter)) compiled_.emplace(parameter, compile(parameter));
  const auto [tape, quantiles, columns] = compiled_.at(parameter);
  tape->run();
  std::vector<double> values;
  for (std::size_t k = 0; k < std::min(quantiles, room); ++k) values.push_back(tape->number(k));
  const std::size_t rows = evaluator_.data().rows;
  const std::size_t each = columns == 0 ? 0 : std::min(rows, (room - values.size()) / columns);
  for (std::size_t k = 0; k < columns; ++k) {
    for (std::size_t i = 0; i < each; ++i)
      values.push_back(tape->result(quantiles + k)[i * rows / each]);
  }
  return values;
}

std::vector<std::uint8_t> prior_kinds(const model::Model& model) {
  std::vector<std::uint8_t> kinds(model.parameters.size(), TH_PRIOR_FLAT);
  for (const model::Observation& statement : model.prior_terms) {
    for (const std::uint32_t i : graph::parameters_of(statement.outcomes()))
      kinds[i] = TH_PRIOR_STATED;
  }
  for (const auto& [singles, vectors] : model.prior_outline.hierarchy) {
    for (const model::Nested& nested : singles) kinds[nested.parameter] = TH_PRIOR_NESTED;
    for (const model::NestedVector& nested : vectors) {
      for (const std::uint32_t i : nested.parameters) kinds[i] = TH_PRIOR_NESTED;
    }
  }
  return kinds;
}

}  // namespace thetahat::posterior

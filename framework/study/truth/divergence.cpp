#include "study/truth/divergence.hpp"

#include <algorithm>

#include "modelling/distributions/censored.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"
#include "study/truth/true_model.hpp"

namespace thetahat::truth {
namespace {

bool has_random_covariate(const distributions::Distribution& distribution,
                          const scenario::ScenarioData& data) {
  return std::ranges::any_of(scenario::slots_in(distribution.operands()),
                             [&](std::size_t slot) { return data.is_random_by_row(slot); });
}

auto draw_of(const model::Observation& observation, const TrueModel& truth) {
  return std::ranges::find_if(truth.conditionals, [&](const model::Observation& conditional) {
    return conditional.outcome == observation.outcome &&
           conditional.further_outcomes == observation.further_outcomes;
  });
}

}  // namespace

Node divergence_from_truth(const std::vector<model::Observation>& likelihood,
                           const scenario::ScenarioData& data, const compiler::Compiler& compiler) {
  if (likelihood.empty()) return {};
  const std::optional<TrueModel> truth = true_model(data, compiler.graph(), compiler.registry());
  if (!truth) return {};
  Nodes terms;
  for (const model::Observation& observation : likelihood) {
    const auto simulated = draw_of(observation, *truth);
    const distributions::Distribution& fitted = *observation.distribution;
    if (simulated == truth->conditionals.end() ||
        graph::any_reads_other_rows(observation.nodes()) ||
        has_random_covariate(*simulated->distribution, data) ||
        has_random_covariate(fitted, data)) {
      return {};
    }
    const Node divergence = simulated->distribution->kl(fitted);
    if (!divergence) return {};
    terms.push_back(checked(fitted, divergence));
  }
  return compiler.rows({}).average(add_all(terms));
}

Node log_ratio_to_truth(const std::vector<model::Observation>& likelihood,
                        const scenario::ScenarioData& data, const compiler::Compiler& compiler) {
  const std::optional<TrueModel> truth = true_model(data, compiler.graph(), compiler.registry());
  if (!truth) return {};
  scenario::Slots outcomes, covariates, parents;
  Nodes terms;
  for (const model::Observation& observation : likelihood) {
    const auto simulated = draw_of(observation, *truth);
    const distributions::Distribution& fitted = *observation.distribution;
    if (simulated == truth->conditionals.end() ||
        graph::any_reads_other_rows(observation.nodes()) ||
        simulated->distribution->is_discrete() != fitted.is_discrete() ||
        uncensored(observation.distribution) != observation.distribution)
      return {};
    outcomes.merge(scenario::slots_in(observation.outcomes()));
    covariates.merge(scenario::slots_in(fitted.operands()));
    parents.merge(scenario::slots_in(simulated->distribution->operands()));
    terms.push_back(joint_log_density(*simulated->distribution, simulated->outcomes()) -
                    checked(fitted, joint_log_density(fitted, simulated->outcomes())));
  }
  const auto is_latent = [&](std::size_t slot) {
    return data.is_random_by_row(slot) && !outcomes.contains(slot) && !covariates.contains(slot);
  };
  const auto follows_an_outcome = [&](std::size_t slot) {
    const Nodes causes = graph::reachable({&data.slots()[slot], 1});
    return !outcomes.contains(slot) && std::ranges::any_of(outcomes, [&](std::size_t outcome) {
      return std::ranges::count(causes, data.slots()[outcome]) > 0;
    });
  };
  if (std::ranges::any_of(parents, is_latent) ||
      std::ranges::any_of(covariates, follows_an_outcome))
    return {};
  return add_all(terms);
}

}  // namespace thetahat::truth

#include "study/truth/scores.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/distributions/censored.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"
#include "study/truth/true_model.hpp"

namespace thetahat::truth {
namespace {

/// An array's elements keep their labels, so that a loss can pick one.
compiler::Shape shape_of(std::span<const model::Estimand> group) {
  if (group[0].name == group[0].group) return {};
  std::vector<std::string> labels;
  for (const model::Estimand& element : group) {
    const std::size_t start = element.group.size() + 1;
    labels.push_back(element.name.substr(start, element.name.size() - start - 1));
  }
  return {compiler::Axis::of(compiler::text_levels(std::move(labels)))};
}

void score_group(std::vector<Scored>& scores, const experiment::Definition& loss,
                 std::span<const model::Estimand> group, std::size_t first_parameter,
                 compiler::Compiler compiler) {
  compiler::Value estimate{.shape = shape_of(group)};
  compiler::Value truth = estimate;
  for (std::size_t k = 0; k < group.size(); ++k) {
    estimate.nodes.push_back(compiler.graph().parameter(first_parameter + 2 * k));
    truth.nodes.push_back(compiler.graph().parameter(first_parameter + 2 * k + 1));
  }
  compiler.define({"estimate"}, std::move(estimate));
  compiler.define({"truth"}, std::move(truth));
  const compiler::Value value = compiler.numbers(loss.value);
  if (value.extent() == per_row || value.nodes[0]->reads_rows) {
    throw InputError(loss.value.where, "a loss cannot read the rows",
                     "write it of estimate and truth");
  }
  if (value.is_single()) {
    scores.push_back({loss.name.text, group[0].group, value.nodes[0]});
    return;
  }
  if (value.nodes.size() != group.size()) {
    throw InputError(loss.value.where,
                     fmt::format("this loss is {} for '{}'", describe(value.shape), group[0].group),
                     "it must be one number, or one for each element");
  }
  for (std::size_t k = 0; k < group.size(); ++k)
    scores.push_back({loss.name.text, group[k].name, value.nodes[k]});
}

bool has_random_covariate(const distributions::Distribution& distribution,
                          const scenario::ScenarioData& data) {
  return std::ranges::any_of(slots_in(distribution.operands()),
                             [&](std::size_t slot) { return is_random_by_row(data, slot); });
}

}  // namespace

Scores score_losses(const std::vector<experiment::Definition>& losses,
                    const std::vector<model::Estimand>& estimands, const std::vector<Truth>& truths,
                    std::size_t parameter_count, const compiler::Compiler& compiler) {
  Scores scores;
  for (const experiment::Definition& loss : losses) {
    scenario::NameSet names;
    collect_names(loss.value, names);
    const std::size_t before = scores.list.size();
    for (std::size_t first = 0, end = 0; first < estimands.size(); first = end) {
      bool has_truths = true;
      for (; end < estimands.size() && estimands[end].group == estimands[first].group; ++end) {
        has_truths = has_truths && truths[end].value;
      }
      try {
        const std::size_t known = scores.list.size();
        score_group(scores.list, loss, std::span(estimands).subspan(first, end - first),
                    parameter_count + 2 * first, compiler);
        if (!has_truths && names.contains("truth")) scores.list.resize(known);
      } catch (const InputError&) {
        scores.misfits.emplace(loss.name.text, std::current_exception());
      }
    }
    if (scores.list.size() > before) scores.misfits.erase(loss.name.text);
  }
  return scores;
}

Node divergence_from_truth(const std::vector<model::Observation>& likelihood,
                           const scenario::ScenarioData& data, const compiler::Compiler& compiler) {
  if (likelihood.empty()) return {};
  const std::optional<TrueModel> truth = true_model(data, compiler.graph(), compiler.registry());
  if (!truth) return {};
  Nodes terms;
  for (const model::Observation& observation : likelihood) {
    const auto law =
        std::ranges::find(truth->laws, observation.outcomes(), &model::Observation::outcomes);
    const distributions::Distribution& fitted = *observation.distribution;
    if (law == truth->laws.end() || has_random_covariate(*law->distribution, data) ||
        has_random_covariate(fitted, data)) {
      return {};
    }
    const Node divergence = law->distribution->kl(fitted);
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
    const auto law =
        std::ranges::find(truth->laws, observation.outcomes(), &model::Observation::outcomes);
    const distributions::Distribution& fitted = *observation.distribution;
    if (law == truth->laws.end() || law->distribution->is_discrete() != fitted.is_discrete() ||
        uncensored(observation.distribution) != observation.distribution)
      return {};
    outcomes.merge(slots_in(observation.outcomes()));
    covariates.merge(slots_in(fitted.operands()));
    parents.merge(slots_in(law->distribution->operands()));
    terms.push_back(joint_log_density(*law->distribution, law->outcomes()) -
                    checked(fitted, joint_log_density(fitted, law->outcomes())));
  }
  const auto is_hidden = [&](std::size_t slot) {
    return is_random_by_row(data, slot) && !outcomes.contains(slot) && !covariates.contains(slot);
  };
  const auto follows_an_outcome = [&](std::size_t slot) {
    const Nodes causes = graph::reachable({&data.slots()[slot], 1});
    return !outcomes.contains(slot) && std::ranges::any_of(outcomes, [&](std::size_t outcome) {
      return std::ranges::count(causes, data.slots()[outcome]) > 0;
    });
  };
  if (std::ranges::any_of(parents, is_hidden) ||
      std::ranges::any_of(covariates, follows_an_outcome))
    return {};
  return add_all(terms);
}

}  // namespace thetahat::truth

#include "study/plan/effects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "inference/marginal/general_mixed.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::plan {
namespace {

constexpr std::size_t most_class_combinations = 64, most_given_nodes = 10'000;

void check_restricted(const fit::Method& method, const experiment::MethodEntry& entry) {
  const model::MarginalModel& marginal = *method.model.marginal;
  const char* const estimator = method.estimator->name;
  if (!marginal.linear) {
    throw InputError(
        entry.estimator.name.where,
        fmt::format("{} needs one normal outcome with a linear mean, and normal effects "
                    "whose spread is the same for all levels",
                    estimator),
        R"(set estimator = "mle")");
  }
  for (const std::uint32_t i : marginal.linear->coefficients) {
    const compiler::Parameter& coefficient = method.model.parameters[i];
    if (coefficient.bounds.is_whole_line() && !coefficient.is_linked()) continue;
    throw InputError(coefficient.where,
                     fmt::format("{} integrates '{}' over the whole line, so it takes no bounds",
                                 estimator, coefficient.name),
                     R"(remove them, or set estimator = "mle")");
  }
  if (entry.interval == experiment::IntervalKind::profile) {
    throw InputError(
        entry.interval_where,
        "a restricted likelihood says nothing of the coefficients, so it has no profile",
        R"(set estimator = "mle", or remove 'interval')");
  }
}

void check_integration(const model::MarginalModel& marginal, const experiment::MethodEntry& entry) {
  std::size_t combinations = 1;
  for (const model::LatentClass& latent : marginal.classes)
    combinations = std::min(combinations * latent.values.size(), most_class_combinations + 1);
  if (!marginal.classes.empty() &&
      (marginal.groupings.size() > 1 || combinations > most_class_combinations)) {
    throw InputError(
        marginal.where,
        fmt::format("latent classes need all effects to have the same columns in brackets, and "
                    "at most {} combinations",
                    most_class_combinations));
  }
  if (marginal.points <= 1 || marginal.linear) return;
  if (!marginal::GeneralMixed::has_quadrature(marginal)) {
    throw InputError(entry.integrate_where,
                     "quadrature takes one grouping with at most three effects",
                     R"(set integrate = "laplace")");
  }
  if (std::pow(marginal.points, marginal.variables.size()) > most_given_nodes) {
    throw InputError(entry.integrate_where,
                     fmt::format("for {} effects these points make over {} nodes",
                                 marginal.variables.size(), most_given_nodes),
                     "give fewer");
  }
}

bool needs_groups(const fit::Method& method) {
  return uses_scores(method.se) || method.interval == experiment::IntervalKind::percentile ||
         method.interval == experiment::IntervalKind::bca;
}

}  // namespace

void check_effects(const fit::Method& method, const experiment::MethodEntry& entry) {
  const model::MarginalModel* const marginal = method.model.marginal.get();
  const bool has_effects = model::has_effects(method.model);
  if (entry.quadrature_points && !has_effects) {
    throw InputError(entry.integrate_where, "this method has no random effects to integrate out",
                     "remove 'integrate'");
  }
  if (marginal == nullptr) return;
  const Location& where = has_effects ? marginal->where : entry.estimator.name.where;
  const char* const subject = has_effects ? "random effects" : "a restricted likelihood";
  const auto refuse_if = [&](bool holds, const std::string& other, const char* advice) {
    if (holds) throw InputError(where, fmt::format("{} cannot go with {}", subject, other), advice);
  };
  refuse_if(method.traits.reads_statements || method.traits.solves_equations ||
                !method.model.expression_options.empty(),
            method.estimator->name, R"(set estimator = "mle" or "reml")");
  if (marginal->is_restricted) check_restricted(method, entry);
  refuse_if(!method.are_weights_counts, "weights that are no counts",
            "for rows of unequal precision, put that in the sd, as s/sqrt(w)");
  refuse_if(method.se == experiment::ErrorKind::dispersion, "a dispersion",
            "for overdispersion, add an effect for each row");
  refuse_if(!kinks_of(method).empty(), "the corners of abs, min or max", "write a smooth model");
  check_integration(*marginal, entry);
}

void check_levels(fit::Method& method, const experiment::MethodEntry& entry, Graph& graph,
                  const scenario::ScenarioData& data, const scenario::Slots& slots,
                  const graph::RowChoice& chosen) {
  if (!method.model.marginal || chosen.kept->size() == 0) return;
  const model::MarginalModel& marginal = *method.model.marginal;
  if (marginal.groupings.empty() && needs_groups(method) && !method.cluster)
    method.cluster = graph.counter(per_row);
  if (marginal.groupings.empty()) return;
  const scenario::TrialRows rows(data, chosen, slots);
  graph::Evaluator evaluator(rows.data(), 0);
  marginal::Levels levels(marginal, graph, evaluator);
  levels.load();
  if (const std::optional<std::string> fault = levels.fault())
    throw InputError(marginal.where, *fault);
  if (!needs_groups(method)) return;

  Nodes candidates;
  for (const model::Grouping& grouping : marginal.groupings)
    std::ranges::copy(grouping.by, std::back_inserter(candidates));
  if (method.cluster) candidates = {method.cluster};
  graph::Tape& columns = evaluator.compile(candidates);
  columns.run();
  for (std::size_t k = 0; k < candidates.size(); ++k) {
    bool holds_levels = true;
    for (std::size_t t = 0; t < marginal.groupings.size(); ++t)
      holds_levels = holds_levels && levels.is_constant_within(t, columns.result(k));
    if (!holds_levels) continue;
    method.cluster = candidates[k];
    return;
  }
  const bool is_resampled = is_bootstrap(method.interval);
  throw InputError(
      is_resampled ? entry.interval_where
      : entry.se   ? entry.se_where
                   : marginal.where,
      method.cluster ? "these errors take whole clusters, and a level of the effects is in several"
                     : "these errors take independent groups, and the effects are crossed",
      is_resampled ? R"(set interval = "parametric")" : R"(set se = "observed")");
}

std::vector<store::EffectEntry> effect_entries(const fit::Method& method, bool with_labels) {
  std::vector<store::EffectEntry> entries;
  if (!method.model.marginal) return entries;
  for (const model::NamedEffect& effect : method.model.marginal->effects) {
    store::EffectEntry& entry = entries.emplace_back(store::EffectEntry{effect.name});
    for (const compiler::LevelsPointer& levels :
         method.model.marginal->groupings[effect.grouping].labels)
      entry.labels.push_back(levels && with_labels ? levels->labels : std::vector<std::string>());
  }
  return entries;
}

}  // namespace thetahat::plan

#include "study/plan/stages/stacking.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/influence.hpp"
#include "study/plan/stages/stage_reader.hpp"

namespace thetahat::plan {
namespace {

/// Stacking holds a number for each row and each parameter or result.
constexpr double most_influences = 1e8;
constexpr const char* other_errors =
    R"(set interval = "percentile" to refit every stage, or se = "observed" to take the earlier fit as known)";

bool allows_for_stages(const fit::Method& method, const experiment::MethodEntry& entry) {
  return entry.se != experiment::ErrorKind::observed && method.se != experiment::ErrorKind::none &&
         !is_bootstrap(entry.interval);
}

}  // namespace

void choose_stacking(fit::Method& method, const experiment::MethodEntry& entry) {
  if (!allows_for_stages(method, entry)) {
    method.has_prediction_errors = entry.se == experiment::ErrorKind::observed;
    return;
  }
  if (entry.se && entry.se != experiment::ErrorKind::sandwich) {
    throw InputError(entry.se_where,
                     "these errors cannot allow for the earlier fit that this method reads",
                     "remove 'se' for the sandwich of all the stages");
  }
  if (!method.traits.fits_model && !method.traits.minimises_loss) return;
  if (method.traits.gives_posterior || method.traits.solves_equations) return;
  method.is_stacked = method.keeps_bread = true;
  method.se = experiment::ErrorKind::sandwich;
}

void mark_stacked(std::vector<model::Estimand>& estimands, fit::Method& method,
                  const model::ModelStatements& statements, const CodeContext& context) {
  using Aggregates = model::Estimand::Aggregates;
  const std::vector<procedures::EarlierResult>& results = context.reader.form().results;
  // A statistic has no errors at all.
  const bool has_errors = !method.model.parameters.empty() ||
                          (context.declared && !context.declared->estimands.empty());
  if (results.empty() || !has_errors || !allows_for_stages(method, context.entry)) return;
  const auto [weights, frequencies] = method.of_data();
  for (model::Estimand& estimand : estimands) {
    const std::vector<std::size_t> read = results_in({&estimand.value, 1}, context.free_slot);
    if (estimand.se ||
        (read.empty() && !(method.is_stacked && estimand.aggregates != Aggregates::none)))
      continue;
    method.keeps_bread = estimand.reads_results = true;
    const auto parameters = graph::parameters_of({&estimand.value, 1});
    if (!parameters.empty() && parameters.back() >= method.model.parameters.size()) continue;
    std::vector<model::Estimand> alone{{.value = estimand.value}};
    find_influences(alone, statements, {statements.compiler.graph(), weights, frequencies}, false);
    const bool is_regular =
        std::ranges::all_of(read, [&](std::size_t k) { return results[k].linearised.has_value(); });
    estimand.influence = alone[0].influence;
    estimand.aggregates = is_regular ? alone[0].aggregates : Aggregates::irregular;
  }
}

void check_stacking(const MethodPlan& plan, NodeSpan fitted, const MethodSetting& setting) {
  const fit::Method& method = plan.method;
  const experiment::MethodEntry& entry = setting.entry;
  const std::vector<procedures::EarlierResult>& results = plan.on_data.results;
  if (results.empty()) return;
  const auto refuse = [&](const std::string& fault, const char* advice = other_errors) {
    throw InputError(entry.where, fmt::format("the method '{}' {}", entry.name.text, fault),
                     advice);
  };
  if (model::has_effects(method.model) &&
      (plan.bootstrap || (plan.learning && plan.learning->folds > 0)))
    refuse("has random effects, so its stages cannot be resampled together",
           R"(set se = "observed", and predict other rows)");
  if (!allows_for_stages(method, entry) ||
      (method.model.parameters.empty() && plan.first_late == method.estimands.size()))
    return;
  const std::vector<std::size_t> read = results_in(fitted, setting.data.slots().size());
  const bool derives = std::ranges::any_of(method.estimands, &model::Estimand::reads_results);
  if ((!read.empty() && !(method.is_stacked && has_influences(method))) ||
      (derives && method.traits.gives_posterior)) {
    refuse(
        fmt::format("reads '{}', and has no smooth scores of single rows by which to allow for "
                    "that fit's errors",
                    results[read.empty() ? 0 : read[0]].method_name),
        method.traits.gives_posterior
            ? R"(write both stages in one model, or set se = "observed" to take that fit as known)"
            : other_errors);
  }
  for (const std::size_t k : read) {
    if (!results[k].linearised)
      refuse(fmt::format("reads {}, whose error no sandwich can allow for", results[k].name));
  }
  if ((derives || method.is_stacked) &&
      static_cast<double>(setting.data.rows()) *
              static_cast<double>(results.size() + method.model.parameters.size()) >
          most_influences)
    refuse("has too many rows and parameters to stack their scores");
}

procedures::SamplingDesign design_of_all_rows(const fit::Method& method,
                                              const scenario::ScenarioData& data, Graph& graph) {
  const auto where_kept = [&](Node column) {
    const Node positive =
        column ? select(less(0, column), column, 0) : broadcast(graph.constant(1), per_row);
    const std::optional<std::size_t> flag = data.condition_slot();
    return flag ? weigh(data.read(*flag, graph), positive) : positive;
  };
  // The method's own node of the clusters may know only the levels of its own rows.
  const Node cluster = method.cluster && data.source().cluster
                           ? data.read(*scenario::slots_in({&method.cluster, 1}).begin(), graph)
                           : Node();
  Node frequencies = where_kept(method.of_data().frequencies);
  if (cluster) frequencies = weigh(equal(cluster, cluster), frequencies);
  return {where_kept(method.of_data().weights), frequencies, cluster};
}

}  // namespace thetahat::plan

#include "study/plan/prediction/learning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/loader/options.hpp"
#include "study/scenario/names_read.hpp"

namespace thetahat::plan {
namespace {

void require_used(const experiment::Factor& factor, const experiment::MethodEntry& entry,
                  const loader::Registry& registry) {
  const th_estimator& estimator = *registry.estimator(entry.estimator.name).descriptor;
  scenario::NameSet names = scenario::names_read_by(entry, registry);
  for (const th_option* option : std::span(estimator.options, estimator.option_count)) {
    if (loader::is_list(*option) || option->type == TH_OPTION_CHOICE) continue;
    const auto given =
        std::ranges::find(entry.estimator.options, option->name,
                          [](const experiment::Setting& setting) { return setting.key.text; });
    if (given == entry.estimator.options.end()) {
      names.insert(option->name);
    } else {
      collect_names(as_expression(*given), names);
    }
  }
  if (names.contains(factor.name.text)) return;
  throw InputError(
      factor.name.where, fmt::format("nothing uses the tuned value '{}'", factor.name.text),
      "read it in the method's code or options, or give it the name of an option that is not set");
}

/// The tuned numbers become estimands, unless the method has some of their names already.
void report_tuned(Learning& learning, std::vector<model::Estimand>& estimands) {
  for (std::size_t k = 0; k < learning.candidates[0].tuned.size(); ++k) {
    const std::string& name = learning.candidates[0].tuned[k].first;
    if (std::ranges::count(estimands, name, &model::Estimand::group) > 0) continue;
    estimands.push_back({.name = name, .group = name});
    for (Candidate& candidate : learning.candidates)
      candidate.reported.push_back(candidate.tuned[k].second);
  }
}

}  // namespace

std::size_t count_candidates(const experiment::MethodEntry& entry) {
  return entry.tune ? scenario::grid_size(entry.tune->grid) : 1;
}

void define_tuned(Candidate& candidate, std::size_t point, const experiment::MethodEntry& entry,
                  compiler::Compiler& compiler) {
  if (!entry.tune) return;
  const std::vector<std::size_t> levels = scenario::levels_at(entry.tune->grid, point);
  for (std::size_t k = 0; k < levels.size(); ++k) {
    const experiment::Factor& factor = entry.tune->grid[k];
    if (point == 0) require_used(factor, entry, compiler.registry());
    const double value = compiler.constant(factor.levels[levels[k]], "a tuned value");
    candidate.tuned.emplace_back(factor.name.text, value);
    compiler.define(factor.name, compiler::Value::of(compiler.graph().constant(value)));
  }
}

Learning plan_learning(std::vector<Candidate> candidates, std::vector<model::Estimand>& estimands,
                       bool has_divergence, const PredictionTask& task) {
  const experiment::PredictEntry& predict = task.experiment.predict.value();
  Learning learning{.candidates = std::move(candidates),
                    .tuning_folds = task.entry.tune ? task.entry.tune->folds : 0,
                    .loss_count = predict.losses.size(),
                    .folds = predict.folds,
                    .keeps_predictions = task.experiment.replications == 1};
  const fit::Method& first = learning.candidates[0].whole;
  for (const Candidate& candidate : learning.candidates) {
    if (std::ranges::equal(candidate.whole.estimands, first.estimands, {}, &model::Estimand::name,
                           &model::Estimand::name))
      continue;
    throw InputError(task.entry.where, "a tuned value must not change which estimands there are");
  }
  report_tuned(learning, estimands);
  SlotsNeeded needed;
  for (const Candidate& candidate : learning.candidates) {
    SlotsNeeded own = slots_needed(*candidate.whole.prediction, task.data);
    needed.covariates.merge(own.covariates);
    needed.truths.merge(own.truths);
    needed.groupings.merge(own.groupings);
  }
  if (!predict.rows && predict.folds == 0) learning.new_rows = load_new_rows(needed, task);

  for (const Name& loss : predict.losses) {
    learning.scores.push_back({loss.text, "", store::ScoreEntry::Role::training_risk});
    learning.scores.push_back({loss.text, "", store::ScoreEntry::Role::test_risk});
  }
  if (first.prediction->divergence && !has_divergence) learning.scores.push_back({"kl", ""});
  return learning;
}

}  // namespace thetahat::plan

#include "study/plan/prediction/prediction_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/errors/input_error.hpp"
#include "modelling/distributions/censored.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"
#include "modelling/model/averaged_prediction.hpp"
#include "modelling/model/effects/new_levels.hpp"
#include "modelling/model/prior_outline.hpp"
#include "study/truth/divergence.hpp"

namespace thetahat::plan {
namespace {

using Extra = model::Prediction::Extra;

constexpr double most_outcomes = 1000;

[[noreturn]] void refuse(const PredictionTask& task, const std::string& reason,
                         const std::string& advice = {}) {
  const Name& target = task.experiment.predict.value().target;
  throw InputError(target.where,
                   fmt::format("the method '{}' cannot predict '{}': {}", task.entry.name.text,
                               target.text, reason),
                   advice);
}

std::vector<Name> loss_names(const PredictionTask& task) {
  std::vector<Name> names = task.experiment.predict.value().losses;
  if (task.entry.tune) names.push_back(task.entry.tune->loss);
  return names;
}

bool reads(const Nodes& nodes, Node wanted) {
  return std::ranges::count(graph::reachable(nodes), wanted) > 0;
}

bool reads_all_fitted_rows(Node node) {
  return node->reads_rows && (is_reduction(node->kind) || node->kind == graph::Kind::row_count ||
                              node->kind == graph::Kind::across_rows);
}

/// The nodes that `root` reads, down to those that read all the fitted rows.
std::set<Node, graph::ById> parts_within_row(Node root) {
  std::set<Node, graph::ById> found;
  for (Nodes pending{root}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (found.insert(node).second && !reads_all_fitted_rows(node))
      pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
  }
  return found;
}

class Builder {
 public:
  Builder(fit::Method& method, const model::ModelStatements& statements, const PredictionTask& task)
      : method_(method),
        statements_(statements),
        likelihood_(statements.effects.empty() ? statements.likelihood : statements.conditional),
        task_(task),
        compiler_(statements.compiler),
        graph_(compiler_.graph()) {
    prediction_.first_slot = task.data.slots().size();
    const Name& name = task.experiment.predict.value().target;
    target_ = compiler_.compile(
        {.kind = language::Expression::Kind::name, .text = name.text, .where = name.where});
    if (target_.is_distribution() || !target_.is_single() || target_.extent() != per_row ||
        target_.nodes[0]->has_parameters()) {
      refuse(task, "it is not a single column");
    }
    prediction_.is_text = target_.text != nullptr;
    if (target_.text) set_outcomes(*target_.text);
  }

  model::Prediction build() {
    const bool has_effects = !statements_.effects.empty() || !statements_.sampled_effects.empty();
    if (has_effects && !method_.traits.predicts) begin_effects();
    if (method_.traits.predicts) {
      from_estimator();
    } else if (task_.entry.decision) {
      from_decision(*task_.entry.decision);
    } else {
      from_model();
    }
    if (effects_) find_grouping_slots();
    refuse_leak();
    prediction_.survives_separation =
        !method_.traits.gives_posterior && !has_effects &&
        std::ranges::all_of(likelihood_, [](const model::Observation& each) {
          return each.distribution->is_discrete();
        });
    prediction_.target = in_new_rows(target());
    for (const Name& name : loss_names(task_)) prediction_.losses.push_back(loss_named(name.text));
    return prediction_;
  }

 private:
  Node target() const { return target_.nodes[0]; }
  Node extra(Extra which) { return graph_.column(prediction_.slot_of(which)); }

  void set_outcomes(const compiler::Levels& levels) {
    prediction_.labels = levels.labels;
    prediction_.outcomes =
        target_.text ? compiler::counting_levels(levels.labels.size())->numbers : levels.numbers;
  }

  Node freeze(Node aggregate) {
    Nodes& frozen = aggregate->is_vector() ? prediction_.frozen_columns : prediction_.frozen;
    const std::size_t place = std::ranges::find(frozen, aggregate) - frozen.begin();
    if (place == frozen.size()) frozen.push_back(aggregate);
    return aggregate->is_vector()
               ? graph_.column(prediction_.slot_of_frozen(place), aggregate->is_logical)
               : graph_.drawn(prediction_.first_slot + place);
  }

  /// For a node of Kind::across_rows.
  void require_fitted_rows(Node node) const {
    const experiment::Experiment& experiment = task_.experiment;
    if (experiment.predict.value().folds == 0 || !task_.form.results.empty() || effects_) {
      refuse(task_,
             "it reads other rows, by a lag or within groups, which only the folds of a plain fit "
             "can do",
             "make that a column, in the data's 'simulate' and in any rows to predict");
    }
    if (is_within_groups(node) && reads({node}, target()))
      refuse(task_, "it reads the target's own column within groups");
  }

  void begin_effects() {
    if (task_.experiment.predict.value().rows) {
      refuse(task_, "simulated rows may or may not share the effects of the fitted levels",
             "give [predict] a 'file', 'columns' or 'folds'");
    }
    if (task_.entry.decision) refuse(task_, "a decision cannot go with random effects");
    // The effect of a lone level is compiled as a plain parameter, which reads no column.
    for (const model::SampledEffects& term : statements_.sampled_effects) {
      if (term.parameters[0].size() == 1) refuse(task_, "one of its effects has a single level");
    }
    for (const model::EffectTerm& term : statements_.effects) {
      Nodes keys;
      for (const Node column : term.by) keys.push_back(in_new_rows(column));
      prediction_.effect_keys.insert(prediction_.effect_keys.end(), term.columns.size(), keys);
    }
    try {
      effects_.emplace(statements_, method_.model.parameters.size(),
                       prediction_.slot_of(Extra::effects));
    } catch (const distributions::Unsupported& unsupported) {
      refuse(task_, unsupported.what());
    }
    prediction_.new_level_normals = effects_->count();
  }

  /// A column that the model also reads in another way keeps to its levels.
  void find_grouping_slots() {
    for (const model::EffectTerm& term : statements_.effects)
      prediction_.grouping_slots.merge(scenario::slots_in(term.by));
    for (const model::SampledEffects& term : statements_.sampled_effects)
      prediction_.grouping_slots.merge(scenario::slots_in(term.by));
    for (const std::size_t slot : scenario::slots_in(in_new_level_))
      prediction_.grouping_slots.erase(slot);
  }

  Node in_new_rows(Node node) {
    if (effects_) {
      in_new_level_.push_back(effects_->in_new_level(node));
      node = effects_->in_any_level(node);
    }
    const Nodes working = method_.model.centring.to_working({&node, 1});
    const std::set<Node, graph::ById> within_row = parts_within_row(working[0]);
    const Nodes moved = graph::substitute(working, [&](Node part) {
      if (part->reads_rows && !within_row.contains(part)) return part;
      if (part->kind == graph::Kind::counter && part->extent == per_row) return extra(Extra::row);
      if (part->kind == graph::Kind::drawn && part->index >= prediction_.first_slot) {
        method_.has_prediction_errors = task_.entry.se == experiment::ErrorKind::observed;
        return freeze(part);  // It is an earlier method's result.
      }
      if (!reads_all_fitted_rows(part)) return Node();
      if (part->is_vector()) require_fitted_rows(part);
      if (!part->has_parameters() || method_.traits.gives_posterior) return freeze(part);
      // An aggregate of the parameters keeps its derivatives, for the error of a prediction.
      Nodes terms{graph_.constant(0)};
      for (const auto& [parameter, derivative] : graph::Differentiator().by_parameter(part))
        terms.push_back(freeze(derivative) * parameter);
      return refined(add_all(terms), freeze(part));
    });
    return broadcast(moved[0], per_row);
  }

  void from_estimator() {
    prediction_.source = model::Prediction::Source::estimator;
    const compiler::LevelsPointer levels =
        target_.text || target()->is_logical ? nullptr : task_.scope.values_of(target());
    const auto is_truth = [](double x) { return x == 0 || x == 1; };
    if (!target_.text &&
        (target()->is_logical || (levels && std::ranges::all_of(levels->numbers, is_truth)))) {
      set_outcomes(*compiler::counting_levels(2));
    }
    method_.inputs.target = {task_.experiment.predict.value().target.text, target(),
                             prediction_.labels};
    for (const fit::PluginInputs::Column& column : method_.inputs.columns)
      prediction_.inputs.push_back(in_new_rows(column.values));
  }

  void from_decision(const language::Expression& code) {
    prediction_.source = model::Prediction::Source::decision;
    const compiler::Value value = compiler_.compile(code);
    if (value.is_distribution() || !value.is_single() || bool(value.text) != bool(target_.text)) {
      throw InputError(
          code.where, target_.text ? "the target is text, so the decision must be one of its levels"
                                   : "the decision must be one number for each row");
    }
    prediction_.decision =
        in_new_rows((value.text ? recoded(value, target_.text) : value).nodes[0]);
  }

  /// A categorical outcome whose levels are numbers is scored by its place among them.
  bool scores_target(const model::Observation& observation) const {
    if (observation.distribution->length() > 0) return false;
    return observation.outcome == target() ||
           (observation.distribution->category_count() > 0 &&
            task_.scope.is_categorical(target()) && reads({observation.outcome}, target()));
  }

  void from_model() {
    const auto own =
        std::ranges::find_if(likelihood_, [this](const auto& each) { return scores_target(each); });
    if (own == likelihood_.end()) {
      refuse(task_, "its model gives that no distribution of its own",
             task_.entry.loss ? "add a 'decision'" : "put the target, alone, left of a ~");
    }
    const distributions::DistributionPointer plain = uncensored(own->distribution);
    const auto [lower, upper] = plain->support();
    if (own->outcome != target()) {
      set_outcomes(*task_.scope.levels_of(target()));
    } else if (!target_.text && plain == own->distribution && plain->is_discrete() &&
               lower->is_constant() && upper->is_constant() &&
               upper->number - lower->number < most_outcomes) {
      std::vector<double> numbers;
      for (auto x = static_cast<std::int64_t>(lower->number); x <= upper->number; ++x)
        numbers.push_back(x);
      set_outcomes(*compiler::number_levels(std::move(numbers)));
    }
    prediction_.is_finite() ? by_bayes_rule() : directly(*own, *plain);
    if (const Node ratio = task_.experiment.predict.value().rows
                               ? truth::log_ratio_to_truth(likelihood_, task_.data, compiler_)
                               : Node()) {
      prediction_.divergence = in_new_rows(ratio);
    }
  }

  /// The statements that the target plays no part in are the same for each outcome, and cancel.
  void by_bayes_rule() {
    const std::vector<std::size_t> factors = method_.traits.gives_posterior
                                                 ? independent_factors(statements_)
                                                 : std::vector<std::size_t>(likelihood_.size());
    prediction_.factors = std::ranges::max(factors) + 1;
    for (const double outcome : prediction_.outcomes) {
      std::vector<Nodes> terms(prediction_.factors, {graph_.constant(0)});
      for (const model::Observation& observation : likelihood_) {
        if (!reads(observation.nodes(), target())) continue;
        const Nodes nodes = graph::substitute(observation.nodes(), [&](Node node) {
          return node == target() ? graph_.constant(outcome) : Node();
        });
        const std::size_t operands = observation.distribution->operands().size();
        const auto given =
            observation.distribution->with_operands(graph_, NodeSpan(nodes).first(operands));
        const NodeSpan outcomes = NodeSpan(nodes).subspan(operands);
        const distributions::RowLogLikelihood score = given->row_log_likelihood(outcomes);
        terms[factors[&observation - likelihood_.data()]].push_back(
            select(score.possible, score.log_likelihood, -infinity));
      }
      for (const Nodes& factor : terms)
        prediction_.log_probabilities.push_back(in_new_rows(add_all(factor)));
    }
  }

  void directly(const model::Observation& own, const distributions::Distribution& plain) {
    for (const model::Observation& other : likelihood_) {
      if (&other == &own || !reads(other.nodes(), target())) continue;
      refuse(task_,
             fmt::format("'{}' depends on it, and Bayes' rule needs a target with few values",
                         other.name),
             "model the target given the other columns");
    }
    prediction_.is_count = plain.is_discrete();
    try {
      const Node at = extra(Extra::at);
      prediction_.log_density = in_new_rows(checked(plain, log_density(plain, at)));
      prediction_.mean = in_new_rows(checked(plain, mean(plain)[0]));
      prediction_.variance = in_new_rows(checked(plain, variance(plain)[0]));
      prediction_.quantile = in_new_rows(checked(plain, quantile(plain, at)));
      if (method_.traits.gives_posterior || effects_) {
        prediction_.cdf = in_new_rows(checked(plain, exp(log_cdf(plain, at))));
        prediction_.density = exp(prediction_.log_density);
      } else if (task_.experiment.replications == 1) {
        allow_for_error(plain);
      }
    } catch (const distributions::Unsupported& unsupported) {
      refuse(task_, unsupported.what());
    }
    if (&plain == own.distribution.get()) return;
    const distributions::RowLogLikelihood score =
        own.distribution->row_log_likelihood(own.outcomes());
    prediction_.censored_score =
        in_new_rows(select(score.possible, score.log_likelihood, -infinity));
  }

  void allow_for_error(const distributions::Distribution& plain) {
    const auto [lower, upper] = plain.support();
    prediction_.support = {lower->is_constant() ? lower->number : -infinity,
                           upper->is_constant() ? upper->number : infinity};
    const Node average = mean(plain)[0];
    prediction_.has_link = !prediction_.support.is_whole_line() ||
                           average->is(graph::Operation::exp) ||
                           average->kind == graph::Kind::inv_logit;
    prediction_.is_normal = plain.name() == "normal";
    for (const Node operand : model::unconstrained_operands(plain))
      prediction_.operands.push_back(in_new_rows(operand));
    prediction_.averaged = model::averaged_prediction(plain);
  }

  void refuse_leak() {
    const scenario::Slots covariates = slots_needed(prediction_, task_.data).covariates;
    if (std::ranges::includes(covariates, scenario::slots_in({&target_.nodes[0], 1})) &&
        !covariates.empty()) {
      refuse(task_, "it reads the target's own column to do so");
    }
  }

  /// The user's own loss hides a built-in one of its name.
  model::Loss loss_named(const std::string& name) {
    for (const auto& [own, code] : task_.experiment.losses) {
      if (own.text != name) continue;
      compiler::Compiler compiler(graph_, compiler_.registry(), task_.loss_scope);
      compiler.define({"estimate"}, {.nodes = {extra(Extra::decision)}, .text = target_.text});
      compiler.define({"truth"}, {.nodes = {extra(Extra::at)}, .text = target_.text});
      const compiler::Value value = compiler.numbers(code);
      if (!value.is_single())
        throw InputError(code.where, "the loss of a prediction must be one number");
      return {model::Loss::Kind::own, broadcast(value.nodes[0], per_row)};
    }
    return {static_cast<model::Loss::Kind>(std::ranges::find(experiment::built_in_losses, name) -
                                           experiment::built_in_losses.begin())};
  }

  fit::Method& method_;
  const model::ModelStatements& statements_;
  const std::vector<model::Observation>& likelihood_;
  const PredictionTask& task_;
  compiler::Compiler compiler_;
  Graph& graph_;
  compiler::Value target_;
  model::Prediction prediction_;
  std::optional<model::EffectsInNewRows> effects_;
  Nodes in_new_level_;  ///< each node of the prediction, for a level that the fit did not see
};

/// Why a prediction cannot be judged by a loss, or nothing.
std::string obstacle(const model::Prediction& prediction, std::uint32_t answers,
                     model::Loss::Kind loss) {
  using Kind = model::Loss::Kind;
  if (prediction.is_text && (loss == Kind::squared || loss == Kind::absolute))
    return "the target is text";
  if (prediction.decision) return loss == Kind::log ? "a decision gives no probabilities" : "";
  if (prediction.censored_score && loss != Kind::log)
    return "a censored row does not show its true value";
  if (prediction.is_finite()) return "";
  if (loss == Kind::zero_one && !prediction.is_count)
    return "a continuous target is never hit exactly";
  if (prediction.source != model::Prediction::Source::estimator) return "";
  const std::uint32_t needed = loss == Kind::squared    ? TH_PREDICT_MEAN
                               : loss == Kind::absolute ? TH_PREDICT_QUANTILE
                               : loss == Kind::log      ? TH_PREDICT_LOG_DENSITY
                                                   : TH_PREDICT_QUANTILE | TH_PREDICT_LOG_DENSITY;
  return (answers & needed) == needed ? ""
                                      : "its estimator does not give enough of the distribution";
}

}  // namespace

void compile_prediction(fit::Method& method, const model::ModelStatements& statements,
                        const PredictionTask& task) {
  method.prediction =
      std::make_shared<const model::Prediction>(Builder(method, statements, task).build());
}

void check_losses(const model::Prediction& prediction, std::uint32_t answers,
                  const PredictionTask& task) {
  const std::vector<Name> names = loss_names(task);
  for (std::size_t k = 0; k < names.size(); ++k) {
    const std::string reason = obstacle(prediction, answers, prediction.losses[k].kind);
    if (reason.empty()) continue;
    throw InputError(names[k].where,
                     fmt::format("the method '{}' cannot be judged by the loss '{}': {}",
                                 task.entry.name.text, names[k].text, reason),
                     "choose another loss");
  }
}

SlotsNeeded slots_needed(const model::Prediction& prediction, const scenario::ScenarioData& data) {
  const auto columns_in = [&](Nodes nodes) {
    std::erase(nodes, Node());
    scenario::Slots slots = scenario::slots_in(nodes);
    std::erase_if(slots, [&](std::size_t slot) {
      return slot >= prediction.first_slot || !data.slots()[slot]->is_vector();
    });
    return slots;
  };
  Nodes predicting = prediction.log_probabilities;
  predicting.insert(predicting.end(), prediction.inputs.begin(), prediction.inputs.end());
  for (const Nodes& keys : prediction.effect_keys)
    predicting.insert(predicting.end(), keys.begin(), keys.end());
  predicting.insert(predicting.end(), {prediction.log_density, prediction.mean, prediction.quantile,
                                       prediction.decision});
  return {columns_in(predicting), columns_in({prediction.target, prediction.censored_score}),
          prediction.grouping_slots};
}

}  // namespace thetahat::plan

#include "study/plan/components.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"

namespace thetahat::plan {
namespace {

double place_of_choice(const th_option& option, const experiment::Setting& setting) {
  const std::vector<std::string> choices = loader::choices_of(option);
  const Name given = as_text(setting);
  const auto found = std::ranges::find(choices, given.text);
  if (found != choices.end()) return static_cast<double>(found - choices.begin());
  throw InputError(
      given.where,
      fmt::format("the option '{}' must be {}", option.name, loader::accepted_values(option)),
      text::suggest(given.text, choices));
}

template <class Descriptor>
loader::OptionValues options_of(const Descriptor& component,
                                const experiment::ComponentChoice& choice,
                                compiler::Compiler& compiler) {
  loader::GivenOptions given;
  for (const experiment::Setting& setting : choice.options) {
    loader::GivenOption& entry = given.emplace_back(loader::GivenOption{setting.key});
    const th_option* option = loader::find_option(component, setting.key.text);
    if (option == nullptr) continue;  // OptionValues refuses it.
    if (option->type == TH_OPTION_COLUMN) {
      entry.texts.push_back(as_text(setting).text);
    } else if (option->type == TH_OPTION_EXPRESSION) {
      entry.texts.push_back(canonical(as_expression(setting)));
    } else if (loader::is_list(*option)) {
      for (const experiment::Setting& item : items_of(setting))
        entry.texts.push_back(as_text(item).text);
    } else if (option->type == TH_OPTION_CHOICE) {
      entry.number = place_of_choice(*option, setting);
    } else {
      entry.number =
          compiler.constant(as_expression(setting), "the option '" + setting.key.text + "'");
    }
  }
  // A tuned value stands for the option of its name.
  for (const auto& [name, value] : compiler.definitions()) {
    const auto is_it = [&, &name = name](const loader::GivenOption& option) {
      return option.name.text == name;
    };
    if (loader::find_option(component, name) == nullptr || std::ranges::any_of(given, is_it))
      continue;
    given.push_back({{name, choice.name.where}, value.nodes[0]->number});
  }
  return {component, given};
}

using Traits = loader::EstimatorTraits;
using Trait = std::function<bool(const Traits&)>;

bool takes_parameters(const Traits& traits) {
  return traits.fits_model || traits.minimises_loss || traits.has_own_likelihood;
}

/// `set estimator = "map"`, of those that have the trait.
std::string choose_one_with(const Trait& trait, const loader::Registry& registry) {
  std::vector<std::string> names;
  for (const auto& [name, estimator] : registry.estimators()) {
    if (trait(Traits(*estimator.descriptor))) names.push_back('"' + name + '"');
  }
  return "set estimator = " + text::list_of(names, "or");
}

void refuse_ignored_keys(const th_estimator& estimator, const experiment::MethodEntry& entry,
                         const loader::Registry& registry) {
  const Traits traits(estimator);
  const auto refuse_unless = [&](const Trait& trait, const Location& where, const char* what) {
    if (trait(traits)) return;
    throw InputError(where, fmt::format("{} would ignore this {}", estimator.name, what),
                     "remove it, or " + choose_one_with(trait, registry));
  };
  if (!entry.prior.empty()) refuse_unless(&Traits::takes_prior, entry.prior[0].where, "prior");
  if (entry.optimizer)
    refuse_unless(&Traits::uses_optimizer, entry.optimizer->name.where, "optimizer");
  if (entry.starts > 0)
    refuse_unless(&Traits::seeks_best_optimum, entry.starts_where, "number of starts");
  if (!entry.parameters.empty()) {
    refuse_unless(takes_parameters, entry.parameters[0].target.name.where, "parameter");
  }
  if (!entry.checks.empty())
    refuse_unless(&Traits::gives_posterior, entry.checks[0].name.where, "check");
  if (entry.loss) refuse_unless(&Traits::minimises_loss, entry.loss->where, "loss");
  if (entry.penalty) refuse_unless(&Traits::minimises_loss, entry.penalty->where, "penalty");
  if (entry.decision) refuse_unless(&Traits::minimises_loss, entry.decision->where, "decision");
  if (!entry.loss && traits.minimises_loss) {
    throw InputError(entry.estimator.name.where, fmt::format("{} needs a 'loss'", estimator.name),
                     R"(add one row's, such as loss = "(y - f)^2")");
  }
  const auto scored = std::ranges::find_if(entry.model, &language::Statement::random);
  if (scored != entry.model.end()) {
    refuse_unless(&Traits::fits_model, scored->where, "distribution");
  } else if (traits.fits_model) {
    throw InputError(
        entry.model.empty() ? entry.where : entry.model.back().where,
        fmt::format("{} needs a model with a distribution", estimator.name),
        R"(add model = "x ~ normal", say; or for 'derive' alone, set estimator = "statistic")");
  }
}

}  // namespace

void choose_components(fit::Method& method, const experiment::MethodEntry& entry,
                       compiler::Compiler& compiler) {
  const loader::Registry& registry = compiler.registry();
  method.estimator = registry.estimator(entry.estimator.name).descriptor;
  method.traits = Traits(*method.estimator);
  refuse_ignored_keys(*method.estimator, entry, registry);
  method.estimator_options = options_of(*method.estimator, entry.estimator, compiler);
  method.starts = entry.starts;
  if (method.traits.penalises && !entry.interval_where.file && !entry.impute)
    method.interval = experiment::IntervalKind::profile;
  if (!method.traits.uses_optimizer) return;

  const experiment::ComponentChoice choice = entry.optimizer.value_or(
      experiment::ComponentChoice{.name = {method.estimator->optimizer, entry.where}});
  const th_optimizer* optimizer = registry.optimizer(choice.name).descriptor;
  method.optimizer = {optimizer, options_of(*optimizer, choice, compiler)};
}

solve::OptimizerChoice plot_optimizer(const loader::Registry& registry) {
  const auto found = registry.optimizers().find("newton");
  if (found == registry.optimizers().end()) return {};
  return {found->second.descriptor, {*found->second.descriptor, {}}};
}

void check_components(const fit::Method& method, const experiment::MethodEntry& entry) {
  if (method.interval == experiment::IntervalKind::profile && !method.model.change_points.empty()) {
    throw InputError(
        entry.interval_where,
        fmt::format("a profile cannot follow the change point '{}', in which the likelihood jumps",
                    method.model.parameters[method.model.change_points[0]].name),
        R"(set interval = "percentile", or give it a prior and use a Bayesian estimator)");
  }
  const th_optimizer* optimizer = method.optimizer.optimizer;
  if (optimizer == nullptr || (optimizer->flags & TH_OPTIMIZER_UNIT_CUBE) == 0) return;
  for (const compiler::Parameter& parameter : method.model.parameters) {
    if (std::isfinite(parameter.bounds.lower) && std::isfinite(parameter.bounds.upper)) continue;
    throw InputError(entry.optimizer ? entry.optimizer->name.where : entry.where,
                     fmt::format("{} searches within bounds, and '{}' lacks one", optimizer->name,
                                 parameter.name),
                     "give each parameter a 'lower' and an 'upper' in 'parameters'");
  }
}

}  // namespace thetahat::plan

// An estimator, at its default options, in those of a few small studies that it accepts.
#include <fmt/core.h>

#include <cmath>
#include <memory>

#include "app/plugin_check/check.hpp"
#include "base/errors/input_error.hpp"
#include "base/loader/estimator_traits.hpp"
#include "study/runner/scenario_run.hpp"

namespace thetahat::plugin_check {
namespace {

constexpr std::uint64_t replications = 4;

constexpr const char* preamble = R"toml(
constants = { mu = 2, s = 1.5 }
[data]
rows = 200
simulate = """
x ~ normal(mu, s); count ~ poisson(mu); u ~ normal(x, 1)
flag0 = x > mu; flag1 = count > 1; flag2 = u > x
"""
[[method]]
)toml";

struct Study {
  std::string label;
  std::string keys;  ///< the end of the experiment, from within its method
};

std::vector<Study> studies_for(const th_estimator& estimator) {
  const loader::EstimatorTraits traits(estimator);
  const auto with_model = [&](const char* model, const char* parameters, const char* prior) {
    return Study{model, fmt::format("model = '{}'\nparameters = [{}]\n", model, parameters) +
                            (traits.takes_prior ? fmt::format("prior = '{}'\n", prior) : "")};
  };
  if (traits.fits_model) {
    return {with_model("x ~ normal(mu, s)", "'mu', 's'", "mu ~ normal(0, 10); s ~ half_normal(10)"),
            with_model("x ~ normal(mu, 1.5)", "'mu'", "mu ~ normal(0, 10)"),
            with_model("count ~ poisson(mu)", "'mu'", "mu ~ gamma(1, 0.1)")};
  }
  if (traits.has_own_likelihood) return {{"a slope", "parameters = ['b']\n"}};
  if (traits.minimises_loss)
    return {{"a squared loss", "parameters = ['mu']\nloss = '(x - mu)^2'\n"}};
  if (traits.predicts) {
    const std::string predict = "[predict]\ntarget = 'x'\nrows = 20\n";
    return {{"predicting under a squared loss", predict + "losses = ['squared']\n"},
            {"predicting under a log loss", predict + "losses = ['log']\n"}};
  }
  if (traits.reads_row_expressions) return {{"a normal column", "derive = { of_x = 'x' }\n"}};
  return {{"a normal column", "derive = { mean_of_x = 'mean(x)' }\n"}};
}

/// The method's `estimator` key. An option that takes columns is given one. The first three that
/// take just one are given 0s and 1s, which serve as a group, an event or a number.
std::string choice_of(const th_estimator& estimator) {
  std::string options;
  std::size_t flags = 0;
  for (const th_option* option : std::span(estimator.options, estimator.option_count)) {
    if (option->type == TH_OPTION_PROGRAM) throw Inapplicable("it runs a program of the user's");
    if (option->type == TH_OPTION_COLUMNS) options += fmt::format(", {} = ['u']", option->name);
    if (option->type == TH_OPTION_EXPRESSION) options += fmt::format(", {} = 'b*u'", option->name);
    if (option->type == TH_OPTION_COLUMN && flags < 3)
      options += fmt::format(", {} = 'flag{}'", option->name, flags++);
  }
  return fmt::format("estimator = {{ name = '{}'{} }}\n", estimator.name, options);
}

using PlanCheck = void (*)(const plan::Plan&);

void check_studies(const th_estimator& estimator, const loader::Registry& registry,
                   PlanCheck check) {
  std::string refusal;
  bool is_any_accepted = false;
  for (const Study& study : studies_for(estimator)) {
    const std::string toml = fmt::format("replications = {}{}{}{}", replications, preamble,
                                         choice_of(estimator), study.keys);
    try {
      check(plan::Plan(experiment::read_experiment({"study", toml, {}}), registry));
      is_any_accepted = true;
    } catch (const InputError& error) {
      refusal = error.what();
    } catch (const CheckFailure& failure) {
      throw CheckFailure("for " + study.label + ", " + failure.what());
    }
  }
  if (!is_any_accepted)
    throw Inapplicable("it refuses every standard study, as in " +
                       refusal.substr(0, refusal.find('\n')));
}

const store::Cell& cell_of(const plan::Plan& plan) {
  return plan.catalogue().scenarios.at(0).cells.at(0);
}

store::Block fit(runner::ScenarioRun& run, const plan::Plan& plan, std::uint64_t replication) {
  store::Block block;
  block.reset({replication, 1}, cell_of(plan).estimands.size(), cell_of(plan).scores.size());
  run.generate(replication);
  run.fit(0, block, 0);
  run.finish(0, block);
  return block;
}

void check_estimand(const store::Block& block, std::size_t k,
                    const store::EstimandEntry& estimand) {
  const auto field = [&](store::EstimandField which) { return block.column(k, which)[0]; };
  const double estimate = field(store::EstimandField::estimate);
  const std::string& name = estimand.name;
  if (std::isnan(estimate)) throw CheckFailure(fmt::format("'{}' has no estimate", name));
  if (field(store::EstimandField::se) < 0)
    throw CheckFailure(fmt::format("'{}' has a negative standard error", name));
  if (field(store::EstimandField::lower) > field(store::EstimandField::upper))
    throw CheckFailure(fmt::format("the interval of '{}' ends before it starts", name));
  // That is some ten standard errors, which leaves room for shrinkage.
  if (estimand.is_parameter && std::abs(estimate - field(store::EstimandField::truth)) > 1) {
    throw CheckFailure(fmt::format("'{}' is estimated as {:.4g} from 200 rows, and is {}", name,
                                   estimate, field(store::EstimandField::truth)));
  }
}

void check_outputs(const plan::Plan& plan) {
  runner::ScenarioRun run(plan, 0);
  for (std::uint64_t replication = 0; replication < replications; ++replication) {
    const store::Block block = fit(run, plan, replication);
    const auto status = static_cast<Status>(block.column(store::FitField::status)[0]);
    if (!usable(status)) {
      const auto message = static_cast<std::size_t>(block.column(store::FitField::message)[0]);
      throw CheckFailure(fmt::format("a fit has the status {}: {}", name_of(status),
                                     block.messages().at(message)));
    }
    for (std::size_t k = 0; k < block.estimands(); ++k)
      check_estimand(block, k, cell_of(plan).estimands[k]);
    for (std::size_t k = 0; k < block.scores(); ++k) {
      const store::ScoreEntry& score = cell_of(plan).scores[k];
      if (score.role == store::ScoreEntry::Role::test_risk && std::isnan(block.score(k)[0]))
        throw CheckFailure("a prediction is not a number");
    }
  }
}

void check_repeatable(const plan::Plan& plan) {
  runner::ScenarioRun used(plan, 0);
  for (std::uint64_t replication = 0; replication < replications; ++replication) {
    runner::ScenarioRun fresh(plan, 0);
    std::string after_others, alone;
    fit(used, plan, replication).pack(after_others);
    fit(fresh, plan, replication).pack(alone);
    if (after_others != alone)
      throw CheckFailure("one data set gives two results, as if a fit remembers another");
  }
}

}  // namespace

std::vector<Check> checks_of(const th_estimator& estimator, const loader::Registry& registry) {
  return {{"outputs", [&] { check_studies(estimator, registry, check_outputs); }},
          {"determinism", [&] { check_studies(estimator, registry, check_repeatable); }}};
}

}  // namespace thetahat::plugin_check

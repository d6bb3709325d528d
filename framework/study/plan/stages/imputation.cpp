#include "study/plan/stages/imputation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/incomplete.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/missing.hpp"
#include "study/plan/replacements.hpp"

namespace thetahat::plan {
namespace {

void check_pooling(const MethodSetting& setting) {
  const experiment::MethodEntry& entry = setting.entry;
  const auto refuse_if = [&](bool holds, const char* other, const char* advice) {
    if (holds)
      throw InputError(entry.impute.value().where, fmt::format("'impute' cannot go with {}", other),
                       advice);
  };
  refuse_if(entry.interval >= experiment::IntervalKind::profile,
            "this interval, as Rubin's rules pool errors", "remove 'interval'");
  refuse_if(entry.keeps_missing, R"(missing = "keep")", "choose one of them");
  refuse_if(setting.experiment.predicts_by(entry), "[predict], as pooled fits make no prediction",
            "set hidden = true, or move the method to another experiment");
  refuse_if(setting.data.source().weights && setting.data.are_weights_counts(),
            "weights that are counts, as each row that they stand for needs its own draw",
            "write the rows out");
  refuse_if(loader::EstimatorTraits(*setting.registry.estimator(entry.estimator.name).descriptor)
                .gives_posterior,
            "a posterior",
            R"(write the incomplete columns' distributions in its model, with missing = "keep")");
  for (const experiment::DeriveEntry& derived : entry.derive)
    refuse_if(derived.lower || derived.upper || derived.p_value, "ends or p-values of your own",
              "give 'se' and 'df', which can be pooled");
}

scenario::Slots incomplete_columns(const std::vector<model::Observation>& likelihood,
                                   const scenario::ScenarioData& data) {
  scenario::Slots slots;
  for (const model::Observation& observation : likelihood)
    slots.merge(scenario::slots_in(observation.outcomes()));
  std::erase_if(slots, [&](std::size_t slot) { return !data.may_miss(slot); });
  return slots;
}

/// The values that the column of a factor can hold.
std::vector<double> codes_of(std::size_t slot, const scenario::ScenarioData& data) {
  for (const auto& [name, made] : data.made()) {
    if (slot < made.first_slot || slot >= made.first_slot + made.value.nodes.size()) continue;
    if (made.value.text) return compiler::counting_levels(made.value.text->labels.size())->numbers;
    return made.levels ? made.levels->numbers : std::vector<double>();
  }
  return scenario::levels_among(data.table().columns().at(slot).values.data(), data.table_rows())
      ->numbers;
}

class ImputerCompiler {
 public:
  ImputerCompiler(const MethodPlan& plan, const Name& name, const scenario::ScenarioData& data)
      : plan_(plan),
        name_(name),
        data_(data),
        graph_(*plan.graph),
        code_{.name = name.text, .fails = graph_.constant(0)} {}

  procedures::ImputerCode compile() {
    for (const model::Observation& observation : plan_.likelihood) {
      if (!incomplete_columns({observation}, data_).empty()) add(observation);
    }
    if (const std::optional<std::size_t> flag = data_.condition_slot())
      code_.fails = both(code_.fails, data_.read(*flag, graph_));
    code_.fails = reduce(graph::Kind::greatest, broadcast(code_.fails, per_row));
    return code_;
  }

 private:
  [[noreturn]] void refuse(const std::string& fault, const char* advice) const {
    throw InputError(name_.where, fmt::format("'{}' cannot impute, as {}", name_.text, fault),
                     advice);
  }

  /// Of the working parameters, and with the fitted rows' aggregates.
  Nodes in_any_row(NodeSpan nodes) {
    return graph::substitute(plan_.method.model.centring.to_working(nodes), [this](Node node) {
      if (node == missing_value(graph_)) return node;
      if (node->kind == graph::Kind::counter && node->extent == per_row)
        refuse("it reads 'row', which it counts among its complete rows",
               "make a column of it in 'simulate', or give the data one");
      if (node->kind == graph::Kind::across_rows)
        refuse("it reads other rows, by a lag or within groups",
               "make a column of that in 'simulate', or give the data one");
      if (!is_of_fitted_rows(node, data_.slots().size())) return Node();
      const std::size_t place = std::ranges::find(code_.frozen, node) - code_.frozen.begin();
      if (place == code_.frozen.size()) code_.frozen.push_back(node);
      return graph_.drawn(data_.slots().size() + place);
    });
  }

  Nodes draw(const model::Observation& observation, Nodes operands, const Nodes& outcomes) {
    const distributions::Distribution& written = *observation.distribution;
    const loader::EstimatorTraits& traits = plan_.method.traits;
    if (traits.reads_statements && traits.concludes && written.name() == "normal") {
      code_.of_scale = graph::parameters_of({&operands[1], 1});
      operands[1] = operands[1] * graph_.parameter(plan_.method.model.parameters.size());
    }
    const distributions::DistributionPointer given = written.with_operands(graph_, operands);
    if (given->length() > 0 && !is_multivariate_normal(*given))
      refuse(
          fmt::format("the elements of '{}' cannot be drawn given one another", observation.name),
          "give each column an imputer");
    try {
      if (given->length() == 0) return checked(*given, joint_sample(*given, sites_));
      Nodes present;
      for (const Node outcome : outcomes) present.push_back(equal(outcome, outcome));
      return sample_given_present(*given, outcomes, present, sites_);
    } catch (const distributions::Unsupported&) {
      refuse(fmt::format("no '{}' can be drawn from its model", observation.name),
             "give it a family without censoring");
    }
  }

  /// The column behind an outcome, and its value where the outcome's is `value`.
  std::pair<Node, Node> column_behind(const model::Observation& observation, Node outcome,
                                      Node value) const {
    if (const auto solved = solve_for_column(outcome, value); solved.first) return solved;
    const scenario::Slots slots = scenario::slots_in({&outcome, 1});
    const bool is_coded = slots.size() == 1 && observation.distribution->is_discrete();
    const Node column = is_coded ? data_.read(*slots.begin(), graph_) : Node();
    std::map<double, double> by_outcome;
    bool is_one_to_one = is_coded;
    for (const double code : is_coded ? codes_of(column->index, data_) : std::vector<double>()) {
      const Node coded = replaced({&outcome, 1}, {{column, graph_.constant(code)}})[0];
      is_one_to_one = is_one_to_one && coded->is_constant() &&
                      (!(coded->number >= 0) || by_outcome.emplace(coded->number, code).second);
    }
    if (!is_one_to_one || by_outcome.empty()) {
      refuse(fmt::format("no column can be recovered from '{}'", observation.name),
             "put a column left of ~, or its logarithm");
    }
    Node decoded = graph_.constant(not_a_number);
    for (const auto& [coded, code] : by_outcome)
      decoded = select(equal(value, coded), code, decoded);
    return {column, decoded};
  }

  void add(const model::Observation& observation) {
    const Nodes written = observation.distribution->operands();
    const scenario::Slots covariates = scenario::slots_in(written);
    const scenario::Slots own = incomplete_columns(plan_.likelihood, data_);
    if (std::ranges::find_first_of(covariates, own) != covariates.end()) {
      refuse(fmt::format("the distribution of '{}' reads an incomplete outcome", observation.name),
             "give each incomplete column an imputer of its own, and list them all in 'from'");
    }
    const Nodes operands = in_any_row(written), outcomes = in_any_row(observation.outcomes());
    const Node lacks = graph::where_missing(
        operands, [this](Node column) { return data_.may_miss(column->index); });
    Node has_levels = graph_.constant(1);
    for (const model::DataCheck& check : plan_.level_checks) {
      if (std::ranges::includes(covariates, scenario::slots_in({&check.holds, 1})))
        has_levels = both(has_levels, in_any_row({&check.holds, 1})[0]);
    }
    const Nodes drawn = draw(observation, operands, outcomes);
    for (std::size_t k = 0; k < drawn.size(); ++k) {
      if (!std::ranges::any_of(scenario::slots_in({&outcomes[k], 1}),
                               [&](std::size_t slot) { return own.contains(slot); }))
        continue;
      const auto [column, value] = column_behind(observation, outcomes[k], drawn[k]);
      Node is_wanted = data_.missing_in(column->index, graph_);
      if (lacks) is_wanted = both(is_wanted, negation(lacks));
      code_.slots.push_back(column->index);
      code_.completed.push_back(select(is_wanted, value, column));
      code_.fails =
          either(code_.fails, both(is_wanted, negation(both(has_levels, equal(value, value)))));
    }
  }

  const MethodPlan& plan_;
  const Name& name_;
  const scenario::ScenarioData& data_;
  Graph& graph_;
  procedures::ImputerCode code_;
  distributions::Draws sites_;
};

void check_imputer(const MethodPlan& plan, const experiment::MethodEntry& entry, const Name& name) {
  const auto refuse_if = [&](bool holds, const char* fault, const char* advice) {
    if (holds)
      throw InputError(name.where, fmt::format("'{}' cannot impute, as it {}", name.text, fault),
                       advice);
  };
  const char* const plain = "give the incomplete column a regression of its own";
  refuse_if(plan.likelihood.empty(), "gives no column a distribution", plain);
  refuse_if(entry.impute || !plan.on_data.results.empty(), "reads another method itself", plain);
  refuse_if(entry.tune.has_value(), "is tuned", plain);
  refuse_if(model::has_effects(plan.method.model), "has random effects that are integrated out",
            R"(estimator = "nuts" draws them too)");
}

/// Its errors serve to draw its parameters, and nothing else of it is needed.
experiment::MethodEntry as_imputer(experiment::MethodEntry entry) {
  entry.interval = experiment::IntervalKind::transformed;
  entry.derive = entry.checks = {};
  entry.tests = {};
  entry.has_truths = entry.is_read = entry.is_refitted = false;
  entry.truth = {};
  entry.is_hidden = true;
  return entry;
}

}  // namespace

ImputationPlan plan_imputers(const MethodSetting& setting, TrialFits& trials) {
  const experiment::ImputeEntry& impute = setting.entry.impute.value();
  check_pooling(setting);
  ImputationPlan imputation{.times = impute.times, .cycles = impute.cycles};
  for (const auto& [name, place] : impute.from) {
    check_imputer(setting.earlier[place], setting.experiment.methods[place], name);
    for (const std::size_t slot :
         incomplete_columns(setting.earlier[place].likelihood, setting.data)) {
      if (imputation.slots.insert(slot).second) continue;
      throw InputError(
          name.where,
          fmt::format("'{}' imputes a column that an imputer before it does", name.text),
          "give each column one imputer");
    }
  }
  for (const auto& [name, place] : impute.from) {
    scenario::Slots others = imputation.slots;
    for (const std::size_t slot :
         incomplete_columns(setting.earlier[place].likelihood, setting.data))
      others.erase(slot);
    if (others.size() == imputation.slots.size())
      continue;  // Its outcomes are complete in this scenario.
    const experiment::MethodEntry entry = as_imputer(setting.experiment.methods[place]);
    const MethodPlan& plan = imputation.imputers.emplace_back(
        plan_method({setting.experiment, entry, setting.registry, setting.data,
                     setting.earlier.first(place), others},
                    trials));
    imputation.codes.push_back(ImputerCompiler(plan, name, setting.data).compile());
  }
  return imputation;
}

}  // namespace thetahat::plan

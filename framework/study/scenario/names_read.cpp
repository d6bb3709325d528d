#include "study/scenario/names_read.hpp"

#include <algorithm>

#include <utility>
#include "input/experiment/method_keys.hpp"
#include "input/experiment/method_links.hpp"
#include "modelling/model/expression_options.hpp"
#include "study/scenario/estimator_options.hpp"

namespace thetahat::scenario {
namespace {

/// Collects the outer names of some code: the names that the code reads and has not itself defined.
/// Code is followed in order, since a name means a column only until the name is defined.
class OuterNames {
 public:
  explicit OuterNames(const loader::Registry& registry) : registry_(registry) {}

  void own(const Name& name) { own_.insert(name.text); }

  void read(const language::Expression& expression) {
    read_names(expression, outer);
    read_dates(expression);
  }

  void read_subscript(const language::Expression& subscript) {
    read_names(subscript, in_brackets);
    read_dates(subscript);
  }

  void read(const std::optional<language::Expression>& expression) {
    if (expression) read(*expression);
  }

  /// A name left of `~` is read by a model, which observes the name, but defined by a simulator.
  void read(const language::Statements& statements, bool is_model) {
    own_.merge(names_read_ahead(statements, !is_model));
    for (const language::Statement& statement : statements) {
      if (statement.random) own_bare_arguments(statement.value);
      if (!statement.random || statement.value.kind != language::Expression::Kind::name) {
        read(statement.value);
      }
      for (const language::Target& target : statement.targets) {
        for (const language::Expression& index : target.indices) read_subscript(index);
        if (!statement.random || !is_model) own(target.name);
        if (own_.contains(target.name.text)) continue;
        outer.insert(target.name.text);
        if (!target.indices.empty())
          collect_names(target.indices[0], brackets_of[target.name.text]);
      }
    }
  }

  /// Leaves out `tuned` and `truths`, whose scopes differ by caller.
  void read(const experiment::MethodCode& code) {
    for (const language::Expression* choice : code.row_choices) {
      const NameSet tuned = std::exchange(own_, {});
      read(*choice);
      own_ = tuned;
    }
    for (const Name& parameter : code.parameters) own(parameter);
    for (const language::Expression* size : code.shapes) read_subscript(*size);
    for (const language::Statements* statements : code.statements) read(*statements, true);
    for (const language::Expression* expression : code.expressions) read(*expression);
    for (const experiment::ComponentChoice* estimator : code.estimators) {
      for (const Name& column : columns_named(*estimator, registry_)) {
        if (!own_.contains(column.text)) outer.insert(column.text);
      }
      for (const auto& option : model::expression_options(*estimator, registry_))
        read(option.second);
    }
    NameSet earlier = std::exchange(outer, {});
    for (const experiment::DeriveEntry* entry : code.derived) read(*entry, code.derived);
    // Like a label, such a name need be no column: the estimator may declare it.
    in_brackets.merge(outer);
    outer = std::move(earlier);
    const NameSet before = own_;
    for (const experiment::DeriveEntry* entry : code.derived) own(entry->name);
    for (const language::Expression* restriction : code.restrictions) read(*restriction);
    own_ = before;
  }

  bool owns(const std::string& name) const { return own_.contains(name); }

  void merge(OuterNames& other) {
    outer.merge(other.outer);
    in_brackets.merge(other.in_brackets);
    dates.merge(other.dates);
    brackets_of.merge(other.brackets_of);
  }

  NameSet all() const {
    NameSet names = outer;
    names.insert(in_brackets.begin(), in_brackets.end());
    return names;
  }

  NameSet outer;                          ///< those that are read outside square brackets
  NameSet in_brackets;                    ///< those that are read in subscripts, or by `derive`
  std::map<std::string, Location> dates;  ///< the outer names that stand alone in a date(...)
  /// For a name left of `~` in a model, those in its first bracket. A column there makes it an
  /// effect.
  std::map<std::string, NameSet> brackets_of;

 private:
  void read_names(const language::Expression& expression, NameSet& names) {
    using Kind = language::Expression::Kind;
    if (expression.kind == Kind::name && !own_.contains(expression.text))
      names.insert(expression.text);
    for (std::size_t i = 0; i < expression.operands.size(); ++i) {
      const bool is_subscript = expression.kind == Kind::index && i > 0;
      read_names(expression.operands[i], is_subscript ? in_brackets : names);
    }
  }

  void read_dates(const language::Expression& expression) {
    const bool is_date =
        expression.kind == language::Expression::Kind::call && expression.text == "date";
    for (const language::Expression& operand : expression.operands) {
      if (is_date && operand.kind == language::Expression::Kind::name &&
          !own_.contains(operand.text))
        dates.emplace(operand.text, operand.where);
      read_dates(operand);
    }
  }

  /// Within a derived estimand's own estimate, the estimand's name keeps its earlier meaning.
  void read(const experiment::DeriveEntry& entry,
            const std::vector<const experiment::DeriveEntry*>& all) {
    const NameSet before = own_;
    for (const experiment::DeriveEntry* other : all) {
      if (other != &entry) own(other->name);
    }
    read(entry.estimate);
    own(entry.name);
    for (const auto* part : {&entry.se, &entry.lower, &entry.upper, &entry.df, &entry.p_value})
      read(*part);
    own_ = before;
  }

  /// `x ~ gamma` has the parameters shape and rate, and so has `censored(gamma, ...)`.
  void own_bare_arguments(const language::Expression& distribution) {
    const auto family = registry_.distributions().find(distribution.text);
    if (family == registry_.distributions().end()) {
      for (const language::Expression& operand : distribution.operands) own_bare_arguments(operand);
    } else if (distribution.kind == language::Expression::Kind::name) {
      for (std::size_t k = 0; k < family->second->argument_count; ++k) {
        own_.insert(family->second->arguments[k]->name);
      }
    }
  }

  const loader::Registry& registry_;
  NameSet own_;
};

OuterNames read_after_simulating(const experiment::Experiment& experiment,
                                 const experiment::DataSource& source,
                                 const loader::Registry& registry) {
  OuterNames rest(registry);
  rest.read(source.condition);
  for (const auto* column : {&source.weights, &source.by, &source.cluster}) {
    if (*column) rest.outer.insert((*column)->text);
  }
  for (const experiment::LevelOrder& order : source.levels) rest.outer.insert(order.column.text);
  for (const experiment::MethodEntry& method : experiment.methods) {
    OuterNames reader(registry);
    const experiment::MethodCode code = code_of(method);
    for (const Name& tuned : code.tuned) reader.own(tuned);
    reader.read(code);
    if (experiment.predicts_by(method) && !reader.owns(experiment.predict->target.text)) {
      rest.outer.insert(experiment.predict->target.text);
    }
    rest.merge(reader);
    for (const language::Expression* truth : code.truths) rest.read(*truth);
  }
  return rest;
}

/// The names that the source and the methods read, less the names that the source simulates.
OuterNames read_given(const experiment::Experiment& experiment,
                      const experiment::DataSource& source, const loader::Registry& registry) {
  OuterNames simulator(registry);
  simulator.read(source.draw, false);
  simulator.read(source.simulate, false);
  OuterNames rest = read_after_simulating(experiment, source, registry);
  for (const std::string& name : names_made(source)) {
    rest.outer.erase(name);
    rest.in_brackets.erase(name);
    rest.dates.erase(name);
  }
  simulator.merge(rest);
  return simulator;
}

void add_families(const language::Expression& expression, const loader::Registry& registry,
                  NameSet& families) {
  if (registry.distributions().contains(expression.text)) {
    families.insert(expression.text);
    return;
  }
  for (const language::Expression& operand : expression.operands)
    add_families(operand, registry, families);
}

}  // namespace

data::WantedColumns wanted_columns(const experiment::Experiment& experiment,
                                   const experiment::DataSource& source,
                                   const loader::Registry& registry) {
  const OuterNames given = read_given(experiment, source, registry);
  const NameSet names = given.all();
  NameSet values = compiler::built_in_values();
  for (const experiment::Definition& constant : experiment.constants)
    values.insert(constant.name.text);
  for (const experiment::Factor& factor : experiment.grid) values.insert(factor.name.text);

  NameSet effects;
  for (const auto& [name, inside] : given.brackets_of) {
    if (!std::ranges::includes(values, inside)) effects.insert(name);
  }

  data::WantedColumns wanted;
  for (const std::string& name : names) {
    const auto is_its_result = [&](const auto& method) { return is_result_of(method, name); };
    const bool has_meaning = values.contains(name) || effects.contains(name) ||
                             registry.distributions().contains(name) ||
                             std::ranges::any_of(experiment.methods, is_its_result);
    (has_meaning ? wanted.optional : wanted.required).push_back(name);
  }
  return wanted;
}

NameSet possible_labels(const experiment::Experiment& experiment,
                        const experiment::DataSource& source, const loader::Registry& registry) {
  OuterNames names = read_given(experiment, source, registry);
  for (const std::string& name : names.outer) names.in_brackets.erase(name);
  return names.in_brackets;
}

std::map<std::string, Location> date_columns(const experiment::Experiment& experiment,
                                             const experiment::DataSource& source,
                                             const loader::Registry& registry) {
  return read_given(experiment, source, registry).dates;
}

NameSet names_read_by(const experiment::MethodEntry& method, const loader::Registry& registry) {
  OuterNames reader(registry);
  reader.read(code_of(method));
  return reader.all();
}

NameSet names_made(const experiment::DataSource& source) {
  NameSet names;
  for (const language::Statements* statements : {&source.draw, &source.simulate}) {
    for (const language::Statement& statement : *statements) {
      for (const language::Target& target : statement.targets) names.insert(target.name.text);
    }
  }
  return names;
}

bool condition_is_simulated(const experiment::DataSource& source) {
  if (!source.condition) return false;
  NameSet read;
  collect_names(*source.condition, read);
  return std::ranges::any_of(names_made(source),
                             [&](const std::string& name) { return read.contains(name); });
}

NameSet families_in(const language::Statements& statements, const loader::Registry& registry) {
  NameSet families;
  for (const language::Statement& statement : statements) {
    if (statement.random) add_families(statement.value, registry, families);
  }
  return families;
}

NameSet names_tested_in(const language::Expression& code) {
  NameSet names;
  if (code.kind == language::Expression::Kind::call && code.text == "is_missing")
    collect_names(code, names);
  for (const language::Expression& operand : code.operands) names.merge(names_tested_in(operand));
  return names;
}

}  // namespace thetahat::scenario

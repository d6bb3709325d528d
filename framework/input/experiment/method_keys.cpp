// For each key of a [[method]]: how the key is read, its canonical text, and the code that it
// holds. The table at the end joins the three.
#include "input/experiment/method_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/experiment/keys.hpp"
#include "input/experiment/sections.hpp"
#include "input/experiment/toml_text.hpp"
#include "input/language/parser.hpp"

namespace thetahat::experiment {
namespace {

using Kind = Setting::Kind;

std::optional<language::Expression> optional_expression(const Setting& table,
                                                        std::string_view key) {
  const Setting* entry = table.find(key);
  return entry != nullptr ? std::optional(as_expression(*entry)) : std::nullopt;
}

std::string canonical_or_empty(const std::optional<language::Expression>& code) {
  return code ? canonical(*code) : "";
}

void no_code(const MethodEntry& /*method*/, MethodCode& /*code*/) {}

// ---- name, known

void read_method_name(const Setting& value, MethodEntry& method) { method.name = as_name(value); }

void read_known(const Setting& value, MethodEntry& method) {
  for (const Setting& item : items_of(value)) method.known.push_back(as_name(item));
}

// ---- Keys that hold statements: model, prior

template <language::Statements MethodEntry::*field>
constexpr MethodKey statements_key(std::string_view name) {
  struct Functions {
    static void read(const Setting& value, MethodEntry& method) {
      method.*field = as_statements(value);
    }
    static CanonicalText text(const MethodEntry& method) { return {canonical(method.*field)}; }
    static void list_code(const MethodEntry& method, MethodCode& code) {
      code.statements.push_back(&(method.*field));
    }
  };
  return {name, Functions::read, Functions::text, Functions::list_code};
}

// ---- Keys that hold one expression: loss, penalty, decision, where, weights

template <std::optional<language::Expression> MethodEntry::*field,
          std::vector<const language::Expression*> MethodCode::*list = &MethodCode::expressions>
constexpr MethodKey expression_key(std::string_view name) {
  struct Functions {
    static void read(const Setting& value, MethodEntry& method) {
      method.*field = as_expression(value);
    }
    static CanonicalText text(const MethodEntry& method) {
      return {canonical_or_empty(method.*field)};
    }
    static void list_code(const MethodEntry& method, MethodCode& code) {
      if (const auto& expression = method.*field) (code.*list).push_back(&*expression);
    }
  };
  return {name, Functions::read, Functions::text, Functions::list_code};
}

// ---- parameters

ParameterEntry read_bounded_parameter(const Setting& entry) {
  if (entry.kind != Kind::table) {
    refuse(entry, "a table",
           "write { lower = 0, upper = 9, start = 1 } or any part of it, even {}");
  }
  check_keys(entry, keys::parameter);
  const Setting* const ordered = entry.find("ordered");
  if (ordered != nullptr && ordered->kind != Kind::boolean) refuse(*ordered, "true or false");
  return {.target = language::parse_target(snippet_of(entry.key)),
          .lower = optional_expression(entry, "lower"),
          .upper = optional_expression(entry, "upper"),
          .start = optional_expression(entry, "start"),
          .is_ordered = ordered != nullptr && ordered->number != 0};
}

void read_parameters(const Setting& setting, MethodEntry& method) {
  if (setting.kind != Kind::list && setting.kind != Kind::table) {
    refuse(setting, "a list or a table", R"(write ["mu", "s"], or { mu = {}, s = { lower = 0 } })");
  }
  std::vector<Name> names;
  for (const Setting& entry : setting.children) {
    method.parameters.push_back(setting.kind == Kind::table
                                    ? read_bounded_parameter(entry)
                                    : ParameterEntry{.target = language::parse_target(
                                                         snippet_of(as_nonempty_text(entry)))});
    ParameterEntry& added = method.parameters.back();
    added.is_element = setting.kind == Kind::table && !added.target.indices.empty() &&
                       std::ranges::count(names, added.target.name.text, &Name::text) > 0;
    if (!added.is_element) names.push_back(added.target.name);
  }
  refuse_repeats(names, "parameter");
}

CanonicalText parameters_text(const MethodEntry& method) {
  CanonicalText text;
  for (const auto& [target, lower, upper, start, is_element, is_ordered] : method.parameters) {
    text.insert(text.end(), {target.name.text, std::to_string(target.indices.size())});
    for (const language::Expression& size : target.indices) text.push_back(canonical(size));
    for (const auto* part : {&lower, &upper, &start}) text.push_back(canonical_or_empty(*part));
    if (is_ordered) text.emplace_back("ordered");
  }
  return text;
}

/// Bounds and starts read no column.
void parameters_code(const MethodEntry& method, MethodCode& code) {
  for (const ParameterEntry& parameter : method.parameters) {
    code.parameters.push_back(parameter.target.name);
    for (const language::Expression& size : parameter.target.indices) code.shapes.push_back(&size);
  }
}

// ---- estimator, optimizer

ComponentChoice read_component(const Setting& setting) {
  if (setting.kind == Kind::text) return {.name = as_name(setting)};
  if (setting.kind != Kind::table) {
    refuse(setting, "a name or a table", R"(write "name", or { name = "name", option = value })");
  }
  ComponentChoice choice{.name = as_name(required_entry(setting, "name"))};
  for (const Setting& entry : setting.children) {
    if (entry.key.text != "name") choice.options.push_back(entry);
  }
  return choice;
}

void read_estimator(const Setting& value, MethodEntry& method) {
  method.estimator = read_component(value);
}

void read_optimizer(const Setting& value, MethodEntry& method) {
  method.optimizer = read_component(value);
}

void estimator_code(const MethodEntry& method, MethodCode& code) {
  code.estimators.push_back(&method.estimator);
}

// ---- starts

void read_starts(const Setting& value, MethodEntry& method) {
  constexpr std::uint64_t most_starts = 100'000;
  method.starts = as_count(value, 1, most_starts);
  method.starts_where = value.where;
}

CanonicalText starts_text(const MethodEntry& method) { return {std::to_string(method.starts)}; }

// ---- derive

DeriveEntry read_derived(const Setting& entry) {
  if (entry.kind != Kind::table) return {.name = entry.key, .estimate = as_expression(entry)};
  check_keys(entry, keys::derived);
  return {.name = entry.key,
          .estimate = as_expression(required_entry(entry, "estimate")),
          .se = optional_expression(entry, "se"),
          .lower = optional_expression(entry, "lower"),
          .upper = optional_expression(entry, "upper"),
          .df = optional_expression(entry, "df"),
          .p_value = optional_expression(entry, "p_value")};
}

void read_derive(const Setting& value, MethodEntry& method) {
  for (const Setting& entry : entries_of(value)) method.derive.push_back(read_derived(entry));
}

CanonicalText derive_text(const MethodEntry& method) {
  CanonicalText text;
  for (const auto& [name, estimate, se, lower, upper, df, p_value] : method.derive) {
    text.insert(text.end(), {name.text, canonical(estimate)});
    for (const auto* part : {&se, &lower, &upper, &df, &p_value})
      text.push_back(canonical_or_empty(*part));
  }
  return text;
}

void derive_code(const MethodEntry& method, MethodCode& code) {
  for (const DeriveEntry& entry : method.derive) code.derived.push_back(&entry);
}

// ---- check

void read_checks(const Setting& value, MethodEntry& method) {
  for (const Setting& entry : entries_of(value))
    method.checks.push_back({.name = entry.key, .estimate = as_expression(entry)});
}

CanonicalText checks_text(const MethodEntry& method) {
  CanonicalText text;
  for (const DeriveEntry& check : method.checks)
    text.insert(text.end(), {check.name.text, canonical(check.estimate)});
  return text;
}

void checks_code(const MethodEntry& method, MethodCode& code) {
  for (const DeriveEntry& check : method.checks) code.derived.push_back(&check);
}

// ---- truth

void read_truth(const Setting& truth, MethodEntry& method) {
  if (truth.kind == Kind::table) {
    for (const Setting& entry : truth.children) {
      if (entry.kind != Kind::boolean) {
        method.truth.push_back({entry.key, as_expression(entry)});
      } else if (entry.number == 0) {
        method.without_truth.push_back(entry.key);
      } else {
        refuse(entry, "an expression, or false for no truth", "write 1 for the number");
      }
    }
  } else if (truth.kind == Kind::boolean && truth.number == 0) {
    method.has_truths = false;
  } else {
    refuse(truth, "a table or false", R"(write { estimand = "expression" })");
  }
}

CanonicalText truth_text(const MethodEntry& method) {
  if (!method.has_truths) return {"false"};
  CanonicalText text;
  for (const auto& [name, value] : method.truth)
    text.insert(text.end(), {name.text, canonical(value)});
  for (const Name& name : method.without_truth) text.insert(text.end(), {name.text, ""});
  return text;
}

void truth_code(const MethodEntry& method, MethodCode& code) {
  for (const Definition& truth : method.truth) code.truths.push_back(&truth.value);
}

// ---- se, interval

/// The enumerator at the place of the setting's text among `names`.
template <class Enum>
Enum read_choice(const Setting& setting, const std::string& noun,
                 const std::vector<std::string>& names) {
  const std::string text = as_text(setting).text;
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw InputError(setting.where, fmt::format("unknown {} '{}'", noun, text),
                   text::suggest(text, names));
}

void read_se(const Setting& value, MethodEntry& method) {
  method.se = read_choice<ErrorKind>(value, "kind of error", keys::error_names);
  method.se_where = value.where;
}

/// The result key also has the kind that the default comes to.
CanonicalText se_text(const MethodEntry& method) {
  return {keys::error_names[static_cast<std::size_t>(method.se.value_or(ErrorKind::observed))]};
}

void read_interval(const Setting& setting, MethodEntry& method) {
  constexpr std::uint64_t most_resamples = 1'000'000;
  const bool is_table = setting.kind == Kind::table;
  if (is_table) check_keys(setting, keys::interval);
  method.interval_where = setting.where;
  method.interval = read_choice<IntervalKind>(is_table ? required_entry(setting, "name") : setting,
                                              "interval", keys::interval_names);
  const Setting* resamples = is_table ? setting.find("resamples") : nullptr;
  if (resamples == nullptr) return;
  if (!is_bootstrap(method.interval)) {
    throw InputError(resamples->key.where, "only a bootstrap has 'resamples'", "remove it");
  }
  method.resamples = as_count(*resamples, 2, most_resamples);
}

CanonicalText interval_text(const MethodEntry& method) {
  return {keys::interval_names[static_cast<std::size_t>(method.interval)],
          std::to_string(method.resamples)};
}

// ---- integrate

void read_integrate(const Setting& value, MethodEntry& method) {
  constexpr std::uint64_t most_points = 199;
  method.integrate_where = value.where;
  method.quadrature_points =
      value.kind == Kind::text
          ? read_choice<std::size_t>(value, "way to integrate", {"auto", "laplace"})
          : as_count(value, 1, most_points);
}

CanonicalText integrate_text(const MethodEntry& method) {
  return {std::to_string(method.quadrature_points.value_or(0))};
}

// ---- test

void read_tests(const Setting& value, MethodEntry& method) {
  for (const Setting& entry : entries_of(value)) {
    TestEntry& test = method.tests.emplace_back(TestEntry{entry.key});
    if (entry.kind != Kind::table) {
      test.restrictions = as_expression(entry);
      continue;
    }
    check_keys(entry, keys::likelihood_ratio);
    test.against.name = as_name(required_entry(entry, "against"));
  }
}

CanonicalText tests_text(const MethodEntry& method) {
  CanonicalText text;
  for (const TestEntry& test : method.tests)
    text.insert(text.end(),
                {test.name.text, canonical_or_empty(test.restrictions), test.against.name.text});
  return text;
}

void tests_code(const MethodEntry& method, MethodCode& code) {
  for (const TestEntry& test : method.tests) {
    if (test.restrictions) code.restrictions.push_back(&*test.restrictions);
  }
}

// ---- hidden, missing, impute

void read_hidden(const Setting& value, MethodEntry& method) {
  if (value.kind != Kind::boolean) refuse(value, "true or false");
  method.is_hidden = value.number != 0;
}

void read_missing(const Setting& value, MethodEntry& method) {
  method.keeps_missing =
      read_choice<std::size_t>(value, "rule for missing values", {"drop", "keep"}) == 1;
  method.missing_where = value.where;
}

CanonicalText missing_text(const MethodEntry& method) {
  return {method.keeps_missing ? "keep" : "drop"};
}

void read_impute(const Setting& value, MethodEntry& method) {
  constexpr std::uint64_t most_times = 100'000, most_cycles = 1000;
  check_keys(value, keys::impute);
  ImputeEntry& impute = method.impute.emplace(ImputeEntry{value.where});
  const Setting& from = required_entry(value, "from");
  if (from.kind != Kind::list) impute.from.push_back({as_name(from)});
  if (from.kind == Kind::list) {
    for (const Setting& item : some_items_of(from)) impute.from.push_back({as_name(item)});
  }
  if (const Setting* times = value.find("times")) impute.times = as_count(*times, 2, most_times);
  const Setting* const cycles = value.find("cycles");
  if (cycles == nullptr) return;
  if (impute.from.size() == 1)
    throw InputError(cycles->key.where, "only a list of several imputers is cycled",
                     "remove 'cycles'");
  impute.cycles = as_count(*cycles, 1, most_cycles);
}

// ---- tune

void read_tune(const Setting& value, MethodEntry& method) { method.tune = read_tuning(value); }

void tune_code(const MethodEntry& method, MethodCode& code) {
  if (!method.tune) return;
  for (const Factor& factor : method.tune->grid) code.tuned.push_back(factor.name);
}

// ---- The table

constexpr MethodKey table_of_method_keys[]{
    {"name", read_method_name, OnlyLabels(), no_code},
    statements_key<&MethodEntry::model>("model"),
    statements_key<&MethodEntry::prior>("prior"),
    {"parameters", read_parameters, parameters_text, parameters_code},
    {"known", read_known, Resolved::values_read, no_code},
    {"estimator", read_estimator, Resolved::estimator, estimator_code},
    {"optimizer", read_optimizer, Resolved::optimizer, no_code},
    {"starts", read_starts, starts_text, no_code},
    {"integrate", read_integrate, integrate_text, no_code},
    {"derive", read_derive, derive_text, derive_code},
    {"check", read_checks, checks_text, checks_code},
    {"truth", read_truth, truth_text, truth_code},
    {"se", read_se, se_text, no_code},
    {"interval", read_interval, interval_text, no_code},
    expression_key<&MethodEntry::loss>("loss"),
    expression_key<&MethodEntry::penalty>("penalty"),
    expression_key<&MethodEntry::decision>("decision"),
    {"tune", read_tune, Resolved::tuning, tune_code},
    {"test", read_tests, tests_text, tests_code},
    expression_key<&MethodEntry::condition, &MethodCode::row_choices>("where"),
    expression_key<&MethodEntry::weights, &MethodCode::row_choices>("weights"),
    {"missing", read_missing, missing_text, no_code},
    {"impute", read_impute, Resolved::stages, no_code},
    {"hidden", read_hidden, OnlyLabels(), no_code},
};

}  // namespace

std::span<const MethodKey> method_keys() { return table_of_method_keys; }

std::vector<std::string> method_key_names() {
  std::vector<std::string> names;
  for (const MethodKey& key : method_keys()) names.emplace_back(key.name);
  return names;
}

MethodCode code_of(const MethodEntry& method) {
  MethodCode code;
  for (const MethodKey& key : method_keys()) key.list_code(method, code);
  return code;
}

}  // namespace thetahat::experiment

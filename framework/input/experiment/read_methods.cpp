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

ParameterEntry read_bounded_parameter(const Setting& entry) {
  if (entry.kind != Kind::table) {
    refuse(entry, "a table",
           "write { lower = 0, upper = 9, start = 1 } or any part of it, even {}");
  }
  check_keys(entry, keys::parameter);
  return {.target = language::parse_target(snippet_of(entry.key)),
          .lower = optional_expression(entry, "lower"),
          .upper = optional_expression(entry, "upper"),
          .start = optional_expression(entry, "start")};
}

std::vector<ParameterEntry> read_parameters(const Setting& setting) {
  if (setting.kind != Kind::list && setting.kind != Kind::table) {
    refuse(setting, "a list or a table", R"(write ["mu", "s"], or { mu = {}, s = { lower = 0 } })");
  }
  std::vector<ParameterEntry> parameters;
  std::vector<Name> names;
  for (const Setting& entry : setting.children) {
    parameters.push_back(setting.kind == Kind::table
                             ? read_bounded_parameter(entry)
                             : ParameterEntry{.target = language::parse_target(
                                                  snippet_of(as_nonempty_text(entry)))});
    names.push_back(parameters.back().target.name);
  }
  refuse_repeats(names, "parameter");
  return parameters;
}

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

DeriveEntry read_derived(const Setting& entry) {
  if (entry.kind != Kind::table) return {.name = entry.key, .estimate = as_expression(entry)};
  check_keys(entry, keys::derived);
  return {.name = entry.key,
          .estimate = as_expression(required_entry(entry, "estimate")),
          .se = optional_expression(entry, "se"),
          .lower = optional_expression(entry, "lower"),
          .upper = optional_expression(entry, "upper")};
}

void read_truth(const Setting& truth, MethodEntry& method) {
  if (truth.kind == Kind::table) {
    method.truth = read_definitions(truth);
  } else if (truth.kind == Kind::boolean && truth.number == 0) {
    method.has_truths = false;
  } else {
    refuse(truth, "a table or false", R"(write { estimand = "expression" })");
  }
}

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

MethodEntry read_method(const Setting& table) {
  check_keys(table, keys::method);
  MethodEntry method{.where = table.where, .estimator = {.name = {"mle", table.where}}};
  if (const Setting* choice = table.find("estimator")) method.estimator = read_component(*choice);
  if (const Setting* choice = table.find("optimizer")) method.optimizer = read_component(*choice);
  const Setting* name = table.find("name");
  method.name = name != nullptr ? as_name(*name) : method.estimator.name;
  if (const Setting* model = table.find("model")) method.model = as_statements(*model);
  if (const Setting* prior = table.find("prior")) method.prior = as_statements(*prior);
  if (const Setting* listed = table.find("parameters"))
    method.parameters = read_parameters(*listed);
  if (const Setting* known = table.find("known")) {
    for (const Setting& item : items_of(*known)) method.known.push_back(as_name(item));
  }
  if (const Setting* derive = table.find("derive")) {
    for (const Setting& entry : entries_of(*derive)) method.derive.push_back(read_derived(entry));
  }
  method.loss = optional_expression(table, "loss");
  method.penalty = optional_expression(table, "penalty");
  method.decision = optional_expression(table, "decision");
  if (const Setting* tune = table.find("tune")) method.tune = read_tuning(*tune);
  if (const Setting* truth = table.find("truth")) read_truth(*truth, method);
  if (const Setting* interval = table.find("interval")) read_interval(*interval, method);
  if (const Setting* se = table.find("se")) {
    method.se = read_choice<ErrorKind>(*se, "kind of error", keys::error_names);
    method.se_where = se->where;
  }
  return method;
}

}  // namespace

std::vector<MethodEntry> read_methods(const Setting& methods) {
  if (methods.kind != Kind::list) {
    refuse(methods, "a list of tables", "start each method with [[method]], in double brackets");
  }
  std::vector<MethodEntry> entries;
  std::vector<Name> names;
  for (const Setting& table : methods.children) {
    entries.push_back(read_method(table));
    names.push_back(entries.back().name);
    if (methods.children.size() > 1 && table.find("name") == nullptr) {
      throw InputError(table.where, "this method has no name",
                       "where there are several, add name = \"...\" to each");
    }
  }
  refuse_repeats(names, "method's name");
  return entries;
}

}  // namespace thetahat::experiment

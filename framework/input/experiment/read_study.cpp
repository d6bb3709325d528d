// `[solve]` and `[report]`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/experiment/keys.hpp"
#include "input/experiment/sections.hpp"

namespace thetahat::experiment {
namespace {

constexpr std::size_t most_solved_levels = 100'000;

Factor read_solved_levels(const Setting& entry) {
  constexpr double step_rounding = 1e-9;
  const double from = as_finite_number(required_entry(entry, "from"));
  const Setting& to = required_entry(entry, "to");
  const Setting* const given = entry.find("step");
  const double step = given != nullptr ? as_finite_number(*given) : 1;
  if (given != nullptr && step <= 0) refuse(*given, "above 0");
  const double steps = std::floor((as_finite_number(to) - from) / step + step_rounding);
  if (steps < 1) refuse(to, "at least one step above 'from'", "'step' is 1 unless it is given");
  if (steps >= most_solved_levels) {
    throw InputError(entry.where, "this range has more than 100,000 levels",
                     "give it a longer 'step', or nearer ends");
  }
  return stepped_factor(entry, from, step, static_cast<std::size_t>(steps) + 1);
}

SolveEntry read_goal(const Setting& entry, const Experiment& experiment) {
  const Setting& target = required_entry(entry, "target");
  SolveEntry goal{as_name(required_entry(entry, "estimand")),
                  read_measure(required_entry(entry, "measure"), experiment),
                  as_finite_number(target)};
  const bool rises = std::ranges::count(keys::rising_measures, goal.measure.text) > 0;
  if (!rises && std::ranges::count(keys::falling_measures, goal.measure.text) == 0) {
    throw InputError(
        goal.measure.where, fmt::format("[solve] cannot aim at '{}'", goal.measure.text),
        fmt::format("it raises {}, and lowers {}", text::list_of(keys::rising_measures, "or"),
                    text::list_of(keys::falling_measures, "or")));
  }
  if (rises && !(goal.target > 0 && goal.target < 1))
    refuse(target, "between 0 and 1", "write 0.8 for 80%");
  if (goal.target <= 0) refuse(target, "above 0");
  return goal;
}

std::vector<Name> read_name_list(const Setting& list, std::string_view noun) {
  std::vector<Name> names;
  for (const Setting& item : some_items_of(list)) names.push_back(as_name(item));
  refuse_repeats(names, noun);
  return names;
}

void require_shown_method(const Name& name, const Experiment& experiment) {
  std::vector<std::string> names;
  for (const MethodEntry& method : experiment.methods) {
    if (method.name.text != name.text) {
      names.push_back(method.name.text);
    } else if (method.is_hidden) {
      throw InputError(name.where, fmt::format("the method '{}' is hidden", name.text),
                       "leave it out here, or remove its 'hidden'");
    }
  }
  if (names.size() < experiment.methods.size()) return;
  throw InputError(name.where, fmt::format("there is no method '{}'", name.text),
                   text::suggest(name.text, names));
}

}  // namespace

void read_solve(const Setting& table, Experiment& experiment) {
  const std::vector<Setting>& entries = entries_of(table);
  if (entries.size() != 1) {
    throw InputError(entries.empty() ? table.where : entries[1].key.where,
                     "[solve] takes one factor", "put any others in [grid]");
  }
  const Setting& entry = entries[0];
  check_keys(entry, keys::solved);
  if (experiment.replications == 1 || experiment.target) {
    throw InputError(entry.key.where, "[solve] needs a number of replications for each level",
                     "set replications = 2000, say, above the first [table]");
  }
  for (const Factor& factor : experiment.grid) {
    if (factor.name.text != entry.key.text) continue;
    throw InputError(entry.key.where,
                     fmt::format("'{}' is in both [grid] and [solve]", entry.key.text),
                     "keep it in one of them");
  }
  experiment.solve = read_goal(entry, experiment);
  experiment.grid.push_back(read_solved_levels(entry));
}

void read_report(const Setting& table, Experiment& experiment) {
  check_keys(table, keys::report);
  ReportEntry& report = experiment.report;
  if (const Setting* list = table.find("estimands"))
    report.estimands = read_name_list(*list, "estimand");
  if (const Setting* list = table.find("methods")) report.methods = read_name_list(*list, "method");
  for (const Name& name : report.methods) require_shown_method(name, experiment);
  if (const Setting* list = table.find("measures")) {
    report.measures = read_name_list(*list, "measure");
    for (const Setting& item : list->children) read_measure(item, experiment);
    if (experiment.replications == 1) {
      throw InputError(list->key.where, "only a study has measures",
                       "remove them, or set 'replications'");
    }
  }
  const Setting* const columns = table.find("columns");
  report.has_method_columns = columns != nullptr;
  if (columns != nullptr && as_text(*columns).text != "method")
    throw InputError(columns->where, R"('columns' must be "method")",
                     "leave it out for a row for each method");
}

}  // namespace thetahat::experiment

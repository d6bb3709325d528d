#include "modelling/model/constraints/parameter_entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/compiler/labels.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/targets.hpp"

namespace thetahat::model {
namespace {

enum class Setting { bound, start };

/// A bound or start for each element: one for all, or an array of them.
Nodes settings(compiler::Compiler& compiler, const std::optional<language::Expression>& given,
               const compiler::Value& parameter, double otherwise, Setting kind) {
  Nodes numbers(parameter.nodes.size(), compiler.graph().constant(otherwise));
  if (!given) return numbers;
  const compiler::Value value = compiler.numbers(*given);
  const auto is_allowed = [&](Node x) {
    return x->is_constant() || (kind == Setting::bound && is_of_parameters_alone(x));
  };
  if (!std::ranges::all_of(value.nodes, is_allowed) ||
      (!value.is_single() && value.nodes.size() != numbers.size())) {
    throw InputError(
        given->where,
        std::string("this must be a number that is known before the run") +
            (kind == Setting::bound ? ", or that follows from earlier parameters" : ""),
        parameter.is_single() ? "" : fmt::format("or an array of {} of them", numbers.size()));
  }
  const std::vector<std::size_t> places =
      value.shape.size() == 1 && parameter.shape.size() == 1
          ? places_of_coefficients(parameter.shape[0], value.shape[0])
          : std::vector<std::size_t>();
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = value.node(places.empty() ? i : places[i]);
  return numbers;
}

/// The parameter that an entry names, or the elements that it picks.
compiler::Value subject_of(compiler::Compiler& compiler, const experiment::ParameterEntry& entry) {
  const Name& name = entry.target.name;
  if (!entry.is_element) return *compiler.parameters()->find(name.text);
  compiler::Value elements = compiler.numbers(element_of(entry.target));
  compiler.parameters()->require_labels();
  if (elements.extent() != per_row) return elements;
  throw InputError(name.where, fmt::format("the parameter '{}' is given twice", name.text),
                   "to give one element bounds or a start, put its label in the brackets");
}

/// Bounds an element of the parameter `name` by `end`, which reads parameters.
void apply_dependent_bound(compiler::Parameters& parameters, const Name& name, Node element,
                           Node end, bool is_lower) {
  const std::uint32_t last = graph::parameters_of(parameters.find(name.text)->nodes).back();
  const std::uint32_t latest = graph::parameters_of({&end, 1}).back();
  const std::string& own = parameters.elements()[element->index].name;
  if (latest > last) {
    const std::string& later = parameters.elements()[latest].name;
    throw InputError(
        name.where,
        fmt::format("a bound of '{}' reads '{}', which is not listed before it", own, later),
        fmt::format("move '{}' ahead in 'parameters'", later.substr(0, later.find('['))));
  }
  if (parameters.restrict_by(element, end, is_lower)) return;
  throw InputError(name.where, fmt::format("a bound of '{0}' depends on '{0}' itself", own),
                   "state each inequality once, in the bounds or in the prior");
}

void apply_order(compiler::Parameters& parameters, const Name& name,
                 const compiler::Value& subject) {
  if (subject.shape.size() != 1 ||
      !std::ranges::all_of(subject.nodes, [](Node x) { return x->has_parameters(); })) {
    throw InputError(
        name.where,
        fmt::format("'{}' is {}, so it cannot be ordered", name.text, describe(subject.shape)),
        R"(order a list of parameters, or write high = { lower = "low" })");
  }
  for (std::size_t i = 1; i < subject.nodes.size(); ++i)
    apply_dependent_bound(parameters, name, subject.nodes[i], subject.nodes[i - 1], true);
}

/// Throws an InputError if the starts that were given break a dependent bound.
void check_dependent_start(const compiler::Parameters& parameters, Node element, const Name& name) {
  const compiler::Parameter& own = parameters.elements()[element->index];
  const auto at_start = [&](Node x) {
    if (x->kind != graph::Kind::parameter) return Node();
    const std::optional<double>& start = parameters.elements()[x->index].start;
    return start ? x->graph->constant(*start) : Node();
  };
  for (const bool is_lower : {true, false}) {
    const Node end = is_lower ? own.dependent_lower : own.dependent_upper;
    if (!end) continue;
    const Nodes values = graph::substitute(Nodes{element, end}, at_start);
    if (!less(values[is_lower ? 0 : 1], values[is_lower ? 1 : 0])->is_constant(1)) continue;
    throw InputError(
        name.where,
        fmt::format("'{}' cannot start at {}", own.name, text::shortest(values[0]->number)),
        fmt::format("at the other starts, its {} bound is {}", is_lower ? "lower" : "upper",
                    text::shortest(values[1]->number)));
  }
}

void apply_bounds(compiler::Compiler& compiler, const experiment::ParameterEntry& entry,
                  const compiler::Value& subject) {
  const Name& name = entry.target.name;
  compiler::Parameters& parameters = *compiler.parameters();
  const Nodes lower = settings(compiler, entry.lower, subject, -infinity, Setting::bound);
  const Nodes upper = settings(compiler, entry.upper, subject, infinity, Setting::bound);
  if (entry.is_ordered) apply_order(parameters, name, subject);
  for (std::size_t i = 0; i < subject.nodes.size(); ++i) {
    const Node element = subject.nodes[i];
    if (!element->has_parameters()) continue;  // The diagonal of a correlation matrix.
    const graph::Bounds bounds{lower[i]->is_constant() ? lower[i]->number : -infinity,
                               upper[i]->is_constant() ? upper[i]->number : infinity};
    if (!(bounds.lower < bounds.upper) || lower[i] == upper[i]) {
      throw InputError(
          name.where,
          fmt::format("the lower bound of '{}' is not below its upper bound", name.text),
          "to hold it fixed, make it a constant");
    }
    parameters.restrict(element, bounds, name.where);
    if (!lower[i]->is_constant()) apply_dependent_bound(parameters, name, element, lower[i], true);
    if (!upper[i]->is_constant()) apply_dependent_bound(parameters, name, element, upper[i], false);
  }
}

}  // namespace

bool is_of_parameters_alone(Node node) {
  return node->has_parameters() && std::ranges::none_of(graph::reachable({&node, 1}), [](Node x) {
           return x->is_vector() ||
                  (category_of(x->kind) == graph::Category::source && !x->is_constant()) ||
                  x->reads_other_rows;
         });
}

/// "m[y, 20]": a column gives an axis of its levels, and a number one of that length.
void declare(compiler::Compiler& compiler, const experiment::ParameterEntry& entry) {
  const language::Target& target = entry.target;
  for (std::size_t k = 0; k < target.indices.size(); ++k) {
    const language::Expression& size = target.indices[k];
    if (size.where.length == 0) break;  // "s[]" is one number.
    const compiler::Value value = compiler.compile(size);
    const compiler::Axis axis =
        value.is_single() && !value.is_distribution() && value.extent() == per_row
            ? compiler::Axis::of(compiler.levels_of(value, size.where), compiler::as_written(size))
            : compiler::Axis{
                  compiler.count(size, "the length of '" + target.name.text + "'", 100'000)};
    compiler.parameters()->require_axis(target.name, k, axis);
  }
  compiler.parameters()->declare(target.name);
}

void apply_settings(compiler::Compiler& compiler,
                    const std::vector<experiment::ParameterEntry>& entries) {
  struct Start {
    double number;
    Name name;  ///< the parameter's, located at the start
  };
  std::map<Node, Start, graph::ById> starts;
  for (const experiment::ParameterEntry& entry : entries) {
    const compiler::Value subject = subject_of(compiler, entry);
    apply_bounds(compiler, entry, subject);
    if (!entry.start) continue;
    const Nodes numbers = settings(compiler, entry.start, subject, not_a_number, Setting::start);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (!subject.nodes[i]->has_parameters()) continue;
      starts[subject.nodes[i]] = {numbers[i]->number, {entry.target.name.text, entry.start->where}};
    }
  }
  compiler::Parameters& parameters = *compiler.parameters();
  parameters.pass_on_bounds();
  for (const auto& [element, start] : starts) {
    const graph::Bounds bounds = parameters.elements()[element->index].bounds;
    const auto& [number, name] = start;
    if (!(number >= bounds.lower && number <= bounds.upper && std::isfinite(number))) {
      throw InputError(name.where,
                       fmt::format("'{}' cannot start at {}", name.text, text::shortest(number)),
                       fmt::format("it lies between {} and {}", text::shortest(bounds.lower),
                                   text::shortest(bounds.upper)));
    }
    parameters.set_start(element, number);
  }
  for (const auto& [element, start] : starts)
    check_dependent_start(parameters, element, start.name);
}

}  // namespace thetahat::model

#include "modelling/model/parameter_entries.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/compiler/labels.hpp"
#include "modelling/model/targets.hpp"

namespace thetahat::model {
namespace {

/// A bound or start for each element: one for all, or an array of them.
std::vector<double> settings(compiler::Compiler& compiler,
                             const std::optional<language::Expression>& given,
                             const compiler::Value& parameter, double otherwise) {
  std::vector<double> numbers(parameter.nodes.size(), otherwise);
  if (!given) return numbers;
  const compiler::Value value = compiler.numbers(*given);
  if (!value.is_constant() || (!value.is_single() && value.nodes.size() != numbers.size())) {
    throw InputError(
        given->where, "this must be a number that is known before the run",
        parameter.is_single() ? "" : fmt::format("or an array of {} of them", numbers.size()));
  }
  const std::vector<std::size_t> places =
      value.shape.size() == 1 && parameter.shape.size() == 1
          ? places_of_coefficients(parameter.shape[0], value.shape[0])
          : std::vector<std::size_t>();
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = value.node(places.empty() ? i : places[i])->number;
  return numbers;
}

/// The parameter that an entry names, or the elements that it picks.
compiler::Value subject_of(compiler::Compiler& compiler, const experiment::ParameterEntry& entry) {
  const auto& [name, indices] = entry.target;
  if (!entry.is_element) return *compiler.parameters()->find(name.text);
  compiler::Value elements = compiler.numbers(element_of(entry.target));
  compiler.parameters()->require_labels();
  if (elements.extent() != per_row) return elements;
  throw InputError(name.where, fmt::format("the parameter '{}' is given twice", name.text),
                   "to give one element bounds or a start, put its label in the brackets");
}

void apply_bounds(compiler::Compiler& compiler, const experiment::ParameterEntry& entry,
                  const compiler::Value& subject) {
  const Name& name = entry.target.name;
  const auto lower = settings(compiler, entry.lower, subject, -infinity);
  const auto upper = settings(compiler, entry.upper, subject, infinity);
  for (std::size_t i = 0; i < subject.nodes.size(); ++i) {
    if (!(lower[i] < upper[i])) {
      throw InputError(
          name.where,
          fmt::format("the lower bound of '{}' is not below its upper bound", name.text),
          "to hold it fixed, make it a constant");
    }
    compiler.parameters()->restrict(subject.nodes[i], {lower[i], upper[i]}, name.where);
  }
}

}  // namespace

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
    const auto numbers = settings(compiler, entry.start, subject, not_a_number);
    for (std::size_t i = 0; i < numbers.size(); ++i)
      starts[subject.nodes[i]] = {numbers[i], {entry.target.name.text, entry.start->where}};
  }
  compiler::Parameters& parameters = *compiler.parameters();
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
}

}  // namespace thetahat::model

#include "modelling/model/parameter_entries.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"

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
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = value.node(i)->number;
  return numbers;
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
            ? compiler::Axis::of(compiler.levels_of(value, size.where))
            : compiler::Axis{
                  compiler.count(size, "the length of '" + target.name.text + "'", 100'000)};
    compiler.parameters()->require_axis(target.name, k, axis);
  }
  compiler.parameters()->declare(target.name);
}

void apply_settings(compiler::Compiler& compiler, const experiment::ParameterEntry& entry) {
  compiler::Parameters& parameters = *compiler.parameters();
  const Name& name = entry.target.name;
  const compiler::Value value = *parameters.find(name.text);
  const auto lower = settings(compiler, entry.lower, value, -infinity);
  const auto upper = settings(compiler, entry.upper, value, infinity);
  const auto start = settings(compiler, entry.start, value, not_a_number);
  for (std::size_t i = 0; i < value.nodes.size(); ++i) {
    if (!(lower[i] < upper[i])) {
      throw InputError(
          name.where,
          fmt::format("the lower bound of '{}' is not below its upper bound", name.text),
          "to hold it fixed, make it a constant");
    }
    parameters.restrict(value.nodes[i], {lower[i], upper[i]}, name.where);
    if (!entry.start) continue;
    const graph::Bounds bounds = parameters.elements()[value.nodes[i]->index].bounds;
    if (!(start[i] >= bounds.lower && start[i] <= bounds.upper && std::isfinite(start[i]))) {
      throw InputError(entry.start->where,
                       fmt::format("'{}' cannot start at {}", name.text, text::shortest(start[i])),
                       fmt::format("it lies between {} and {}", text::shortest(bounds.lower),
                                   text::shortest(bounds.upper)));
    }
    parameters.set_start(value.nodes[i], start[i]);
  }
}

}  // namespace thetahat::model

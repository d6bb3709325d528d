// Elements of arrays, by place, by level or by a column; and the shapes that they give parameters.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

Value compile_subscript(Compiler& compiler, const language::Expression& expression) {
  Value index = compiler.compile(expression);
  if (!index.text) require_numbers(index, expression.where);
  if (!index.is_single() || index.nodes[0]->has_parameters()) {
    throw InputError(expression.where, "an index must be one number, level or column of the data");
  }
  compiler.scope().check_factor(index.nodes[0]);
  return index;
}

/// The axes that a parameter's subscripts call for, then those of `last`.
void shape_by_subscripts(Compiler& compiler, const Name& name,
                         std::span<const language::Expression> subscripts, const Shape& last) {
  Parameters& parameters = *compiler.parameters();
  std::vector<std::optional<Axis>> axes;
  for (const language::Expression& subscript : subscripts) {
    const Value index = compile_subscript(compiler, subscript);
    const double place = index.nodes[0]->number;
    if (index.extent() == per_row) {
      axes.emplace_back(Axis::of(compiler.levels_of(index, subscript.where)));
      continue;
    }
    if (!index.text && index.is_constant() && place >= 0 && place < 1e9) {
      parameters.require_room(name, axes.size(), static_cast<std::size_t>(place) + 1);
    }
    axes.emplace_back();
  }
  axes.insert(axes.end(), last.begin(), last.end());
  for (std::size_t k = 0; k < axes.size(); ++k) {
    if (axes[k]) parameters.require_axis(name, k, *axes[k]);
  }
}

Node place_by_level(const Value& index, const Axis& axis, const Location& where) {
  const std::vector<std::string>& labels = index.text->labels;
  if (index.is_constant()) {
    const std::string wanted = format_constant(index);
    if (axis.levels && std::ranges::count(axis.levels->labels, wanted) > 0) {
      return recoded(index, axis.levels).nodes[0];
    }
    throw InputError(where, fmt::format("there is no element '{}'", wanted),
                     axis.levels ? text::suggest(wanted, axis.levels->labels)
                                 : "this array's elements go by place, from 0");
  }
  if (axis.levels && axis.levels->numbers.empty()) return recoded(index, axis.levels).nodes[0];
  if (axis.size == labels.size()) return index.nodes[0];
  throw InputError(
      where,
      fmt::format("this has {} levels, but the array has {} elements", labels.size(), axis.size),
      "give one element for each of " + text::list_of(labels));
}

Node place_in(Compiler& compiler, const language::Expression& subscript, const Axis& axis) {
  const Value index = compile_subscript(compiler, subscript);
  if (index.text) return place_by_level(index, axis, subscript.where);
  const Node place = index.nodes[0];
  if (place->is_vector() && axis.levels && !axis.levels->numbers.empty()) {
    return place_among(*axis.levels, place);
  }
  const double number = place->number;
  const bool exists =
      number >= 0 && number < static_cast<double>(axis.size) && number == std::floor(number);
  if (place->is_constant() && !exists && !compiler.is_dormant()) {
    throw InputError(subscript.where, fmt::format("there is no element {}", text::shortest(number)),
                     fmt::format("the elements count from 0 to {}", axis.size - 1));
  }
  return place;
}

/// Picks along the first axis.
Value picked(const Value& array, Node place) {
  Value result{.shape = {array.shape.begin() + 1, array.shape.end()}, .text = array.text};
  const std::size_t stride = size_of(result.shape);
  Nodes options(array.shape[0].size);
  for (std::size_t i = 0; i < stride; ++i) {
    for (std::size_t k = 0; k < options.size(); ++k) options[k] = array.nodes[k * stride + i];
    result.nodes.push_back(broadcast(pick(options, place), place->extent));
  }
  return result;
}

/// `u[g]`, defined for each level of g, holds each row's value already. Gives the other subscripts.
std::span<const language::Expression> after_own_columns(Compiler& compiler, Value& value,
                                                        const language::Expression& expression) {
  const auto subscripts = std::span(expression.operands).subspan(1);
  const Nodes columns = std::exchange(value.by, {});
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (k < subscripts.size() &&
        compile_subscript(compiler, subscripts[k]).nodes[0] == columns[k]) {
      continue;
    }
    throw InputError(expression.where, "this was defined for each level of another column",
                     "put the same columns in its brackets as where it is defined");
  }
  return subscripts.subspan(columns.size());
}

}  // namespace

std::optional<Name> Compiler::parameter_name(const language::Expression& expression) const {
  if (expression.kind != language::Expression::Kind::name || parameters() == nullptr ||
      parameters_->find(expression.text) == nullptr) {
    return std::nullopt;
  }
  return Name{expression.text, expression.where};
}

std::optional<Name> Compiler::indexed_parameter_name(const language::Expression& expression) const {
  const bool is_indexed = expression.kind == language::Expression::Kind::index;
  return parameter_name(is_indexed ? expression.operands[0] : expression);
}

void Compiler::shape_parameter(const language::Expression& expression, const Shape& last) {
  const auto name = indexed_parameter_name(expression);
  if (!name) return;
  const bool is_indexed = expression.kind == language::Expression::Kind::index;
  shape_by_subscripts(*this, *name, std::span(expression.operands).subspan(is_indexed ? 1 : 0),
                      last);
}

LevelsPointer Compiler::levels_of(const Value& column, const Location& where) {
  if (column.text) return column.text;
  if (column.nodes[0]->is_logical) return counting_levels(2);
  if (LevelsPointer levels = scope_->levels_of(column.nodes[0])) return levels;
  throw InputError(where, "the values that this takes are not known before the run",
                   "make it a column, and list them in data.levels");
}

Value compile_index(Compiler& compiler, const language::Expression& expression) {
  const language::Expression& base = expression.operands[0];
  auto subscripts = std::span(expression.operands).subspan(1);
  if (const auto name = compiler.parameter_name(base))
    shape_by_subscripts(compiler, *name, subscripts, {});

  Value value = compiler.compile(base);
  if (!value.text) require_numbers(value, base.where);
  if (!value.by.empty()) subscripts = after_own_columns(compiler, value, expression);
  if (value.shape.size() < subscripts.size()) {
    throw InputError(
        expression.where,
        fmt::format("this is {}, so it takes {} in brackets", describe(value.shape),
                    value.is_single() ? "nothing" : "fewer indices"),
        compiler.parameter_name(base)
            ? "index the parameter by a column first, or give its shape in 'parameters'"
            : "");
  }
  for (const language::Expression& subscript : subscripts) {
    value = picked(value, place_in(compiler, subscript, value.shape[0]));
  }
  return value;
}

}  // namespace thetahat::compiler

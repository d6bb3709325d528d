// Elements of arrays, by place, by label or by a column; and the shapes that they give parameters.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/language/labels.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/compiler/labels.hpp"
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

[[noreturn]] void refuse_label(const std::string& label, const Axis& axis, const Location& where) {
  throw InputError(where, fmt::format("there is no element '{}'", label),
                   axis.levels ? text::suggest(label, axis.levels->labels)
                               : "this array's elements go by place, from 0");
}

/// Compiles a subscript that is no label of `axis`. An unknown name there is a misspelt label, and
/// so is a column among the coefficients that are estimated.
Value compile_unlabelled(Compiler& compiler, const language::Expression& subscript,
                         const Axis& axis, bool is_estimated) {
  Value index;
  try {
    index = compile_subscript(compiler, subscript);
  } catch (const InputError&) {
    const bool is_unknown =
        subscript.kind == language::Expression::Kind::name && !compiler.knows(subscript.text);
    if (!axis.levels || !is_unknown) throw;
    refuse_label(subscript.text, axis, subscript.where);
  }
  if (is_estimated && axis.has_coefficients() && index.extent() == per_row)
    refuse_label(as_written(subscript), axis, subscript.where);
  return index;
}

/// Whether a subscript can only be a label, as it is neither a column nor a place.
bool needs_labels(Compiler& compiler, const language::Expression& subscript) {
  constexpr double most_places = 1e5;
  try {
    const Value index = compile_subscript(compiler, subscript);
    if (!index.is_constant()) return false;
    const double number = index.nodes[0]->number;
    return index.text || !(number >= 0 && number < most_places && number == std::floor(number));
  } catch (const InputError&) {
    return true;
  }
}

/// Whether the subscripts pick by labels that a later use of the parameter has yet to give.
bool awaits_labels(Compiler& compiler, const Name& name,
                   std::span<const language::Expression> subscripts) {
  Parameters& parameters = *compiler.parameters();
  for (std::size_t k = 0; k < subscripts.size(); ++k) {
    const Axis* axis = parameters.firm_axis(name.text, k);
    if (axis != nullptr && axis->levels) continue;
    if (parameters.expects_coefficients(name.text, k) || needs_labels(compiler, subscripts[k]))
      return parameters.await_labels();
  }
  return false;
}

/// The axes that a parameter's subscripts call for, then those of `last`.
void shape_by_subscripts(Compiler& compiler, const Name& name,
                         std::span<const language::Expression> subscripts, const Shape& last) {
  Parameters& parameters = *compiler.parameters();
  std::vector<std::optional<Axis>> axes;
  for (const language::Expression& subscript : subscripts) {
    const Axis* firm = parameters.firm_axis(name.text, axes.size());
    const Axis known = firm != nullptr ? *firm : Axis();
    if (labelled_place(subscript, known)) {
      axes.emplace_back();
      continue;
    }
    const Value index = compile_unlabelled(compiler, subscript, known, true);
    const double place = index.nodes[0]->number;
    if (index.extent() == per_row) {
      axes.emplace_back(
          Axis::of(compiler.levels_of(index, subscript.where), as_written(subscript)));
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
    refuse_label(wanted, axis, where);
  }
  if (axis.levels && axis.levels->numbers.empty() && !axis.has_coefficients())
    return recoded(index, axis.levels).nodes[0];
  if (axis.size == labels.size()) return index.nodes[0];
  throw InputError(
      where,
      fmt::format("this has {} levels, but the array has {} elements", labels.size(), axis.size),
      "give one element for each of " + text::list_of(labels));
}

/// The number that each level stands for, with NaN for other text. Empty if no level is a number.
std::vector<double> numbers_of_levels(const Axis& axis) {
  if (!axis.levels || axis.has_coefficients()) return {};
  if (!axis.levels->numbers.empty()) return axis.levels->numbers;
  std::vector<double> numbers;
  for (const std::string& label : axis.levels->labels) {
    double number = 0;
    const char* const end = label.data() + label.size();
    const auto [stop, error] = std::from_chars(label.data(), end, number);
    numbers.push_back(error == std::errc() && stop == end ? number : not_a_number);
  }
  if (std::ranges::none_of(numbers, [](double x) { return std::isfinite(x); })) return {};
  return numbers;
}

/// A known number is a level where the levels are numbers, and otherwise a place.
Node place_of_number(Compiler& compiler, Node index, const Axis& axis, const Location& where) {
  const double number = index->number;
  const std::vector<double> levels = numbers_of_levels(axis);
  if (!levels.empty()) {
    const auto place = std::ranges::find(levels, number) - levels.begin();
    if (place < std::ssize(levels) || compiler.is_dormant())
      return compiler.graph().constant(static_cast<double>(place));
    throw InputError(where, fmt::format("there is no level {}", text::shortest(number)),
                     "these elements go by level: " + text::list_of(axis.levels->labels));
  }
  const bool exists =
      number >= 0 && number < static_cast<double>(axis.size) && number == std::floor(number);
  if (exists || compiler.is_dormant()) return index;
  throw InputError(where, fmt::format("there is no element {}", text::shortest(number)),
                   fmt::format("the elements count from 0 to {}", axis.size - 1));
}

/// The place along the first axis of `array`.
Node place_in(Compiler& compiler, const language::Expression& subscript, const Value& array) {
  const Axis& axis = array.shape[0];
  if (const std::optional<std::size_t> place = labelled_place(subscript, axis))
    return compiler.graph().constant(static_cast<double>(*place));
  const Value index =
      compile_unlabelled(compiler, subscript, axis, array.nodes[0]->has_parameters());
  if (index.text) return place_by_level(index, axis, subscript.where);
  const Node number = index.nodes[0];
  if (number->is_constant()) return place_of_number(compiler, number, axis, subscript.where);
  if (axis.levels && !axis.levels->numbers.empty()) return place_among(*axis.levels, number);
  const bool has_one_a_level = index.listed && index.listed->numbers.size() == axis.size;
  return has_one_a_level ? place_among(*index.listed, number) : number;
}

/// The element of a one-dimensional array whose label has commas, as a loss sees `S[0,1]`.
std::optional<std::size_t> place_of_joined(const Value& array,
                                           std::span<const language::Expression> subscripts) {
  if (array.shape.size() != 1 || !array.shape[0].levels) return std::nullopt;
  std::string joined;
  for (const language::Expression& subscript : subscripts)
    joined += (joined.empty() ? "" : ",") + as_written(subscript);
  return find_label(array.shape[0].levels->labels, joined);
}

/// Picks along the first axis.
Value picked(const Value& array, Node place) {
  Value result{.shape = {array.shape.begin() + 1, array.shape.end()},
               .text = array.text,
               .listed = array.listed};
  const std::size_t stride = size_of(result.shape);
  Nodes options(array.shape[0].size);
  for (std::size_t i = 0; i < stride; ++i) {
    for (std::size_t k = 0; k < options.size(); ++k) options[k] = array.nodes[k * stride + i];
    result.nodes.push_back(broadcast(pick(options, place), place->extent));
  }
  return result;
}

/// The estimated coefficients of a term that has several labels, such as arm=low and arm=high.
std::optional<Value> coefficients_of_term(const Value& array, const language::Expression& term) {
  if (array.shape.size() != 1 || !array.shape[0].has_coefficients() ||
      !array.nodes[0]->has_parameters() || labelled_place(term, array.shape[0]))
    return std::nullopt;
  const bool is_factor = term.text == "factor" && term.operands.size() == 1;
  const std::string name = as_written(is_factor ? term.operands[0] : term);
  const Levels& levels = *array.shape[0].levels;
  Value found;
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < array.nodes.size(); ++i) {
    if (i >= levels.terms.size() || !language::is_same_label(levels.terms[i], name)) continue;
    labels.push_back(levels.labels[i]);
    found.nodes.push_back(array.nodes[i]);
  }
  if (labels.empty()) return std::nullopt;
  found.shape = {Axis::of(coefficient_labels(std::move(labels)))};
  return found;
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
  if (column.text) return scope_->fitted_levels(column);
  if (column.listed) return column.listed;
  if (column.nodes[0]->is_logical) return counting_levels(2);
  if (LevelsPointer levels =
          column.nodes[0]->has_unknowns ? nullptr : scope_->levels_of(column.nodes[0]))
    return levels;
  throw InputError(where, "the values that this takes are not known before the run",
                   "make it a column, and list them in data.levels");
}

Value compile_index(Compiler& compiler, const language::Expression& expression) {
  const language::Expression& base = expression.operands[0];
  auto subscripts = std::span(expression.operands).subspan(1);
  if (const auto name = compiler.parameter_name(base)) {
    // The code is compiled again once the labels are known, so any element can stand in.
    if (awaits_labels(compiler, *name, subscripts))
      return Value::of(compiler.parameters()->find(name->text)->nodes[0]);
    shape_by_subscripts(compiler, *name, subscripts, {});
  }

  Value value = compiler.compile(base);
  if (!value.text) require_numbers(value, base.where);
  if (!value.by.empty()) subscripts = after_own_columns(compiler, value, expression);
  if (value.shape.size() < subscripts.size()) {
    if (const std::optional<std::size_t> place = place_of_joined(value, subscripts))
      return picked(value, compiler.graph().constant(static_cast<double>(*place)));
    throw InputError(
        expression.where,
        fmt::format("this is {}, so it takes {} in brackets", describe(value.shape),
                    value.is_single() ? "nothing" : "fewer indices"),
        compiler.parameter_name(base)
            ? "index the parameter by a column first, or give its shape in 'parameters'"
            : "");
  }
  for (const language::Expression& subscript : subscripts) {
    if (std::optional<Value> term = coefficients_of_term(value, subscript)) return *term;
    value = picked(value, place_in(compiler, subscript, value));
  }
  return value;
}

}  // namespace thetahat::compiler

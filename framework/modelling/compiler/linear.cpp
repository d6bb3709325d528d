// linear(b, ...) and slopes(b).
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/compiler/labels.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

struct Covariates {
  std::vector<std::string> labels;
  Nodes columns;
};

/// A factor gives an indicator for each level but the first, and an array each of its elements.
void add_covariate(Covariates& covariates, const std::string& label, const Value& value) {
  const std::vector<std::string> names = element_names(label, value.shape);
  const LevelsPointer& levels = value.text ? value.text : value.listed;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!levels) {
      covariates.labels.push_back(names[i]);
      covariates.columns.push_back(value.nodes[i]);
      continue;
    }
    const Node place = value.text ? value.nodes[i] : place_among(*levels, value.nodes[i]);
    for (std::size_t level = 1; level < levels->labels.size(); ++level) {
      covariates.labels.push_back(names[i] + "=" + levels->labels[level]);
      covariates.columns.push_back(equal(place, static_cast<double>(level)));
    }
  }
}

/// In R's formulas `x + z` is two terms. Here it would be one slope on their sum.
void refuse_sum_of_columns(Compiler& compiler, const language::Expression& term) {
  using Kind = language::Expression::Kind;
  const auto is_plus = [](const Name& sign) { return sign.text == "+"; };
  if (term.kind != Kind::chain || !std::ranges::all_of(term.labels, is_plus)) return;
  std::vector<std::string> names;
  for (const language::Expression& operand : term.operands) {
    if (operand.kind != Kind::name) return;
    const Value value = compiler.compile(operand);
    if (value.extent() != per_row || !graph::parameters_of(value.nodes).empty()) return;
    names.push_back(operand.text);
  }
  throw InputError(term.where, fmt::format("{} would get one slope for the sum", as_written(term)),
                   fmt::format("for a slope each, write {}; if the sum is meant, name it, as in "
                               "total = {}",
                               fmt::join(names, ", "), as_written(term)));
}

/// Gives `labels` to the arrays that the coefficients are computed from, element by element.
void label_known_arrays(Compiler& compiler, const language::Expression& given,
                        const LevelsPointer& labels) {
  using Kind = language::Expression::Kind;
  if (given.kind == Kind::name) {
    const Value value = compiler.compile(given);
    if (!value.is_single() && graph::parameters_of(value.nodes).empty())
      compiler.label_coefficients(given.text, labels);
  } else if (given.kind == Kind::index) {
    label_known_arrays(compiler, given.operands[0], labels);
  } else if (given.kind == Kind::chain || given.kind == Kind::prefix) {
    for (const language::Expression& operand : given.operands)
      label_known_arrays(compiler, operand, labels);
  }
}

/// One coefficient for each label. Estimated ones that have those labels go by them, in any order.
Nodes compile_coefficients(Compiler& compiler, const language::Expression& given,
                           const LevelsPointer& labels) {
  const Axis axis = Axis::of(labels);
  compiler.shape_parameter(given, {axis});
  const Value value = compiler.numbers(given);
  if (value.shape.size() > 1 || value.nodes.size() != axis.size) {
    throw InputError(given.where,
                     fmt::format("this is {}, but linear needs {} coefficients here",
                                 describe(value.shape), axis.size),
                     "they go by place: " + text::list_of(labels->labels));
  }
  if (value.is_single()) return value.nodes;
  if (graph::parameters_of(value.nodes).empty()) {
    label_known_arrays(compiler, given, labels);
    return value.nodes;
  }
  if (value.shape[0].levels && value.shape[0].levels->labels == labels->labels) return value.nodes;
  Nodes ordered;
  for (const std::size_t place : places_of_coefficients(axis, value.shape[0]))
    ordered.push_back(value.nodes[place]);
  return ordered.empty() ? value.nodes : ordered;
}

Value linear(Compiler& compiler, const language::Expression& call) {
  if (call.operands.empty()) {
    throw InputError(call.where, "linear needs its coefficients", "write linear(b, x1, x2)");
  }
  Covariates covariates{{"intercept"}, {compiler.graph().constant(1)}};
  graph::Extent extent = scalar;
  for (std::size_t i = 1; i < call.operands.size(); ++i) {
    const language::Expression& given = call.operands[i];
    const std::string& name = call.labels[i].text;
    if (name.empty()) refuse_sum_of_columns(compiler, given);
    const Value value = compiler.compile(given);
    if (!value.text) require_numbers(value, given.where);
    add_covariate(covariates, name.empty() ? as_written(given) : name, value);
    extent = std::max(extent, value.extent());
  }
  Nodes terms =
      compile_coefficients(compiler, call.operands[0], coefficient_labels(covariates.labels));
  for (std::size_t j = 0; j < terms.size(); ++j) terms[j] = terms[j] * covariates.columns[j];
  return Value::of(broadcast(add_all(terms), extent));
}

LevelsPointer without_first(Levels levels) {
  levels.labels.erase(levels.labels.begin());
  if (!levels.numbers.empty()) levels.numbers.erase(levels.numbers.begin());
  return std::make_shared<const Levels>(std::move(levels));
}

Value slopes(Compiler& compiler, const language::Expression& call) {
  const language::Expression& given = *match_arguments(call, {"b"}, 1)[0];
  Value value = compiler.numbers(given);
  if (value.shape.size() != 1 || value.nodes.size() < 2) {
    throw InputError(given.where,
                     "slopes needs the coefficients of a linear(...) with a covariate");
  }
  value.nodes.erase(value.nodes.begin());
  Axis& axis = value.shape[0];
  --axis.size;
  if (axis.levels) axis.levels = without_first(*axis.levels);
  return value;
}

}  // namespace

void expect_coefficients(Parameters& parameters, const language::Expression& expression) {
  using Kind = language::Expression::Kind;
  for (const language::Expression& operand : expression.operands)
    expect_coefficients(parameters, operand);
  if (expression.kind != Kind::call || expression.text != "linear" || expression.operands.empty())
    return;
  const language::Expression& given = expression.operands[0];
  if (given.kind == Kind::name) parameters.expect_coefficients(given.text, 0);
  if (given.kind == Kind::index)
    parameters.expect_coefficients(given.operands[0].text, given.operands.size() - 1);
}

std::optional<Value> compile_linear(Compiler& compiler, const language::Expression& call) {
  if (call.text == "linear") return linear(compiler, call);
  if (call.text == "slopes") return slopes(compiler, call);
  return std::nullopt;
}

}  // namespace thetahat::compiler

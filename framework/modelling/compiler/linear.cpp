// linear(b, ...) and slopes(b).
#include <fmt/format.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/compiler/design_matrix.hpp"
#include "modelling/compiler/labels.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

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

/// One coefficient for each label, or a row of them for each of several predictors. Estimated ones
/// that have those labels go by them, in any order.
Value compile_coefficients(Compiler& compiler, const language::Expression& given,
                           const LevelsPointer& labels) {
  const Axis axis = Axis::of(labels);
  const std::optional<Axis>& predictors = compiler.predictor_axis();
  compiler.shape_parameter(given, predictors ? Shape{*predictors, axis} : Shape{axis});
  Value value = compiler.numbers(given);
  if (value.shape.size() > 2 || (value.is_single() ? 1 : value.shape.back().size) != axis.size) {
    throw InputError(given.where,
                     fmt::format("this is {}, but linear needs {} coefficients here",
                                 describe(value.shape), axis.size),
                     "they go by place: " + text::list_of(labels->labels));
  }
  if (value.is_single()) return value;
  if (graph::parameters_of(value.nodes).empty()) {
    label_known_arrays(compiler, given, labels);
    return value;
  }
  const Axis& own = value.shape.back();
  if (own.levels && own.levels->labels == labels->labels) return value;
  const std::vector<std::size_t> places = places_of_coefficients(axis, own);
  const Nodes unordered = value.nodes;
  for (std::size_t i = 0; !places.empty() && i < unordered.size(); ++i)
    value.nodes[i] = unordered[i - i % axis.size + places[i % axis.size]];
  return value;
}

Value linear(Compiler& compiler, const language::Expression& call) {
  if (call.operands.empty()) {
    throw InputError(call.where, "linear needs its coefficients", "write linear(b, x1, x2)");
  }
  const DesignMatrix design = compile_design(compiler, call);
  const Value coefficients = compile_coefficients(compiler, call.operands[0],
                                                  std::make_shared<const Levels>(design.labels));
  Value result;
  if (coefficients.shape.size() == 2) result.shape = {coefficients.shape[0]};
  for (std::size_t first = 0; first < coefficients.nodes.size(); first += design.columns.size()) {
    Nodes terms = design.columns;
    for (std::size_t j = 0; j < terms.size(); ++j)
      terms[j] = coefficients.nodes[first + j] * terms[j];
    result.nodes.push_back(broadcast(add_all(terms), design.extent));
  }
  return result;
}

Value slopes(Compiler& compiler, const language::Expression& call) {
  const language::Expression& given = *match_arguments(call, {"b"}, 1)[0];
  Value value = compiler.numbers(given);
  if (value.shape.size() == 1 && value.shape[0].has_coefficients() &&
      value.shape[0].label(0) != "intercept")
    return value;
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

// linear(b, ...) and slopes(b).
#include <fmt/core.h>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "base/text/unicode.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

/// A column's name, or an expression as the user wrote it.
std::string label_of(const language::Expression& expression) {
  if (expression.kind == language::Expression::Kind::name) return expression.text;
  return text::nfc(
      expression.where.file->text.substr(expression.where.offset, expression.where.length));
}

struct Covariates {
  std::vector<std::string> labels;
  Nodes columns;
};

/// Text gives an indicator for each level but the first, and an array each of its elements.
void add_covariate(Covariates& covariates, const std::string& label, const Value& value) {
  const std::vector<std::string> names = element_names(label, value.shape);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!value.text) {
      covariates.labels.push_back(names[i]);
      covariates.columns.push_back(value.nodes[i]);
      continue;
    }
    for (std::size_t level = 1; level < value.text->labels.size(); ++level) {
      covariates.labels.push_back(names[i] + "=" + value.text->labels[level]);
      covariates.columns.push_back(equal(value.nodes[i], static_cast<double>(level)));
    }
  }
}

Value linear(Compiler& compiler, const language::Expression& call) {
  if (call.operands.empty()) {
    throw InputError(call.where, "linear needs its coefficients", "write linear(b, x1, x2)");
  }
  Covariates covariates{{"intercept"}, {compiler.graph().constant(1)}};
  graph::Extent extent = scalar;
  for (std::size_t i = 1; i < call.operands.size(); ++i) {
    const language::Expression& given = call.operands[i];
    const Value value = compiler.compile(given);
    if (!value.text) require_numbers(value, given.where);
    add_covariate(covariates, call.labels[i].text.empty() ? label_of(given) : call.labels[i].text,
                  value);
    extent = std::max(extent, value.extent());
  }
  compiler.shape_parameter(call.operands[0], {Axis::of(text_levels(covariates.labels))});
  const Value coefficients = compiler.numbers(call.operands[0]);
  if (coefficients.shape.size() > 1 || coefficients.nodes.size() != covariates.columns.size()) {
    throw InputError(call.operands[0].where,
                     fmt::format("this is {}, but linear needs {} coefficients here",
                                 describe(coefficients.shape), covariates.columns.size()),
                     "they go by place: " + text::list_of(covariates.labels));
  }
  Nodes terms;
  for (std::size_t j = 0; j < covariates.columns.size(); ++j) {
    terms.push_back(coefficients.nodes[j] * covariates.columns[j]);
  }
  return Value::of(broadcast(add_all(terms), extent));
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
  if (axis.levels)
    axis.levels = text_levels({axis.levels->labels.begin() + 1, axis.levels->labels.end()});
  return value;
}

}  // namespace

std::optional<Value> compile_linear(Compiler& compiler, const language::Expression& call) {
  if (call.text == "linear") return linear(compiler, call);
  if (call.text == "slopes") return slopes(compiler, call);
  return std::nullopt;
}

}  // namespace thetahat::compiler

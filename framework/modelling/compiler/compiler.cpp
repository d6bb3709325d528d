#include "modelling/compiler/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/compiler/correlations.hpp"
#include "modelling/compiler/labels.hpp"
#include "modelling/distributions/operation_names.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/missing.hpp"
#include "modelling/graph/saturation.hpp"

namespace thetahat::compiler {
namespace {

constexpr std::size_t longest_array = 1'000'000;

void warn_of_absent_level(const Value& column, const language::Expression& literal) {
  if (!column.text || column.is_constant() || literal.kind != language::Expression::Kind::text ||
      std::ranges::count(column.text->labels, literal.text) > 0) {
    return;
  }
  errors::log_warning(annotate(literal.where,
                               fmt::format("no row has the level '{}'", literal.text),
                               text::suggest(literal.text, column.text->labels)));
}

/// Makes a factor of a value whose levels are listed. Text levels label the numbers 0, 1, 2, ...
Value with_listed_levels(Value value, const LevelsPointer& listed) {
  if (value.text) {
    const auto is_listed = [&](const std::string& label) {
      return std::ranges::count(listed->labels, label) > 0;
    };
    const bool has_all = std::ranges::all_of(value.text->labels, is_listed);
    return has_all ? recoded(value, text_levels(listed->labels)) : value;
  }
  Levels levels = *listed;
  if (levels.numbers.empty()) levels.numbers = counting_levels(levels.labels.size())->numbers;
  value.listed = std::make_shared<const Levels>(std::move(levels));
  return value;
}

}  // namespace

const std::set<std::string>& built_in_values() {
  static const std::set<std::string> names{"row", "rows",    "level", "pi",
                                           "inf", "missing", "true",  "false"};
  return names;
}

Compiler Compiler::within(Scope& scope) const {
  Compiler copy = *this;
  copy.scope_ = &scope;
  return copy;
}

Value Compiler::compile(const language::Expression& expression) {
  try {
    switch (expression.kind) {
      case language::Expression::Kind::number:
        return Value::of(graph_->constant(expression.number));
      case language::Expression::Kind::text:
        return {.nodes = {graph_->constant(0)}, .text = text_levels({expression.text})};
      case language::Expression::Kind::name: return look_up({expression.text, expression.where});
      case language::Expression::Kind::array: return array(expression);
      case language::Expression::Kind::call: return call(expression);
      case language::Expression::Kind::index: return compile_index(*this, expression);
      case language::Expression::Kind::chain: return chain(expression);
      case language::Expression::Kind::prefix: break;
    }
  } catch (const distributions::Unsupported& unsupported) {
    throw InputError(expression.where, unsupported.what());
  }
  if (expression.text == "~")
    throw InputError(expression.where, "a formula can stand only in linear",
                     "write linear(b, ~ x + z)");
  const bool is_sign = expression.text == "-";
  const language::Expression& operand = expression.operands[0];
  return each_element({is_sign ? numbers(operand) : condition(operand)}, expression.where,
                      distributions::find_operation(is_sign ? "neg" : "not")->build);
}

Value Compiler::numbers(const language::Expression& expression) {
  Value value = compile(expression);
  require_numbers(value, expression.where);
  return value;
}

Value Compiler::condition(const language::Expression& expression) {
  Value value = numbers(expression);
  for (const Node node : value.nodes) {
    if (dormant_ || node->is_logical || !node->is_vector() || node->has_parameters() ||
        node->has_unknowns)
      continue;
    scope_->check_condition(node, {as_written(expression), expression.where});
  }
  return value;
}

double Compiler::constant(const language::Expression& expression, const std::string& what) {
  const Value value = numbers(expression);
  if (!value.is_single() || !value.is_constant() || std::isnan(value.nodes[0]->number)) {
    throw InputError(expression.where, what + " must be one number that is known before the run",
                     "write it with numbers, constants and factors");
  }
  return value.nodes[0]->number;
}

std::size_t Compiler::count(const language::Expression& expression, const std::string& what,
                            std::size_t most) {
  const double number = constant(expression, what);
  // 0.1*30 is meant as 3.
  const double whole = std::round(number);
  if (!(whole >= 1 && whole <= static_cast<double>(most)) ||
      std::abs(number - whole) > 1e-12 * whole) {
    throw InputError(expression.where, fmt::format("{} is {}", what, text::shortest(number)),
                     fmt::format("it must be a whole number from 1 to {}", most));
  }
  return static_cast<std::size_t>(whole);
}

Value Compiler::distributions(const language::Expression& expression, const Outcomes& outcomes) {
  const bool is_name = expression.kind == language::Expression::Kind::name;
  if (!(is_name && definitions_.contains(expression.text))) {
    if (auto value = compile_distribution(*this, expression, outcomes)) return *value;
    if (is_name ||
        (expression.kind == language::Expression::Kind::call && expression.text != "if")) {
      throw InputError({expression.where.file, expression.where.offset, expression.text.size()},
                       fmt::format("there is no distribution '{}'", expression.text),
                       text::suggest(expression.text, distribution_names(*registry_)));
    }
  }
  Value value = compile(expression);
  if (!value.is_distribution()) {
    throw InputError(expression.where, "a distribution is needed here",
                     "write one such as normal(0, 1), or define a value with = in place of ~");
  }
  return value;
}

void Compiler::define(const language::Statement& statement) {
  const language::Target& target = statement.targets[0];
  const bool has_brackets = !target.indices.empty() || target.is_slopes;
  const Value outline = has_brackets ? outline_of(target) : Value();
  level_keys_ = outline.by;
  Value value = compile(statement.value);
  level_keys_.clear();
  if (has_brackets) {
    const Shape shape = common_shape(outline.shape, value.shape, statement.where);
    if (value.is_single() && value.is_distribution())
      value.distributions.resize(size_of(shape), value.distributions[0]);
    if (value.is_single() && !value.is_distribution())
      value.nodes.resize(size_of(shape), value.nodes[0]);
    value.shape = shape;
    value.by = outline.by;
  }
  define(target.name, std::move(value));
  solve_recursion();
}

void Compiler::solve_recursion() {
  if (later_names_.are_awaited()) later_names_.solve(definitions_, series({}));
}

Value Compiler::lagged(const language::Expression& expression) {
  const bool was_in_lag = std::exchange(is_in_lag_, true);
  Value value = compile(expression);
  is_in_lag_ = was_in_lag;
  return value;
}

graph::Series Compiler::series(const Location& where) const {
  rows(where);
  const Node present = scope_->rows_in_series();
  return {present ? present : broadcast(graph_->constant(1), per_row),
          [scope = scope_](Node column) { return scope->may_miss(column); }};
}

void Compiler::define(const Name& name, Value value) {
  if (parameters_ != nullptr && parameters_->find(name.text) != nullptr) {
    throw InputError(name.where,
                     fmt::format("'{}' is a parameter, so it cannot be defined", name.text),
                     "give the definition another name, or take it out of 'parameters'");
  }
  if (const LevelsPointer listed = scope_->levels_listed_for(name.text))
    value = with_listed_levels(std::move(value), listed);
  if (!definitions_.emplace(name.text, std::move(value)).second) {
    throw InputError(name.where, fmt::format("'{}' is defined twice", name.text),
                     "give the second one another name");
  }
}

Value Compiler::outline_of(const language::Target& target) {
  if (target.is_slopes) {
    throw InputError(target.name.where,
                     "slopes(...) can stand on the left only in a prior, before ~",
                     "give the slopes a name of their own");
  }
  Value outline;
  for (const language::Expression& index : target.indices) {
    const Value column = compile(index);
    if (outline.is_single() && column.nodes.size() == 1 && column.extent() == per_row) {
      scope_->check_factor(column.nodes[0]);
      outline.by.push_back(column.nodes[0]);
      continue;
    }
    outline.shape.push_back({count(index, "the length of '" + target.name.text + "'",
                                   longest_array / size_of(outline.shape))});
  }
  return outline;
}

Nodes Compiler::with_saturation(NodeSpan nodes) const {
  return graph::with_saturation(
      nodes, [this](Node condition) { return scope_->holds_in_some_row(condition); });
}

const graph::Rows& Compiler::rows(const Location& where) const {
  if (rows_) return *rows_;
  throw InputError(where, "there are no rows here", "rows belong in 'simulate' and in a method");
}

bool Compiler::knows(const std::string& name) const {
  return definitions_.contains(name) || built_in_values().contains(name) ||
         (parameters_ != nullptr && parameters_->find(name) != nullptr) ||
         std::ranges::count(scope_->names(), name) > 0;
}

void Compiler::label_coefficients(const std::string& name, const LevelsPointer& labels) {
  LevelsPointer& known = coefficients_->try_emplace(name, labels).first->second;
  if (known && known->labels != labels->labels) known = nullptr;
}

Value Compiler::labelled(const std::string& name, Value value) const {
  if (const auto found = coefficients_->find(name); found != coefficients_->end())
    value = with_labels(std::move(value), found->second);
  const auto estimated = truth_shapes_->find(name);
  if (estimated != truth_shapes_->end() &&
      std::ranges::equal(value.shape, estimated->second, {}, &Axis::size, &Axis::size)) {
    value.shape = common_shape(value.shape, estimated->second, {});
  }
  return value;
}

Value Compiler::look_up(const Name& name) {
  if (const auto found = definitions_.find(name.text); found != definitions_.end())
    return labelled(name.text, found->second);
  if (const Value* parameter = parameters_ != nullptr ? parameters_->find(name.text) : nullptr) {
    return *parameter;
  }
  if (is_in_lag_ && later_names_.expects(name.text))
    return later_names_.read(name, *graph_, series(name.where), parameters_ != nullptr);
  if (auto outer = scope_->find(name)) return labelled(name.text, std::move(*outer));
  if (name.text == "pi") return Value::of(graph_->constant(std::numbers::pi));
  if (name.text == "inf") return Value::of(graph_->constant(infinity));
  if (name.text == "true" || name.text == "false")
    return Value::of(graph_->constant(name.text == "true" ? 1 : 0));
  if (name.text == "missing") return Value::of(graph::missing_value(*graph_));
  if (name.text == "row" || name.text == "rows") {
    const Node size = rows(name.where).sample_size();
    if (name.text == "rows") return Value::of(size);
    return Value::of(scope_->rows_in_series() ? series(name.where).position()
                                              : graph_->counter(per_row));
  }

  std::vector<std::string> known = scope_->names();
  for (const auto& definition : definitions_) known.push_back(definition.first);
  if (parameters_ != nullptr) {
    for (const auto& group : parameters_->groups()) known.push_back(group.name.text);
  }
  std::string advice = text::suggest(name.text, known);
  if (parameters() != nullptr && (name.text.size() < 3 || !advice.starts_with("did you"))) {
    advice += std::string(advice.empty()          ? ""
                          : advice.ends_with('?') ? " "
                                                  : "; ") +
              "to estimate it, list it in 'parameters'";
  }
  throw InputError(name.where, fmt::format("unknown name '{}'", name.text), advice);
}

Value Compiler::array(const language::Expression& expression) {
  if (expression.operands.empty()) throw InputError(expression.where, "an array needs an element");
  std::vector<Value> parts;
  for (const language::Expression& operand : expression.operands) {
    parts.push_back(compile(operand));
    if (!parts.back().text) require_numbers(parts.back(), operand.where);
    if (!std::ranges::equal(parts.back().shape, parts[0].shape, {}, &Axis::size, &Axis::size)) {
      throw InputError(operand.where,
                       fmt::format("this is {}, but the first element is {}",
                                   describe(parts.back().shape), describe(parts[0].shape)));
    }
  }
  Value result{.shape = parts[0].shape, .text = unify_text(parts, expression.where)};
  result.shape.insert(result.shape.begin(), Axis{parts.size()});
  if (size_of(result.shape) > longest_array) {
    throw InputError(expression.where, "this array has more than 1,000,000 elements");
  }
  result.listed = parts[0].listed;
  for (const Value& part : parts) {
    result.nodes.insert(result.nodes.end(), part.nodes.begin(), part.nodes.end());
    if (!part.listed || (result.listed && part.listed->labels != result.listed->labels))
      result.listed = nullptr;
  }
  return result;
}

Value Compiler::chain(const language::Expression& expression) {
  const bool is_logic = expression.labels[0].text == "and" || expression.labels[0].text == "or";
  const auto operand = [&](std::size_t i) {
    return is_logic ? condition(expression.operands[i]) : compile(expression.operands[i]);
  };
  Value result = operand(0);
  for (std::size_t i = 1; i < expression.operands.size(); ++i) {
    const Name& symbol = expression.labels[i - 1];
    std::vector<Value> pair{std::move(result), operand(i)};
    const bool compares_text =
        (symbol.text == "==" || symbol.text == "!=") && (pair[0].text || pair[1].text);
    if (compares_text) {
      warn_of_absent_level(pair[0], expression.operands[i]);
      warn_of_absent_level(pair[1], expression.operands[i - 1]);
      unify_text(pair, expression.where);
    } else {
      require_numbers(pair[0], expression.operands[i - 1].where);
      require_numbers(pair[1], expression.operands[i].where);
    }
    result = each_element(pair, symbol.where, distributions::find_operation(symbol.text)->build);
  }
  return result;
}

Value Compiler::choice(const language::Expression& call) {
  const auto given = match_arguments(call, {"condition", "then", "else"}, 3);
  std::vector<Value> parts{condition(*given[0])};
  const bool is_decided = parts[0].is_single() && parts[0].is_constant();
  const std::size_t taken = is_decided && parts[0].nodes[0]->number == 0 ? 2 : 1;
  const bool was_dormant = dormant_;
  for (std::size_t branch = 1; branch <= 2; ++branch) {
    dormant_ = was_dormant || (is_decided && branch != taken);
    parts.push_back(compile(*given[branch]));
  }
  dormant_ = was_dormant;
  if (parts[1].is_distribution() || parts[2].is_distribution()) {
    if (is_decided) return parts[taken];
    throw InputError(given[0]->where,
                     "only a constant or a factor can choose between distributions",
                     "choose between their arguments, or between their draws");
  }
  const LevelsPointer levels = unify_text(std::span(parts).subspan(1), call.where);
  Value result = each_element(parts, call.where, distributions::find_operation("if")->build);
  result.text = levels;
  return result;
}

Value Compiler::call(const language::Expression& call) {
  if (call.text == "if") return choice(call);
  if (call.text == "lag") return compile_lag(*this, call);
  if (call.text == "date") return compile_date(*this, call);
  if (call.text == "is_missing") return compile_is_missing(*this, call);
  const auto is_one_of = [&](const std::vector<std::string>& names) {
    return std::ranges::count(names, call.text) > 0;
  };
  const bool is_pairwise = (call.text == "min" || call.text == "max") && call.operands.size() > 1 &&
                           std::ranges::count(call.labels, "by", &Name::text) == 0;
  if (!is_pairwise && (is_one_of(aggregate_names()) || is_one_of(distribution_function_names()))) {
    if (call.operands.empty()) throw InputError(call.where, call.text + " needs an argument");
    const Value first =
        is_one_of(aggregate_names()) ? compile(call.operands[0]) : distributions(call.operands[0]);
    if (auto value = compile_distribution_function(*this, call, first)) return *value;
    return compile_aggregate(*this, call, first);
  }
  if (const distributions::NamedOperation* operation = distributions::find_operation(call.text);
      operation && operation->is_function) {
    const auto names =
        is_pairwise ? std::vector<std::string>{"a", "b"} : std::vector<std::string>{"x"};
    std::vector<Value> operands;
    for (const language::Expression* given : match_arguments(call, names, names.size()))
      operands.push_back(numbers(*given));
    return each_element(operands, call.where, operation->build);
  }
  if (auto value = compile_linear(*this, call)) return *value;
  if (auto value = compile_distribution(*this, call, {})) return *value;
  if (auto value = compile_basis(*this, call)) return *value;
  if (is_one_of(result_part_names())) return compile_result_part(*this, call);
  if (call.text == "covariance") return compile_scaled_correlations(*this, call, std::nullopt);

  std::vector<std::string> known = distributions::elementwise_function_names();
  for (const auto& more : {aggregate_names(), distribution_function_names(), result_part_names(),
                           distribution_names(*registry_),
                           std::vector<std::string>{"covariance", "date", "factor", "is_missing",
                                                    "lag", "linear", "poly", "slopes", "spline"}}) {
    known.insert(known.end(), more.begin(), more.end());
  }
  throw InputError({call.where.file, call.where.offset, call.text.size()},
                   fmt::format("there is no function '{}'", call.text),
                   text::suggest(call.text, known));
}

}  // namespace thetahat::compiler

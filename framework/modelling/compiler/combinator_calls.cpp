// truncated, censored, interval_censored and mixture, as the language writes them.
#include <fmt/core.h>

#include <utility>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/arguments.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/distributions/censored.hpp"
#include "modelling/distributions/mixture.hpp"
#include "modelling/distributions/truncated.hpp"

namespace thetahat::compiler {
namespace {

/// A distribution and two more arguments, of which one may be left out.
struct Modification {
  Value inner, first, second;
  Shape shape;
};

Modification compile_modification(Compiler& compiler, const language::Expression& call,
                                  const std::vector<const language::Expression*>& given,
                                  const Outcomes& outcomes, double first, double second) {
  const auto number_or = [&](const language::Expression* expression, double otherwise) {
    return expression != nullptr ? compiler.numbers(*expression)
                                 : Value::of(compiler.graph().constant(otherwise));
  };
  Modification parts{compiler.distributions(*given[0], outcomes), number_or(given[1], first),
                     number_or(given[2], second)};
  for (const Value* part : {&parts.inner, &parts.first, &parts.second}) {
    parts.shape = common_shape(parts.shape, part->shape, call.where);
  }
  return parts;
}

/// Other programs take the limit itself in this place, as in `left = 0`.
void refuse_literal_flag(const language::Expression* flag, const char* side, const char* relation) {
  if (flag == nullptr) return;
  const language::Expression& magnitude =
      flag->text == "-" && flag->operands.size() == 1 ? flag->operands[0] : *flag;
  if (magnitude.kind != language::Expression::Kind::number) return;
  throw InputError(
      flag->where, fmt::format("'{}' says which rows are censored, so it cannot be a number", side),
      fmt::format("for a limit, compare the outcome with it, as in {0} = y {1} {2}; leave '{0}' "
                  "out if no row is censored there, and write {0} = row >= 0 if all are",
                  side, relation, canonical(*flag)));
}

Value compile_censored(Compiler& compiler, const language::Expression& call,
                       const Outcomes& outcomes) {
  const auto given = match_arguments(call, {"distribution", "right", "left"}, 1);
  if (given[1] == nullptr && given[2] == nullptr) {
    throw InputError(call.where, "censored needs to know which rows are censored",
                     "add right = c or left = c, where c is true on those rows");
  }
  refuse_literal_flag(given[1], "right", ">=");
  refuse_literal_flag(given[2], "left", "<=");
  const auto [inner, right, left, shape] =
      compile_modification(compiler, call, given, outcomes, 0, 0);
  Value result{.shape = shape};
  for (std::size_t i = 0; i < size_of(shape); ++i) {
    const auto& made = result.distributions.emplace_back(
        make_censored(inner.distribution(i), right.node(i), left.node(i)));
    const std::vector<distributions::Argument> arguments = made->arguments();
    for (const distributions::Argument& flag : std::span(arguments).last(2))
      admit(compiler, flag, call.where);
  }
  return result;
}

Value compile_truncated(Compiler& compiler, const language::Expression& call,
                        const Outcomes& outcomes) {
  const auto given = match_arguments(call, {"distribution", "lower", "upper"}, 1);
  if (given[1] == nullptr && given[2] == nullptr) {
    throw InputError(call.where, "truncated needs a bound", "add lower = a, upper = b, or both");
  }
  const auto [inner, lower, upper, shape] =
      compile_modification(compiler, call, given, outcomes, -infinity, infinity);
  Value result{.shape = shape};
  for (std::size_t i = 0; i < size_of(shape); ++i) {
    for (const distributions::Argument& bound :
         distributions::truncation_bounds(lower.node(i), upper.node(i))) {
      admit(compiler, bound, call.where);
    }
    const auto& made = result.distributions.emplace_back(
        make_truncated(inner.distribution(i), lower.node(i), upper.node(i)));
    require_support(compiler, *made, call.where);
  }
  return result;
}

Value compile_interval_censored(Compiler& compiler, const language::Expression& call) {
  Value result = compiler.distributions(*match_arguments(call, {"distribution"}, 1)[0]);
  for (distributions::DistributionPointer& each : result.distributions)
    each = make_interval_censored(each);
  return result;
}

/// One array of distributions stands for its elements.
std::vector<Value> compile_components(Compiler& compiler, const language::Expression& call,
                                      const Outcomes& outcomes) {
  std::vector<Value> components;
  for (std::size_t k = 0; k < call.operands.size(); ++k) {
    if (!call.labels[k].text.empty()) {
      throw InputError(call.labels[k].where, "the arguments of mixture go by place",
                       "write mixture(w, d1, d2, ...)");
    }
    if (k > 0) components.push_back(compiler.distributions(call.operands[k], outcomes));
  }
  if (components.size() == 1 && components[0].shape.size() == 1) {
    const Value array = std::exchange(components, {})[0];
    for (const auto& each : array.distributions) components.push_back({.distributions = {each}});
  }
  if (components.size() < 2) {
    throw InputError(call.where, "a mixture needs its weights and at least two components",
                     "write mixture(w, d1, d2, ...)");
  }
  return components;
}

/// For two components, a single number is the first component's share.
GivenArgument compile_weights(Compiler& compiler, const language::Expression& given,
                              std::size_t count) {
  if (count == 2) {
    GivenArgument share = compile_argument(compiler, given);
    if (share.shape.empty()) return share;
  }
  GivenArgument shares =
      compile_array_argument(compiler, given, distributions::Domain::simplex, Axis{count});
  if (shares.length == count) return shares;
  throw InputError(given.where,
                   fmt::format("this mixture has {} components, but not as many weights", count),
                   "give a share for each, so that they sum to 1");
}

Value compile_mixture(Compiler& compiler, const language::Expression& call,
                      const Outcomes& outcomes) {
  const std::vector<Value> components = compile_components(compiler, call, outcomes);
  const GivenArgument weights = compile_weights(compiler, call.operands[0], components.size());
  Value result{.shape = weights.shape};
  for (const Value& component : components) {
    result.shape = common_shape(result.shape, component.shape, call.where);
  }
  for (std::size_t i = 0; i < size_of(result.shape); ++i) {
    std::vector<distributions::DistributionPointer> parts;
    parts.reserve(components.size());
    for (const Value& component : components) parts.push_back(component.distribution(i));
    const auto& made = result.distributions.emplace_back(
        std::make_shared<distributions::Mixture>(weights.elements(i), std::move(parts)));
    admit(compiler, made->arguments()[0], call.operands[0].where);
  }
  return result;
}

}  // namespace

std::optional<Value> compile_combinator(Compiler& compiler, const language::Expression& call,
                                        const Outcomes& outcomes) {
  if (call.text == "censored") return compile_censored(compiler, call, outcomes);
  if (call.text == "truncated") return compile_truncated(compiler, call, outcomes);
  if (call.text == "interval_censored") return compile_interval_censored(compiler, call);
  if (call.text == "mixture") return compile_mixture(compiler, call, outcomes);
  return std::nullopt;
}

std::vector<std::string> combinator_names() {
  return {"censored", "truncated", "interval_censored", "mixture"};
}

}  // namespace thetahat::compiler

// Families, as the language writes them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/arguments.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/compiler/correlations.hpp"
#include "modelling/distributions/family.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

/// The axis that a parameter takes as the shares of a single outcome's values, if it needs one.
std::optional<Axis> category_axis(Compiler& compiler, const language::Expression& given,
                                  const Outcomes& outcomes) {
  const auto name = compiler.indexed_parameter_name(given);
  if (!outcomes.categories || !name) return std::nullopt;
  const std::size_t place =
      given.kind == language::Expression::Kind::index ? given.operands.size() - 1 : 0;
  const Axis axis = outcomes.categories(compiler.parameters()->firm_axis(name->text, place));
  // Numbers may stop short of the last share, if the parameter's shape is given.
  const Shape& known = compiler.parameters()->find(name->text)->shape;
  const bool has_room = known.size() > place && known[place].size >= axis.size && !axis.levels;
  return has_room ? std::nullopt : std::optional(axis);
}

/// Shares whose levels are numbers, as shares of the counts from 0: the other counts get 0. So the
/// mean or a quantile of `categorical(p)` is that of the levels, and not of their places.
Nodes shares_of_counts(const Nodes& shares, const Levels& levels, const Location& where) {
  constexpr double greatest_count = 10'000;
  Nodes all;
  for (std::size_t k = 0; k < shares.size(); ++k) {
    const double level = levels.numbers[k];
    if (!(level >= 0 && level <= greatest_count && level == std::floor(level))) {
      throw InputError(where,
                       fmt::format("these shares are for the level {}, which is no count up to "
                                   "10,000",
                                   levels.labels[k]),
                       "work with the shares themselves, as in sum(p*[0.5, 1, 1.5]) for a mean");
    }
    const auto count = static_cast<std::size_t>(level);
    all.resize(std::max(all.size(), count + 1), shares[k]->graph->constant(0));
    all[count] = shares[k];
  }
  return all;
}

/// The length of a vector family's arrays: that of its outcome, or else of an argument that has
/// one.
std::optional<Axis> vector_axis(Compiler& compiler, const th_distribution& family,
                                const std::vector<const language::Expression*>& given,
                                const language::Expression& call, const Outcomes& outcomes) {
  if (outcomes.elements) return Axis{outcomes.elements->size};
  if (outcomes.categories) {
    throw InputError(call.where, fmt::format("{} has several outcomes, not one", family.name),
                     "write them in round brackets, as in (u, v) ~ ..., or use an array column");
  }
  for (std::size_t k = 0; k < given.size(); ++k) {
    if (!is_array(distributions::domain_of(*family.arguments[k]))) continue;
    const Value value = compiler.numbers(*given[k]);
    if (!value.is_single()) return Axis{value.shape.back().size};
  }
  return std::nullopt;
}

/// Makes parameters rise that stand as cuts, and refuses numbers that do not.
void put_in_order(Compiler& compiler, const GivenArgument& cuts, const Location& where) {
  for (std::size_t i = 0; i < cuts.nodes.size(); ++i) {
    if (i % cuts.length == 0) continue;
    const Node low = cuts.nodes[i - 1], high = cuts.nodes[i];
    if (less(high, low)->is_constant(1) && !compiler.is_dormant())
      throw InputError(where, "the cuts must rise");
    if (compiler.parameters() == nullptr) continue;
    for (const std::vector<std::uint32_t>& pair : parameter_lists_in({low, high})) {
      Graph& graph = compiler.graph();
      compiler.parameters()->restrict_by(graph.parameter(pair[1]), graph.parameter(pair[0]), true);
    }
  }
}

/// The array that has an element for each level of the outcome but the first.
GivenArgument compile_by_level(Compiler& compiler, const language::Expression& given, bool are_cuts,
                               const Outcomes& outcomes) {
  std::optional<Axis> axis;
  if (outcomes.levels) {
    const LevelsPointer levels = outcomes.levels(are_cuts);
    axis = are_cuts ? Axis{levels->labels.size() - 1} : Axis::of(without_first(*levels));
  }
  Compiler along = compiler;
  along.set_predictor_axis(are_cuts ? std::nullopt : axis);
  GivenArgument argument =
      compile_array_argument(along, given, distributions::Domain::real_vector, axis);
  argument.levels = nullptr;
  if (are_cuts) put_in_order(compiler, argument, given.where);
  return argument;
}

std::vector<GivenArgument> compile_arguments(
    Compiler& compiler, const th_distribution& family,
    const std::vector<const language::Expression*>& expressions, const language::Expression& call,
    const Outcomes& outcomes) {
  const bool is_vector = (family.flags & TH_DISTRIBUTION_VECTOR) != 0;
  std::optional<Axis> axis =
      is_vector ? vector_axis(compiler, family, expressions, call, outcomes) : std::nullopt;
  std::vector<GivenArgument> arguments;
  std::size_t length = 0;
  for (std::size_t k = 0; k < expressions.size(); ++k) {
    const language::Expression& given = *expressions[k];
    const distributions::Domain domain = distributions::domain_of(*family.arguments[k]);
    if (!is_array(domain)) {
      arguments.push_back(compile_argument(compiler, given));
      continue;
    }
    if ((family.flags & TH_DISTRIBUTION_CATEGORIES) != 0 &&
        domain == distributions::Domain::real_vector) {
      arguments.push_back(compile_by_level(
          compiler, given, (family.flags & TH_DISTRIBUTION_ORDINAL) != 0, outcomes));
      continue;
    }
    if (!is_vector && domain == distributions::Domain::simplex)
      axis = category_axis(compiler, given, outcomes);
    arguments.push_back(compile_array_argument(compiler, given, domain, axis));
    const std::size_t own = arguments.back().length;
    if (length != 0 && own != length) {
      throw InputError(given.where, fmt::format("this is for {} elements, but the arguments before "
                                                "it are for {}",
                                                own, length));
    }
    length = own;
  }
  return arguments;
}

/// `x ~ gamma` is `x ~ gamma(shape, rate)`, with those as parameters. A count must be given.
language::Expression with_own_arguments(Compiler& compiler, const language::Expression& name,
                                        const th_distribution& family) {
  language::Expression call = name;
  call.kind = language::Expression::Kind::call;
  for (const th_argument* argument : std::span(family.arguments, family.argument_count)) {
    if (compiler.parameters() != nullptr &&
        distributions::domain_of(*argument) != distributions::Domain::count) {
      compiler.parameters()->declare({argument->name, name.where});
    } else if (compiler.parameters() != nullptr) {
      throw InputError(
          name.where, fmt::format("the {} of {} cannot be estimated", argument->name, family.name),
          fmt::format("write {}(...) with its arguments, and list the others in 'parameters'",
                      family.name));
    } else {
      return call;  // The call lacks its arguments, which the caller reports.
    }
    call.operands.push_back(
        {.kind = language::Expression::Kind::name, .text = argument->name, .where = name.where});
    call.labels.emplace_back();
  }
  return call;
}

Value compile_family(Compiler& compiler, const language::Expression& call,
                     const th_distribution& family, const Outcomes& outcomes) {
  std::vector<std::string> names;
  for (const th_argument* argument : std::span(family.arguments, family.argument_count)) {
    names.emplace_back(argument->name);
  }
  const auto expressions = match_arguments(call, names, names.size());
  const auto given = compile_arguments(compiler, family, expressions, call, outcomes);
  Value result;
  for (std::size_t k = 0; k < names.size(); ++k) {
    result.shape = common_shape(result.shape, given[k].shape, expressions[k]->where);
  }
  for (std::size_t i = 0; i < size_of(result.shape); ++i) {
    std::vector<Nodes> elements;
    elements.reserve(given.size());
    for (const GivenArgument& argument : given) elements.push_back(argument.elements(i));
    auto& made = result.distributions.emplace_back(
        distributions::make_family(compiler.graph(), family, elements));
    const std::vector<distributions::Argument> arguments = made->arguments();
    for (std::size_t k = 0; k < names.size(); ++k)
      admit(compiler, arguments[k], expressions[k]->where);
    require_support(compiler, *made, call.where);
    // An outcome that is scored is coded by place instead.
    if (outcomes.categories || made->category_count() == 0) continue;
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (!given[k].levels || given[k].levels->numbers.empty()) continue;
      elements[k] = shares_of_counts(elements[k], *given[k].levels, expressions[k]->where);
      made = distributions::make_family(compiler.graph(), family, elements);
    }
  }
  return result;
}

}  // namespace

std::optional<Value> compile_distribution(Compiler& compiler,
                                          const language::Expression& expression,
                                          const Outcomes& outcomes) {
  const bool is_call = expression.kind == language::Expression::Kind::call;
  if (!is_call && expression.kind != language::Expression::Kind::name) return std::nullopt;
  if (calls_lkj(compiler, expression)) {
    throw InputError(expression.where,
                     "lkj can only be the prior of a correlation matrix, or draw one",
                     "write R ~ lkj(2) in 'prior', or R[3, 3] ~ lkj(2) in 'draw'");
  }
  try {
    if (auto combined = compile_combinator(compiler, expression, outcomes)) return combined;
    const auto found = compiler.registry().distributions().find(expression.text);
    if (found == compiler.registry().distributions().end()) return std::nullopt;
    const th_distribution& family = *found->second.descriptor;
    compiler.use_family(family.name);
    if (is_call) return compile_family(compiler, expression, family, outcomes);
    return compile_family(compiler, with_own_arguments(compiler, expression, family), family,
                          outcomes);
  } catch (const distributions::Unsupported& unsupported) {
    throw InputError(expression.where, unsupported.what());
  }
}

std::vector<std::string> distribution_names(const loader::Registry& registry) {
  std::vector<std::string> names = combinator_names();
  for (const auto& family : registry.distributions()) names.push_back(family.first);
  return names;
}

}  // namespace thetahat::compiler

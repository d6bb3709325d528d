#include "modelling/distributions/operation_names.hpp"

#include <algorithm>
#include <array>

#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

using Op = numerics::Operation;
using Access = numerics::OperationFacts::Access;
using Named = NamedOperation;

template <Op Which>
constexpr Named primitive() {
  const numerics::OperationFacts& facts = facts_of(Which);
  return {facts.name, facts.operands, [](NodeSpan x) { return apply(Which, x); },
          facts.access == Access::function};
}

/// The primitive operations and those composed of them, in the order in which messages list them.
constexpr std::array operations{
    primitive<Op::add>(),
    primitive<Op::subtract>(),
    primitive<Op::multiply>(),
    primitive<Op::divide>(),
    primitive<Op::power>(),
    primitive<Op::equal>(),
    Named{"!=", 2, [](NodeSpan x) { return negation(equal(x[0], x[1])); }},
    primitive<Op::less>(),
    primitive<Op::less_equal>(),
    Named{">", 2, [](NodeSpan x) { return less(x[1], x[0]); }},
    Named{">=", 2, [](NodeSpan x) { return at_most(x[1], x[0]); }},
    primitive<Op::logical_and>(),
    primitive<Op::logical_or>(),
    primitive<Op::logical_not>(),
    primitive<Op::negate>(),
    primitive<Op::select>(),
    primitive<Op::min>(),
    primitive<Op::max>(),
    primitive<Op::exp>(),
    primitive<Op::log>(),
    primitive<Op::log1p>(),
    primitive<Op::expm1>(),
    primitive<Op::log10>(),
    primitive<Op::sqrt>(),
    primitive<Op::abs>(),
    Named{"inv_logit", 1, [](NodeSpan x) { return inv_logit(x[0]); }, true},
    Named{"logit", 1, [](NodeSpan x) { return logit(x[0]); }, true},
    primitive<Op::sin>(),
    primitive<Op::cos>(),
    primitive<Op::tan>(),
    primitive<Op::atan>(),
    primitive<Op::tanh>(),
    primitive<Op::floor>(),
    primitive<Op::ceil>(),
    primitive<Op::round>(),
    primitive<Op::lgamma>(),
    primitive<Op::digamma>(),
    primitive<Op::trigamma>(),
    primitive<Op::log1pmx>(),
    Named{"log1mexp", 1, [](NodeSpan x) { return log1mexp(x[0]); }},
    primitive<Op::weigh>(),
    Named{"refined", 2, [](NodeSpan x) { return refined(x[0], x[1]); }},
};

static_assert(std::ranges::all_of(numerics::operation_table,
                                  [](const numerics::OperationFacts& facts) {
                                    return std::ranges::count(operations, facts.name,
                                                              &Named::name) ==
                                           (facts.access == Access::host ? 0 : 1);
                                  }),
              "each operation that can be asked for by name must be listed once");

}  // namespace

const NamedOperation* find_operation(std::string_view name) {
  const auto* found = std::ranges::find(operations, name, &NamedOperation::name);
  return found == operations.end() ? nullptr : found;
}

std::vector<std::string> elementwise_function_names() {
  std::vector<std::string> names;
  for (const NamedOperation& operation : operations) {
    if (operation.is_function) names.emplace_back(operation.name);
  }
  return names;
}

}  // namespace thetahat::distributions

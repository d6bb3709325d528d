#include "modelling/distributions/operation_names.hpp"

#include <algorithm>
#include <array>

#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

template <numerics::Operation Which>
constexpr NamedOperation plain(std::string_view name, bool is_function = false) {
  return {name, operand_count(Which), [](NodeSpan x) { return apply(Which, x); }, is_function};
}

template <numerics::Operation Which>
constexpr NamedOperation function(std::string_view name) {
  return plain<Which>(name, true);
}

using Op = numerics::Operation;
using Named = NamedOperation;

constexpr std::array operations{
    plain<Op::add>("+"),
    plain<Op::subtract>("-"),
    plain<Op::multiply>("*"),
    plain<Op::divide>("/"),
    plain<Op::power>("^"),
    plain<Op::equal>("=="),
    Named{"!=", 2, [](NodeSpan x) { return negation(equal(x[0], x[1])); }},
    plain<Op::less>("<"),
    plain<Op::less_equal>("<="),
    Named{">", 2, [](NodeSpan x) { return less(x[1], x[0]); }},
    Named{">=", 2, [](NodeSpan x) { return at_most(x[1], x[0]); }},
    plain<Op::logical_and>("and"),
    plain<Op::logical_or>("or"),
    plain<Op::logical_not>("not"),
    plain<Op::negate>("neg"),
    function<Op::select>("if"),
    function<Op::min>("min"),
    function<Op::max>("max"),
    function<Op::exp>("exp"),
    function<Op::log>("log"),
    function<Op::log1p>("log1p"),
    function<Op::expm1>("expm1"),
    function<Op::log10>("log10"),
    function<Op::sqrt>("sqrt"),
    function<Op::abs>("abs"),
    Named{"inv_logit", 1, [](NodeSpan x) { return inv_logit(x[0]); }, true},
    Named{"logit", 1, [](NodeSpan x) { return logit(x[0]); }, true},
    function<Op::sin>("sin"),
    function<Op::cos>("cos"),
    function<Op::tan>("tan"),
    function<Op::atan>("atan"),
    function<Op::tanh>("tanh"),
    function<Op::floor>("floor"),
    function<Op::ceil>("ceil"),
    function<Op::round>("round"),
    function<Op::lgamma>("lgamma"),
    plain<Op::digamma>("digamma"),
    plain<Op::trigamma>("trigamma"),
    plain<Op::log1pmx>("log1pmx"),
    Named{"log1mexp", 1, [](NodeSpan x) { return log1mexp(x[0]); }},
    plain<Op::weigh>("weigh"),
    Named{"refined", 2, [](NodeSpan x) { return refined(x[0], x[1]); }},
};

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

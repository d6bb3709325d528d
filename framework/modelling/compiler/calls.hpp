// The compiler's parts that have a file of their own. A function that returns an optional gives
// nothing for a call that it does not know.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "modelling/compiler/compiler.hpp"

namespace thetahat::compiler {

/// A call's arguments in the order of `names`, given by place or by name. The first `required`
/// must be there, and the others may be null.
std::vector<const language::Expression*> match_arguments(const language::Expression& call,
                                                         const std::vector<std::string>& names,
                                                         std::size_t required);

/// Applies `build` to each element of `operands`, whose single values go with every element.
Value each_element(const std::vector<Value>& operands, const Location& where,
                   const std::function<Node(NodeSpan)>& build);

/// Throws unless `value`, compiled from `source`, is numbers.
void require_numbers(const Value& value, const Location& source);

/// Gives pieces of text one set of levels, so that their places can be compared and mixed. Null if
/// they are numbers.
LevelsPointer unify_text(std::span<Value> values, const Location& where);

/// The columns of an argument `by`, which may be null.
Nodes compile_keys(Compiler& compiler, const language::Expression* by);

Value compile_lag(Compiler& compiler, const language::Expression& call);

Value compile_index(Compiler& compiler, const language::Expression& expression);

/// `linear` and `slopes`.
std::optional<Value> compile_linear(Compiler& compiler, const language::Expression& call);

/// Tells `parameters` which of their axes the `linear` calls in `expression` will label.
void expect_coefficients(Parameters& parameters, const language::Expression& expression);

Value compile_date(Compiler& compiler, const language::Expression& call);

/// factor, poly and spline; nothing for any other call.
std::optional<Value> compile_basis(Compiler& compiler, const language::Expression& call);
/// As the language's `quantile`.
Node quantile_of_column(Node column, Node p, const graph::Rows& rows);

Value compile_is_missing(Compiler& compiler, const language::Expression& call);
/// `se`, `lower`, `upper` or `p_value`.
Value compile_result_part(Compiler& compiler, const language::Expression& call);
const std::vector<std::string>& result_part_names();

/// `sum`, `mean`, `cor`, `rank` and the like, of numbers. `first` is the call's first argument.
Value compile_aggregate(Compiler& compiler, const language::Expression& call, const Value& first);
const std::vector<std::string>& aggregate_names();

/// `cdf`, `mean`, `kl` and the like, of a distribution.
std::optional<Value> compile_distribution_function(Compiler& compiler,
                                                   const language::Expression& call,
                                                   const Value& first);
const std::vector<std::string>& distribution_function_names();

/// A family or a combinator.
std::optional<Value> compile_distribution(Compiler& compiler,
                                          const language::Expression& expression,
                                          const Outcomes& outcomes);
std::vector<std::string> distribution_names(const loader::Registry& registry);

std::optional<Value> compile_combinator(Compiler& compiler, const language::Expression& call,
                                        const Outcomes& outcomes);
std::vector<std::string> combinator_names();

}  // namespace thetahat::compiler

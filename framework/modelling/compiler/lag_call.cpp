// lag(x, k, first, by).
#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/graph/across_rows/operations.hpp"

namespace thetahat::compiler {
namespace {

constexpr std::size_t longest_lag = 1'000'000;

/// A method's aggregates, ranks and running sums are of its fitted rows. Which those are cannot
/// depend on them in turn.
void require_value_in_all_rows(Node x, bool has_first, NodeSpan keys, const graph::Series& series,
                               const Location& where) {
  if (series.extent() != graph::all_rows || !x->reads_other_rows) return;
  const auto is_key = [&](Node key) { return std::ranges::count(keys, key) > 0; };
  for (const Node part : graph::reachable({&x, 1})) {
    if (part->extent == per_row && is_group_aggregate(part) &&
        !std::ranges::all_of(keys_of(part->inputs[1]), is_key)) {
      throw InputError(where, "this aggregate has other groups than the lag of it has",
                       "make it a column in the data's 'simulate', and take the lag of that");
    }
  }
  const Node gaps = has_first ? Node() : series.gaps_in(Nodes{series.widened(x)});
  const auto is_place = [](Node part) { return part->is(graph::Across::place); };
  if (!gaps || std::ranges::none_of(graph::reachable({&gaps, 1}), is_place)) return;
  throw InputError(where, "a rank or a running sum is of the fitted rows, so its lag needs 'first'",
                   "give 'first', or make it a column in the data's 'simulate'");
}

}  // namespace

Value compile_lag(Compiler& compiler, const language::Expression& call) {
  const auto given = match_arguments(call, {"x", "k", "first", "by"}, 1);
  const graph::Series series = compiler.series(call.where);
  std::vector<Value> operands{compiler.lagged(*given[0])};
  if (given[2] != nullptr) operands.push_back(compiler.compile(*given[2]));
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!operands[k].text) require_numbers(operands[k], given[2 * k]->where);
  }
  const LevelsPointer text = unify_text(operands, call.where);
  const std::size_t steps = given[1] != nullptr ? compiler.count(*given[1], "'k'", longest_lag) : 1;
  const Nodes keys = compile_keys(compiler, given[3]);

  Value result = each_element(operands, call.where, [&](NodeSpan x) {
    const Node first = x.size() > 1 ? x[1] : Node();
    if (x[0]->has_unknowns && !first) {
      throw InputError(call.where, "this lag is part of a recursion, so it needs 'first'",
                       "give its value before the first row, as in lag(x, first = 0)");
    }
    require_value_in_all_rows(x[0], bool(first), keys, series, given[0]->where);
    return series.lag(x[0], steps, first, keys,
                      x[0]->has_unknowns ? compiler.later_names().gaps() : Node());
  });
  result.text = text;
  const Value& first = operands.back();
  const LevelsPointer listed = operands[0].listed;
  if (listed &&
      (operands.size() == 1 || (first.is_constant() && first.is_single() &&
                                std::ranges::count(listed->numbers, first.nodes[0]->number) > 0)))
    result.listed = listed;
  return result;
}

}  // namespace thetahat::compiler

// is_missing(x); and se, lower, upper and p_value of an earlier method's estimand.
#include <fmt/format.h>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/missing.hpp"

namespace thetahat::compiler {

Value compile_is_missing(Compiler& compiler, const language::Expression& call) {
  const language::Expression& given = *match_arguments(call, {"x"}, 1)[0];
  const Value value = compiler.compile(given);
  if (!value.text) require_numbers(value, given.where);
  return each_element({value}, call.where, [&](NodeSpan x) {
    compiler.scope().note_missing_test(x[0], call.where);
    if (x[0]->kind == graph::Kind::column) return graph::lacks_value(x[0]);
    const Node mask = graph::where_missing(x, [](Node /*column*/) { return true; });
    // The mask may read missing values itself, and only a test for NaN is never missing.
    return broadcast(
        mask ? graph::lacks_value(select(mask, not_a_number, 0)) : compiler.graph().constant(0),
        x[0]->extent);
  });
}

const std::vector<std::string>& result_part_names() {
  static const std::vector<std::string> names{"se", "lower", "upper", "p_value"};
  return names;
}

Value compile_result_part(Compiler& compiler, const language::Expression& call) {
  const language::Expression& given = *match_arguments(call, {"x"}, 1)[0];
  return each_element({compiler.numbers(given)}, call.where, [&](NodeSpan x) {
    if (const Node part = compiler.scope().part_of_result({call.text, call.where}, x[0]))
      return part;
    throw InputError(
        given.where, call.text + " takes an estimand of an earlier method",
        fmt::format("write {}(METHOD.NAME), and derive any function of it in that method",
                    call.text));
  });
}

}  // namespace thetahat::compiler

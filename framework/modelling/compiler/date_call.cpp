// date(x): the days since 1970 of an ISO date or time.
#include <fmt/core.h>

#include "base/errors/input_error.hpp"
#include "input/data/dates.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {

Value compile_date(Compiler& compiler, const language::Expression& call) {
  const language::Expression& given = *match_arguments(call, {"x"}, 1)[0];
  if (given.kind == language::Expression::Kind::name &&
      !compiler.definitions().contains(given.text)) {
    if (auto days = compiler.scope().find({name_of_days(given.text), given.where})) return *days;
  }
  Value dates = compiler.compile(given);
  if (!dates.text) {
    throw InputError(given.where, "date needs text, and this is not",
                     "give it a column of dates, or a date in single quotes, as in '2024-02-27'");
  }
  Nodes days;
  for (const std::string& label : dates.text->labels) {
    const std::optional<double> day = data::days_since_1970(label);
    if (!day) {
      throw InputError(given.where, fmt::format("'{}' is not an ISO date or time", label),
                       data::iso_date_advice);
    }
    days.push_back(compiler.graph().constant(*day));
  }
  for (Node& node : dates.nodes) node = broadcast(pick(days, node), node->extent);
  dates.text = nullptr;
  return dates;
}

}  // namespace thetahat::compiler

#include "study/scenario/conditions.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::scenario {

void require_zero_or_one(Node condition, const Name& code, const graph::DataSet& data) {
  if (data.rows == 0) return;
  graph::Evaluator evaluator(data, 0);
  graph::Tape& tape = evaluator.compile(Nodes{condition});
  tape.run();
  for (const double value : std::span(tape.result(0), data.rows)) {
    if (value == 0 || value == 1 || std::isnan(value)) continue;
    throw InputError(
        code.where,
        fmt::format("a condition must be 0 or 1, but '{}' can be {}", code.text,
                    text::shortest(value)),
        fmt::format("compare it with a value, as in {0} == {1}; if all but 0 is meant as true, "
                    "write {0} != 0",
                    code.text, text::shortest(value)));
  }
}

}  // namespace thetahat::scenario
